"""What one editor learns, the others are told."""

import re

from harness import wait_until
from model import Call


def test_what_is_said_in_each_editor_arrives_in_the_next(claude, codex, copilot):
    """Each conversation ends on another subject, so that the briefing's last request cannot be what tells."""
    farewell = "That is all for today.", "Goodbye, and enjoy your evening."
    with claude.conversation():
        claude.say("Good morning to you.", "Good morning, what shall we bake?")
        claude.say("The delivery van is parked behind the Linden chapel.", "I will remember where the van is parked.")
        claude.say(*farewell)
    with codex.conversation():
        [request] = codex.say("Where is the delivery van parked?", "My notes say where that van is.")
        assert "Linden chapel" in request.injected
        codex.say("The spare yeast is kept in the blue freezer.", "I will remember where the yeast is kept.")
        codex.say(*farewell)
    with copilot.conversation():
        requests = copilot.say("Where is the spare yeast kept?", copilot.shell("ls"), "My notes say where it is.")
        assert "blue freezer" in requests[-1].injected
        copilot.say("The wedding cakes are decorated by Marguerite.", "I will remember who decorates the cakes.")
        copilot.say(*farewell)
    with claude.conversation():
        [request] = claude.say("Who decorates the wedding cakes?", "My notes say who does that.")
        assert "Marguerite" in request.injected


def test_a_note_in_claude_codes_own_memory_reaches_codex_and_is_not_given_back(claude, codex, home):
    fact = "The bakery closes for the whole of the Lantern festival"
    question = "When does the bakery close for a festival?"
    note = f"---\nname: closing\ndescription: When the shop is shut\ntype: project\n---\n\n{fact}\n"
    with claude.conversation():
        [request] = claude.say("Good morning to you.", "Good morning, what shall we bake?")
        folder = re.search(rf"{re.escape(str(home.home))}/\.claude/projects/[\w-]+/memory/", request.text)[0]
        write = Call("Write", {"file_path": f"{folder}closing.md", "content": note})
        claude.say("Write down what is on the door.", write, "I have written that down for later.")
        wait_until(lambda: any(fact in text for text in home.texts("curated")), "the note is taken in")

    with claude.conversation():
        [request] = claude.say(question, "I would have to read my own notes.")
    assert fact not in request.injected
    with codex.conversation():
        [request] = codex.say(question, "My notes say when it closes.")
    assert request.injected.count(fact) == 1


def test_a_correction_typed_in_claude_code_arrives_in_codex_and_the_user_is_told(claude, codex, home):
    correction = "No, never use console.log here. Use logger.debug."
    with claude.conversation():
        claude.say("Add some logging to the oven timer.", "Added console.log calls to the oven timer.")
        [request] = claude.say(correction, "I have replaced them all.")
        assert "store tool" in request.injected
        wait_until(lambda: correction in home.texts("candidate"), "the correction is learnt")
        [request] = claude.say("That is all for today, thank you.", "Goodbye, and enjoy your evening.")
        wait_until(lambda: "Remora learnt" in claude.terminal.screen(), "the user is told")
        assert "remora wrong" not in request.text
    with codex.conversation():
        [request] = codex.say("Add some logging to the till.", "I used the logger.")
    assert f'"{correction}" (said once' in request.injected
    assert "Added console.log" not in request.injected
