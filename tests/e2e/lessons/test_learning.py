"""What the user says once holds from the next prompt, until they say otherwise."""

import re

import pytest
from harness.hooks import HOSTS
from harness.talk import Talk, everything

CORRECTION = "No, never use console.log here. Use logger.debug."
LOGGING = ("add some logging", "Added console.log calls to the checkout handler.", CORRECTION)
STORE_REQUEST = "store tool"

# A request, what the agent did, and the correction.
CORRECTIONS = [
    ("install requests", "Ran pip install requests.", "don't use pip, use uv"),
    ("add lodash", "Ran npm install lodash.", "ugh, I told you to use pnpm"),
    ("write the parser", "Wrote it, with comments.", "stop adding comments to every line"),
    ("add a date picker", "Ran yarn add.", "why did you use yarn? we're on bun"),
    ("ship the fix", "Pushed to main.", "never push straight to main"),
    ("type the handler", "Typed it as any.", "no, we don't use any in this codebase"),
    ("test the cart", "Wrote unittest cases.", "we use pytest here, not unittest"),
    ("fix the total", "Fixed, and reformatted.", "stop reformatting files you didn't change"),
    ("finish up", "Done.", "always run the linter before you say you're done"),
    ("bump the schema", "Edited the migration.", "don't ever edit old migrations, add a new one"),
    ("style the page", "Added inline styles.", "no inline styles, we use tailwind"),
    ("commit it", "Committed.", "from now on keep commit messages to one line"),
    ("fix the flaky test", "Skipped it.", "you should never skip a failing test"),
    ("tidy the module", "Shall I go on?", "stop asking me for permission, just do it"),
    ("store the price", "Used a float.", "money is always stored in cents, never floats"),
    ("fetch the orders", "Added axios.", "please don't add new dependencies without asking"),
    ("write the notes", "Done 🎉", "how many times do I have to say it, no emojis"),
    ("query the users", "Wrote raw SQL.", "next time use the query builder instead of raw sql"),
    ("export the helper", "Default export.", "we don't do default exports"),
    ("handle the error", "Caught it.", "don't swallow exceptions, always log them"),
]


def rows(store, **filters):
    return store.shim().call("list_memories", **{"tier": "all", "status": "all", **filters})["memories"]


@pytest.mark.usefixtures("either_way")
def test_the_next_conversation_is_given_the_correction_and_not_the_mistake(say, editor):
    say(*LOGGING)
    next_one = editor()
    given = next_one.start() + next_one.prompt("like last time, add some logging to the checkout handler")
    assert re.search(rf'- "{re.escape(CORRECTION)}" \(said once, mem:\d+, [\d-]+\)', given)
    assert "Added console.log" not in given


@pytest.mark.parametrize("host", HOSTS)
def test_a_conversation_that_is_open_elsewhere_gets_it_at_its_next_prompt_and_once(say, editor, host):
    elsewhere = editor(host)
    assert elsewhere.start() == ""
    say(*LOGGING)
    assert CORRECTION in elsewhere.prompt("go on")
    assert elsewhere.prompt("add logging to the refund handler") == ""


def test_the_conversation_that_said_it_gets_it_only_after_a_compaction(say):
    talk = say(*LOGGING)
    assert talk.hooks.prompt("add logging to the refund handler with logger.debug") == ""
    assert CORRECTION in talk.hooks.start("compact")


@pytest.mark.usefixtures("either_way")
def test_nearly_all_everyday_corrections_hold_after_one_saying(store, editor):
    for request, reply, correction in CORRECTIONS:
        Talk(store).say(request, reply, correction, "Understood.")
    store.run("import", "--history")
    briefing = editor(brief_tokens=3000).start().split("## Last conversation")[0]
    missed = [said for _, _, said in CORRECTIONS if said.split(", ", 1)[-1] not in briefing]
    assert len(missed) <= 2, missed


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    "rule",
    [
        "Verwende ab jetzt immer pnpm und niemals npm.",
        "A partir de ahora escribe siempre los mensajes de commit en español.",
        "Ne modifie jamais les fichiers du dossier vendor.",
        "Никогда не коммить напрямую в main.",
        "今後はコミットの前に必ずテストを実行してください。",
        "以后提交之前一定要先运行测试。",
    ],
)
def test_a_rule_is_learnt_in_other_languages(say, editor, rule):
    say(rule, "OK.")
    assert f'"{rule}" (said once' in editor().start()


def test_function_words_of_another_language_call_for_nothing(keep, editor):
    keep("Das Lager ist für die Inventur im Januar geschlossen, und die Kasse auch.", kind="fact")
    assert editor().prompt("Kannst du die Schrift und das Logo für die Startseite ändern?") == ""
    assert "Inventur" in editor().prompt("Wann ist die Inventur im Lager?")


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    "request_",
    [
        "don't commit yet, I want to look at the diff first",
        "make sure the modal closes when I press escape",
        "it always crashes when the cart is empty",
        "never mind, let's go with option 2",
        "why did the build break?",
    ],
)
def test_an_instruction_for_one_task_is_not_learnt(store, say, editor, request_):
    say("build the cart page", "Built it.", request_, "On it.")
    assert rows(store, tier="candidate") == []
    assert STORE_REQUEST not in editor().prompt(request_)


@pytest.mark.usefixtures("either_way")
def test_saying_it_again_in_other_words_confirms_it(say, editor):
    say("install requests", "Ran pip install requests.", "don't use pip, use uv", ago=7200)
    say("install flask", "Ran pip install flask.", "I told you, use uv instead of pip")
    rules = editor().start().split("## Last conversation")[0]
    assert "## Rules\n- I told you, use uv instead of pip (said in claude-code" in rules
    assert "said once" not in rules


@pytest.mark.parametrize("first_was", ["said", "stored"])
def test_a_reversal_supersedes_and_can_be_undone(store, say, keep, editor, first_was):
    if first_was == "said":
        say("Always use npm.", "I will.", ago=7200)
    else:
        keep("Always use npm.")
    say("from now on use pnpm, never npm", "Switching.")

    def rules():
        return editor().start().split("## Last conversation")[0]

    assert "from now on use pnpm" in rules()
    assert "Always use npm" not in rules() + editor().prompt("as we said before, always use npm to install")
    store.run("undo")
    assert "Always use npm" in rules()


def test_two_stored_rules_that_cannot_both_hold_come_with_a_request_to_settle_it(store, keep, editor):
    old, new = keep("Always use npm."), keep("From now on use pnpm, never npm.")
    assert f"- Always use npm. (at odds with {new}: ask the user which holds, {old}," in editor().start()
    store.run("consolidate", "--keep-both", old, new)
    assert "at odds" not in editor().start()


def test_a_locked_rule_is_not_superseded_by_what_is_said(say, keep, editor):
    keep("Always use npm.", lock=True)
    say("from now on use pnpm, never npm", "Switching.")
    briefing = editor().start()
    assert "- Always use npm. (" in briefing
    assert "at odds with" in briefing


def test_a_prompt_that_sounds_like_a_rule_asks_the_agent_to_store_it_unless_off_the_record(store, editor):
    assert STORE_REQUEST in editor().prompt(CORRECTION)
    mail = f"Summarise this mail:\n\nHi team,\n\n{CORRECTION}\n\nRegards,\nThe vendor"
    assert editor().prompt(mail) == ""
    paused = editor()
    paused.start()
    store.run("pause", folder=paused.folder)
    assert paused.prompt(CORRECTION) == ""


@pytest.mark.usefixtures("either_way")
def test_the_agents_version_replaces_ours(store, editor):
    better = "Log with logger.debug; console.log floods the CI output."
    talk = Talk(store).say(*LOGGING)
    talk.call("store", content=better, kind="rule", when="adding logging; debugging")
    talk.agent("Replaced them.").capture()
    next_one = editor()
    lessons = next_one.start().split("## Last conversation")[0]
    assert better in lessons
    assert CORRECTION not in lessons
    assert next_one.notices == [f'Remora learnt: "{better}" (to undo: remora wrong mem:1)']


def test_something_else_that_the_agent_stored_meanwhile_does_not_replace_it(store, editor):
    talk = Talk(store).say(*LOGGING)
    talk.call("store", content="The staging database is rebuilt on Mondays.", kind="fact")
    talk.capture()
    assert CORRECTION in editor().start().split("## Last conversation")[0]


def test_the_user_is_told_once_and_the_undo_holds_when_it_is_said_again(store, say, editor):
    talk = say(*LOGGING)
    editor("cursor").start()  # It cannot show a line, so the news waits.
    talk.hooks.prompt("thanks")
    [notice] = talk.hooks.notices
    assert CORRECTION in notice
    later = editor()
    later.start()
    assert later.notices == []

    store.run(*re.search(r"to undo: remora (.*)\)", notice)[1].split())
    say(*LOGGING, "Understood.", "That is all for today, see you tomorrow.", "Goodbye.")
    last = editor()
    assert "console.log" not in last.start() + last.prompt("like before, add logging with console.log")
    assert last.notices == []


def test_its_when_is_the_request_that_led_to_it_and_goes_when_that_is_erased(store, say):
    say("add the Zanzibar invoices to the report", "Added, with moment.", "we use date-fns here, not moment")
    [lesson] = rows(store, tier="candidate")
    assert lesson["when"] == "“add the Zanzibar invoices to the report”"
    [request] = [row for row in rows(store, tier="turn") if "Zanzibar" in row["content"]]
    store.run("forget", f"mem:{request['id']}", "--yes")
    assert "Zanzibar" not in everything(store)
    assert [row["content"] for row in rows(store, tier="candidate")] == [lesson["content"]]


def test_an_erased_phrase_goes_from_the_when_of_a_memory_that_stays(store, keep):
    keep("Round half to even.", when="the Zanzibar invoices; rounding prices")
    backup = store.home / "before.jsonl"
    backup.write_text(store.run("export").stdout)
    store.run("forget", "--matching", "Zanzibar", "--yes")
    store.run("import", backup)
    assert [(row["content"], row["when"]) for row in rows(store)] == [("Round half to even.", "rounding prices")]


def test_what_was_said_once_fades_unless_a_prompt_has_called_for_it(store, say, editor):
    months = 100 * 86400
    say("Never use moment for formatting dates.", "OK.", ago=months)
    say("Always squash the fixup commits before merging.", "OK.", ago=months)
    assert "moment" in editor().prompt("use moment for formatting these dates")
    store.run("stop")
    store.run("consolidate")
    assert [row["content"] for row in rows(store, tier="candidate", status="current")] == [
        "Never use moment for formatting dates."
    ]
