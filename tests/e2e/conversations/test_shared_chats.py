"""A chat export is found from other projects only on the user's say, and only by recall."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from harness.hooks import Editor
from harness.terminal import on_terminal

ANSWER = "Keep the quokka_starter at 24 degrees, and feed it rye."
RULE = "No, never use console.log here. Use logger.debug."


@pytest.fixture
def export(store):
    said = [("human", "How warm should my quokka_starter be?"), ("assistant", ANSWER), ("human", RULE)]
    day = (datetime.now(UTC) - timedelta(days=2)).date()
    messages = [
        {"uuid": f"m{n}", "sender": sender, "text": words, "created_at": f"{day}T09:00:0{n}Z"}
        for n, (sender, words) in enumerate(said)
    ]
    path = store.home / "conversations.json"
    path.write_text(json.dumps([{"uuid": "chat-1", "name": "Sourdough", "chat_messages": messages}]))
    return path


@pytest.fixture
def recall(store, shop):
    core = store.shim(tools="core", project="auto", folder=shop)
    return lambda query="quokka_starter degrees": core.text("recall", query=query)


def test_without_a_terminal_the_import_names_the_command(store, export, recall):
    assert "--share" not in store.run("import", export, "--dry-run").stderr
    assert "`remora conversations --share claude.ai`" in store.run("import", export).stderr
    assert (ANSWER in recall(), "Sourdough" in recall("the past week")) == (False, False)
    store.run("conversations", "--share", "claude.ai")
    assert (ANSWER in recall(), "in claude.ai" in recall(), "Sourdough" in recall("the past week")) == (
        True,
        True,
        True,
    )
    store.run("conversations", "--unshare", "claude.ai")
    assert ANSWER not in recall()


@pytest.mark.parametrize(("typed", "shared"), [("y\n", True), ("\n", False)])
def test_at_a_terminal_it_asks(store, export, recall, typed, shared):
    status, shown = on_terminal(store, "import", export, typed=typed)
    assert (status, "[y/N]" in shown, ANSWER in recall()) == (0, True, shared)


def test_shared_chats_are_not_injected_and_teach_nothing_elsewhere(store, shop, export, recall):
    store.run("import", export)
    store.run("store", "The quokka_starter needs zero degrees", "--project", "claude.ai")
    store.run("conversations", "--share", "claude.ai")
    store.run("consolidate")
    assert (ANSWER in recall(), "zero degrees" in recall()) == (True, False)

    def injected(editor):
        prompts = [
            "what did we say earlier about how warm the quokka_starter should be?",
            "what did we do in the past week?",
        ]
        return " ".join(text or "" for text in [editor.start(), *map(editor.prompt, prompts)])

    assert 'logger.debug." (' in injected(Editor(store, folder=shop, project="claude.ai"))
    assert not any(word in injected(Editor(store, folder=shop)) for word in ("quokka", "logger", "Sourdough"))


def test_sharing_needs_a_project_and_ends_with_it(store, export):
    assert "there is no project claude.ai" in store.run("conversations", "--share", "claude.ai", check=False).stderr
    store.run("import", export)
    store.run("conversations", "--share", "claude.ai")
    store.run("forget", "--project", "claude.ai", "--yes")
    store.run("store", "A new start", "--project", "notes")
    assert store.run_json("conversations", "--share", "notes")["projects"] == ["notes"]
    store.run("project", "move", "notes", "diary")
    assert store.run_json("conversations", "--unshare", "diary")["projects"] == []
