"""What keeping an agent's work costs: the store's size, and the hook after a failure."""

import json
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from itertools import count
from pathlib import Path

import corpus
from importing import write_export
from options import Options
from report import Figures, Table
from sandbox import Sandbox
from shim import Json
from timing import p50, p95, timed

CONVERSATIONS, EXCHANGES = 30, 12
TURNS_PER_FIX = 20


def error_of(number: int) -> str:
    return f"E   AttributeError: 'Cart' object has no attribute 'total_{number}'"


def calls_of(number: int, words: list[str]) -> Iterator[tuple[str, Json, str]]:
    """An exchange's tools, their input and their errors: ten commands and three edits, on average."""
    test = f"uv run pytest tests/{words[0]}/test_{words[1]}.py -q -k {words[2]} 2>&1 | tail -20"
    for word in words[:5]:
        yield "Bash", {"command": f"grep -rn {word} src/ | head"}, ""
    if number % 3 == 0:
        yield "Bash", {"command": test}, error_of(number)
    for word in words[:3]:
        yield "Edit", {"file_path": f"src/{words[0]}/{word}.py"}, ""
    yield "Bash", {"command": test}, ""
    yield "Bash", {"command": f"uv run ruff check src/{words[0]} && uv run mypy src/{words[0]}"}, ""
    yield "Bash", {"command": f"python -c 'from {words[0]} import {words[1]}; print({words[1]}({number}))'"}, ""
    yield "Bash", {"command": "uv run pytest -q"}, ""
    if number % 3 == 1:
        to_dos = [{"content": " ".join(words[n : n + 6]), "status": "pending"} for n in range(4)]
        yield "TodoWrite", {"todos": to_dos}, ""
    if number % 3 == 2:
        yield "Bash", {"command": f"git commit -am '{' '.join(words[:8])}'"}, ""


def messages_of(number: int, with_tools: bool) -> Iterator[tuple[str, Json]]:
    prompt, first, second, *report = corpus.sentences(range(6 * number, 6 * number + 6))
    yield "user", {"type": "text", "text": prompt}
    yield "assistant", {"type": "text", "text": f"Let me look at {first[:60]}:"}
    for tool, arguments, error in calls_of(number, first.split()) if with_tools else ():
        call = str(uuid.uuid4())
        output = f"Exit code 1\n{error}" if error else f"[main {number:07x}] {second[:50]}"
        yield "assistant", {"type": "tool_use", "id": call, "name": tool, "input": arguments}
        yield "user", {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": bool(error)}
    yield "assistant", {"type": "text", "text": ". ".join([second, *report])}


def write_history(home: Path, with_tools: bool) -> None:
    folder = home / ".claude/projects/shop"
    folder.mkdir(parents=True)
    seconds = count()
    for conversation in range(CONVERSATIONS):
        place = {"sessionId": str(uuid.uuid4()), "cwd": str(home), "gitBranch": "main"}
        with (folder / f"{place['sessionId']}.jsonl").open("w") as file:
            for number in range(conversation * EXCHANGES, (conversation + 1) * EXCHANGES):
                for role, block in messages_of(number, with_tools):
                    time = (corpus.START + timedelta(seconds=next(seconds))).isoformat()
                    line = {"type": role, "uuid": str(uuid.uuid4()), "timestamp": time, **place}
                    file.write(json.dumps({**line, "message": {"role": role, "content": [block]}}) + "\n")


def store_kib(options: Options, with_tools: bool) -> float:
    with Sandbox(options.programs, models_dir=options.models, rerank_model="none") as sandbox:
        write_history(sandbox.home, with_tools)
        with sandbox.shim() as shim:
            sandbox.remora("import", "--history")
            shim.drain()
        sandbox.stop()
        with closing(sqlite3.connect(sandbox.store)) as store:
            pages, free, size = (
                store.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
            )
        return float((pages - free) * size / 1024)


def failure_hook(options: Options) -> Figures:
    fixes = options.model_rows // TURNS_PER_FIX
    with Sandbox(options.programs, embedding_mode="none") as sandbox, sandbox.shim() as shim:
        texts = (f"Failed: pytest\nError: {error_of(n)[4:]}\nEdited: src/cart.py\nRan: pytest" for n in range(fixes))
        row = {"tier": "turn", "voice": "fix", "project_id": str(sandbox.home)}
        shim.import_file(write_export(sandbox, ({**row, "content": text} for text in texts), "default"))

        def fail(number: int) -> None:
            event = {"hook_event_name": "PostToolUseFailure", "session_id": str(number), "cwd": str(sandbox.home)}
            call = {
                "tool_name": "Bash",
                "tool_input": {"command": "pytest"},
                "error": f"Exit code 1\n{error_of(number)}",
            }
            if not sandbox.remora("hook", "claude-code", stdin=json.dumps(event | call).encode()):
                raise SystemExit("a failure did not bring its fix")

        times = [timed(fail, number)[0] for number in range(min(fixes, options.queries))]
        name = f"Hook after a failure, among {fixes:,} fixes"
        return {f"{name}, p50 ms": p50(times), f"{name}, p95 ms": p95(times)}


def run(options: Options) -> Iterator[Table]:
    talk, work = store_kib(options, with_tools=False), store_kib(options, with_tools=True)
    sizes = {"Store of the turns alone, KiB": talk, "With their work, KiB": work, "Growth": work / talk - 1}
    yield Table("Work", {"Remora": sizes | failure_hook(options)})
