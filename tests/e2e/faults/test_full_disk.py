"""Remora's home on a file system that really fills up: a small tmpfs, in a mount namespace of the test's own."""

import contextlib
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BIN, Store, contents, read_jsonl, wait_until
from harness.hooks import Editor

UNSHARE = ["unshare", "--map-root-user", "--mount"]
DISK_BYTES = 16 << 20
RULE = "Never deploy on Fridays"


class SmallStore(Store):
    """Only `run`, and what is built on it, sees the small disk."""

    def __init__(self, home):
        super().__init__(home, hook_deadline_ms=8000)
        folder = self.database.parent
        folder.mkdir()
        script = f'mount -t tmpfs -o size={DISK_BYTES},mode=700 none "$0" && echo mounted && exec cat'
        pipe = subprocess.PIPE
        self._namespace = subprocess.Popen([*UNSHARE, "sh", "-c", script, folder], stdin=pipe, stdout=pipe)
        self.mounted = bool(self._namespace.stdout.readline())
        self.disk = Path(f"/proc/{self._namespace.pid}/root{folder}")

    def run(self, *arguments, **options):
        enter = [f"--target={self._namespace.pid}", "--user", "--mount", "--preserve-credentials", f"--wd={self.home}"]
        return super().run(*enter, BIN / "remora", *arguments, program=shutil.which("nsenter"), **options)

    @contextlib.contextmanager
    def full(self):
        filler = self.disk / "filler"
        with pytest.raises(OSError, match="No space left"):
            filler.write_bytes(bytes(DISK_BYTES))
        yield
        filler.unlink()

    def close(self):
        try:
            if self.mounted:
                super().close()
        finally:
            self._namespace.communicate()


@pytest.fixture
def small(tmp_path):
    with contextlib.closing(SmallStore(tmp_path / "home")) as store:
        if not store.mounted:
            pytest.skip("this user may not make a mount namespace")
        store.run("store", RULE, "--kind", "rule")
        yield store


@pytest.mark.parametrize("running", [True, False], ids=["under a running service", "before it starts"])
def test_only_writes_fail(small, running):
    small.stop()  # Empties the log, in whose spare room a write would still fit.
    if running:
        small.run("list")
    export = small.home / "export.jsonl"
    with small.full():
        refused = small.run("store", "A refused fact", check=False)
        assert refused.returncode == 1
        assert "disk is full" in refused.stderr
        assert "failing_writes" in small.run("doctor", check=False).stdout
        assert contents(small.run_json("recall", "deploy")["messages"]) == [RULE]
        small.run("export", export)
    assert [record["content"] for record in read_jsonl(export) if record["_type"] == "memory"] == [RULE]
    small.run("store", "A new fact")
    small.stop()
    assert contents(small.run_json("list")["memories"]) == ["A new fact", RULE]


def test_hooks_brief_and_capture_catches_up(small):
    editor = Editor(small)

    def hook(moment, **fields):
        return small.run(*editor.command, stdin=json.dumps(editor.payload(moment, **fields))).stdout

    small.stop()
    said = "The compaction came at a bad time"
    with small.full():
        assert RULE in hook("start", source="startup")
        editor.say(said)
        assert hook("compact", trigger="auto") == ""
    hook("compact", trigger="auto")
    wait_until(lambda: said in contents(small.run_json("recall", "compaction")["messages"]), "the turn is stored")


def test_a_store_that_cannot_be_opened_gives_the_cause(small):
    small.stop()
    (small.disk / "memory.db-shm").unlink()  # As in a store that was copied here.
    with small.full():
        assert "No space left on device" in small.run("list", check=False).stderr
    assert contents(small.run_json("list")["memories"]) == [RULE]
