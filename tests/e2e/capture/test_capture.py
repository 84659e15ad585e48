"""Capture as a whole: the faults that it must not have, finding transcripts, and projects."""

import json
import os
import re
import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from harness import BIN
from harness.capture import (
    Claude,
    Codex,
    Gemini,
    append,
    cursor_line,
    digests,
    lines_of,
    listed,
    projects,
    repository,
    said,
    save,
    text,
    turns,
)

RECENTLY = datetime.now(UTC) - timedelta(hours=1)


def test_our_own_output_is_not_captured(store, shim, tmp_path):
    shim.store("The starter is fed at dawn", kind="rule")
    ours = "<remora-memory>\n- The starter is fed at dawn\n</remora-memory>"
    c, x = Claude(), Codex()
    for n in range(5):
        append(tmp_path / "c.jsonl", [c.user(f"{ours}\nQuestion {n}"), c.result(ours), c.user(ours)])
        store.run("import", tmp_path / "c.jsonl")
    store.run("import", save(tmp_path / "x.jsonl", [x.header(), *x.exchange(ours, "Saved.")]))
    store.run("import", save(tmp_path / "u.jsonl", [cursor_line("user", f"<user_query>{ours}</user_query>")]))
    assert said(store) == [*(f"Question {n}" for n in range(5)), "Saved."]
    assert store.run("export").stdout.count("fed at dawn") == 1


def test_boilerplate_is_stored_once_and_outranked(store, shim):
    instructions = "Read this before you touch the build. " + "The build cache is described in the handbook. " * 40
    for n in range(60):
        c = Claude()
        records = [c.user(instructions), c.result(f"build cache miss {n}\n" * 300)]
        if n == 30:
            records.append(c.assistant("We decided to move the build cache to a shared disk."))
        save(c.path(store.home / ".claude"), records)
    assert store.run_json("import", "--history")["skipped"] == {"boilerplate": 59, "not_conversation": 60}
    assert len(said(store)) == 2
    assert "We decided" in shim.recall("what did we decide about the build cache?")[-1]


def test_a_huge_transcript_yields_its_last_fact(store, shim, tmp_path):
    """tests/bench/transcript.py measures the memory."""
    c = Claude()
    records = [c.result("x" * 10_000_000), c.user("y" * 10_000_000), c.user("z " * 150_000)]
    records += [c.assistant(f"step {n}") for n in range(450)]
    result = store.run_json("import", save(tmp_path / "huge.jsonl", [*records, c.user("The key is under the quince")]))
    assert (result["imported_turns"], result["skipped"]["too_long"]) == (451, 2)
    assert shim.recall("quince")[-1] == "The key is under the quince"


def test_a_growing_transcript_is_read_exactly_once(store, tmp_path):
    c = Claude()
    records = [c.user(f"message {n}") for n in range(41)]
    whole = lines_of(records)
    path = tmp_path / "t.jsonl"

    def after_writing(content):
        path.write_text(content)
        result = store.run_json("import", path)
        return result["imported_turns"], result["known_turns"], result["skipped"]

    assert after_writing(whole[: len(lines_of(records[:30])) + 60]) == (30, 0, {"unfinished": 1})
    assert after_writing(whole.rstrip()) == (11, 0, {})
    assert store.run_json("import", path)["files_unchanged"] == 1
    assert after_writing(whole) == (0, 0, {})
    assert after_writing(lines_of([*records[20:25], c.user("shorter")])) == (1, 5, {})
    assert after_writing(lines_of([c.user("longer"), *records])) == (1, 41, {})
    assert said(store) == [*(f"message {n}" for n in range(41)), "shorter", "longer"]


def test_odd_records_are_counted_and_the_run_goes_on(store, tmp_path):
    c = Claude()
    deep = '{"type":"progress","data":' + "[" * 100_000 + "]" * 100_000 + "}"
    odd = [{"type": "hologram"}, '{"type":"user","message":{"content":"cut', "[1]", "\0\0\0", '{"type":tru}', "", deep]
    path = save(
        tmp_path / "t.jsonl", [*odd, c.user("plain"), c.user(7), c.user([text("one"), text("two")]), c.assistant("ok")]
    )
    assert store.run_json("import", path, "--dry-run")["skipped"] == {"unknown": 1, "broken": 4, "not_conversation": 2}
    assert said(store) == []
    summary = store.run("import", path).stdout
    assert "4 not valid JSON" in summary
    assert "1 of an unknown kind" in summary
    assert said(store) == ["plain", "one\n\ntwo", "ok"]


def test_secrets_reach_no_file(store, shim, tmp_path):
    token = "ghp_" + "Zx9Qw3Er5Ty7Ui1Op2As4Df6Gh8Jk0LmNbVc"
    key = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"
    commit = "3f786850e387550fdab836ed7e6dc881de23001b"
    block = f"-----BEGIN PRIVATE KEY-----\n{key}\n-----END PRIVATE KEY-----"
    leak = f"Deploy {commit} to marzipan with {token} and postgres://app:s3cr3tpw@db/shop\n{block}"
    c, x = Claude(), Codex()
    title = {"type": "ai-title", "aiTitle": f"Use {token}"}
    assert store.run_json("import", save(tmp_path / "c.jsonl", [c.user(leak), c.result(leak), title]))["redacted"]
    header = x.header(git={"repository_url": "https://me:s3cr3tpw@example.org/shop.git"})
    store.run("import", save(tmp_path / "x.jsonl", [header, *x.exchange("Hello", "Hi")]))
    for secret in (token, key, "s3cr3tpw"):
        assert store.files_holding(secret) == []
        assert secret not in store.run("export").stdout
    assert commit in shim.recall("marzipan")[-1]


def test_broken_unicode_is_repaired(store, shim, tmp_path):
    c = Claude()
    records = [c.user("half \ud83d a pair"), c.user("stray BYTE here"), c.user("waves " + "🌊" * 20_000)]
    (tmp_path / "t.jsonl").write_bytes(lines_of(records).encode().replace(b"BYTE", b"\xff"))
    store.run("import", tmp_path / "t.jsonl")
    first, second, *pieces = said(store)
    assert (first, second) == ("half \ufffd a pair", "stray \ufffd here")
    assert "".join(pieces).count("🌊") == 20_000
    assert "🌊" in "".join(shim.recall("waves"))


def test_an_old_conversation_keeps_its_date(store, shim, tmp_path):
    then = RECENTLY - timedelta(days=425)
    new, old = Claude(start=RECENTLY), Claude(start=then)
    store.run("import", save(tmp_path / "new.jsonl", [new.assistant("The proofing time is 90 minutes")]))
    store.run("import", save(tmp_path / "old.jsonl", [old.assistant("The proofing time is 40 minutes")]))
    assert turns(store, conversation=old.id)[0]["timestamp"].startswith(f"{then:%Y-%m-%dT%H:%M}")
    assert "90 minutes" in shim.recall("proofing time")[-1]


def test_turns_stay_apart_from_curated_memories(store, shim, tmp_path):
    c = Claude(start=RECENTLY)
    shim.store("The oven runs at 230 degrees")
    records = [c.user("Never edit vendor/."), c.assistant("The oven runs at 240 degrees"), c.user("Is rye cheaper?")]
    assert store.run_json("import", save(tmp_path / "t.jsonl", records))["candidates"] == 1
    assert [row["content"] for row in shim.memories()] == ["The oven runs at 230 degrees"]
    assert shim.recall("oven degrees")[-1] == "The oven runs at 230 degrees"
    assert "Is rye cheaper?" in shim.recall("rye")
    [candidate] = listed(store, "candidate")
    assert (candidate["kind"], "vendor/" in candidate["content"]) == ("rule", True)


def test_a_digest_is_the_same_whole_or_in_steps(store, make_store, tmp_path):
    c = Claude()
    title = {"type": "custom-title", "customTitle": "Crust"}
    records = [c.user("Why is it pale?"), title, c.assistant("Steam."), {"type": "ai-title", "aiTitle": "Other"}]
    records.append(c.assistant("It needed more steam."))
    store.run("import", save(tmp_path / "whole.jsonl", records))
    steps = make_store("steps")
    for record in records:
        append(tmp_path / "steps.jsonl", [record])
        steps.run("import", tmp_path / "steps.jsonl")
    [summary] = {json.loads(digest)["summary"] for digest in digests(store) + digests(steps)}
    assert all(part in summary for part in ("Crust", "Why is it pale?", "It needed more steam."))


def test_a_forgotten_turn_stays_gone(store, shim, tmp_path):
    c = Claude()
    records = [c.user("Keep this"), c.user("Lose this")]
    store.run("import", save(tmp_path / "t.jsonl", records))
    shim.call("delete_memory", memory_id=turns(store)[1]["id"])
    assert store.run_json("import", save(tmp_path / "copy.jsonl", records))["skipped"] == {"forgotten": 1}
    assert said(store) == ["Keep this"]


def slug(folder):
    return re.sub("[^a-zA-Z0-9]+", "-", str(folder)).strip("-")


@pytest.fixture
def shop(store):
    """A repository in which each of the five editors has held a conversation, which says the editor's name."""
    home = store.home
    folder = repository(home / "my work/shop-api.v2", "shop/api")
    (folder / "src").mkdir()
    c, x, g = Claude(folder / "src"), Codex(folder), Gemini()
    save(home / ".gemini/tmp/shop/.project_root", [str(folder)])
    storage = home / ".config/Code/User/workspaceStorage/1f"
    save(storage / "workspace.json", [{"folder": folder.as_uri()}])
    paths = [
        save(home / f".cursor/projects/{slug(folder)}/agent-transcripts/a/a.jsonl", [cursor_line("user", "cursor")]),
        save(c.path(home / ".claude"), [c.user("claude-code")]),
        save(
            storage / "GitHub.copilot-chat/transcripts/b.jsonl",
            [{"type": "user.message", "data": {"content": "vscode"}}],
        ),
        save(x.path(home / ".codex"), [x.header(), *x.events("User", "codex")]),
        save(home / ".gemini/tmp/shop/chats/session-1.jsonl", [g.header(), g.message("user", "gemini-cli")]),
    ]
    for age, path in enumerate(paths):
        os.utime(path, (1_750_000_000 + age,) * 2)
    return folder


HOSTS = ["cursor", "claude-code", "vscode", "codex", "gemini-cli"]


def test_history_finds_every_editor_oldest_first(store, shop):
    rehearsal = store.run_json("import", "--history", "--dry-run")
    assert said(store) == []
    assert store.run_json("import", "--history") == {**rehearsal, "dry_run": False}
    assert [(row["content"], row["source"]["id"], row["project_id"]) for row in turns(store)] == [
        (host, host, "example.org/shop/api") for host in HOSTS
    ]
    again = store.run_json("import", "--history")
    assert (again["files_read"], again["files_unchanged"]) == (0, 5)


def test_history_follows_the_editors_variables_and_survives_bad_files(store, shop, tmp_path):
    moved = {"CLAUDE_CONFIG_DIR": ".claude", "CODEX_HOME": ".codex", "XDG_CONFIG_HOME": ".config"}
    places = {name: shutil.move(store.home / folder, str(tmp_path / name)) for name, folder in moved.items()}
    bad = save(tmp_path / "CODEX_HOME/archived_sessions/rollout-bad.jsonl.zst", [])
    bad.write_bytes(b"\x28\xb5\x2f\xfd nonsense")
    os.utime(bad, (1, 1))
    os.mkfifo(tmp_path / "CLAUDE_CONFIG_DIR/projects/some-slug/pipe.jsonl")
    command = [BIN / "remora", "--json", "import", "--history"]
    result = json.loads(subprocess.check_output(command, env=store.environment() | places))
    assert said(store) == HOSTS
    assert [("pipe.jsonl" in error, bad.name in error) for error in result["errors"]] == [(True, False), (False, True)]


def test_a_conversation_without_a_project_is_not_global(store, shim):
    home = store.home
    c, x, g = Claude(home), Codex("/nowhere/deleted"), Gemini()
    save(c.path(home / ".claude"), [c.user("at home")])
    remote = {"repository_url": "git@example.org:Shop/api.git"}
    save(x.path(home / ".codex"), [x.header(git=remote), *x.events("User", "folder gone")])
    save(home / ".cursor/projects/nowhere-app/agent-transcripts/a/a.jsonl", [cursor_line("user", "only a slug")])
    save(home / ".gemini/tmp/ab12/chats/session-1.jsonl", [g.header(), g.message("user", "only a hash")])
    save(home / ".gemini/tmp/app/chats/session-2.jsonl", [g.header(sessionId="2"), g.message("user", "registered")])
    save(home / ".gemini/projects.json", [{"projects": {"/nowhere/app": "app"}}])
    store.run("import", "--history")
    assert projects(store) == {
        "at home": str(home),
        "folder gone": "example.org/shop/api",
        "only a slug": "cursor/nowhere-app",
        "only a hash": "gemini-cli/ab12",
        "registered": "/nowhere/app",
    }
    assert shim.recall("at home", project_id="example.org/shop/api") == []


def test_the_project_and_the_agent_can_be_chosen(store, shim, tmp_path):
    path = save(tmp_path / "t.jsonl", [Claude().user("Hello")])
    store.run("import", path, "--project", "bread", "--target-agent", "other")
    assert said(store) == []
    assert [row["project_id"] for row in shim.memories(agent_id="other", tier="turn")] == ["bread"]
    store.run("--project", "cake", "import", path)
    store.run("import", save(tmp_path / "u.jsonl", [Claude().user("Its own")]), project="cake")
    assert projects(store) == {"Hello": "cake", "Its own": "/nowhere/bakery"}


@pytest.mark.parametrize(
    "pattern",
    ["example.org/shop/api", "other, example.org/Shop/*", "git@example.org:shop/api.git", "~/my work/", "*/shop-*"],
)
def test_an_excluded_project_is_left_out(store, shop, pattern):
    other = Claude(store.home / "my workshop")
    save(other.path(store.home / ".claude"), [other.user("elsewhere")])
    assert store.run_json("import", "--history", capture_exclude=pattern)["skipped"]["excluded"] == 5
    [path] = store.home.glob(".codex/**/*.jsonl")
    assert "CAPTURE_EXCLUDE" in store.run("import", path, "--project", "x", capture_exclude=pattern, check=False).stderr
    assert said(store) == ["elsewhere"]
    assert store.run_json("import", path, "--capture-exclude", "none", capture_exclude=pattern)["imported_turns"] == 1


def test_turns_held_in_an_excluded_folder_are_left_out(store, tmp_path):
    private = repository(store.home / "private", "me/private")
    save(private / ".git/worktrees/old/gitdir", ["/nowhere/old-worktree/.git"])
    c, x = Claude(), Codex()
    visit = [c.user("Before"), c.user("HIDDEN", cwd=str(private / "src")), c.user("After")]
    moves = [x.header(), *x.exchange("Ask", "Answer"), x.line("turn_context", cwd=str(private))]
    store.configure(capture_exclude=private)
    assert store.run_json("import", save(tmp_path / "c.jsonl", visit))["skipped"] == {"excluded": 1}
    store.run("import", save(tmp_path / "x.jsonl", moves))
    append(tmp_path / "x.jsonl", x.exchange("HIDDEN", "HIDDEN"))
    store.run("import", tmp_path / "x.jsonl")
    gone = Claude("/nowhere/old-worktree/src")
    save(gone.path(store.home / ".claude"), [gone.user("HIDDEN")])
    store.run("import", "--history")
    assert said(store) == ["Before", "After", "Ask", "Answer"]
    assert store.files_holding("HIDDEN") == []
