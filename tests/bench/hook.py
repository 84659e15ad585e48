"""Times the whole prompt hook against the same recall through a running shim.

    build/venv/bin/python tests/bench/hook.py [--rows 100000] [--prompts 300]

It needs the programs of scripts/build and the model that scripts/test fetches. Both sides get the same prompts, in
turns, and the query cache is off, so each one is embedded by the real model.
"""

import argparse
import contextlib
import itertools
import json
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

REPO = Path(__file__).resolve().parents[2]
PROJECT = "example.com/shop/api"
WARM_UP = 10
PROMPTS_PER_CONVERSATION = 10

AREAS = ["invoice", "refund", "search", "login", "catalogue", "shipping", "tax", "coupon", "review", "warehouse"]
PARTS = ["exporter", "cache", "worker", "gateway", "scheduler", "migration", "webhook", "parser", "index", "client"]
ACTS = ["retries twice", "times out", "drops rows", "logs a warning", "skips validation", "runs slowly", "deadlocks"]
CAUSES = ["at midnight", "under load", "on staging", "after a deploy", "with an empty cart", "when the disk is full"]
ASKS = ["Any idea why the {} {} {} {}?", "The {} {} {} {}; please look into it and add a regression test."]


class Bench:
    """A temporary store, with a repository beside it."""

    def __init__(self, programs: Path, models: Path, home: Path) -> None:
        self.programs = programs
        self.home = home
        self.folder = home / "api"
        (self.folder / ".git").mkdir(parents=True)
        (self.folder / ".git/HEAD").write_text("ref: refs/heads/main\n")
        (self.folder / ".git/config").write_text(f'[remote "origin"]\n\turl = https://{PROJECT}.git\n')
        (home / ".remora").mkdir(mode=0o700)
        (home / ".remora/config.toml").write_text(
            f'agent = "bench"\nproject = "auto"\nmodels_dir = {json.dumps(str(models))}\nembedding_cache_size = 0\n'
        )
        self.environment = {"HOME": str(home)}

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        command = [str(self.programs / "remora"), *arguments]
        return subprocess.run(command, env=self.environment, input=stdin, stdout=subprocess.PIPE, check=True).stdout

    def load(self, records: Iterator[dict[str, Any]], agent: str) -> None:
        path = self.home / "import.jsonl"
        with path.open("w") as file:
            file.writelines(json.dumps({**record, "agent_id": agent}) + "\n" for record in records)
        self.run("import", str(path))
        path.unlink()
        while json.loads(self.run("--json", "status"))["queue"]["pending"]:
            time.sleep(0.2)

    def fill(self, rows: int, sentences: list[str]) -> None:
        """Only `sentences` are embedded. The rows that share one differ in a word that the model reads as unknown,
        so they have its vector, and the store adopts them as its model's own."""
        self.load(({"_type": "memory", "content": f"{text} (case ᚠ)"} for text in sentences), "seed")
        exported = map(json.loads, self.run("export", "--only-agent", "seed", "--embeddings").splitlines())
        seeds = [record for record in exported if record["_type"] == "memory"]
        copies = (
            {**seed, "id": row + 1, "project_id": PROJECT, "content": seed["content"].replace("ᚠ", f"ᚠ{row}")}
            for row, seed in zip(range(rows), itertools.cycle(seeds))
        )
        self.load(copies, "bench")

    def hook(self, prompt: str, conversation: str) -> bool:
        """Returns whether anything was injected."""
        event = {"hook_event_name": "UserPromptSubmit", "session_id": conversation, "cwd": str(self.folder)}
        return bool(self.run("hook", "claude-code", stdin=json.dumps({**event, "prompt": prompt}).encode()))

    @contextlib.contextmanager
    def shim(self) -> Iterator["subprocess.Popen[bytes]"]:
        pipe = subprocess.PIPE
        program = self.programs / "remora-mcp"
        with subprocess.Popen(program, env=self.environment, cwd=self.folder, stdin=pipe, stdout=pipe) as shim:
            request(shim, "initialize", {"protocolVersion": "2025-11-25", "capabilities": {}})
            yield shim


def request(shim: "subprocess.Popen[bytes]", method: str, params: dict[str, Any]) -> Any:
    assert shim.stdin
    assert shim.stdout
    shim.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n")
    shim.stdin.flush()
    return json.loads(shim.stdout.readline())["result"]


def recall(shim: "subprocess.Popen[bytes]", prompt: str) -> bool:
    """Returns whether anything was found."""
    reply = request(shim, "tools/call", {"name": "recall", "arguments": {"query": prompt, "limit": 3}})
    result = json.loads(reply["content"][0]["text"])
    if "advisory" in result:
        raise SystemExit(f"the recall was made without vectors: {result['advisory']}")
    return bool(result["messages"])


def measure(bench: Bench, prompts: list[str]) -> dict[str, list[tuple[float, bool]]]:
    """Milliseconds, and whether there was an answer, for each prompt on each side."""
    samples: dict[str, list[tuple[float, bool]]] = {"hook": [], "shim": []}
    with bench.shim() as shim:
        for number, prompt in enumerate(prompts):
            conversation = str(number // PROMPTS_PER_CONVERSATION)
            for side in sorted(samples, reverse=number % 2 == 0):
                started = time.perf_counter()
                answered = bench.hook(prompt, conversation) if side == "hook" else recall(shim, prompt)
                if number >= WARM_UP:
                    samples[side].append((1000 * (time.perf_counter() - started), answered))
            if number >= WARM_UP and (fault := bench.home / ".remora/hook-fault").exists():
                raise SystemExit(f"a hook failed: {fault.read_text()}")
    return samples


def report(samples: dict[str, list[tuple[float, bool]]]) -> None:
    figures = {}
    for side, taken in samples.items():
        times = [milliseconds for milliseconds, _ in taken]
        median, p95 = figures[side] = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        answered = sum(answer for _, answer in taken)
        print(f"{side:5}  median {median:6.1f} ms  p95 {p95:6.1f} ms  answered {answered} of {len(taken)}")
    median, p95 = (hook / shim for hook, shim in zip(figures["hook"], figures["shim"], strict=True))
    print(f"ratio  median {median:6.2f}     p95 {p95:6.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--prompts", type=int, default=300)
    parser.add_argument("--programs", type=Path, default=REPO / "build/bin")
    parser.add_argument("--models", type=Path, default=REPO / "build/models")
    options = parser.parse_args()
    if not any(options.models.glob("*/model.safetensors")):
        parser.error(f"{options.models} has no model; run scripts/test or give --models")

    generator = random.Random(1)
    topics = list(itertools.product(AREAS, PARTS, ACTS, CAUSES))
    embedded = generator.sample(topics, min(len(topics), max(1, options.rows // 25)))
    sentences = ["The {} {} {} {}".format(*topic) for topic in embedded]
    prompts = [generator.choice(ASKS).format(*topic) for topic in generator.sample(topics, options.prompts + WARM_UP)]
    with tempfile.TemporaryDirectory() as home:
        bench = Bench(options.programs.resolve(), options.models.resolve(), Path(home))
        try:
            bench.fill(options.rows, sentences)
            print(f"{options.rows:,} memories")
            report(measure(bench, prompts))
        finally:
            bench.run("stop")


if __name__ == "__main__":
    main()
