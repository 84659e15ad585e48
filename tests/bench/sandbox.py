"""A temporary home with a store in it, and the programs that use it."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Self

from process import Process
from shim import Shim
from timing import wait_until


class Sandbox:
    """The programs see `settings`, such as `embedding_mode="none"`, and nothing of the caller's environment."""

    def __init__(self, programs: Path, **settings: object) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="remora-bench-")
        self.programs = programs
        self.home = Path(self._temporary.name).resolve()
        self.store = self.home / ".remora/memory.db"
        self.settings = settings

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._temporary:
            self.stop()

    @property
    def environment(self) -> dict[str, str]:
        variables = {f"REMORA_{name.upper()}": str(value) for name, value in self.settings.items()}
        return {"HOME": str(self.home), **variables}

    def shim(self, folder: Path | None = None) -> Shim:
        return Shim(self.programs / "remora-mcp", self.environment, folder or self.home)

    def remora(self, *arguments: str, stdin: bytes = b"") -> bytes:
        command = [str(self.programs / "remora"), *arguments]
        return subprocess.check_output(command, env=self.environment, cwd=self.home, input=stdin)

    def service(self) -> Process:
        """The service, which a shim must be keeping alive."""
        return Process(json.loads(self.remora("--json", "status"))["pid"])

    def stop(self) -> None:
        self.remora("stop")

    def disk_mib(self) -> tuple[float, float]:
        """Of the store with its log, and of whatever else is named after it, such as the folder of snapshots."""
        named = list(self.store.parent.glob(f"{self.store.name}*"))
        files = [path for entry in named for path in (entry, *entry.rglob("*")) if path.is_file()]
        database = {self.store.with_name(self.store.name + suffix) for suffix in ("", "-wal", "-shm")}
        inside = sum(path.stat().st_size for path in files if path in database)
        beside = sum(path.stat().st_size for path in files if path not in database)
        return inside / 2**20, beside / 2**20


def await_exit(service: Process) -> None:
    wait_until(service.has_ended, "the idle service has exited")
