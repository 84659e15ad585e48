"""A temporary machine for `remora setup` to work on."""

import contextlib
import json
import os
import pty
import subprocess

from harness import PATIENCE, payload
from harness.editors import HOSTS, Editors

PROGRAMS = ["remora", "remora-gateway", "remora-index", "remora-mcp", "remora-ui"]
EVERY_HOST = [word for host in HOSTS for word in ("--host", host)]
BEGIN = "<!-- remora:begin -->"
_COMMON_EVENTS = {"SessionStart", "SubagentStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"}
_COMMON_EVENTS |= {"PreToolUse", "PostToolUse"}
CLAUDE_EVENTS = _COMMON_EVENTS | {"PostToolUseFailure"}
EVENTS = {
    "claude-code": CLAUDE_EVENTS,
    "codex": _COMMON_EVENTS,
    "cursor": {
        "sessionStart",
        "beforeSubmitPrompt",
        "postToolUse",
        "postToolUseFailure",
        "stop",
        "preCompact",
        "sessionEnd",
    },
    "gemini-cli": {"SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "PreCompress", "SessionEnd"},
    "vscode": _COMMON_EVENTS,
    "copilot-cli": _COMMON_EVENTS,
}
AWAITING = {"hooks_never_fired", "hooks_untrusted"}
THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "audit --all"}]}


class Machine(Editors):
    def __init__(self, store, programs):
        super().__init__(store)
        self.programs = programs
        self.variables = {}

    def start(self, *arguments, stdin=subprocess.DEVNULL):
        return subprocess.Popen(
            [self.programs / "remora", *arguments],
            env={**self.store.environment(), **self.variables},
            cwd=self.home,
            stdin=stdin,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, *arguments, status=0):
        process = self.start(*arguments)
        output, _ = process.communicate(timeout=PATIENCE)
        assert process.returncode == status, output
        return output

    def setup(self, *arguments, status=0):
        return json.loads(self.run("setup", "--yes", "--json", *arguments, status=status))

    def undo(self, *arguments, status=0):
        return self.setup("--undo", *arguments, status=status)

    @contextlib.contextmanager
    def asked(self, answer, *arguments):
        """Runs set-up at a terminal. The body runs between its plan and the answer."""
        keyboard, terminal = pty.openpty()
        with self.start("setup", *arguments, stdin=terminal) as process:
            try:
                shown = ""
                while not shown.endswith("[y/N] "):
                    character = process.stdout.read(1)
                    assert character, shown
                    shown += character
                yield process
                os.write(keyboard, answer.encode() + b"\n")
                process.wait(PATIENCE)
            finally:
                process.kill()
                os.close(keyboard)
                os.close(terminal)

    def snapshot(self):
        """Everything in the home: links by their target, folders and files by their mode and bytes."""
        return {
            str(path.relative_to(self.home)): (
                path.readlink() if path.is_symlink() else (path.stat().st_mode, path.is_file() and path.read_bytes())
            )
            for path in self.home.rglob("*")
        }

    def outside_remora(self):
        """The snapshot, without Remora's own home, in which an undo leaves the settings and the backups."""
        return {name: found for name, found in self.snapshot().items() if name.split("/")[0] != ".remora"}

    def text(self, name):
        return (self.home / name).read_text()

    def replace(self, name, old, new):
        before = (self.home / name).read_bytes()
        assert old.encode() in before
        self.write(name, before.replace(old.encode(), new.encode(), 1))

    def faults(self):
        """The findings, without those that only await an editor's first start."""
        return {name: issue for name, issue in self.findings().items() if name not in AWAITING}

    def findings(self):
        report = self.store.run_json("doctor", check=False)
        return {
            issue["type"]: issue
            for issue in report["issues"]
            if issue["check"] == "doctor" and issue["type"] != "settings_differ"
        }


def call(shim, tool, **arguments):
    """Unlike Shim.call, it names no agent."""
    return payload(shim.request("tools/call", {"name": tool, "arguments": arguments}))


def is_subsequence(short, long):
    rest = iter(long)
    return all(item in rest for item in short)
