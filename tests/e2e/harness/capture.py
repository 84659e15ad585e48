"""Transcripts as the editors write them, and what a store holds after importing them."""

import itertools
import json
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = datetime(2026, 3, 1, 9, tzinfo=UTC)


def lines_of(records):
    """A record that is a string stands for itself."""
    return "".join((record if isinstance(record, str) else json.dumps(record)) + "\n" for record in records)


def save(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(lines_of(records))
    return path


def append(path, records):
    with path.open("a") as file:
        file.write(lines_of(records))


def repository(folder, remote):
    (folder / ".git").mkdir(parents=True)
    (folder / ".git/HEAD").write_text("ref: refs/heads/main\n")
    (folder / ".git/config").write_text(f'[remote "origin"]\n\turl = git@example.org:{remote}.git\n')
    return folder


def new_id():
    return str(uuid.uuid4())


def text(words):
    return {"type": "text", "text": words}


def to_do_list(member, titles, done):
    return [{member: title, "status": "completed" if title in done else "pending"} for title in [*done, *titles]]


class Writer:
    """`run`, `edit` and `to_dos` each return the records of one call. Claude Code's lines name `branch`, and the
    headers of Codex and Copilot CLI."""

    def __init__(self, folder="/nowhere/bakery", start=START, branch=None):
        self.branch = branch
        self.id = new_id()
        self.folder = str(folder)
        self._times = (start + timedelta(seconds=n) for n in itertools.count())

    def file(self, name):
        return str(Path(self.folder, name))

    def now(self):
        return next(self._times).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Claude(Writer):
    def line(self, kind, **fields):
        chain = {"uuid": new_id(), "timestamp": self.now(), "sessionId": self.id, "cwd": self.folder}
        if self.branch:
            chain["gitBranch"] = self.branch
        return {"type": kind, "isSidechain": False, **chain, **fields}

    def user(self, content, **fields):
        return self.line("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, *blocks, model="claude", **fields):
        content = [text(block) if isinstance(block, str) else block for block in blocks]
        return self.line("assistant", message={"id": "msg_1", "model": model, "content": content}, **fields)

    def result(self, output):
        return self.user([{"type": "tool_result", "tool_use_id": "t", "content": output}], toolUseResult=output)

    def tool(self, name, arguments, output="Done.", error=False, **fields):
        """A call and its result. `fields` go into the result's line."""
        call = {"type": "tool_use", "id": f"toolu_{new_id()}", "name": name, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": output, "is_error": error}
        return [self.assistant(call), self.user([result], **fields)]

    def run(self, command, output="", code=0):
        return self.tool("Bash", {"command": command}, f"Exit code {code}\n{output}" if code else output, code != 0)

    def edit(self, file):
        return self.tool("Edit", {"file_path": self.file(file), "old_string": "a", "new_string": "b"})

    def to_dos(self, *titles, done=()):
        return self.tool("TodoWrite", {"todos": to_do_list("content", titles, done)})

    def path(self, config):
        return config / "projects/some-slug" / f"{self.id}.jsonl"


class Codex(Writer):
    """`style` is "paginated", "legacy", or "bare" for a file without events."""

    def __init__(self, folder="/nowhere/bakery", style="paginated", **options):
        super().__init__(folder, **options)
        self.style = style

    def line(self, kind, **payload):
        return {"timestamp": self.now(), "type": kind, "payload": payload}

    def header(self, **fields):
        git = {"git": {"branch": self.branch}} if self.branch else {}
        return self.line("session_meta", **{"id": self.id, "cwd": self.folder, "source": "cli", **git, **fields})

    def item(self, role, *texts):
        kind = "output_text" if role == "assistant" else "input_text"
        return self.line("response_item", type="message", role=role, content=[{"type": kind, "text": t} for t in texts])

    def events(self, role, words):
        if self.style == "legacy":
            return [self.line("event_msg", type=f"{role.lower()}_message", message=words)]
        block = {"type": "text" if role == "User" else "Text", "text": words}
        item = {"type": f"{role}Message", "id": new_id(), "content": [block]}
        return [self.line("event_msg", type="item_completed", item=item)] if self.style == "paginated" else []

    def prompt(self, words):
        start = [self.line("event_msg", type="task_started", turn_id=new_id())] if self.style == "paginated" else []
        return [*start, self.item("user", words), *self.events("User", words)]

    def reply(self, words):
        return [*self.events("Agent", words), self.item("assistant", words)]

    def exchange(self, prompt, reply):
        return [*self.prompt(prompt), *self.reply(reply)]

    def tool(self, name, arguments, output, event=None):
        """A call and its output as the model saw them, and between them the item of a paginated file."""
        call = f"call_{new_id()}"
        kind = "custom_tool_call" if isinstance(arguments, str) else "function_call"
        given = {"input": arguments} if isinstance(arguments, str) else {"arguments": json.dumps(arguments)}
        lines = [self.line("response_item", type=kind, name=name, call_id=call, **given)]
        if event and self.style == "paginated":
            lines.append(self.line("event_msg", type="item_completed", item={"id": call, **event}))
        return [*lines, self.line("response_item", type=f"{kind}_output", call_id=call, output=output)]

    def execution(self, command, output="", code=0):
        ending = {"status": "failed" if code else "completed", "aggregated_output": output, "exit_code": code}
        shell = ["/bin/bash", "-lc", command]
        return {"type": "CommandExecution", "command": shell, "cwd": f"file://{self.folder}", **ending}

    def run(self, command, output="", code=0):
        if self.style == "bare":
            wrapped = json.dumps({"output": output, "metadata": {"exit_code": code, "duration_seconds": 0.1}})
            return self.tool("shell", {"command": ["bash", "-lc", command]}, wrapped)
        told = f"Chunk ID: 3a078a\nWall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{output}"
        return self.tool("exec_command", {"cmd": command}, told, self.execution(command, output, code))

    def edit(self, file):
        patch = f"*** Begin Patch\n*** Update File: {file}\n@@\n-a\n+b\n*** End Patch\n"
        change = {"type": "FileChange", "status": "completed", "changes": {self.file(file): {"type": "update"}}}
        return self.tool("apply_patch", patch, f"Success. Updated the following files:\nM {file}\n", change)

    def to_dos(self, *titles, done=()):
        return self.tool("update_plan", {"plan": to_do_list("step", titles, done)}, "Plan updated")

    def roll_back(self, turns):
        return self.line("event_msg", type="thread_rolled_back", num_turns=turns)

    def path(self, config):
        return config / "sessions/2026/03/01" / f"rollout-2026-03-01T09-00-00-{self.id}.jsonl"


class Gemini(Writer):
    def header(self, **fields):
        return {"sessionId": self.id, "projectHash": "ab12", "startTime": self.now(), **fields}

    def message(self, kind, content, **fields):
        return {"id": new_id(), "timestamp": self.now(), "type": kind, "content": content, **fields}

    def tool(self, name, arguments, output="Done.", status="success"):
        """The message is written again once its call has ended."""
        message = self.message("gemini", "")
        call = {"id": new_id(), "name": name, "args": arguments, "status": status, "timestamp": self.now()}
        call["result"] = [{"functionResponse": {"id": call["id"], "name": name, "response": {"output": output}}}]
        return [message, {**message, "toolCalls": [call]}]

    def run(self, command, output="", code=0):
        told = f"Output: {output or '(empty)'}" + (f"\nExit Code: {code}" if code else "") + "\nProcess Group PGID: 77"
        return self.tool("run_shell_command", {"command": command}, told)

    def edit(self, file):
        return self.tool("replace", {"file_path": self.file(file)})

    def to_dos(self, *titles, done=()):
        return self.tool("write_todos", {"todos": to_do_list("description", titles, done)})


class Copilot(Writer):
    def event(self, kind, **data):
        return {"type": kind, "data": data, "id": new_id(), "timestamp": self.now()}

    def header(self):
        context = {"cwd": self.folder, **({"branch": self.branch} if self.branch else {})}
        return self.event("session.start", sessionId=self.id, copilotVersion="1.0.57", context=context)

    def tool(self, name, arguments, output="Done.", error=None):
        call = new_id()
        ending = {"error": {"message": error}} if error else {"result": {"content": output}}
        return [
            self.event("tool.execution_start", toolCallId=call, toolName=name, arguments=arguments),
            self.event("tool.execution_complete", toolCallId=call, success=not error, **ending),
        ]

    def run(self, command, output="", code=0):
        return self.tool("bash", {"command": command}, f"{output}\n<exited with exit code {code}>")

    def edit(self, file):
        return self.tool("edit", {"path": self.file(file), "old_str": "a", "new_str": "b"})

    def to_dos(self, *titles, done=()):
        checklist = [f"- [x] {title}" for title in done] + [f"- [ ] {title}" for title in titles]
        return self.tool("update_todo", {"todos": "\n".join(checklist)})

    def exchange(self, prompt, reply):
        return [self.event("user.message", content=prompt), self.event("assistant.message", content=reply)]

    def path(self, config):
        return config / "session-state" / self.id / "events.jsonl"


def cursor_line(role, *blocks):
    return {"role": role, "message": {"content": [text(b) if isinstance(b, str) else b for b in blocks]}}


def rows(store, kind):
    """The "memory" or "episode" records, in the order that they were stored."""
    records = (json.loads(line) for line in store.run("export").stdout.split("\n") if line)
    return sorted((record for record in records if record["_type"] == kind), key=lambda record: record["id"])


def work(store, voice="work"):
    """The lines of the rows with this voice, "work" or "fix", in order."""
    return [line for row in rows(store, "memory") if row.get("voice") == voice for line in row["content"].split("\n")]


def listed(store, tier, **arguments):
    shim = store.shim()
    found = sorted(shim.memories(tier=tier, **arguments), key=lambda row: row["id"])
    shim.close()
    return found


def turns(store, **arguments):
    return listed(store, "turn", **arguments)


def said(store, **arguments):
    return [row["content"] for row in turns(store, **arguments)]


def dialogue(store):
    return [({"User": "user", "Agent": "assistant"}[row["source"]["type"]], row["content"]) for row in turns(store)]


def projects(store):
    return {row["content"]: row["project_id"] for row in turns(store)}


def digests(store):
    """Each as the text of its record."""
    return [json.dumps(row, ensure_ascii=False) for row in rows(store, "episode")]


def candidates(store):
    return [row["content"] for row in listed(store, "candidate")]


def import_lines(store, path, lines, stepwise):
    """All at once, or with an import after each line, as hooks may catch a transcript. Returns the last result."""
    save(path, [])
    for step in [[line] for line in lines] if stepwise else [lines]:
        append(path, step)
        result = store.run_json("import", path)
    return result
