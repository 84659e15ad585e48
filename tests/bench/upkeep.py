"""The service's CPU time for capture and upkeep in a store of captured turns, with embeddings off.

One prompt in twenty states a rule, and one of those in ten is said again in the next conversation.
"""

import json
import subprocess
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta

import corpus
from options import Options
from report import Figures, Table, progress
from sandbox import Sandbox

TURNS_IN_CONVERSATION = 40
RULE_WORDS = 7
REPEATED_TURNS = (4_000, 16_000)
MOVE = ("project", "move", "/bench/project-0", "moved")


def write_conversation(sandbox: Sandbox, number: int, texts: Iterable[str]) -> None:
    path = sandbox.home / f".claude/projects/bench/{number}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    start = datetime.now(UTC) - timedelta(days=60) + timedelta(minutes=20 * number)
    with path.open("w") as file:
        for place, text in enumerate(texts):
            role = ("user", "assistant")[place % 2]
            line = {
                "type": role,
                "uuid": f"{number:012}-{place:06}",
                "sessionId": f"conversation-{number}",
                "cwd": f"/bench/project-{number // 2 % 5}",
                "timestamp": (start + timedelta(seconds=20 * place)).isoformat(),
                "message": {"role": role, "content": text},
            }
            file.write(json.dumps(line) + "\n")


def write_history(sandbox: Sandbox, turns: int) -> None:
    rule = ""
    for number in range(turns // TURNS_IN_CONVERSATION):
        first = number * TURNS_IN_CONVERSATION
        texts = [f"{text}." for text in corpus.texts(range(first, first + TURNS_IN_CONVERSATION))]
        if number % 10 != 1:
            rule = f"Never use {' '.join(texts[2].split()[:RULE_WORDS])}."
        texts[2] = rule
        write_conversation(sandbox, number, texts)


def cpu_of(sandbox: Sandbox, *arguments: str, then: tuple[str, ...] = ()) -> float:
    service = sandbox.service()
    service.settle()
    before = service.cpu_seconds()
    for words in filter(None, (arguments, then)):
        command = [str(sandbox.programs / "remora"), *words]
        subprocess.run(command, env=sandbox.environment, cwd=sandbox.home, stdout=subprocess.DEVNULL, check=True)
    return service.cpu_seconds() - before


def open_sandbox(options: Options) -> Sandbox:
    sandbox = Sandbox(options.programs, embedding_mode="none", consolidate_idle_seconds=0, idle_exit_seconds=0)
    sandbox.remora("--json", "list")
    return sandbox


def measure_upkeep(options: Options) -> Figures:
    with open_sandbox(options) as sandbox:
        progress(f"upkeep: importing {options.model_rows:,} turns")
        write_history(sandbox, options.model_rows)
        return {
            "import --history": cpu_of(sandbox, "import", "--history"),
            "The first consolidate": cpu_of(sandbox, "consolidate"),
            "consolidate, with nothing to do": cpu_of(sandbox, "consolidate"),
            "The review queue": cpu_of(sandbox, "consolidate", "--dry-run"),
            "doctor": cpu_of(sandbox, "doctor"),
            "Moving a project, and the next recall": cpu_of(sandbox, *MOVE, then=("recall", corpus.identifier(7))),
            "Erasing by --matching": cpu_of(sandbox, "forget", "--matching", corpus.identifier(7), "--yes"),
        }


def measure_repeats(options: Options, turns: int) -> Figures:
    with open_sandbox(options) as sandbox, open_sandbox(options) as other:
        for number in range(turns // TURNS_IN_CONVERSATION):
            write_conversation(sandbox, number, ["continue", "Done."] * (TURNS_IN_CONVERSATION // 2))
        figures = {"import --history": cpu_of(sandbox, "import", "--history")}
        sandbox.remora("export", str(other.home / "all.jsonl"))
        return figures | {"Importing their export": cpu_of(other, "import", "all.jsonl")}


def run(options: Options) -> Iterator[Table]:
    yield Table(
        "Repeated turns, CPU seconds", {f"{turns:,} turns": measure_repeats(options, turns) for turns in REPEATED_TURNS}
    )
    yield Table("Upkeep, CPU seconds", {f"{options.model_rows:,} turns": measure_upkeep(options)})
