"""What is particular to Copilot CLI."""

from home import FACT, QUESTION, WARNING
from model import Call


def test_a_prompts_memory_comes_once_with_the_turns_first_tool_result(copilot, home):
    """The editor drops what a prompt's hook replies."""
    home.remember()
    steps = [copilot.shell("ls"), copilot.shell("pwd"), "It is the port that my notes give."]
    with copilot.conversation():
        requests = copilot.say(QUESTION, *steps)

    assert [request.injected.count(FACT) for request in requests] == [0, 1, 1]


def test_creating_a_file_brings_its_warning(copilot, home):
    home.remember()
    home.source.unlink()
    create = Call("create", {"path": str(home.source), "file_text": "BAGEL = 130\n"})
    with copilot.conversation():
        before, after = copilot.say("Make the bagels dearer.", create, "A bagel now costs ten cents more.")

    assert home.source.read_text() == "BAGEL = 130\n"
    assert WARNING not in before.text
    assert after.injected.count(WARNING) == 1
