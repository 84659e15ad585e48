import pytest
from harness import wait_until
from harness.capture import Claude, listed, save
from harness.hooks import Editor, git, make_repository


class Checkout:
    """A real repository, and what a store has of it."""

    def __init__(self, store, root):
        self.store = store
        self.root = root

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def commit(self, message, *options):
        git(self.root, "add", "--all")
        git(self.root, "commit", "--allow-empty", "--message", message, *options)

    def run(self, *arguments, **options):
        return self.store.run_json("import", *arguments, folder=self.root, **options)

    def memories(self, status="current"):
        return {row["content"]: row for row in listed(self.store, "curated", status=status)}

    def commits(self):
        return {row["content"]: row for row in listed(self.store, "curated", tags=["git:commit"])}

    def editor(self, host, folder=""):
        return Editor(self.store, host, self.root / folder)

    def converse(self):
        """Ends a conversation here, and waits for the worker that follows it."""
        writer = Claude(self.root)
        editor = self.editor("claude-code")
        editor.transcript = save(writer.path(self.store.home / ".claude"), [writer.user("Hello")])
        editor.stop()
        spool = self.store.home / ".remora/spool"
        entries = lambda: [path for path in spool.rglob("*") if path.is_file() and path.stat().st_size]  # noqa: E731
        wait_until(lambda: not entries(), "the worker has finished")


@pytest.fixture
def shop(store):
    return Checkout(store, make_repository(store.home / "shop", "https://example.org/me/shop.git"))
