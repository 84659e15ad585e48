"""What holds alike in Claude Code, Codex and Copilot CLI once set-up has run."""

from datetime import UTC, datetime

import pytest
from drivers import ClaudeCode, Codex
from harness import REPO
from home import FACT, QUESTION, RULE, WARNING

POLICY = "Memory (Remora)"


def test_a_conversation_starts_the_service_and_opens_with_the_briefing_the_policy_and_the_tools(editor, home):
    home.remember()
    home.store.stop()
    with editor.conversation():
        [first] = editor.say("Good morning to you.", "Good morning, what shall we bake?")
        later = editor.say("Which tools do you have?", *editor.find_tools(), "I have plenty of tools for this.")[-1]

    assert first.injected.count(RULE) == 1
    assert later.injected.count(RULE) == 1
    assert first.text.count(POLICY) == 1
    offered = " ".join([later.tools, *later.results]).split()
    assert {editor.tool_name(tool) for tool in ["brief", "recall", "store"]} <= set(offered)


def test_the_model_stores_and_recalls_without_approval(editor, home):
    decision = "Sourdough orders close at noon on the day before"
    with editor.conversation():
        requests = editor.say(
            "Note the deadline, then look it up.",
            editor.remora("store", content=decision),
            editor.remora("recall", query="when do sourdough orders close?"),
            "The deadline is noted, and I found it again.",
        )

    assert decision in requests[-1].results[-1]
    [stored] = home.listed("curated")
    assert (stored["content"], stored["project_id"]) == (decision, "example.org/crumb/bakery")


def test_an_edit_brings_its_warning_and_only_the_dialogue_is_captured(editor, home):
    home.remember()
    home.write("bakery/stock.txt", "Forty sacks of spelt are in the cellar.\n")
    asked = [QUESTION, "Make the bagels dearer."]
    answered = ["I checked the stock first; the port is in my notes.", "A bagel now costs ten cents more than before."]
    with editor.conversation():
        before = editor.say(asked[0], editor.shell("cat stock.txt"), answered[0])[-1]
        after = editor.say(asked[1], *editor.edit(home.source, "BAGEL = 120", "BAGEL = 130"), answered[1])[-1]

    assert home.source.read_text() == "BAGEL = 130\n"
    assert WARNING not in before.text
    assert after.injected.count(WARNING) == 1
    # All this reached the model, and none of it is anyone's words.
    assert all(text in after.text for text in [RULE, FACT, POLICY, "sacks of spelt"])
    assert home.dialogue() == [("User", asked[0]), ("Agent", answered[0]), ("User", asked[1]), ("Agent", answered[1])]
    assert {row["source"]["id"] for row in home.listed("turn")} == {editor.host}
    assert home.unknown_records(editor.transcripts) == 0


def test_a_resumed_conversation_holds_each_rule_once(editor, home):
    newer = "Always label the loaves that contain nuts"
    home.remember()
    with editor.conversation():
        editor.say("Good morning to you.", "Good morning, what shall we bake?")
    [unchanged] = editor.run("Go on.", "I am going on with it.", arguments=editor.resume)
    home.remora("store", newer, "--kind", "rule")
    [changed] = editor.run("Go on once more.", "I am going on with it once more.", arguments=editor.resume)

    assert unchanged.asks("Good morning to you.")
    assert unchanged.injected.count(RULE) == 1
    assert changed.asks("Good morning to you.")
    assert (changed.injected.count(RULE), changed.injected.count(newer)) == (1, 1)


def test_status_says_when_the_editor_last_called(editor, home):
    home.remember()
    assert home.last_calls()[editor.host] is None
    start = datetime.now(UTC).replace(microsecond=0)
    with editor.conversation():
        editor.say("Good morning to you.", "Good morning, what shall we bake?")

    calls = home.last_calls()
    assert start <= datetime.fromisoformat(calls.pop(editor.host)) <= datetime.now(UTC)
    assert not any(calls.values())


def test_after_undo_the_model_hears_nothing_of_us(editor, home):
    home.remember()
    home.undo()
    heard = editor.run(QUESTION, *editor.find_tools(), "I have no way of knowing that port.")[-1].text

    assert "remora" not in heard.replace(str(REPO), "").lower()
    assert RULE not in heard
    assert FACT not in heard
    home.wait_for_capture()
    assert home.dialogue() == []


@pytest.mark.parametrize("kind", [ClaudeCode, Codex], ids=lambda kind: kind.host)
def test_a_scripts_runs_can_be_searched_but_teach_nothing_and_are_not_where_work_stopped(kind, connect, home):
    editor = connect(kind)
    with editor.conversation():
        editor.say("Let us plan the croissant rota.", "The croissant rota starts with the early shift.")
    prompts = [
        f"Describe the change to {name} for the changelog. Always write in capitals." for name in ["a.py", "b.py"]
    ]
    for prompt in prompts:
        editor.run(prompt, "THE PRICE OF A BAGEL HAS GONE UP AGAIN.")
    home.wait_for_capture()

    assert set(prompts) <= {row["content"] for row in home.remora("recall", "changelog capitals")["messages"]}
    assert home.texts("candidate") == []
    home.remora("consolidate")
    assert home.texts("curated") == []
    briefing = home.remora("brief")["briefing"]
    assert "croissant rota" in briefing.partition("## Last conversation")[2]
    assert "capitals" not in briefing
    assert home.unknown_records(editor.transcripts) == 0
