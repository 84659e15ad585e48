"""A folder of `remora files`, as its owner handles it."""

import contextlib
import subprocess

from harness.shim import AGENT
from harness.store import BIN, write_jsonl

FACTS = "global/facts.md"
RULES = "global/rules.md"
THREE = ["Alpha ships on Monday", "Beta needs a review", "Gamma is frozen"]


class Notes:
    """A folder, and the store that it is synced with."""

    def __init__(self, store, root):
        self.store = store
        self.root = root
        self.shim = store.shim()

    def sync(self, *flags):
        return self.store.run_json("files", self.root, *flags)

    def changes(self):
        """Syncs, checks that a second sync finds nothing to do, and returns what the first did to the store."""
        done = sorted(change["what"] for change in self.sync()["changes"])
        again = self.sync()
        assert again["changes"] + again["written"] + again["removed"] == []
        return done

    def refusal(self):
        before = self.tree(), self.rows()
        done = self.store.run("files", self.root, check=False)
        assert done.returncode == 1
        assert (self.tree(), self.rows()) == before
        return done.stderr

    def rows(self):
        return {row["id"]: row for row in self.shim.memories(status="current")}

    def texts(self):
        return sorted(row["content"] for row in self.rows().values())

    def seed(self, records):
        path = self.store.home / "seed.jsonl"
        lines = [{"_type": "memory", "agent_id": AGENT, **record} for record in records]
        self.shim.call("import_memories", input_path=write_jsonl(path, lines))

    def tree(self):
        return {str(path.relative_to(self.root)): path.read_bytes() for path in self.root.rglob("*.md")}

    def read(self, name=FACTS):
        return (self.root / name).read_text()

    def write(self, text, name=FACTS):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def replace(self, old, new, name=FACTS):
        assert old in self.read(name)
        self.write(self.read(name).replace(old, new), name)

    def append(self, text, name=FACTS):
        self.write((self.read(name) if (self.root / name).exists() else "") + text, name)

    def line(self, words, name=FACTS):
        [line] = [line for line in self.read(name).splitlines(keepends=True) if words in line]
        return line

    def cut(self, words, name=FACTS):
        line = self.line(words, name)
        self.replace(line, "", name)
        return line

    @contextlib.contextmanager
    def started(self, *flags):
        output = self.store.home / "output"
        with (
            output.open("w") as sink,
            subprocess.Popen(
                [BIN / "remora", "files", self.root, *flags],
                env=self.store.environment(),
                cwd=self.store.home,
                stdout=sink,
                stderr=sink,
            ) as process,
        ):
            try:
                yield process, output
            finally:
                process.kill()
