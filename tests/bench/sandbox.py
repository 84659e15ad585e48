"""A temporary home with a store in it, and the programs that use it."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Self

from process import Process
from shim import Json, Shim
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

    def status(self) -> Json:
        status: Json = json.loads(self.remora("--json", "status"))
        return status

    def service(self) -> Process:
        """The service, which a shim must be keeping alive."""
        return Process(self.status()["pid"])

    def stop(self) -> None:
        self.remora("stop")

    def snapshots_mib(self) -> float:
        return sum(path.stat().st_size for path in self.store.parent.glob(f"{self.store.name}.index/*")) / 2**20


def await_exit(service: Process) -> None:
    wait_until(service.has_ended, "the idle service has exited")
