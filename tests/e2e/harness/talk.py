"""A Claude Code conversation as it goes on, with its agent's calls of Remora's tools."""

import json
import uuid
from datetime import UTC, datetime, timedelta

from harness.capture import append, text
from harness.hooks import Editor
from harness.shim import Shim
from harness.store import BIN


class Talk:
    """Lines are dated now, or `ago` seconds before. Nothing is captured until `capture` is called."""

    def __init__(self, store, folder="shop", ago=0):
        self.store = store
        self.folder = store.home / folder
        self.folder.mkdir(parents=True, exist_ok=True)
        self.project = str(self.folder)
        self.hooks = Editor(store, folder=self.folder)
        self.id = self.hooks.conversation
        self.path = store.home / ".claude/projects/slug" / f"{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.ago = timedelta(seconds=ago)
        self.shim = None

    def _write(self, role, block):
        time = (datetime.now(UTC) - self.ago).isoformat()
        place = {"uuid": str(uuid.uuid4()), "sessionId": self.id, "cwd": self.project, "timestamp": time}
        append(self.path, [{"type": role, **place, "message": {"role": role, "content": [block]}}])

    def user(self, words):
        self._write("user", text(words))
        return self

    def agent(self, words):
        self._write("assistant", text(words))
        return self

    def say(self, *turns):
        for index, words in enumerate(turns):
            (self.agent if index % 2 else self.user)(words)
        return self

    def connect(self, named=True):
        """Starts the shim as set-up has it. Unless it is `named`, it is not told the conversation."""
        environment = self.store.environment(project="auto", tools="core")
        environment |= {"CLAUDE_CODE_SESSION_ID": self.id} if named else {}
        self.shim = self.store.adopt(Shim([BIN / "remora-mcp"], environment, self.folder, "2025-11-25"))
        client = {"name": "claude-code", "version": "2"}
        self.shim.request("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        return self

    def note_call(self, tool, **arguments):
        """Only the transcript has it."""
        self._write("assistant", {"type": "tool_use", "name": f"mcp__remora__{tool}", "input": arguments})
        return self

    def call(self, tool, **arguments):
        self.note_call(tool, **arguments)
        return (self.shim or self.connect().shim).call(tool, **arguments)

    def capture(self):
        self.store.run("import", self.path)
        return self

    def turns(self):
        rows = self.store.run_json("list", "--conversation", self.id, "--all")["memories"]
        return [row["content"] for row in reversed(rows)]


def everything(store):
    """All that the store holds, as one text."""
    return json.dumps([json.loads(line) for line in store.run("export").stdout.split("\n") if line], ensure_ascii=False)
