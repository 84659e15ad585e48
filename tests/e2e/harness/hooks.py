"""An editor, as far as its hooks can tell: it sends its own payloads, and accepts only its own replies."""

import datetime
import json
import shutil
import subprocess
import uuid

from harness.store import BIN
from harness.waiting import PATIENCE

HOSTS = ["claude-code", "codex", "cursor", "gemini-cli", "vscode", "copilot-cli"]

_MOMENTS = ["start", "prompt", "tool", "stop", "compact", "end"]
_CLAUDE_EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "PreCompact", "SessionEnd"]
_RESULTS = ["PostToolUse", "PostToolUseFailure", "postToolUseFailure"]
_OTHER_EVENTS = {
    "cursor": ["sessionStart", "beforeSubmitPrompt", "postToolUse", "stop", "preCompact", "sessionEnd"],
    "gemini-cli": ["SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "PreCompress", "SessionEnd"],
}


def event_names(host):
    return dict(zip(_MOMENTS, _OTHER_EVENTS.get(host, _CLAUDE_EVENTS), strict=True))


def question_in(reply):
    """Why the editor is to ask the user, if it is."""
    inner = reply.get("hookSpecificOutput", reply)
    return inner["permissionDecisionReason"] if inner.get("permissionDecision") == "ask" else None


def text_of(host, event, output):
    """What the model is given. The reply must have exactly the shape that `host` takes at `event`."""
    names = event_names(host)
    reply = json.loads(output) if output else {}
    if event == "beforeSubmitPrompt":
        assert reply.pop("continue") is True
    if "systemMessage" in reply:
        assert host in ("claude-code", "codex", "gemini-cli", "vscode")
        assert event in (names["start"], names["prompt"], names["tool"])
        del reply["systemMessage"]
    if question_in(reply):
        assert (host, event) in [(one, "PreToolUse") for one in ("claude-code", "vscode", "copilot-cli")]
        assert ("hookSpecificOutput" in reply) == (host != "copilot-cli")
        inner = reply.get("hookSpecificOutput", reply)
        del inner["permissionDecision"], inner["permissionDecisionReason"]
        if reply == {"hookSpecificOutput": {"hookEventName": event}}:
            return ""
    if not reply:
        return ""
    assert event in (names["start"], "SubagentStart", names["prompt"], names["tool"], names["stop"], *_RESULTS), reply
    if host == "cursor":
        text = reply.pop("followup_message" if event == "stop" else "additional_context")
    elif host == "copilot-cli" and event != "Stop":
        assert event != names["prompt"], "it would drop the reply"
        text = reply.pop("additionalContext")
    else:
        if event != names["stop"] or host == "vscode":
            assert list(reply) == ["hookSpecificOutput"]
            reply = reply["hookSpecificOutput"]
            assert reply.pop("hookEventName") == event
        if event == names["stop"]:
            assert reply.pop("decision") == ("deny" if host == "gemini-cli" else "block")
        text = reply.pop("reason" if event == names["stop"] else "additionalContext")
    assert reply == {}
    assert text.startswith("<remora-memory>")
    assert text.endswith("</remora-memory>")
    assert len(text.encode()) < 8000
    return text


def git(folder, *arguments):
    """Runs git without the developer's configuration."""
    options = ["user.name=Test", "user.email=test@example.com", "protocol.file.allow=always", "init.defaultBranch=main"]
    subprocess.run(
        [shutil.which("git"), *(word for option in options for word in ("-c", option)), *arguments],
        cwd=folder,
        env={"PATH": "/usr/bin:/bin", "GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"},
        check=True,
        capture_output=True,
    )


def make_repository(folder, remote=None):
    folder.mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "--message", "Start")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


class Editor:
    """One conversation in `folder`. Each event's method returns the text that the model would be given."""

    def __init__(self, store, host="claude-code", folder=None, conversation=None, **settings):
        self.store = store
        self.host = host
        self.folder = folder or store.home
        self.conversation = str(uuid.uuid4()) if conversation is None else conversation
        self.transcript = None
        self.notices = []  # What the user has been shown.
        self.questions = []  # And asked.
        self.command = ["hook", host]
        # The longest allowed, so that a busy machine fails no test.
        self.environment = store.environment(**{"hook_deadline_ms": 8000, **settings})
        if host == "copilot-cli":
            self.command = ["hook", "vscode"]
            self.environment["COPILOT_CLI"] = "1"

    def payload(self, moment, **fields):
        if self.host == "cursor":
            place = {"conversation_id": self.conversation, "workspace_roots": [str(self.folder)], "cursor_version": "3"}
        else:
            place = {"session_id": self.conversation, "cwd": str(self.folder)}
        name = event_names(self.host).get(moment, moment)
        return {**place, "transcript_path": self.transcript and str(self.transcript), "hook_event_name": name, **fields}

    def run(self, data):
        """The hook's output. This returns only when every holder of the hook's pipes has closed them."""
        done = subprocess.run(
            [BIN / "remora", *self.command],
            env=self.environment,
            cwd=self.store.home,
            input=data,
            capture_output=True,
            start_new_session=True,  # Or it would see the terminal of whoever runs the tests.
            timeout=PATIENCE,
        )
        assert done.returncode == 0, done
        print(done.stderr.decode(), end="")
        return done.stdout.decode()

    def send(self, moment, **fields):
        payload = self.payload(moment, **fields)
        output = self.run(json.dumps(payload).encode())
        if notice := json.loads(output or "{}").get("systemMessage"):
            self.notices.append(notice)
        if question := question_in(json.loads(output or "{}")):
            self.questions.append(question)
        return text_of(self.host, payload["hook_event_name"], output)

    def start(self, source="startup", **fields):
        return self.send("start", source=source, **fields)

    def prompt(self, prompt, **fields):
        """Copilot CLI gets the prompt's text with the first tool call."""
        text = self.send("prompt", prompt=prompt, **fields)
        return self.tool("bash", {"command": "ls"}) if self.host == "copilot-cli" else text

    def tool(self, name, arguments, **fields):
        return self.send("tool", tool_name=name, tool_input=arguments, **fields)

    def edit(self, file, **fields):
        path = str(self.folder / file)
        calls = {
            "claude-code": ("Edit", {"file_path": path, "old_string": "a", "new_string": "b"}),
            "codex": ("apply_patch", {"command": f"*** Begin Patch\n*** Update File: {file}\n-a\n+b\n*** End Patch\n"}),
            "copilot-cli": ("edit", {"path": path, "old_str": "a", "new_str": "b"}),
            "cursor": ("Write", {"file_path": path, "content": "b"}),
            "gemini-cli": ("replace", {"file_path": file, "old_string": "a", "new_string": "b"}),
            "vscode": ("replace_string_in_file", {"filePath": path, "oldString": "a", "newString": "b"}),
        }
        return self.tool(*calls[self.host], **fields)

    def shell(self, command, output=None, status=0, **fields):
        """All that a command brings. Without `output`, an editor that has a hook before it sends only that."""
        name = {
            "cursor": "Shell",
            "gemini-cli": "run_shell_command",
            "vscode": "run_in_terminal",
            "copilot-cli": "bash",
        }
        call = {"tool_name": name.get(self.host, "Bash"), "tool_input": {"command": command}, **fields}
        if self.host == "cursor" and status:
            return self.send("postToolUseFailure", **call, error_message=output, is_interrupt=False)
        if self.host == "cursor":
            return self.send("tool", **call, tool_output=json.dumps({"exitCode": 0, "stdout": output or ""}))
        if self.host == "gemini-cli":
            told = f"Output: {output}" + (f"\nExit Code: {status}" if status else "")
            return self.send("tool", **call, tool_response={"llmContent": told, "returnDisplay": output})
        before = self.send("tool", **call)
        if output is None:
            return before
        if self.host == "claude-code" and status:
            return before + self.send("PostToolUseFailure", **call, error=f"Exit code {status}\n{output}")
        results = {
            "claude-code": {"tool_response": {"stdout": output, "stderr": "", "interrupted": False}},
            "copilot-cli": {"tool_result": {"text_result_for_llm": f"{output}<exited with exit code {status}>"}},
        }
        return before + self.send("PostToolUse", **call, **results.get(self.host, {"tool_response": output}))

    def stop(self, again=False):
        if self.host == "cursor":
            return self.send("stop", status="completed", loop_count=int(again))
        return self.send("stop", stop_hook_active=again)

    def compact(self, trigger="manual"):
        return self.send("compact", trigger=trigger)

    def end(self):
        return self.send("end", reason="other")

    def say(self, *texts):
        """Adds turns to a transcript in Claude Code's format, the user's first."""
        self.transcript = self.transcript or self.store.home / f"{uuid.uuid4()}.jsonl"
        with self.transcript.open("a", encoding="utf-8") as file:
            for index, text in enumerate(texts):
                role = "assistant" if index % 2 else "user"
                line = {
                    "type": role,
                    "uuid": str(uuid.uuid4()),
                    "sessionId": self.conversation,
                    "cwd": str(self.folder),
                    "timestamp": datetime.datetime.now(datetime.UTC).isoformat(),
                    "message": {"role": role, "content": [{"type": "text", "text": text}]},
                }
                file.write(json.dumps(line) + "\n")
