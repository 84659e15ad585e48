"""What Linux tells of a running process."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from timing import wait_until


@dataclass(frozen=True)
class Process:
    pid: int

    def _stat(self) -> list[str]:
        """The fields after the name, which may hold spaces."""
        return Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()

    def has_ended(self) -> bool:
        try:
            return self._stat()[0] == "Z"
        except (FileNotFoundError, ProcessLookupError):
            return True

    def _mib(self, field: str) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition(field)[2].split()[0]) / 1024

    def peak_mib(self) -> float:
        """The most that was ever resident, mapped files included."""
        return self._mib("VmHWM:")

    def resident_mib(self) -> float:
        return self._mib("VmRSS:")

    def count(self, folder: str) -> int:
        """Of its threads, in "task", or its descriptors, in "fd"."""
        return len(list(Path(f"/proc/{self.pid}/{folder}").iterdir()))

    def _ticks(self) -> int:
        user, system = self._stat()[11:13]
        return int(user) + int(system)

    def cpu_seconds(self) -> float:
        return self._ticks() / os.sysconf("SC_CLK_TCK")

    def ticks_during(self, seconds: float) -> int:
        """The CPU time that it uses, in clock ticks."""
        before = self._ticks()
        time.sleep(seconds)
        return self._ticks() - before

    def settle(self) -> None:
        """Waits for work in the background to end, so that it is not billed to what is timed next."""
        wait_until(lambda: self.ticks_during(1) <= 1, "the service is quiet")
