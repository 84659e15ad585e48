"""The import of a huge Claude Code transcript, with embeddings off: its time, and the client's peak memory.

Most of the file is tool output, as in real ones. One line is 40 MB, and the last holds a fact that must be found.
"""

import json
import random
import subprocess
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from options import Options
from report import Figures, Table, progress
from sandbox import Sandbox

FACT = "The spare key to the mill is under the quince tree."
MEGABYTE = 1_000_000


class Transcript:
    def __init__(self, file: TextIO) -> None:
        self.file = file
        self.random = random.Random(1)
        self.words = ["".join(self.random.choices("abcdefghilmnoprstu", k=6)) for _ in range(5000)]

    def prose(self, words: int) -> str:
        return " ".join(self.random.choices(self.words, k=words))

    def line(self, role: str, content: object, **fields: object) -> str:
        identity = str(uuid.UUID(int=self.random.getrandbits(128)))
        chain = {"uuid": identity, "sessionId": "bench", "cwd": "/bench/mill", "timestamp": "2026-03-01T09:00:00Z"}
        return json.dumps({"type": role, **chain, "message": {"role": role, "content": content}, **fields}) + "\n"

    def write_exchange(self) -> None:
        self.file.write(self.line("user", self.prose(25)))
        for _ in range(5):
            call = {"type": "tool_use", "name": "Bash", "input": {"command": self.prose(8)}}
            output = f'{self.prose(10)} "{self.prose(1)}"\n' * 100
            self.file.write(self.line("assistant", [call]))
            self.file.write(self.line("user", [{"type": "tool_result", "content": output}], toolUseResult=output))
        self.file.write(self.line("assistant", [{"type": "text", "text": self.prose(70)}]))

    def write(self, size: int) -> None:
        self.file.write(self.line("user", "x" * 40 * MEGABYTE))
        while self.file.tell() < size:
            self.write_exchange()
        self.file.write(self.line("user", FACT))


def measure(sandbox: Sandbox, path: Path) -> Figures:
    launcher = [sys.executable, "-S", str(Path(__file__).with_name("usage.py"))]
    command = [*launcher, str(sandbox.programs / "remora"), "--json", "import", str(path)]
    *output, usage = subprocess.check_output(command, env=sandbox.environment, text=True).splitlines()
    result = json.loads("".join(output))
    if not result["ok"]:
        raise SystemExit(result["error"])
    elapsed, cpu, peak = map(float, usage.split())
    return {
        "Elapsed, s": elapsed,
        "The client's CPU, s": cpu,
        "The client's peak memory, MiB": peak,
        "Turns imported": result["imported_turns"],
    }


def run(options: Options) -> Iterator[Table]:
    with Sandbox(options.programs, embedding_mode="none") as sandbox:
        path = sandbox.home / "transcript.jsonl"
        with path.open("w") as file:
            progress(f"transcript: writing {options.megabytes:,} MB")
            transcript = Transcript(file)
            transcript.write(options.megabytes * MEGABYTE)
            file.flush()
            # This starts the service, which is then no child of the client that is measured.
            sandbox.remora("--json", "recall", "quince")
            columns = {"The first import": measure(sandbox, path)}
            if FACT.encode() not in sandbox.remora("--json", "recall", "quince"):
                raise SystemExit("the fact on the last line was not found")
            columns["Unchanged"] = measure(sandbox, path)
            transcript.write_exchange()
            file.flush()
            columns["After one more exchange"] = measure(sandbox, path)
            yield Table(f"A transcript of {file.tell() / MEGABYTE:,.0f} MB", columns)
