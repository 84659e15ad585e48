"""`remora backup` and `remora restore`."""

import contextlib
import gzip
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import REPO, contents, payload


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "backups/memory.bak"


def change(path, script):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_a_restore_takes_effect_for_connected_clients_and_can_be_undone(store, shim, backup):
    kept = shim.store("ticket AB-1234 is the heron's")
    assert store.run_json("backup", backup)["memories"] == 1
    shim.call("delete_memory", memory_id=kept)
    later = shim.store("a later heron")
    assert shim.recall("heron") == ["a later heron"]

    previous = store.run_json("restore", backup, "--with-erased")["previous"]
    assert shim.recall("heron") == shim.recall("AB-1234") == ["ticket AB-1234 is the heron's"]
    assert shim.store("newest") > later
    store.sql("INSERT INTO memories_fts (memories_fts, rank) VALUES ('integrity-check', 1)")
    store.run("restore", previous)
    assert contents(shim.memories()) == ["a later heron"]


def test_another_store_goes_on_from_the_backups_last_id(store, shim, make_store, backup):
    deleted = shim.store("gone")
    shim.call("delete_memory", memory_id=deleted)
    store.run("backup", backup)
    other = make_store("other")
    other.run("restore", backup)
    assert other.shim().store("new") > deleted


def test_the_vectors_of_a_backups_model_are_not_taken_for_the_running_ones(store, embedder, shim, backup):
    """W15."""
    shim.store("a heron")
    shim.wait_for_queue()
    store.run("backup", backup)
    change(backup, "UPDATE models SET probe = zeroblob(length(probe))")
    store.run("restore", backup)
    shim.recall("heron")
    shim.wait_for_queue()
    assert store.sql("SELECT model_id FROM vectors") == [(2,)]


def test_a_backup_by_a_released_build_is_restored(store, shim, backup):
    store.run("backup", backup)
    mark = int.from_bytes(backup.read_bytes()[68:72])  # The application id, which tells a backup from a store.
    backup.write_bytes(gzip.decompress((REPO / "tests/e2e/stores/schema-6.db.gz").read_bytes()))
    change(backup, f"PRAGMA journal_mode = DELETE; PRAGMA application_id = {mark}")
    shim.store("new")
    store.run("restore", backup)
    assert contents(shim.memories()) == [
        "Generated code",
        "plums are ripe",
        "請求書を再送する",
        "Never edit vendor/",
        "The retry limit is 9",
        "The retry limit is 4",
    ]


def test_a_bad_backup_changes_nothing(store, shim, backup):
    shim.store("precious")
    store.run("backup", backup)
    good = backup.read_bytes()
    change(backup, "PRAGMA user_version = 5")
    too_old = backup.read_bytes()
    change(backup, "PRAGMA user_version = 999")
    too_new = backup.read_bytes()
    for bad in (too_old, too_new, b"", b"notes", good[: len(good) // 2], good[:16384] + bytes(len(good) - 16384)):
        backup.write_bytes(bad)
        assert "nothing was restored" in store.run("restore", backup, check=False).stderr
    assert contents(shim.memories()) == ["precious"]
    assert "write_error" not in store.status()


def test_a_backup_replaces_only_a_backup_and_never_with_an_empty_one(store, shim, make_store, backup, tmp_path):
    """W18."""
    for count in (1, 2):
        shim.store(f"fact {count}")
        assert store.run_json("backup", backup)["memories"] == count
    good = backup.read_bytes()
    assert "empty" in make_store("empty").run("backup", backup, check=False).stderr
    assert backup.read_bytes() == good
    (tmp_path / "notes").write_text("mine")
    for path in (tmp_path / "notes", store.database, tmp_path):
        assert "not a backup" in store.run("backup", path, check=False).stderr


def test_a_write_during_a_restore_is_in_the_store_or_in_the_copy_of_it(store, shim, backup):
    shim.store("In the backup")
    store.run("backup", backup)
    calls = []
    with ThreadPoolExecutor() as pool:
        restoring = pool.submit(store.run, "restore", backup)
        while not restoring.done():
            calls += [shim.begin_call("store", content=f"Row {len(calls) + number}") for number in range(8)]
            assert all(payload(shim.reply(call))["ok"] for call in calls[-8:])
        restoring.result()
    [copy] = store.database.parent.glob("*.before-restore-*.bak")
    with contextlib.closing(sqlite3.connect(copy)) as connection:
        saved = {text for (text,) in connection.execute("SELECT content FROM memories")}
    assert saved | set(contents(shim.memories())) >= {f"Row {number}" for number in range(len(calls))}
