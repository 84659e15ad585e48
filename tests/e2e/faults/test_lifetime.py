"""When shims and services start and end, and what they find when they do."""

import contextlib
import os
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import time

import pytest
from harness import BIN, PATIENCE, Process, contents, payload, wait_until

# Starts a shim on its own input and output, and says which process that is.
EDITOR = """
import signal, subprocess, sys
print(subprocess.Popen(sys.argv[1:]).pid, file=sys.stderr, flush=True)
signal.pause()
"""


def test_a_shim_exits_at_the_end_of_its_input_and_leaves_the_service(store, shim):
    shim.store("a fact")
    assert shim.close() == 0
    wait_until(lambda: store.status()["clients"] == 1, "the shim no longer counts")


def test_a_shim_exits_even_with_a_call_stuck(embedder, shim):
    with embedder.hanging():
        shim.begin_call("recall", query="car wheels")
        wait_until(lambda: "car wheels" in embedder.received, "the recall is under way")
        assert shim.close() == 0


def test_a_shim_exits_when_its_editor_is_killed_though_its_input_stays_open(store):
    command = [sys.executable, "-c", EDITOR, BIN / "remora-mcp"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=store.environment(), bufsize=0, **pipes) as editor:
        try:
            shim = Process(int(editor.stderr.readline()))
            editor.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
            assert b'"result"' in editor.stdout.readline()
        finally:
            editor.kill()
        shim.wait()


def test_a_service_exits_when_idle_but_not_while_a_shim_is_connected(store):
    shim = store.shim(idle_exit_seconds=1)
    shim.store("a fact")
    service = store.service()
    time.sleep(2.5)  # Gives it the chance to exit wrongly.
    assert service.running
    shim.close()
    service.wait()
    assert not store.socket.exists()
    assert store.shim().recall("fact") == ["a fact"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=lambda number: number.name)
def test_a_signal_shuts_the_service_down_cleanly(store, embedder, shim, number):
    with subprocess.Popen([BIN / "remora-index"], env=store.environment()) as service:
        try:
            wait_until(lambda: store.status().get("pid") == service.pid, "the service answers")
            shim.store("a fact")
            service.send_signal(number)
            assert service.wait(PATIENCE) == 0
        finally:
            service.kill()
    assert not store.socket.exists()
    assert store.files_holding("a fact") == ["memory.db"]  # Nothing is left in the write-ahead log.
    assert shim.recall("fact") == ["a fact"]


def test_a_call_in_flight_is_answered_despite_a_shutdown(store, embedder, shim):
    shim.store("automobile tyres")
    with embedder.hanging():
        call = shim.begin_call("recall", query="automobile")
        wait_until(lambda: "automobile" in embedder.received, "the recall is under way")
        store.service().kill(signal.SIGTERM)
    assert contents(payload(shim.reply(call))["messages"]) == ["automobile tyres"]


def test_a_second_service_is_refused(store, shim):
    shim.store("a fact")
    first = store.service()
    second = store.run(program="remora-index", check=False)
    assert second.returncode != 0
    assert "already has a service" in second.stderr
    assert store.status()["pid"] == first.pid


def test_every_path_to_a_store_leads_to_one_service(store, shim, tmp_path):
    shim.store("a fact")
    (tmp_path / "link").symlink_to(store.database.parent)
    assert store.run_json("status", db_path=tmp_path / "link/memory.db")["pid"] == store.service().pid


def test_a_stale_socket_is_replaced(store):
    store.run("store", "a fact")
    store.service().kill()
    assert store.socket.is_socket()
    assert not store.status()["running"]
    assert store.shim().recall("fact") == ["a fact"]


def test_a_service_whose_socket_is_removed_makes_way(store, shim):
    shim.store("a fact")
    unreachable = store.service()
    store.socket.unlink()
    store.shim().store("another fact")
    unreachable.wait()
    assert contents(shim.memories()) == ["another fact", "a fact"]


def test_a_service_whose_store_is_removed_makes_way(store, shim):
    shim.store("an old fact")
    homeless = store.service()
    shutil.rmtree(store.database.parent)
    homeless.wait()
    shim.store("a new fact")
    assert contents(shim.memories()) == ["a new fact"]


def test_a_write_just_after_the_store_is_removed_is_not_lost(store, shim):
    shim.store("an old fact")
    homeless = store.service()
    shutil.rmtree(store.database.parent)
    result = payload(shim.reply(shim.begin_call("store", content="a new fact")))
    homeless.wait()
    assert contents(shim.memories()) == (["a new fact"] if result["ok"] else [])


def test_a_newer_store_is_refused_untouched(store):
    store.run("store", "a fact")
    store.stop()
    [(known,)] = store.sql("PRAGMA user_version")
    store.sql("PRAGMA user_version = 999")
    before = store.database.read_bytes()
    error = store.shim().failure("store", content="another fact")
    assert "version 999" in error
    assert f"up to {known}" in error
    assert store.database.read_bytes() == before
    assert not store.status()["running"]


def test_a_file_that_is_not_a_store_is_refused_untouched(store):
    store.database.parent.mkdir()
    with contextlib.closing(sqlite3.connect(store.database)) as other:
        other.execute("CREATE TABLE recipes (name)")
    for before in (store.database.read_bytes(), b"Not a database at all.\n" * 100):
        store.database.write_bytes(before)
        assert "memory.db" in store.shim().failure("store", content="a fact")
        assert store.database.read_bytes() == before


def test_the_default_store_does_not_move_with_the_working_directory(store, tmp_path):
    """W21."""
    (tmp_path / "project").mkdir()
    store.shim(folder=tmp_path / "project").store("a fact")
    assert contents(store.shim().memories()) == ["a fact"]
    assert list((tmp_path / "project").iterdir()) == []


def test_only_the_user_can_reach_the_store_and_the_socket(store, shim):
    shim.store("a fact")
    for path in (store.database, store.database.parent, store.socket.parent):
        assert path.stat().st_uid == os.getuid()
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path
