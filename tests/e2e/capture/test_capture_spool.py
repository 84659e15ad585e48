"""The spool's worker, on entries that hooks write, or that are written here as a hook would."""

import contextlib
import fcntl
import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import AGENT, BIN, PATIENCE, wait_until
from harness.capture import Claude, append, lines_of, projects, said, save
from harness.hooks import Editor


def note(store, transcript, /, long_ago=False, name=None, **fields):
    fields = {"host": "claude-code", "transcript": transcript, "agent": AGENT, **fields}
    draft = save(store.home / ".remora/spool/.draft", [f"{key}={value}" for key, value in fields.items()])
    if long_ago:
        os.utime(draft, (1, 1))
    draft.rename(draft.with_name(name or f"default-{transcript.stem}.fresh"))


def waiting(store):
    return list(store.home.glob(".remora/spool/*"))


@contextlib.contextmanager
def worker(store):
    with subprocess.Popen([BIN / "remora", "import", "--spool"], env=store.environment()) as process:
        yield
        assert process.wait(PATIENCE) == 0


@pytest.fixture
def door():
    """Where to link a store's socket, so that it is a server with an address that is short enough."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Path(folder) / "socket"


def test_the_hook_s_project_and_conversation_win(store, tmp_path):
    path = save(tmp_path / "t.jsonl", [Claude("/nowhere/deleted-worktree").user("Hello")])
    note(store, path, long_ago=True, project="example.org/shop/api", conversation="from-hook")
    store.run("import", "--spool")
    assert waiting(store) == []
    append(path, [Claude().user("Again")])
    store.run("import", path)
    assert projects(store) == dict.fromkeys(["Hello", "Again"], "example.org/shop/api")
    assert said(store, conversation="from-hook") == ["Hello", "Again"]


def test_a_transcript_may_lag_and_entries_may_arrive_meanwhile(store, tmp_path):
    c = Claude()
    late = lines_of([c.assistant("Late reply")])
    path = tmp_path / "t.jsonl"
    note(store, path)
    with worker(store):
        wait_until(lambda: [entry.suffix for entry in waiting(store)] == [".begun"], "the worker has the entry")
        path.write_text(lines_of([c.user("Question")]) + late[:50])
        # A transcript that keeps changing is watched for as long as a missing one.
        wait_until(lambda: path.touch() or said(store) == ["Question"], "the first turn is captured")
        append(path, [late[50:-1]])
        note(store, save(tmp_path / "other.jsonl", [Claude().user("Other")]))
    assert sorted(said(store)) == ["Late reply", "Other", "Question"]
    assert waiting(store) == []


def test_entries_are_kept_until_the_service_takes_them(store, tmp_path):
    for n in range(8):
        note(store, save(tmp_path / f"{n}.jsonl", [Claude().user("Hello")]), long_ago=True)
    store.database.write_text("This is no database, so the service cannot start. " * 20)
    assert "still holds" in store.run("import", "--spool", check=False).stderr
    assert len(waiting(store)) == 8
    store.database.unlink()
    store.run("import", "--spool")
    assert (said(store), waiting(store)) == (["Hello"] * 8, [])


def test_hopeless_and_excluded_entries_are_dropped(store, tmp_path):
    note(store, tmp_path / "missing.jsonl", long_ago=True)
    note(store, save(tmp_path / "odd.jsonl", ["words"]), long_ago=True, host="another")
    note(store, save(tmp_path / "private.jsonl", [Claude("/nowhere/private/app").user("Private")]), long_ago=True)
    note(store, save(tmp_path / "sound.jsonl", [Claude().user("Sound")]), long_ago=True)
    save(store.home / ".remora/spool/default-torn.fresh", [])
    store.run("import", "--spool", capture_exclude="/nowhere/private")
    assert (said(store), waiting(store)) == (["Sound"], [])
    assert all(name in store.log() for name in ("missing.jsonl", "odd.jsonl", "torn"))


def test_there_is_one_worker(store, tmp_path):
    note(store, save(tmp_path / "t.jsonl", [Claude().user("Hello")]))
    with (store.home / ".remora/spool.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        store.run("import", "--spool")
    assert [entry.name for entry in waiting(store)] == ["default-t.fresh"]


def test_an_entry_of_an_earlier_release_goes_to_its_local_store_and_to_no_server(store, make_store, tmp_path, door):
    other, server = make_store("other"), make_store("server")
    assert said(other) == said(server) == []
    note(store, save(tmp_path / "a.jsonl", [Claude().user("Here")]), name="a.new", store=store.database)
    note(store, save(tmp_path / "b.jsonl", [Claude().user("There")]), name="b.taken", store=other.database)
    door.symlink_to(server.socket)
    store.run("import", "--spool", address=f"unix:{door}")
    assert (said(store), said(other), said(server), waiting(store)) == (["Here"], ["There"], [], [])


def converse(store, words, **options):
    editor = Editor(store, **options)
    editor.say(words)
    editor.stop()
    return editor


def drain(store, **settings):
    """A worker that a hook has started may hold the lock, so this tries until the spool is empty."""
    wait_until(lambda: store.run("import", "--spool", **settings) and not waiting(store), "the spool is empty")


@pytest.mark.parametrize("setting", ["address", "db_path"])
def test_each_store_gets_only_its_own_conversations(store, make_store, door, setting):
    office = make_store("office")
    assert said(office) == said(store) == []
    door.symlink_to(office.socket)
    reach = {setting: f"unix:{door}" if setting == "address" else office.database}
    with (store.home / ".remora/spool.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        converse(store, "My own affairs")
        converse(store, "The firm's affairs", **reach)
        wait_until(lambda: said(office) and len(waiting(store)) == 1, "the other store's worker is done")
    drain(store)
    assert (said(store), said(office)) == (["My own affairs"], ["The firm's affairs"])


def test_what_a_server_missed_waits_for_that_server(store, make_store, door):
    office = make_store("office")
    assert said(office) == []
    reach = {"address": f"unix:{door}"}
    converse(store, "Said in an outage", **reach)
    converse(store, "Said at home")
    wait_until(lambda: said(store) and len(waiting(store)) == 1, "the local worker is done")
    door.symlink_to(office.socket)
    wait_until(lambda: store.run("import", "--spool", check=False, **reach) and not waiting(store), "it is delivered")
    assert (said(store), said(office)) == (["Said at home"], ["Said in an outage"])


def test_the_exclusions_of_a_hook_bind_another_editors_worker(store, tmp_path):
    c = Claude()
    path = save(tmp_path / "t.jsonl", [c.user("Open"), c.user("Closed", cwd="/nowhere/client")])
    assert said(store) == []
    with (store.home / ".remora/spool.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        editor = Editor(store, capture_exclude="/nowhere/client")
        editor.transcript = path
        editor.stop()
    drain(store)
    assert said(store) == ["Open"]


def test_capture_waits_for_a_broken_config_file_and_then_obeys_it(store, make_store):
    office = make_store("office")
    assert said(office) == []
    store.configure(agent=None)
    sound = ['capture_exclude = "~/clients"', f'agent = "{AGENT}"']
    config = save(store.home / ".remora/config.toml", [*sound, "brief_tokens = plenty"])
    converse(store, "An ordinary day")
    converse(store, "A client's secret", folder=store.home / "clients/one")
    converse(store, "With capture off", capture=False)
    converse(store, "For the office", db_path=office.database)
    assert not store.database.exists()

    save(config, sound)
    Editor(store, db_path=office.database).start()
    wait_until(lambda: said(office) and len(waiting(store)) == 1, "each entry has found its spool")
    drain(store)
    assert (said(store), said(office)) == (["An ordinary day"], ["For the office"])
