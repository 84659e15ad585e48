"""A store in a folder that cannot be written. Root may write anywhere, so then the programs run as nobody."""

import contextlib
import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from harness import BIN, Store, contents, wait_until
from harness.hooks import Editor

NOBODY = 65534


class UnprivilegedStore(Store):
    """Only `run`, and what is built on it, drops the privileges."""

    def __init__(self, folder, **settings):
        super().__init__(folder / "home", **settings)
        folder.chmod(0o755)
        for program in ("remora", "remora-index"):
            shutil.copy(BIN / program, folder)
        self._command = [folder / "remora"]
        if os.geteuid() == 0:
            os.chown(self.home, NOBODY, NOBODY)
            self._command[:0] = [shutil.which("setpriv"), f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]

    def run(self, *arguments, **options):
        return super().run(*self._command[1:], *arguments, program=self._command[0], **options)


@pytest.fixture(params=[".remora", "elsewhere"], ids=["the whole home", "only the store"])
def guest(request):
    # Nobody else may enter pytest's own temporary folders.
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(UnprivilegedStore(Path(folder))) as store:
        store.database = store.home / request.param / "memory.db"
        store.configure(db_path=store.database, hook_deadline_ms=8000)
        store.run("store", "An old fact")
        store.stop()
        yield store


@contextlib.contextmanager
def read_only(folder):
    modes = {path: path.stat().st_mode for path in [folder, *folder.rglob("*")]}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            with contextlib.suppress(FileNotFoundError):
                path.chmod(mode)


def test_a_write_fails_with_its_cause_and_harms_nothing(guest):
    before = guest.database.read_bytes()
    with read_only(guest.database.parent):
        done = guest.run("store", "A refused fact", check=False)
        assert done.returncode == 1
        assert str(guest.database.parent) in done.stderr
        assert "Permission denied" in done.stderr
        assert guest.run("doctor", check=False).returncode != 0
    assert guest.database.read_bytes() == before
    guest.run("store", "A new fact")
    assert contents(guest.run_json("list")["memories"]) == ["A new fact", "An old fact"]


def test_a_compaction_goes_ahead_and_is_captured_once_writing_is_possible(guest):
    editor = Editor(guest)

    def compact(words):
        editor.say(words)
        editor.transcript.chmod(0o644)
        assert guest.run(*editor.command, stdin=json.dumps(editor.payload("compact", trigger="auto"))).stdout == ""

    def captured():
        return sorted(contents(guest.run_json("recall", "compaction")["messages"]))

    said = [f"Before compaction {number}" for number in range(3)]
    with read_only(guest.database.parent):
        compact(said[0])
        compact(said[1])
    compact(said[2])
    wait_until(lambda: set(said) <= set(captured()), "every turn is stored")
    wait_until(lambda: not any((guest.home / ".remora/spool").iterdir()), "the spool is empty")
    assert [text for text in captured() if text in said] == said
