"""Transcripts as the editors write them, and what a store holds after importing them."""

import itertools
import json
import uuid
from datetime import UTC, datetime, timedelta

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


class Writer:
    def __init__(self, folder="/nowhere/bakery", start=START):
        self.id = new_id()
        self.folder = str(folder)
        self._times = (start + timedelta(seconds=n) for n in itertools.count())

    def now(self):
        return next(self._times).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Claude(Writer):
    def line(self, kind, **fields):
        chain = {"uuid": new_id(), "timestamp": self.now(), "sessionId": self.id, "cwd": self.folder}
        return {"type": kind, "isSidechain": False, **chain, **fields}

    def user(self, content, **fields):
        return self.line("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, *blocks, model="claude", **fields):
        content = [text(block) if isinstance(block, str) else block for block in blocks]
        return self.line("assistant", message={"id": "msg_1", "model": model, "content": content}, **fields)

    def result(self, output):
        return self.user([{"type": "tool_result", "tool_use_id": "t", "content": output}], toolUseResult=output)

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
        return self.line("session_meta", **{"id": self.id, "cwd": self.folder, "source": "cli", **fields})

    def item(self, role, *texts):
        kind = "output_text" if role == "assistant" else "input_text"
        return self.line("response_item", type="message", role=role, content=[{"type": kind, "text": t} for t in texts])

    def events(self, role, words):
        if self.style == "legacy":
            return [self.line("event_msg", type=f"{role.lower()}_message", message=words)]
        block = {"type": "text" if role == "User" else "Text", "text": words}
        item = {"type": f"{role}Message", "id": new_id(), "content": [block]}
        return [self.line("event_msg", type="item_completed", item=item)] if self.style == "paginated" else []

    def exchange(self, prompt, reply):
        return [
            *([self.line("event_msg", type="task_started", turn_id=new_id())] if self.style == "paginated" else []),
            self.item("user", prompt),
            *self.events("User", prompt),
            *self.events("Agent", reply),
            self.item("assistant", reply),
        ]

    def roll_back(self, turns):
        return self.line("event_msg", type="thread_rolled_back", num_turns=turns)

    def path(self, config):
        return config / "sessions/2026/03/01" / f"rollout-2026-03-01T09-00-00-{self.id}.jsonl"


class Gemini(Writer):
    def header(self, **fields):
        return {"sessionId": self.id, "projectHash": "ab12", "startTime": self.now(), **fields}

    def message(self, kind, content, **fields):
        return {"id": new_id(), "timestamp": self.now(), "type": kind, "content": content, **fields}


class Copilot(Writer):
    def event(self, kind, **data):
        return {"type": kind, "data": data, "id": new_id(), "timestamp": self.now()}

    def header(self):
        return self.event("session.start", sessionId=self.id, copilotVersion="1.0.57", context={"cwd": self.folder})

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
