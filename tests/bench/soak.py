"""Many clients make mixed calls on a store that stays about one size, with the mock model.

Each column is the service at one moment of the run. Whatever keeps rising from column to column is a leak.
"""

import collections
import contextlib
import json
import random
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import corpus
import mock_model
from options import Options
from process import Process
from report import Figures, Table, progress
from sandbox import Sandbox
from shim import Shim

STAGES = 5
AGENTS = 4
ROWS_PER_CLIENT = 100
HOOK_SHARE = 0.01  # A hook is a process, so it costs many calls' time.


class Client:
    def __init__(self, sandbox: Sandbox, shim: Shim, number: int, sentences: list[str]) -> None:
        self.sandbox = sandbox
        self.shim = shim
        self.agent = f"agent-{number % AGENTS}"
        self.sentences = sentences
        self.random = random.Random(number)
        self.rows: collections.deque[int] = collections.deque()

    def text(self) -> str:
        return f"{self.random.choice(self.sentences)} ({self.random.getrandbits(48):x})"

    def question(self) -> str:
        return " ".join(self.random.choice(self.sentences).split()[:4])

    def hook(self) -> None:
        conversation = str(self.random.randrange(1000))
        event = {"hook_event_name": "UserPromptSubmit", "session_id": conversation, "prompt": self.question()}
        self.sandbox.remora("hook", "claude-code", stdin=json.dumps(event).encode())

    def call(self) -> None:
        draw = self.random.random()
        if draw < HOOK_SHARE:
            self.hook()
        elif draw < 0.55:
            self.shim.call("recall", agent_id=self.agent, query=self.question())
        elif draw < 0.65:
            self.shim.call("list_memories", agent_id=self.agent, limit=10)
        elif draw < 0.72 and self.rows:
            row = self.random.choice(self.rows)
            self.shim.call("update_memory", agent_id=self.agent, memory_id=row, content=self.text())
        elif len(self.rows) < ROWS_PER_CLIENT:
            self.rows.append(self.shim.call("store", agent_id=self.agent, content=self.text())["id"])
        else:
            self.shim.call("delete_memory", agent_id=self.agent, memory_id=self.rows.popleft())

    def work(self, calls: int) -> None:
        for _ in range(calls):
            self.call()


def observe(sandbox: Sandbox, service: Process) -> Figures:
    return {
        "Resident memory, MiB": service.resident_mib(),
        "Threads": service.count("task"),
        "Descriptors": service.count("fd"),
        "Write-ahead log, MiB": sandbox.store.with_name("memory.db-wal").stat().st_size / 2**20,
        "The store, MiB": sandbox.store.stat().st_size / 2**20,
    }


def run(options: Options) -> Iterator[Table]:
    sentences = corpus.sentences(range(5000))
    calls = max(1, options.soak_calls // (STAGES * options.writers))
    columns = {}
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(options.writers) as pool:
        url = stack.enter_context(mock_model.serving())
        sandbox = stack.enter_context(
            Sandbox(options.programs, embedding_mode="http", embedding_url=url, agent="agent-0")
        )
        clients = [Client(sandbox, stack.enter_context(sandbox.shim()), n, sentences) for n in range(options.writers)]
        for stage in range(1, STAGES + 1):
            list(pool.map(lambda client: client.work(calls), clients))
            done = f"{stage * calls * len(clients):,} calls"
            columns[done] = observe(sandbox, sandbox.service())
            progress(f"soak: {done}")
    yield Table(f"A soak of {options.writers} clients", columns)
