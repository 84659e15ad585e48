"""An MCP client of `remora-mcp`, over stdio."""

import itertools
import json
import subprocess
from pathlib import Path
from typing import Any, Self

from process import Process
from timing import timed, wait_until

AGENT = "bench"

Json = dict[str, Any]


class Shim:
    """Starts the program and shakes hands."""

    def __init__(self, program: Path, environment: dict[str, str], folder: Path) -> None:
        pipe = subprocess.PIPE
        self._child = subprocess.Popen([program], env=environment, cwd=folder, stdin=pipe, stdout=pipe)
        self._ids = itertools.count(1)
        self.process = Process(self._child.pid)
        client = {"name": "bench", "version": "1"}
        self._request("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._child.communicate()

    def _send(self, message: Json) -> None:
        assert self._child.stdin
        self._child.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._child.stdin.flush()

    def _request(self, method: str, params: Json) -> Any:
        assert self._child.stdout
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params})
        for reply in map(json.loads, self._child.stdout):
            if reply.get("id") == number:
                if "error" in reply:
                    raise SystemExit(f"{method} failed: {reply['error']}")
                return reply["result"]
        raise SystemExit(f"the shim exited during {method}")

    def call(self, tool: str, **arguments: object) -> Json:
        reply = self._request("tools/call", {"name": tool, "arguments": arguments})
        text = reply["content"][0]["text"]
        if reply.get("isError"):
            raise SystemExit(f"{tool} failed: {text}")
        result: Json = json.loads(text)
        if result.get("ok") is False or result.get("error") or result.get("errors"):
            raise SystemExit(f"{tool} failed: {text}")
        return result

    def recall(self, query: str, **arguments: object) -> Json:
        result = self.call("recall", agent_id=AGENT, query=query, **arguments)
        if "advisory" in result:
            raise SystemExit(f"the recall was made without vectors: {result['advisory']}")
        return result

    def store(self, content: str) -> None:
        result = self.call("store", agent_id=AGENT, content=content)
        if result["result"] != "stored":
            raise SystemExit(f"a new memory was not stored: {result}")

    def pending(self) -> int:
        queue = self.call("get_queue_status")
        if queue.get("dead"):
            raise SystemExit(f"background work failed: {queue}")
        return int(queue["pending"])

    def import_file(self, path: Path) -> None:
        result = self.call("import_memories", input_path=str(path))
        if result["skipped_memories"]:
            raise SystemExit(f"the import skipped rows: {result}")

    def drain(self) -> None:
        """For as long as it takes, while the queue shrinks."""

        def await_fewer_than(count: int) -> None:
            wait_until(lambda: self.pending() < count, "the queue shrinks")

        while left := self.pending():
            await_fewer_than(max(1, left - 1000))

    def time_recalls(self, queries: list[str], **arguments: object) -> tuple[list[float], list[Json]]:
        """The milliseconds that each took, and the results."""
        samples = [timed(self.recall, query, **arguments) for query in queries]
        return [milliseconds for milliseconds, _ in samples], [result for _, result in samples]
