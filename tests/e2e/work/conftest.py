from datetime import UTC, datetime, timedelta

import pytest
from harness.capture import Claude, append, save
from harness.hooks import Editor, make_repository


class Shop:
    """A repository, and Claude Code's conversations in it."""

    def __init__(self, store):
        self.store = store
        self.folder = make_repository(store.home / "shop", "https://example.org/acme/shop")
        self._start = datetime.now(UTC) - timedelta(days=3)

    def talk(self, branch="main"):
        """Each begins after the one before."""
        self._start += timedelta(minutes=30)
        return Claude(self.folder, start=self._start, branch=branch)

    def capture(self, talk, *records):
        """Adds to the transcript. A list among `records` is a call with its result."""
        lines = [line for record in records for line in (record if isinstance(record, list) else [record])]
        path = talk.path(self.store.home / ".claude")
        (append if path.exists() else save)(path, lines)
        self.store.run("import", path)

    def editor(self, **options):
        return Editor(self.store, folder=self.folder, **options)

    def fail(self, command, output, editor=None):
        """What the hook gives for a command that failed."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "error": f"Exit code 1\n{output}"}
        return (editor or self.editor()).send("PostToolUseFailure", **call)


@pytest.fixture
def shop(store):
    return Shop(store)
