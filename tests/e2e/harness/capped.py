"""Programs under a memory cap, and input that is larger than it. Sanitizers need the cap off."""

import itertools
import os
import shutil
import subprocess
from pathlib import Path

from harness.shim import Shim
from harness.store import BIN
from harness.waiting import PATIENCE

MIB = 1 << 20
CAP = 384 * MIB
HUGE = 8 << 30
KEPT = "Releases ship on Tuesdays"
PRLIMIT = shutil.which("prlimit")


def capped(program, *arguments, cap=CAP):
    """A command line. Threads' stacks count as data, so small ones keep the cap apart from the number of cores."""
    limits = [] if os.environ.get("REMORA_TEST_SANITIZED") else [f"--data={cap}", f"--stack={MIB}"]
    return [PRLIMIT, "--core=0", *limits, BIN / program, *arguments]


def run(store, *arguments, stdin=os.devnull, program="remora", cap=CAP, **settings):
    """Runs a capped program to its end, with the file `stdin` as its input."""
    with Path(stdin).open("rb") as source:
        return subprocess.run(
            capped(program, *arguments, cap=cap),
            env=store.environment(**settings),
            cwd=store.home,
            stdin=source,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )


def output(store, *arguments, **options):
    done = run(store, *arguments, **options)
    assert done.returncode == 0, done
    return done.stdout


def refusal(store, *arguments, **options):
    done = run(store, *arguments, **options)
    assert done.returncode == 1, done
    return done.stdout + done.stderr


def repeated(unit, size):
    """About `size` bytes of `unit`, in pieces."""
    return itertools.repeat(unit * (MIB // len(unit)), size // MIB)


def write(path, *parts):
    """A part is bytes, pieces of bytes, or the length of a hole, which reads as zeros and takes no room."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for part in parts:
            if isinstance(part, int):
                file.truncate(file.seek(part, os.SEEK_CUR))
            else:
                file.writelines([part] if isinstance(part, bytes) else part)
    return path


def nested(levels):
    return b"[" * levels + b"]" * levels


def names(count):
    return [f"n{number}" for number in range(count)]


def start_shim(store, revision="2025-11-25"):
    shim = store.adopt(Shim(capped("remora-mcp"), store.environment(), store.home, revision))
    assert "result" in shim.handshake()
    return shim
