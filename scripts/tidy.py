"""Runs clang-tidy on every translation unit that has changed, with all it includes, since it last passed.

usage: tidy.py [PATH...]    (after a build; by default, the whole project)

A folder is one unit, as in the build. That hides a missing include, and some checks see only a unit's main file.
So a source is also checked by itself if it is named here, or if it has changes that are not committed.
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


def uncommitted() -> set[Path]:
    commands = (["diff", "--name-only", "HEAD"], ["ls-files", "--others", "--exclude-standard"])
    listings = (subprocess.check_output(["git", "-C", ROOT, *command], text=True) for command in commands)
    return {ROOT / name for listing in listings for name in listing.splitlines()}


def sources_of(file: Path) -> list[Path]:
    """The project's sources that the compiler reads when it is given `file`."""
    named = re.findall(r'^#include "(.*)"', file.read_text(), re.M) if file.parent.name == "Unity" else [file]
    return [source for source in map(Path, named) if not source.is_relative_to(BUILD)]


def units(under: list[Path], singly: set[Path]) -> list[Unit]:
    includes = included_files()
    found = []
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        sources = sources_of(file)
        wanted = [source for source in sources if any(source.is_relative_to(path) for path in under)]
        if not wanted:
            continue
        output = entry["command"].split(" -o ")[1].split()[0]
        if output not in includes:
            sys.exit(f"{wanted[0]} has not been built; run scripts/build --tests")
        checked = {source for source in wanted if source in singly} | ({file} if wanted == sources else set())
        found += [Unit(source, flags_of(entry["command"]), includes[output]) for source in sorted(checked)]
    return found


@functools.cache
def file_digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def cache_entry(unit: Unit, tool_version: bytes) -> Path:
    """Its name covers everything that the verdict depends on, but not where the checkout is."""
    digest = hashlib.sha256(tool_version + " ".join(unit.flags).replace(str(ROOT), "").encode())
    digest.update(bytes(unit.source.relative_to(ROOT)))
    configs = [folder / ".clang-tidy" for folder in unit.source.parents if folder.is_relative_to(ROOT)]
    inputs = [path for path in unit.inputs if "cmake_pch" not in path.name and path.parent.name != "Unity"]
    for path in [*filter(Path.exists, configs), *inputs]:
        digest.update(file_digest(path))
    return CACHE / digest.hexdigest()


def passes(unit: Unit, entry: Path) -> bool:
    unity = ["--checks=-bugprone-suspicious-include"] if unit.source.parent.name == "Unity" else []
    command = [TIDY, "--quiet", *unity, str(unit.source), "--", *unit.flags]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode == 0:
        entry.touch()
    else:
        print(run.stdout or run.stderr, flush=True)
    return run.returncode == 0


def main() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"]).splitlines()[0]
    named = [Path(argument).resolve() for argument in sys.argv[1:]]
    everything = units(named or [ROOT], singly={*named, *uncommitted()})
    if not everything:
        sys.exit("no sources to check")
    stale = [(unit, entry) for unit in everything if not (entry := cache_entry(unit, version)).exists()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = sum(not passed for passed in pool.map(lambda job: passes(*job), stale))
    print(f"clang-tidy: {len(everything)} units, {len(stale)} checked afresh, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
