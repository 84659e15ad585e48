from datetime import UTC, datetime

import pytest
from harness.capture import Claude, repository, save


@pytest.fixture
def shop(store):
    return repository(store.home / "shop", "dev/shop")


@pytest.fixture
def hold(store, shop):
    """Imports a conversation of Claude Code's, and returns its writer. A time among the turns is the next one's."""

    def run(*turns, at=datetime(2026, 3, 3, 9, tzinfo=UTC), folder=shop, **fields):
        first = writer = Claude(folder, at)
        lines = []
        for turn in turns:
            if isinstance(turn, datetime):
                writer = Claude(folder, turn)
                writer.id = first.id
            else:
                lines.append((writer.assistant if len(lines) % 2 else writer.user)(turn, **fields))
        first.file = save(first.path(store.home / ".claude"), lines)
        store.run("import", first.file)
        return first

    return run
