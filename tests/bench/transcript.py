#!/usr/bin/env python3
"""Imports a huge Claude Code transcript into a temporary store, and reports the time and the client's peak memory.

Most of the file is tool output, as in real ones. One line is 40 MB, and the last holds a fact that must be found.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
import uuid
from pathlib import Path
from typing import TextIO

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

    def write_long_line(self) -> None:
        """In pieces: a child's peak memory is never reported as less than ours was when it started."""
        before, after = self.line("user", "@").split("@")
        self.file.write(before)
        for _ in range(40):
            self.file.write("x" * MEGABYTE)
        self.file.write(after)

    def write(self, size: int) -> None:
        self.write_long_line()
        while self.file.tell() < size:
            self.write_exchange()
        self.file.write(self.line("user", FACT))


def measure(label: str, command: list[str], environment: dict[str, str]) -> None:
    start = time.monotonic()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as client:
        assert client.stdout is not None
        result = json.load(client.stdout)
        _, _, usage = os.wait4(client.pid, 0)
    if not result["ok"]:
        raise SystemExit(result["error"])
    print(
        f"{label}: {time.monotonic() - start:.2f} s, client CPU {usage.ru_utime + usage.ru_stime:.2f} s, "
        f"client peak {usage.ru_maxrss * 1024 / MEGABYTE:.0f} MB; "
        f"{result['imported_turns']} turns, skipped {result['skipped']}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path(__file__).resolve().parents[2] / "build/bin")
    parser.add_argument("--megabytes", type=int, default=1000)
    arguments = parser.parse_args()
    remora = str(arguments.bin.resolve() / "remora")

    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "REMORA_EMBEDDING_MODE": "none"}
        path = Path(home, "transcript.jsonl")
        command = [remora, "--json", "import", str(path)]
        with path.open("w") as file:
            transcript = Transcript(file)
            transcript.write(arguments.megabytes * MEGABYTE)
            file.flush()
            try:
                # This also starts the service, which is then no child of the client that is measured.
                recall = [remora, "recall", "quince"]
                subprocess.check_output(recall, env=environment)
                measure(f"{file.tell() / MEGABYTE:.0f} MB", command, environment)
                if FACT not in subprocess.check_output(recall, env=environment, text=True):
                    raise SystemExit("the fact on the last line was not found")
                measure("unchanged", command, environment)
                transcript.write_exchange()
                file.flush()
                measure("one more exchange", command, environment)
            finally:
                subprocess.run([remora, "stop"], env=environment, stdout=subprocess.DEVNULL, check=False)


if __name__ == "__main__":
    main()
