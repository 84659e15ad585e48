"""Whoever sees a store reaches its service."""

import shutil
import socket
import subprocess

import pytest
from harness import BIN, contents

# Gives a program an empty /tmp that holds only the home, which may lie in the real one.
OWN_TMP = 'exec 3<"$HOME"; mount -t tmpfs none /tmp && mkdir -p "$HOME" && mount -c --bind /proc/self/fd/3 "$HOME"'
UNSHARE = ["--map-root-user", "--mount"]


def sandboxed(store, *arguments):
    script = f'PATH=/usr/bin:/bin; {OWN_TMP} && exec 3<&- "$@"'
    command = [*UNSHARE, "/bin/sh", "-c", script, "-", BIN / "remora", *arguments]
    return store.run(*command, program=shutil.which("unshare")).stdout


@pytest.mark.parametrize("starter", ["outside", "inside"])
def test_a_sandbox_with_its_own_tmp_shares_the_service(store, starter):
    if subprocess.run(["unshare", *UNSHARE, "true"]).returncode != 0 or BIN.is_relative_to("/tmp"):
        pytest.skip("this user may not make a mount namespace, or the programs are in /tmp")
    if starter == "outside":
        store.run("store", "a fact")
    else:
        sandboxed(store, "store", "a fact")
    assert "a fact" in sandboxed(store, "list")
    assert "a fact" in store.run("list").stdout
    assert store.log().count(" serves ") == 1


def test_a_path_that_no_socket_address_could_hold_works(store):
    store.database = store.home / ("50%25 long? #" * 15) / "memory.db"
    store.configure(db_path=store.database)
    store.run("store", "a fact")
    assert contents(store.run_json("list")["memories"]) == ["a fact"]
    assert store.database.with_name("memory.db.run").joinpath("service.sock").is_socket()


def test_where_no_socket_can_be_made_another_place_serves(store):
    store.database.parent.mkdir()
    store.database.with_name("memory.db.run").write_text("in the way")
    store.run("store", "a fact")
    assert contents(store.run_json("list")["memories"]) == ["a fact"]
    assert not store.socket.is_relative_to(store.home)


def test_a_socket_in_a_folder_that_is_open_to_others_is_not_used(store, monkeypatch):
    folder = store.database.with_name("memory.db.run")
    folder.mkdir(parents=True)
    folder.chmod(0o777)
    monkeypatch.chdir(folder)
    with socket.socket(socket.AF_UNIX) as stranger:
        stranger.bind("service.sock")
        stranger.listen()
        stranger.setblocking(False)
        store.run("store", "a fact")
        with pytest.raises(BlockingIOError):
            stranger.accept()
