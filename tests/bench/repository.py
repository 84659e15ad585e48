"""`remora import --repo` on generated histories, with embeddings off: its CPU, its memory, and the hooks afterwards.

Every commit changes two of 2,000 files and gives a reason, so each becomes a memory.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from options import Options
from report import Figures, Table, progress
from sandbox import Sandbox

COMMITS = (12_500, 25_000, 50_000)
HOOKS = 21


def history(commits: int) -> Iterator[str]:
    """The input of `git fast-import`."""
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghilmnoprstu", k=6)) for _ in range(5000)]

    def prose(length: int) -> str:
        return " ".join(chance.choices(words, k=length))

    def data(text: str) -> str:
        return f"data {len(text)}\n{text}\n"

    for number in range(commits):
        yield f"commit refs/heads/main\ncommitter Dana <dana@example.org> {1_500_000_000 + 3000 * number} +0000\n"
        yield data(f"Change {prose(4)}\n\nThe {prose(12)} failed, because {prose(16)}.\n")
        for file in chance.sample(range(2000), 2):
            yield f"M 100644 inline src/{file % 40}/{file}.py\n{data(str(number))}"


def hook_ms(sandbox: Sandbox, root: Path, event: str, **fields: object) -> float:
    times = []
    for number in range(HOOKS):
        payload = {"session_id": f"{event}-{number}", "cwd": str(root), "hook_event_name": event, **fields}
        started = time.perf_counter()
        sandbox.remora("hook", "claude-code", stdin=json.dumps(payload).encode())
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def measure(options: Options, commits: int) -> Figures:
    with Sandbox(options.programs, embedding_mode="none") as sandbox:
        progress(f"repository: {commits:,} commits")
        root = sandbox.home / "mill"
        environment = {**sandbox.environment, "PATH": os.environ["PATH"]}
        subprocess.run(["git", "init", "--quiet", "--initial-branch=main", root], env=environment, check=True)
        stream = "".join(history(commits)).encode()
        subprocess.run(["git", "fast-import", "--quiet"], cwd=root, env=environment, input=stream, check=True)
        # This starts the service, which is then no child of the client that is measured.
        sandbox.remora("--json", "recall", "mill")
        service = sandbox.service()
        before = service.cpu_seconds()
        launcher = [sys.executable, "-S", str(Path(__file__).with_name("usage.py"))]
        command = [*launcher, str(options.programs / "remora"), "--json", "import", "--repo", str(root)]
        *output, usage = subprocess.check_output(command, env=environment, text=True).splitlines()
        if (imported := json.loads("".join(output)).get("imported_commits")) != commits:
            raise SystemExit(f"{imported} of {commits} commits were imported")
        elapsed, cpu, peak = map(float, usage.split())
        service.settle()
        served = service.cpu_seconds() - before
        edit = {"tool_name": "Edit", "tool_input": {"file_path": str(root / "src/0/0.py")}}
        return {
            "Elapsed, s": elapsed,
            "The CPU of the client and git, s": cpu,
            "The service's CPU, s": served,
            "CPU for 1,000 commits, s": 1000 * (cpu + served) / commits,
            "The peak memory of the client or git, MiB": peak,
            "The store, MiB": sandbox.store.stat().st_size / 2**20,
            "Start hook p50, ms": hook_ms(sandbox, root, "SessionStart", source="startup"),
            "Prompt hook p50, ms": hook_ms(sandbox, root, "UserPromptSubmit", prompt="Find out why the import failed"),
            "Edit hook p50, ms": hook_ms(sandbox, root, "PreToolUse", **edit),
        }


def run(options: Options) -> Iterator[Table]:
    yield Table("Importing a repository", {f"{commits:,} commits": measure(options, commits) for commits in COMMITS})
