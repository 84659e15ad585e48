"""OpenCode 1 and 2, as far as Remora can tell: their database, and their side of the plug-in interface."""

import itertools
import json
import shutil
import sqlite3
import subprocess
from pathlib import Path

from harness.capture import START, text
from harness.waiting import PATIENCE

_TIMES = "time_created integer NOT NULL, time_updated integer NOT NULL"
_SESSION = f"""id text PRIMARY KEY, project_id text NOT NULL DEFAULT 'global', parent_id text, directory text NOT NULL,
    title text, revert text, permission text, {_TIMES}, time_archived integer"""
_SESSION_MESSAGE = f"""CREATE TABLE IF NOT EXISTS session_message (id text PRIMARY KEY, session_id text NOT NULL,
    type text NOT NULL, seq integer NOT NULL, {_TIMES}, data text NOT NULL, UNIQUE (session_id, seq));"""
# Late releases of version 1 have a session_message too.
_SCHEMAS = {
    1: f"""CREATE TABLE IF NOT EXISTS session ({_SESSION}); {_SESSION_MESSAGE}
        CREATE TABLE IF NOT EXISTS message (id text PRIMARY KEY, session_id text NOT NULL, {_TIMES},
            data text NOT NULL);
        CREATE TABLE IF NOT EXISTS part (id text PRIMARY KEY,
            message_id text NOT NULL REFERENCES message ON DELETE CASCADE, session_id text NOT NULL, {_TIMES},
            data text NOT NULL);""",
    2: f"CREATE TABLE IF NOT EXISTS session_v2 ({_SESSION}, fork_session_id text); {_SESSION_MESSAGE}",
}


class Database:
    """It stays open, as under a running OpenCode, so new rows are only in the write-ahead log."""

    def __init__(self, path, version):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path
        self.connection = sqlite3.connect(path, isolation_level=None)
        self.connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON")
        self._clock = itertools.count(int(START.timestamp()) * 1000, 1000)
        self.install(version)

    def install(self, version):
        self.version = version
        self.connection.executescript(_SCHEMAS[version])

    def now(self):
        return next(self._clock)

    def new_id(self, prefix):
        return f"{prefix}_{self.now():012x}{'x' * 14}"

    def sql(self, statement, *values):
        values = [json.dumps(value) if isinstance(value, dict | list) else value for value in values]
        return self.connection.execute(statement, values).fetchall()

    def insert(self, table, time, **columns):
        columns |= {"time_created": time, "time_updated": time}
        marks = ", ".join("?" * len(columns))
        self.sql(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})", *columns.values())

    def session(self, folder="/nowhere/bakery", **columns):
        return {1: Session1, 2: Session2}[self.version](self, folder, **columns)

    def close(self):
        self.connection.close()


class Session:
    """Each method that writes a message returns its id. Parts that are strings stand for text."""

    def __init__(self, database, folder, **columns):
        self.database = database
        self.id = columns.pop("id", None) or database.new_id("ses")
        self.folder = folder
        database.insert(self.table, database.now(), id=self.id, directory=str(folder), **columns)

    def update(self, **columns):
        changes = "".join(f"{name} = ?, " for name in columns)
        statement = f"UPDATE {self.table} SET {changes} time_updated = ? WHERE id = ?"
        self.database.sql(statement, *columns.values(), self.database.now(), self.id)

    def exchange(self, name):
        """The id is the prompt's."""
        prompt = self.user(f"Ask {name}")
        self.assistant(f"Answer {name}")
        return prompt

    def _stamp(self, message_id, time, complete=False):
        time = time or self.database.now()
        times = {"created": time, "completed": time + 1} if complete else {"created": time}
        return message_id or self.database.new_id("msg"), time, times


def _blocks(parts):
    return [text(part) if isinstance(part, str) else part for part in parts]


class Session1(Session):
    table = "session"
    file_argument = "filePath"
    patch_tool = "apply_patch"

    def _message(self, role, parts, message_id=None, time=None, complete=False, **fields):
        message_id, time, times = self._stamp(message_id, time, complete)
        data = {"role": role, "time": times, "agent": "build", **fields}
        self.database.insert("message", time, id=message_id, session_id=self.id, data=data)
        for part in _blocks(parts):
            names = {"id": self.database.new_id("prt"), "message_id": message_id, "session_id": self.id}
            self.database.insert("part", time, **names, data=part)
        return message_id

    def user(self, *parts, **options):
        return self._message("user", parts, summary={"diffs": []}, **options)

    def assistant(self, *parts, complete=True, **options):
        steps = [{"type": "step-start"}, *parts, *([{"type": "step-finish", "reason": "stop"}] if complete else [])]
        return self._message("assistant", steps, complete=complete, **options)

    def finish(self, message_id, words):
        """Ends a reply that was streaming."""
        now, sql = self.database.now(), self.database.sql
        change = "SET time_updated = ?, data = json_set(data, ?, ?)"
        sql(f"UPDATE part {change} WHERE message_id = ? AND data LIKE '%\"text\"%'", now, "$.text", words, message_id)
        sql(f"UPDATE message {change} WHERE id = ?", now, "$.time.completed", now, message_id)

    def synthetic(self, words):
        return self.user({**text(words), "synthetic": True})

    def compaction(self, summary):
        self.assistant(summary, parentID=self.user({"type": "compaction", "auto": True}), summary=True)

    def tool(self, name, arguments, output="", error=None, **metadata):
        state = {"status": "error", "error": error} if error else {"status": "completed", "output": output}
        state |= {"input": arguments, "metadata": metadata}
        return {"type": "tool", "callID": self.database.new_id("call"), "tool": name, "state": state}

    def declined(self, name, arguments, words):
        error = f"The user rejected permission to use this specific tool call with the following feedback: {words}"
        return self.tool(name, arguments, error=error)

    def remove_from(self, message_id):
        """What the next prompt does after an undo."""
        self.database.sql("DELETE FROM message WHERE session_id = ? AND id >= ?", self.id, message_id)
        self.update(revert=None)

    def damage(self, message_id):
        self.database.sql("UPDATE message SET data = substr(data, 1, 12) WHERE id = ?", message_id)


class Session2(Session):
    table = "session_v2"
    file_argument = "path"
    patch_tool = "patch"

    def __init__(self, *arguments, **columns):
        super().__init__(*arguments, **columns)
        self._sequence = itertools.count(4, 3)

    def row(self, kind, message_id=None, time=None, complete=False, **fields):
        message_id, time, times = self._stamp(message_id, time, complete)
        names = {"id": message_id, "session_id": self.id, "type": kind, "seq": next(self._sequence)}
        self.database.insert("session_message", time, **names, data={"time": times, **fields})
        return message_id

    def user(self, *parts, **options):
        return self.row("user", text="\n\n".join(block["text"] for block in _blocks(parts)), files=[], **options)

    def assistant(self, *parts, complete=True, **options):
        return self.row("assistant", agent="build", content=_blocks(parts), complete=complete, **options)

    def finish(self, message_id, words):
        now = self.database.now()
        data = "json_set(data, '$.content[0].text', ?, '$.time.completed', ?)"
        statement = f"UPDATE session_message SET time_updated = ?, data = {data} WHERE id = ?"
        self.database.sql(statement, now, words, now, message_id)

    def synthetic(self, words):
        return self.row("synthetic", text=words)

    def compaction(self, summary):
        self.row("compaction", status="completed", reason="auto", summary=summary)

    def tool(self, name, arguments, output="", error=None, error_type="tool.execution", **metadata):
        failed = {"status": "error", "error": {"type": error_type, "message": error}}
        state = failed if error else {"status": "completed", "content": [text(output)]}
        state |= {"input": arguments, "metadata": metadata}
        return {"type": "tool", "id": self.database.new_id("call"), "name": name, "state": state}

    def declined(self, name, arguments, words):
        return self.tool(name, arguments, error=words, error_type="permission.rejected")

    def remove_from(self, message_id):
        later = "seq >= (SELECT seq FROM session_message WHERE id = ?)"
        self.database.sql(f"DELETE FROM session_message WHERE session_id = ? AND {later}", self.id, message_id)
        self.update(revert=None)

    def damage(self, message_id):
        self.database.sql("UPDATE session_message SET data = substr(data, 1, 12) WHERE id = ?", message_id)


class OpenCode:
    """A process that has loaded `plugin`. Sessions are named by their ids."""

    def __init__(self, version, plugin, folder, environment):
        node = shutil.which("node")
        assert node, "the plug-in's tests need Node.js; run scripts/packages test"
        self.folder = folder
        self.process = subprocess.Popen(
            [node, Path(__file__).with_name("opencode_driver.mjs"), str(version), plugin, folder],
            env=environment,
            cwd=environment["HOME"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def _send(self, step, **fields):
        print(json.dumps([step, fields]), file=self.process.stdin, flush=True)

    def _step(self, step, **fields):
        self._send(step, **fields)
        line = self.process.stdout.readline()
        assert line, "the plug-in has ended OpenCode"
        return json.loads(line)

    def create(self, session="ses_main", folder=None, **fields):
        """With `parent`, a subagent's session. With `lost`, one that OpenCode fails to describe."""
        self._step("create", session=session, folder=str(folder or self.folder), **fields)
        return session

    def prompt(self, session, words, extra=(), command=None):
        """The parts that OpenCode would store."""
        return self._step("prompt", session=session, text=words, extra=extra, command=command)

    def request(self, session, kind="context"):
        """The texts that the model would get: a list under "system", and one for each of the "messages"."""
        return self._step("request", session=session, kind=kind)

    def system(self, session, kind="context"):
        """What was added to the system prompt."""
        return "\n".join(self.request(session, kind)["system"][1:])

    def tool(self, session, name, arguments, output="Done.", outcome=None):
        """The result as the model would get it."""
        return self._step("tool", session=session, tool=name, input=arguments, output=output, outcome=outcome)

    def compact(self, session):
        self.request(session, "compaction")
        self._step("compacted", session=session)

    def idle(self, session, event=None):
        self._step("idle", session=session, event=event)

    def finish(self, session):
        """The session becomes idle, and the process exits at once."""
        self._send("finish", session=session)
        assert self.process.wait(PATIENCE) == 0

    def close(self):
        """Returns when the commands that the plug-in started have ended too."""
        try:
            self.process.stdin.close()
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.process.stdout.close()
        assert self.process.returncode == 0
