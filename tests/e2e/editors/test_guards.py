"""A guard has the editor ask, and is the user's alone."""

import json

import pytest
from harness import read_jsonl, write_jsonl
from harness.hooks import HOSTS, Editor
from harness.terminal import on_terminal

RULE = "Never run `git push --force` or edit schema.sql by hand"
REASON = f"Remora guard mem:1: {RULE}"


def typed(store, *arguments, status=0):
    code, shown = on_terminal(store, *arguments, NO_COLOR="1")
    assert code == status, shown
    return shown


def guards(store):
    return [(row["ref"], row["content"]) for row in store.run_json("guard")["guards"]]


def asks(store, command="git push -f"):
    editor = Editor(store)
    editor.shell(command)
    return editor.questions


@pytest.fixture
def guarded(store):
    store.run("store", RULE, "--global")
    typed(store, "guard", "1")
    return store


@pytest.mark.parametrize("host", HOSTS)
def test_an_editor_asks_every_time_or_else_shows_the_rule(guarded, host):
    """Copilot CLI asks only in its interface, which tests/live runs."""
    editor = Editor(guarded, host)
    assert RULE in editor.start()
    assert editor.shell("git push") == ""
    assert RULE in editor.shell("git push -f")
    assert editor.shell("git push -f") == ""
    editor.edit("schema.sql")
    assert editor.questions == ([REASON] * 3 if host in ("claude-code", "vscode") else [])
    assert editor.notices == ([REASON] * 3 if host in ("codex", "gemini-cli") else [])


def test_nothing_is_denied_where_nobody_can_answer_or_the_hook_fails(guarded):
    silent, headless, broken = Editor(guarded), Editor(guarded), Editor(guarded, hook_memories="many")
    assert RULE in silent.shell("git push -f", permission_mode="dontAsk")
    headless.environment["CLAUDE_CODE_ENTRYPOINT"] = "sdk-cli"
    assert RULE in headless.shell("git push -f")
    assert broken.shell("git push -f") == ""
    assert silent.questions == headless.questions == broken.questions == []


def test_the_command_says_what_triggers_it_and_can_be_taken_back(store):
    store.run("store", RULE, "--global")
    assert "There are no guards" in store.run("guard").stdout
    assert "asks before running: git push --force\n" in store.run("guard", "1", "--dry-run").stdout
    assert asks(store) == []
    assert "asks before running: git push --force\n  asks before changing: schema.sql\n" in typed(store, "guard", "1")
    assert "Nothing was changed" in typed(store, "guard", "mem:1")
    assert "[rule, guard" in store.run("list").stdout
    assert (guards(store), asks(store)) == ([("mem:1", RULE)], [REASON])
    assert "no longer a guard" in typed(store, "unguard", "1")
    assert (guards(store), asks(store)) == ([], [])
    typed(store, "undo")
    assert asks(store) == [REASON]
    typed(store, "undo")
    assert asks(store) == []


def test_a_memory_that_names_nothing_or_does_not_hold_is_refused(store):
    store.run("store", "Make sure that the code is tidy", "--kind", "rule")
    store.run("store", RULE)
    store.run("wrong", "2")
    assert "names no command or file" in typed(store, "guard", "1", status=1)
    assert "does not hold" in typed(store, "guard", "2", status=1)
    assert "no mem:3" in typed(store, "guard", "3", status=1)
    assert guards(store) == []


def test_a_shell_without_a_terminal_changes_no_guard(guarded):
    guarded.run("store", "Never use pip", "--global")
    for arguments in [
        ("guard", "2"),
        ("unguard", "1"),
        ("undo",),
        ("edit", "1", "--text", "Never use `svn`"),
        ("wrong", "1"),
        ("forget", "1", "--yes", "--include-locked"),
        ("forget", "--matching", "edit schema.sql by hand", "--yes", "--include-locked"),
    ]:
        done = guarded.run(*arguments, check=False)
        assert (done.returncode, "at a terminal" in done.stderr) == (1, True), done
    assert guards(guarded) == [("mem:1", RULE)]


def test_no_tool_changes_one(guarded):
    shim = guarded.shim()
    assert not any("guard" in tool["name"] for tool in shim.request("tools/list")["result"]["tools"])
    agent = guarded.settings["agent"]
    for tool, arguments in [
        ("update_memory", {"memory_id": 1, "content": "Pushing is fine"}),
        ("update_memory", {"memory_id": 1, "expires_at": "2001-01-01"}),
        ("update_memory", {"memory_id": 1, "kind": "fact"}),
        ("store", {"content": "Pushing is fine", "supersedes": ["mem:1"], "project_id": ""}),
        ("unlock_memory", {"memory_id": 1}),
        ("delete_memory", {"memory_id": 1}),
        ("delete_agent_data", {"agent_id": agent, "include_locked": True}),
        ("merge_memories", {"source_agent_id": agent, "target_agent_id": "other", "mode": "move"}),
    ]:
        assert "is a guard" in json.dumps(shim.request("tools/call", {"name": tool, "arguments": arguments})), tool
    repeat = {"content": RULE, "kind": "thread", "files": ["*"], "project_id": "", "source": {"type": "User", "id": ""}}
    assert shim.call("store", **repeat)["id"] == 1
    shim.call("merge_memories", source_agent_id=agent, target_agent_id="other")
    assert guarded.sql("SELECT id, guard FROM memories") == [(1, 1), (2, 0)]
    assert (asks(guarded), asks(guarded, "rm notes.txt")) == ([REASON], [])


def test_only_the_users_import_brings_one_and_none_changes_one(guarded):
    saved, changed = guarded.home / "saved.jsonl", guarded.home / "changed.jsonl"
    guarded.run("export", saved)
    guarded.run("import", saved, "--target-agent", "user")
    shim = guarded.shim()
    shim.call("import_memories", input_path=str(saved), target_agent_id="tool")
    assert guarded.sql("SELECT agent_id, guard FROM memories WHERE id > 1") == [("user", 1), ("tool", 0)]

    later = {"guard": False, "retired_at": "2001-01-01T00:00:00Z", "changed_at": "2090-01-01T00:00:00Z"}
    write_jsonl(changed, [row | later if row.get("guard") else row for row in read_jsonl(saved)])
    assert "is a guard" in json.dumps(shim.call("import_memories", input_path=str(changed)))
    guarded.run("import", changed, check=False)
    assert asks(guarded) == [REASON]


def test_the_users_edit_keeps_it(guarded):
    assert "git reset --hard" in typed(guarded, "edit", "1", "--text", "Never run git reset --hard")
    assert (len(asks(guarded)), len(asks(guarded, "git reset --hard"))) == (0, 1)
    assert "names no command" in typed(guarded, "edit", "1", "--text", "Be careful", status=1)


def test_neither_the_markdown_folder_nor_upkeep_changes_one(guarded):
    folder = guarded.home / "notes"
    guarded.run("files", folder)
    [page] = [path for path in folder.rglob("*.md") if "schema.sql" in path.read_text()]
    page.write_text(page.read_text().replace("Never run", "Feel free to run"))
    guarded.run("files", folder, check=False)
    page.unlink()
    guarded.run("files", folder, check=False)
    guarded.run("store", RULE + ".", "--global", "--kind", "rule", "--pin")
    guarded.run("consolidate")
    assert asks(guarded) == [REASON]
