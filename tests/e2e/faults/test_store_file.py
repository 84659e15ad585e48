"""People treat `memory.db` as the whole store: they copy it, move it and put another in its place."""

import contextlib
import os
import shutil
import signal
import sqlite3

import pytest
from harness import contents, wait_until

OURS = ["our second fact", "our first fact"]
THEIRS = ["their fact"]


def listed(store, **settings):
    return contents(store.run_json("list", **settings)["memories"])


def alone(path):
    """What the file holds without any log."""
    database = sqlite3.connect(f"file:{path}?immutable=1", uri=True)
    with contextlib.closing(database), contextlib.suppress(sqlite3.DatabaseError):
        return [text for (text,) in database.execute("SELECT content FROM memories ORDER BY id DESC")]
    return None


def set_aside(store):
    return list(store.database.parent.glob("*.aside"))


@contextlib.contextmanager
def second_fact_only_in_the_log(store):
    """An open snapshot keeps every later write out of the file. The snapshot's reader never checkpoints."""
    store.run("store", OURS[1])
    store.stop()
    store.run("list")
    service = store.service()
    with contextlib.closing(sqlite3.connect(f"file:{store.database}?mode=ro", uri=True)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM memories").fetchall()
        store.run("store", OURS[0])
        yield service


@pytest.fixture
def killed(store):
    with second_fact_only_in_the_log(store) as service:
        service.kill()
    assert alone(store.database) == OURS[1:]
    return store


@pytest.fixture
def theirs(make_store):
    other = make_store("other")
    other.run("store", THEIRS[0])
    other.stop()
    return other.database


def rename_over(source, target):
    shutil.copy(source, target.with_suffix(".new")).rename(target)


def test_the_file_alone_becomes_whole_while_the_service_runs(store, shim):
    for count, fact in enumerate(reversed(OURS), 1):
        shim.store(fact)
        wait_until(lambda count=count: alone(store.database) == OURS[-count:], "the file has the write")
    assert store.log().count(" serves ") == 1


def test_a_reader_only_puts_that_off(store, shim):
    with second_fact_only_in_the_log(store):
        shim.memories()  # Keeps the service from ending.
        assert alone(store.database) == OURS[1:]
    wait_until(lambda: alone(store.database) == OURS, "the file has the write")


def test_a_moved_file_gets_its_last_writes_and_no_later_one(store, shim):
    moved = store.home / "moved.db"
    with second_fact_only_in_the_log(store) as service:
        store.database.rename(moved)
    shim.store("a later fact")
    service.wait()
    assert alone(moved) == OURS
    assert contents(shim.memories()) == ["a later fact"]


def test_a_moved_file_is_not_opened_until_its_old_service_has_let_go(store, shim):
    moved = store.home / "synced/memory.db"
    moved.parent.mkdir()
    with second_fact_only_in_the_log(store) as service:
        os.kill(service.pid, signal.SIGSTOP)
    try:
        store.database.rename(moved)
        store.database.symlink_to(moved)
        call = shim.begin_call("store", content="a later fact")
        wait_until(moved.with_name("memory.db.lock").exists, "a second service has come")
    finally:
        os.kill(service.pid, signal.SIGCONT)
    shim.reply(call)
    service.wait()
    store.stop()
    assert alone(moved) == ["a later fact", *OURS]


@pytest.mark.parametrize("put", [rename_over, shutil.copyfile])
def test_a_store_that_is_put_in_place_of_a_running_one_is_served_unharmed(store, shim, theirs, put):
    with second_fact_only_in_the_log(store) as service:
        shim.memories()
        os.kill(service.pid, signal.SIGSTOP)
    put(theirs, store.database)
    os.kill(service.pid, signal.SIGCONT)
    assert contents(shim.memories()) == THEIRS
    shim.store("a later fact")
    service.wait()
    store.stop()
    assert alone(store.database) == ["a later fact", *THEIRS]
    assert store.sql("PRAGMA integrity_check") == [("ok",)]


def test_an_earlier_copy_that_is_put_back_is_served_as_it_was(store, shim):
    shim.store(OURS[1])
    store.stop()
    earlier = store.database.read_bytes()
    shim.store(OURS[0])
    wait_until(lambda: alone(store.database) == OURS, "the file has the write")
    with store.database.open("r+b") as file:  # Not even its size gives it away.
        file.write(earlier)
    assert contents(shim.memories()) == OURS[1:]


def test_a_start_waits_for_a_copy_that_is_under_way(store, theirs):
    store.database.parent.mkdir()
    whole = theirs.read_bytes()
    shim = store.shim()
    with store.database.open("wb", buffering=0) as file:
        file.write(whole[: len(whole) // 4])
        call = shim.begin_call("list_memories")
        wait_until(store.database.with_name("memory.db.lock").exists, "a service has come")
        store.status()
        file.write(whole[len(whole) // 4 :])
    assert THEIRS[0] in str(shim.reply(call))


def test_a_log_is_applied_to_its_own_file_wherever_both_are_copied(killed, make_store):
    other = make_store("other")
    other.database.parent.mkdir()
    for name in ("memory.db", "memory.db-wal"):
        shutil.copy(killed.database.with_name(name), other.database.parent)
    assert listed(other) == OURS
    assert set_aside(other) == []


@pytest.mark.parametrize("newcomer", ["another store", "a copy that went its own way", "a backup", "nothing"])
def test_a_log_is_kept_from_any_other_file_until_its_own_is_back(killed, theirs, make_store, newcomer):
    own = killed.database.rename(killed.home / "own.db")
    expected = {"another store": THEIRS, "a copy that went its own way": [*THEIRS, OURS[1]], "a backup": OURS[1:]}
    if newcomer == "another store":
        shutil.copy(theirs, killed.database)
    elif newcomer != "nothing":
        twin = make_store("twin")
        twin.database.parent.mkdir()
        shutil.copy(own, twin.database)
        if newcomer == "a backup":
            twin.run("backup", killed.database)
        else:
            twin.run("store", THEIRS[0])
            twin.stop()
            shutil.copy(twin.database, killed.database)
    assert listed(killed) == expected.get(newcomer, [])
    killed.stop()
    assert killed.sql("PRAGMA integrity_check") == [("ok",)]
    [aside] = set_aside(killed)
    assert aside.name in killed.log()

    own.rename(killed.database)
    assert listed(killed) == OURS
    assert set_aside(killed) == []


def test_the_log_of_another_tool_is_applied(store, make_store):
    store.run("store", OURS[1])
    store.stop()
    other = make_store("other")
    other.database.parent.mkdir()
    with contextlib.closing(sqlite3.connect(store.database, isolation_level=None)) as tool:
        tool.execute("UPDATE memories SET content = 'edited by hand'")
        for name in ("memory.db", "memory.db-wal"):
            shutil.copy(store.database.with_name(name), other.database.parent)
    assert listed(other) == ["edited by hand"]


def test_a_write_after_the_log_is_deleted_survives_a_kill(store, shim):
    shim.store(OURS[1])
    store.database.with_name("memory.db-wal").unlink()
    shim.store(OURS[0])
    store.service().kill()
    assert listed(store) == OURS


def test_a_checkpoint_or_a_touch_from_outside_does_not_end_the_service(store, shim):
    shim.store(OURS[1])
    store.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    store.database.touch()
    shim.store(OURS[0])
    assert store.log().count(" serves ") == 1


def test_a_connected_client_follows_a_link_that_is_pointed_elsewhere(store, theirs):
    store.run("store", OURS[1])  # So the service knows nothing of the link.
    link = store.home / "current.db"
    link.symlink_to(store.database)
    shim = store.shim(db_path=link)
    shim.store(OURS[0])
    link.unlink()
    link.symlink_to(theirs)
    shim.store("a later fact")
    assert listed(store, db_path=theirs) == ["a later fact", *THEIRS]
    assert listed(store) == OURS
