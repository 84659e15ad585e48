"""The whole prompt hook, against the same recall through a running shim.

Both sides get the same prompts, in turns, and the query cache is off, so the real model embeds each one.
"""

import itertools
import json
import random
from collections.abc import Iterator
from pathlib import Path

from importing import fill_with_real_vectors, sentences_for
from options import Options
from report import Figures, Table, progress
from sandbox import Sandbox
from shim import AGENT
from timing import p50, p95, timed

PROJECT = "example.com/shop/api"
WARM_UP = 10
PROMPTS_PER_CONVERSATION = 10

AREAS = ["invoice", "refund", "search", "login", "catalogue", "shipping", "tax", "coupon", "review", "warehouse"]
PARTS = ["exporter", "cache", "worker", "gateway", "scheduler", "migration", "webhook", "parser", "index", "client"]
ACTS = ["retries twice", "times out", "drops rows", "logs a warning", "skips validation", "runs slowly", "deadlocks"]
CAUSES = ["at midnight", "under load", "on staging", "after a deploy", "with an empty cart", "when the disk is full"]
ASKS = ["Any idea why the {} {} {} {}?", "The {} {} {} {}; please look into it and add a regression test."]


def make_repository(folder: Path) -> Path:
    (folder / ".git").mkdir(parents=True)
    (folder / ".git/HEAD").write_text("ref: refs/heads/main\n")
    (folder / ".git/config").write_text(f'[remote "origin"]\n\turl = https://{PROJECT}.git\n')
    return folder


def measure(sandbox: Sandbox, prompts: list[str]) -> dict[str, Figures]:
    folder = make_repository(sandbox.home / "api")
    with sandbox.shim(folder) as shim:

        def hook(prompt: str, conversation: int) -> bool:
            event = {"hook_event_name": "UserPromptSubmit", "session_id": str(conversation), "cwd": str(folder)}
            return bool(sandbox.remora("hook", "claude-code", stdin=json.dumps({**event, "prompt": prompt}).encode()))

        def recall(prompt: str, _: int) -> bool:
            return bool(shim.recall(prompt, limit=3)["messages"])

        sides = {"The whole hook": hook, "A running shim": recall}
        samples: dict[str, list[tuple[float, bool]]] = {side: [] for side in sides}
        for number, prompt in enumerate(prompts):
            for side in sorted(sides, reverse=number % 2 == 0):
                samples[side].append(timed(sides[side], prompt, number // PROMPTS_PER_CONVERSATION))
            if number >= WARM_UP and (fault := sandbox.home / ".remora/hook-fault").exists():
                raise SystemExit(f"a hook failed: {fault.read_text()}")
    return {side: summary(taken[WARM_UP:]) for side, taken in samples.items()}


def summary(samples: list[tuple[float, bool]]) -> Figures:
    times = [milliseconds for milliseconds, _ in samples]
    answered = sum(answer for _, answer in samples)
    return {"p50, ms": p50(times), "p95, ms": p95(times), f"Prompts answered, of {len(samples)}": answered}


def run(options: Options) -> Iterator[Table]:
    generator = random.Random(1)
    topics = list(itertools.product(AREAS, PARTS, ACTS, CAUSES))
    embedded = generator.sample(topics, min(len(topics), sentences_for(options.model_rows)))
    sentences = ["The {} {} {} {}".format(*topic) for topic in embedded]
    asked = generator.choices(topics, k=options.queries + WARM_UP)
    prompts = [generator.choice(ASKS).format(*topic) for topic in asked]
    settings = {"agent": AGENT, "project": "auto", "models_dir": options.models, "embedding_cache_size": 0}
    with Sandbox(options.programs, **settings) as sandbox:
        progress(f"hook: filling {options.model_rows:,} rows")
        fill_with_real_vectors(sandbox, sentences, options.model_rows, lambda _: {"project_id": PROJECT})
        progress("hook: timing prompts")
        yield Table(f"A prompt, {options.model_rows:,} rows", measure(sandbox, prompts))
