"""Running a program on a pseudo-terminal, as a person would."""

import contextlib
import os
import pty
import select
import subprocess
import termios

from harness.store import BIN
from harness.waiting import PATIENCE


def on_terminal(store, *arguments, typed="", **variables):
    """Runs `remora`, types `typed`, and returns its exit status and all that it showed."""
    ours, theirs = pty.openpty()
    modes = termios.tcgetattr(theirs)
    modes[1] &= ~termios.OPOST  # Otherwise the terminal adds carriage returns of its own.
    modes[3] &= ~termios.ECHO
    termios.tcsetattr(theirs, termios.TCSANOW, modes)
    environment = {**store.environment(), "TERM": "xterm", **variables}
    shown = b""
    with subprocess.Popen(
        [BIN / "remora", *arguments], env=environment, cwd=store.home, stdin=theirs, stdout=theirs, stderr=theirs
    ) as process:
        os.close(theirs)
        try:
            os.write(ours, typed.encode())
            with contextlib.suppress(OSError):  # How a terminal says that its program has gone.
                while select.select([ours], [], [], PATIENCE)[0]:
                    shown += os.read(ours, 65536)
            return process.wait(PATIENCE), shown.decode()
        finally:
            process.kill()
            os.close(ours)
