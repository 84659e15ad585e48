"""Runs clang-tidy on every source that has changed, with all it includes, since it last passed.

usage: tidy.py [PATH...]    (after a build; by default, the whole project)
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "remora-tidy"
TIDY = "clang-tidy-22"


@dataclass(frozen=True)
class Unit:
    source: Path
    flags: list[str]
    inputs: list[Path]


def included_files() -> dict[str, list[Path]]:
    """What the compiler read for each object file, from Ninja's records."""
    listing = subprocess.check_output(["ninja", "-C", BUILD, "-t", "deps"], text=True)
    blocks = (block.splitlines() for block in listing.split("\n\n") if block.strip())
    return {lines[0].split(":")[0]: [BUILD / line.strip() for line in lines[1:]] for lines in blocks}


def flags_of(command: str) -> list[str]:
    """Without what is GCC's own: a flag, and the precompiled header, which would also hide a missing include."""
    return shlex.split(re.sub(r" -include \S*cmake_pch\.hxx| -fno-devirtualize", "", command.split(" -o ")[0]))[1:]


def units(under: list[Path]) -> list[Unit]:
    includes = included_files()
    found = []
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if not source.is_relative_to(BUILD) and any(source.is_relative_to(folder) for folder in under):
            output = entry["command"].split(" -o ")[1].split()[0]
            if output not in includes:
                sys.exit(f"{source} has not been built; run scripts/build --tests")
            found.append(Unit(source, flags_of(entry["command"]), includes[output]))
    return found


@functools.cache
def file_digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def cache_entry(unit: Unit, tool_version: bytes) -> Path:
    """Its name covers everything that the verdict depends on, but not where the checkout is."""
    digest = hashlib.sha256(tool_version + " ".join(unit.flags).replace(str(ROOT), "").encode())
    configs = [folder / ".clang-tidy" for folder in unit.source.parents if folder.is_relative_to(ROOT)]
    inputs = [path for path in unit.inputs if "cmake_pch" not in path.name]
    for path in [*filter(Path.exists, configs), unit.source, *inputs]:
        digest.update(file_digest(path))
    return CACHE / digest.hexdigest()


def passes(unit: Unit, entry: Path) -> bool:
    command = [TIDY, "--quiet", str(unit.source), "--", *unit.flags]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode == 0:
        entry.touch()
    else:
        print(run.stdout or run.stderr, flush=True)
    return run.returncode == 0


def main() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"]).splitlines()[0]
    everything = units([Path(argument).resolve() for argument in sys.argv[1:]] or [ROOT])
    if not everything:
        sys.exit("no sources to check")
    stale = [(unit, entry) for unit in everything if not (entry := cache_entry(unit, version)).exists()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = sum(not passed for passed in pool.map(lambda job: passes(*job), stale))
    print(f"clang-tidy: {len(everything)} sources, {len(stale)} checked afresh, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
