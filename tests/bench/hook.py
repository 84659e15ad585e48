"""Whole hooks: of a start, a prompt, an edit and a command, in a project with captured turns and lessons.

Each build that is measured gets the same store and the same prompts, in turns. The query cache is off, so the real
model embeds each prompt.
"""

import contextlib
import functools
import itertools
import json
import random
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from importing import fill_with_real_vectors, sentences_for, write_export
from options import Options
from report import Figures, Table, progress
from sandbox import Sandbox
from shim import AGENT, Json
from timing import p50, p95, timed

PROJECT = "example.com/shop/api"
WARM_UP = 10
PROMPTS_PER_CONVERSATION = 10
TURNS_IN_CONVERSATION = 40
TURNS_PER_LESSON = 50

AREAS = ["invoice", "refund", "search", "login", "catalogue", "shipping", "tax", "coupon", "review", "warehouse"]
PARTS = ["exporter", "cache", "worker", "gateway", "scheduler", "migration", "webhook", "parser", "index", "client"]
ACTS = ["retries twice", "times out", "drops rows", "logs a warning", "skips validation", "runs slowly", "deadlocks"]
CAUSES = ["at midnight", "under load", "on staging", "after a deploy", "with an empty cart", "when the disk is full"]
CURES = ["Raise its pool size", "Pin its client", "Replay its queue", "Clear its lock file", "Roll back its flag"]
ASKS = ["Any idea why the {} {} {} {}?", "The {} {} {} {}; please look into it and add a regression test."]
COMMANDS = ["git status --short", "pytest tests/{0}/test_{1}.py -x 2>&1 | tail", "make {0}-{1}", "rm -f {0}/{1}.py"]
FAILURE = "Exit code 1\nTimeoutError: the {} {} {} {}"


def make_repository(folder: Path) -> Path:
    (folder / ".git").mkdir(parents=True)
    (folder / ".git/HEAD").write_text("ref: refs/heads/main\n")
    (folder / ".git/config").write_text(f'[remote "origin"]\n\turl = https://{PROJECT}.git\n')
    return folder


def turn(row: int) -> Json:
    conversation = {"session_id": f"past-{row // TURNS_IN_CONVERSATION}"}
    return {"project_id": PROJECT, "tier": "turn", "voice": ("typed", "agent")[row % 2], "metadata": conversation}


def lesson(number: int, topic: tuple[str, ...]) -> Json:
    area, part, act, cause = topic
    content = f"{CURES[number % len(CURES)]} if the {area} {part} {act} {cause}."
    if number % 4 == 0:
        content += f" Never run `make {area}-{part}` then."
    files = [f"{area}/{part}.py"] if number % 2 else []
    when = f"changing the {area} {part}; {act}"
    return {"project_id": PROJECT, "kind": "warning", "content": content, "when": when, "files": files}


def tool_events(number: int, topic: tuple[str, ...], other: tuple[str, ...]) -> dict[str, tuple[str, Json]]:
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "{}/{}.py".format(*topic)}}
    call = {"tool_name": "Bash", "tool_input": {"command": COMMANDS[number % len(COMMANDS)].format(*other)}}
    test = {"tool_name": "Bash", "tool_input": {"command": "pytest"}}
    return {
        "Before an edit": ("PreToolUse", edit),
        "Before a command": ("PreToolUse", call),
        "After a command": ("PostToolUse", {**test, "tool_response": {"stdout": "ok\n" * 100, "interrupted": False}}),
        "After a failure": ("PostToolUseFailure", {**test, "error": FAILURE.format(*topic)}),
    }


def hook(sandbox: Sandbox, name: str, conversation: int, **fields: object) -> bool:
    event = {"hook_event_name": name, "session_id": str(conversation), "cwd": str(sandbox.home / "api"), **fields}
    return bool(sandbox.remora("hook", "claude-code", stdin=json.dumps(event).encode()))


def measure(sandboxes: dict[str, Sandbox], prompts: list[str], topics: list[tuple[str, ...]]) -> dict[str, Figures]:
    samples: dict[str, list[tuple[float, bool]]] = {}
    for number, prompt in enumerate(prompts):
        conversation, place = divmod(number, PROMPTS_PER_CONVERSATION)
        for name, sandbox in sorted(sandboxes.items(), reverse=number % 2 == 0):
            taken = {}
            if place == 0:
                taken["A start"] = timed(functools.partial(hook, sandbox, "SessionStart", conversation))
            taken["A prompt"] = timed(functools.partial(hook, sandbox, "UserPromptSubmit", conversation, prompt=prompt))
            for title, (event, fields) in tool_events(number, topics[number], topics[number - 1]).items():
                taken[title] = timed(functools.partial(hook, sandbox, event, conversation, **fields))
            if number < WARM_UP:
                continue
            if (fault := sandbox.home / ".remora/hook-fault").exists():
                raise SystemExit(f"a hook failed: {fault.read_text()}")
            for event, sample in taken.items():
                samples.setdefault(event + name, []).append(sample)
    return {side: summary(samples[side]) for side in sorted(samples)}


def summary(samples: list[tuple[float, bool]]) -> Figures:
    times = [milliseconds for milliseconds, _ in samples]
    return {"p50, ms": p50(times), "p95, ms": p95(times), "Share answered": fmean(answer for _, answer in samples)}


def run(options: Options) -> Iterator[Table]:
    generator = random.Random(1)
    topics = list(itertools.product(AREAS, PARTS, ACTS, CAUSES))
    embedded = generator.sample(topics, min(len(topics), sentences_for(options.model_rows)))
    sentences = ["The {} {} {} {}".format(*topic) for topic in embedded]
    taught = generator.sample(topics, min(len(topics), options.model_rows // TURNS_PER_LESSON))
    asked: list[tuple[str, ...]] = generator.choices(topics, k=options.queries + WARM_UP)
    prompts = [generator.choice(ASKS).format(*topic) for topic in asked]
    settings = {"agent": AGENT, "project": "auto", "models_dir": options.models, "embedding_cache_size": 0}
    builds = {"": options.programs} | ({", the other build": options.against} if options.against else {})
    with contextlib.ExitStack() as stack:
        sandboxes = {name: stack.enter_context(Sandbox(programs, **settings)) for name, programs in builds.items()}
        for sandbox in sandboxes.values():
            progress(f"hook: filling {options.model_rows:,} turns and {len(taught):,} lessons")
            shim = stack.enter_context(sandbox.shim(make_repository(sandbox.home / "api")))
            fill_with_real_vectors(sandbox, sentences, options.model_rows, turn)
            shim.import_file(write_export(sandbox, itertools.starmap(lesson, enumerate(taught))))
            shim.drain()
        for sandbox in sandboxes.values():
            sandbox.service().settle()
        progress("hook: timing prompts and tool calls")
        yield Table(
            f"Hooks, {options.model_rows:,} turns and {len(taught):,} lessons", measure(sandboxes, prompts, asked)
        )
