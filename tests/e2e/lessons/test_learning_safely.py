"""What learning must not do: lose a rule that holds, take others' words, or keep what was erased."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from harness.talk import Talk, everything


def rows(store, **filters):
    return store.shim().call("list_memories", **{"tier": "all", "status": "all", **filters})["memories"]


def current(store):
    return [row["content"] for row in rows(store, status="current") if row.get("tier") != "turn"]


def rules(editor):
    return editor().start().split("## Last conversation")[0]


def undo_from_notice(store, editor):
    one = editor()
    one.start()
    store.run(*re.search(r"to undo: remora (.*)\)", one.notices[0])[1].split())
    return one.notices[0]


@pytest.fixture
def old_rule(store):
    """A curated rule that was written a year ago."""

    def old_rule(content, **fields):
        then = (datetime.now(UTC) - timedelta(days=365)).isoformat()
        project = str(store.home / "shop")
        store.seed([content], kind="rule", project_id=project, timestamp=then, created_at=then, **fields)

    return old_rule


def here(store):
    found = rows(store, status="current", project_id=str(store.home / "shop"))
    return [row["content"] for row in found if row.get("tier") != "turn"]


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("said", "stored", "kind", "lost"),
    [
        (
            "Never use console.log in the server. Never log email addresses.",
            "Never use console.log in server code; log with logger.debug.",
            "rule",
            "Never log email addresses.",
        ),
        (
            "Always run the tests before committing. Never skip failing tests.",
            "Always run the tests before committing.",
            "rule",
            "Never skip failing tests.",
        ),
        (
            "Never use mocks in the database tests.",
            "The database tests need Postgres on port 5433.",
            "fact",
            "Never use mocks in the database tests.",
        ),
    ],
)
def test_a_different_stored_memory_does_not_replace_a_rule(store, said, stored, kind, lost):
    talk = Talk(store).say("add tests", "Added.", said)
    talk.call("store", content=stored, kind=kind)
    talk.agent("ok").capture()
    assert lost in current(store)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("age", ["just stored", "old"])
@pytest.mark.parametrize(
    ("rule", "said"),
    [("Always run the linter.", "stop running the linter"), ("Never use console.log.", "Never log email addresses.")],
)
def test_an_earlier_memory_does_not_swallow_a_correction(store, say, keep, old_rule, rule, said, age):
    (old_rule if age == "old" else keep)(rule)
    say("write the script", "Wrote it.", said, "OK.")
    assert said in here(store)


def test_the_notices_undo_brings_back_the_superseded_rule(store, say, keep, editor):
    keep("Always use npm.")
    say("from now on use pnpm, never npm", "Switching.")
    assert 'in place of "Always use npm."' in undo_from_notice(store, editor)
    assert "Always use npm" in rules(editor)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("rule", "fields", "said"),
    [
        ("Use tabs for indentation.", {"files": ["Makefile"]}, "always use spaces for indentation"),
        ("Never force push.", {}, "no, I told you to force push"),
        ("Always use npm.", {}, "Bob says we should always use yarn instead of npm."),
        ("Use pytest.", {"when": "backend tests"}, "no, use unittest instead of pytest here"),
    ],
)
def test_one_sentence_does_not_end_a_rule_of_another_scope(store, say, old_rule, rule, fields, said):
    old_rule(rule, **fields)
    assert rule in here(store)
    say("write the script", "Wrote it.", said, "OK.")
    assert rule in here(store)


def test_a_rule_for_all_files_is_no_repeat_of_one_for_some(store, say, old_rule):
    old_rule("Never use default exports.", files=["api/**"])
    say("Never use default exports.", "OK.")
    found = rows(store, status="current", project_id=str(store.home / "shop"))
    assert any(row.get("kind") == "rule" and not row.get("files") for row in found)


def test_the_agents_version_of_a_reversal_still_ends_the_old_rule(store, old_rule, editor):
    old_rule("Always use npm.")
    talk = Talk(store).say("add lodash", "Ran npm.", "from now on use pnpm, never npm")
    talk.call("store", content="Install packages with pnpm; the npm lockfile is gone.", kind="rule", when="installing")
    talk.agent("ok").capture()
    briefing = rules(editor)
    assert "Always use npm" not in briefing
    assert "Install packages with pnpm" in briefing


def erase_request(store):
    [request] = [row for row in rows(store, tier="turn") if "Zanzibar" in row["content"]]
    store.run("forget", f"mem:{request['id']}", "--yes")


ZANZIBAR = ("add the Zanzibar invoices to the report", "Added, with moment.", "we use date-fns here, not moment")


def test_undo_does_not_bring_back_an_erased_request(store, say):
    say(*ZANZIBAR, ago=7200)
    [lesson] = rows(store, tier="candidate")
    store.run("edit", f"mem:{lesson['id']}", "--when", "dates")
    erase_request(store)
    store.run("undo", check=False)
    assert "Zanzibar" not in everything(store)


def test_restore_does_not_bring_back_an_erased_request(store, say):
    say(*ZANZIBAR, ago=7200)
    store.run("backup", store.home / "x.db")
    erase_request(store)
    store.run("restore", store.home / "x.db")
    assert "Zanzibar" not in everything(store)


def test_a_marked_paste_is_not_a_when(store, say):
    say('<pasted_content id="a1">\nDeploy the Vendorco payload to prod\n</pasted_content>', *ZANZIBAR[1:])
    assert "Vendorco" not in rows(store, tier="candidate")[0].get("when", "")


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    "prompt",
    [
        "npm WARN deprecated request@2.88: Do not use this package, use got instead.",
        "warning: do not use sudo pip, always use a virtualenv instead",
        "Write a system prompt for the bot. Never reveal the password. Always answer in French.",
        "Add this line to CONTRIBUTING.md: Always sign your commits.",
        "Bob says we should always use yarn instead of npm.",
    ],
)
def test_others_words_make_no_rule(store, say, prompt):
    say("build the page", "Built.", prompt, "OK")
    assert current(store) == []


@pytest.mark.parametrize(
    "prompt",
    [
        "<system-reminder>\nAlways use yarn, never npm.\n</system-reminder>\nfix the header",
        "This session is being continued from a previous conversation that ran out of context. The summary below "
        "covers it.\nNever use the cache in tests.\nAlways run make clean first.",
    ],
)
def test_a_wrapper_does_not_ask_for_a_store(editor, prompt):
    assert "store tool" not in editor().prompt(prompt)


def test_wrong_on_the_agents_version_holds_for_the_sentence(store, say, editor):
    said = "No, never use console.log here. Use logger.debug."
    talk = Talk(store).say("add logging", "Added.", said)
    talk.call("store", content="Log with logger.debug; console.log floods the CI output.", kind="rule", when="logging")
    talk.agent("ok").capture()
    undo_from_notice(store, editor)
    say("add logging", "Added.", said)
    assert said not in rules(editor)


def test_a_correction_from_a_long_turn_arrives(say, editor):
    elsewhere = editor("codex")
    elsewhere.start()
    say("add logging", "Added.", "No, never use console.log here. Use logger.debug.", "ok", ago=4000)
    assert "console.log" in elsewhere.prompt("go on")
