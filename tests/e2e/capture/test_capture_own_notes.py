"""Claude Code's own memory folder is followed, so that its notes reach the other editors."""

import os
import re

import pytest
from harness import wait_until
from harness.capture import START, Claude, digests, listed, repository, save
from harness.hooks import Editor

FACT = "The bakery closes for the Lantern festival"
QUESTION = "Does the bakery close for the Lantern festival?"


@pytest.fixture
def shop(store):
    return repository(store.home / "shop", "me/shop")


@pytest.fixture
def notes(store, shop):
    return store.home / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(shop)) / "memory"


def write(path, words, kind="project"):
    return save(path, ["---", f"name: {path.stem}", f"type: {kind}", "---", words])


def tool(name, **arguments):
    return {"type": "tool_use", "id": "t", "name": name, "input": arguments}


def stored(store):
    return sorted(row["content"] for row in listed(store, "curated", status="current"))


def test_a_note_arrives_after_a_hook_and_only_other_editors_are_given_it(store, shop, notes):
    (shop / "src").mkdir()
    c = Claude(shop / "src")  # Its transcript is in another folder than the repository's memory.
    note = write(notes / "closing.md", FACT)
    write(notes / "style.md", "Keep the replies short", "feedback")
    plan = store.home / ".claude/plans/rye.md"
    edits = [tool("Write", file_path=str(path)) for path in (note, plan, shop / "memory/oven.md")]
    claude = Editor(store, folder=shop / "src")
    claude.transcript = save(c.path(store.home / ".claude"), [c.user("Write that down"), c.assistant(*edits, "Done")])
    claude.stop()
    wait_until(lambda: len(stored(store)) == 2, "the notes are taken in")
    assert re.findall(r"\w+\.md", digests(store)[0])[-1:] == ["oven.md"]
    assert "closing.md" not in digests(store)[0]
    assert "rye.md" not in digests(store)[0]

    for host, is_given in (("claude-code", False), ("codex", True)):
        conversation = Editor(store, host, shop)
        assert ("replies short" in conversation.start()) == is_given
        assert (FACT in conversation.prompt(QUESTION)) == is_given


def test_history_follows_changes_moves_and_deletions(store, notes):
    write(notes / "closing.md", FACT)
    write(notes / "flour.md", "The flour comes on Mondays")
    write(notes / "me.md", "The user is a baker", "user")
    assert store.run_json("import", "--history")["imported_memories"] == 3
    assert {row["project_id"] for row in listed(store, "curated")} == {"example.org/me/shop"}
    write(notes / "flour.md", "The flour comes on Fridays now")
    (notes / "me.md").unlink()
    (notes / "closing.md").rename(notes / "holidays.md")
    store.run("import", "--history")
    assert stored(store) == [FACT, "The flour comes on Fridays now"]
    assert store.run_json("import", "--history")["known_memories"] == 0


def test_a_note_that_was_erased_here_stays_so(store, notes):
    note = write(notes / "closing.md", FACT)
    store.run("import", "--history")
    store.run("forget", f"mem:{listed(store, 'curated')[0]['id']}", "--yes")
    note.touch()
    store.run("import", "--history")
    assert stored(store) == []


def test_a_note_written_off_the_record_or_in_an_excluded_project_stays_out(store, shop, notes):
    c = Claude(shop)
    os.utime(write(notes / "closing.md", FACT), (0, START.timestamp() - 3600))
    os.utime(write(notes / "by-shell.md", "SECRET: so is the van"), (0, START.timestamp() + 5))
    secret = write(notes / "sale.md", "SECRET: the bakery is for sale")
    calls = [tool("mcp__remora__pause_persistence"), tool("Write", file_path=str(secret))]
    save(notes.parent / f"{c.id}.jsonl", [c.user("Off the record"), c.assistant(*calls)])
    store.run("import", "--history", capture_exclude=str(shop))
    assert stored(store) == []
    store.run("import", "--history")
    write(secret, "SECRET: the bakery is for sale, and soon")
    store.run("import", "--history")
    assert stored(store) == [FACT]
    assert store.files_holding("SECRET") == []


def test_prose_in_the_index_is_a_note_even_with_a_link(store, notes):
    prose = "- **Ovens**: never open the left one early. See [ovens.md](ovens.md)."
    save(notes / "MEMORY.md", ["- [Ovens (all)](ovens.md) - which is which", "* [Flour](flour.md)", prose])
    store.run("import", notes)
    assert stored(store) == [prose]


def test_an_erased_note_is_not_brought_back_by_an_edit_or_by_another_note(store, notes):
    write(notes / "closing.md", f"{FACT}.")
    store.run("import", "--history")
    store.run("forget", f"mem:{listed(store, 'curated')[0]['id']}", "--yes")
    write(notes / "closing.md", f"{FACT}.\n\nIt opens again on Monday.")
    write(notes / "year.md", f"The flour comes on Mondays. {FACT}.")
    store.run("import", "--history")
    assert stored(store) == ["The flour comes on Mondays."]


def test_a_note_is_followed_through_a_rename_a_deletion_and_a_restore(store, notes):
    old = write(notes / "flour.md", "The flour comes on Mondays")
    new = notes / "deliveries.md"
    for change, expected in (
        (lambda: None, ["The flour comes on Mondays"]),
        (lambda: old.rename(new), ["The flour comes on Mondays"]),
        (lambda: write(new, "The flour comes on Fridays"), ["The flour comes on Fridays"]),
        (new.unlink, []),
        (lambda: write(new, "The flour comes on Fridays"), ["The flour comes on Fridays"]),
    ):
        change()
        store.run("import", "--history")
        assert stored(store) == expected


def test_a_note_goes_with_its_conversation_and_a_scripts_is_no_preference(store, shop, notes):
    c = Claude(shop)
    note = write(notes / "style.md", "Always answer in lowercase", "feedback")
    lines = [
        c.user("Note it", entrypoint="sdk-cli"),
        c.assistant(tool("Write", file_path=str(note)), entrypoint="sdk-cli"),
    ]
    save(notes.parent / f"{c.id}.jsonl", lines)
    write(notes / "closing.md", FACT)
    store.run("import", "--history")
    assert len(stored(store)) == 2
    assert "lowercase" not in Editor(store, "codex", shop).start()
    store.run("forget", "--conversation", c.id, "--yes")
    assert stored(store) == [FACT]
