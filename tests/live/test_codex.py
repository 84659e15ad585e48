"""What is particular to Codex."""

from harness import wait_until
from home import FACT, QUESTION, RULE, WARNING
from model import SUMMARY, Call


def test_doctor_reports_the_hooks_until_they_are_trusted(codex, home):
    home.remember()
    assert "hooks_untrusted" in home.findings()
    [untrusted] = codex.run("Is anyone there?", "I am here, and know nothing.")
    assert untrusted.injected == ""
    assert "hooks_untrusted" in home.findings()

    with codex.conversation():
        [trusted] = codex.say("Good morning to you.", "Good morning, what shall we bake?")
    assert RULE in trusted.injected
    assert "hooks_untrusted" not in home.findings()


def test_a_prompt_brings_its_memory_and_compaction_brings_the_briefing_back(codex, home):
    home.remember()
    with codex.conversation():
        [before] = codex.say(QUESTION, "It is the port that my notes give.")
        codex.compact()
        [after] = codex.say("Carry on with the menu.", "The menu is next on my list, then.")

    assert before.injected.count(FACT) == 1
    assert SUMMARY in after.text
    assert after.injected.count(RULE) == 1
    assert home.said_by_user() == [QUESTION, "Carry on with the menu."]
    assert SUMMARY not in "".join(home.texts("turn"))
    assert home.unknown_records(codex.transcripts) == 0


def test_a_patch_given_to_the_shell_brings_its_warning(codex, home):
    home.remember()
    command = f"apply_patch <<'PATCH'\n{codex.patch(home.source, 'BAGEL = 120', 'BAGEL = 130')}\nPATCH"
    with codex.conversation():
        before, after = codex.say("Make the bagels dearer.", codex.shell(command), "A bagel now costs ten cents more.")

    assert home.source.read_text() == "BAGEL = 130\n"
    assert WARNING not in before.text
    assert after.injected.count(WARNING) == 1


def test_a_rolled_back_turn_is_erased(codex, home):
    kept, wrong, right = "Let us talk about flour.", "Our supplier is Hollow Mill.", "Our supplier is Brook Mill."
    home.remora("store", RULE, "--kind", "rule")
    with codex.conversation():
        codex.say(kept, "Gladly, flour is where it all begins.")
        codex.say(wrong, "Hollow Mill is the supplier, understood.")
        wait_until(lambda: wrong in home.said_by_user(), "the turn is captured")
        codex.roll_back(wrong, "Hollow Mill is the supplier")
        [request] = codex.say(right, "Brook Mill is the supplier, understood.")

    assert not request.asks(wrong)
    assert request.injected.count(RULE) == 1
    assert home.said_by_user() == [kept, right]
    assert "Hollow" not in "".join(home.texts("all"))
    assert home.unknown_records(codex.transcripts) == 0


def test_the_briefing_returns_when_the_first_turn_is_rolled_back_and_a_fork_gets_only_what_is_new(codex, home):
    greeting = "Good morning to you.", "Good morning, what shall we bake?"
    home.remember()
    with codex.conversation():
        codex.say(*greeting)
        codex.roll_back(*greeting)
        [anew] = codex.say("Good evening to you.", "Good evening, the ovens are cold.")
    home.remora("store", "Always label the loaves that contain nuts", "--kind", "rule")
    with codex.conversation("fork", "--last"):
        [forked] = codex.say("Try it another way.", "I am trying it another way.")

    assert anew.injected.count(RULE) == 1
    assert forked.asks("Good evening to you.")
    assert (forked.injected.count(RULE), forked.injected.count("contain nuts")) == (1, 1)


def test_the_prompt_behind_init_is_not_the_users(codex, home, model):
    built_in = "Generate a file named AGENTS.md"
    with codex.conversation():
        codex.say("Good morning to you.", "Good morning, what shall we bake?")
        script = model.expect(built_in, "This repository is too small to need a guide.")
        codex.submit("/init", lambda: script.requests)
        codex.finish(script)

    assert home.said_by_user() == ["Good morning to you."]
    assert built_in not in home.remora("brief")["briefing"]


def test_a_subagent_gets_the_rules_and_its_task_is_not_the_users(codex, home, model):
    home.remember()
    task = "Survey the price list and report back."
    subagent = model.expect(task, "The list has one price, for a bagel.")
    delegate = Call("spawn_agent", {"task_name": "survey", "message": task, "fork_turns": "none"}, "collaboration")
    with codex.conversation():
        codex.say("Delegate a survey.", delegate, "A subagent is doing the survey.")
        wait_until(lambda: subagent.finished, "the subagent has asked the model")

    [request] = subagent.requests
    assert not request.asks("Delegate a survey.")
    assert request.injected.count(RULE) == 1
    assert home.said_by_user() == ["Delegate a survey."]
    assert home.unknown_records(codex.transcripts) == 0
