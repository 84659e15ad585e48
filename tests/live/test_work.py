"""What arrives while the agent runs commands: earlier fixes, rules, guards, and its task after a compaction."""

import pytest
from drivers import ClaudeCode, Codex
from harness.terminal import on_terminal
from model import SUMMARY

GUARD = "Never run `touch oven.lock` while the bread is in"
ERROR = "ModuleNotFoundError: No module named 'leaven'"


def guard(home):
    number = home.remora("store", GUARD, "--kind", "rule")["id"]
    status, shown = on_terminal(home.store, "guard", str(number))
    assert status == 0, shown


def test_a_failure_brings_its_earlier_fix(editor, home):
    home.write("bakery/bake.py", "import leaven\n")
    bake, mend = editor.shell("python3 -B bake.py"), editor.shell("cp prices.py leaven.py")
    with editor.conversation(*editor.runs_commands):
        first = editor.say("Get the baking script to work.", bake, mend, bake, "The baking script works now.")
    (home.project / "leaven.py").unlink()
    with editor.conversation(*editor.runs_commands):
        before, after = editor.say("Bake today's batch.", bake, "It failed as it did before.")
    piped = editor.shell("python3 -B bake.py 2>&1 | tail -5")
    hidden = editor.run("Bake another batch.", piped, "It failed once more.", arguments=editor.runs_commands)[-1]

    assert ERROR in first[1].results[-1]
    assert "overcome before" not in first[-1].text + before.text
    for request in after, hidden:
        assert "cp prices.py leaven.py" in request.injected.partition("overcome before")[2]


@pytest.mark.parametrize("kind", ["claude", "copilot"])
def test_a_guard_makes_the_editor_ask_every_time_about_what_it_would_have_run_unasked(kind, request, home):
    editor = request.getfixturevalue(kind)
    guard(home)
    lock = home.project / "oven.lock"
    with editor.conversation(*editor.runs_commands) as terminal:
        editor.say("Note the batch.", editor.shell("touch batch.txt"), "The batch is noted.")
        for prompt, reply in ("Lock the oven.", "The oven is locked."), ("Lock it again.", "It is locked again."):
            script = editor.begin(prompt, editor.shell("touch oven.lock"), reply)
            terminal.choose("Yes")
            assert "while the bread is in" in terminal.screen()
            assert not lock.exists()
            terminal.press_until("Enter", lock.exists, "the command has run")
            editor.finish(script)
            lock.unlink()

    assert (home.project / "batch.txt").exists()


def test_codex_cannot_ask_so_it_shows_the_guard_to_the_user_and_the_model(codex, home):
    guard(home)
    with codex.conversation(*codex.runs_commands) as terminal:
        before, after = codex.say("Lock the oven.", codex.shell("touch oven.lock"), "The oven is locked.")
        assert f"Remora guard mem:1: {GUARD}" in terminal.screen()

    assert (home.project / "oven.lock").exists()
    assert (before.injected.count(GUARD), after.injected.count(GUARD)) == (1, 2)


@pytest.mark.parametrize("kind", ["claude", "copilot"])
def test_a_guard_denies_nothing_in_a_run_that_nobody_watches(kind, request, home):
    editor = request.getfixturevalue(kind)
    guard(home)
    steps = editor.shell("touch oven.lock"), "The oven is locked."
    after = editor.run("Lock the oven.", *steps, arguments=editor.runs_commands)[-1]

    assert (home.project / "oven.lock").exists()
    assert "the user's guard for touch oven.lock" in after.injected


@pytest.mark.parametrize("kind", ["claude", "copilot"])
def test_a_guard_does_not_allow_what_the_editor_denies(kind, request, home):
    editor = request.getfixturevalue(kind)
    guard(home)
    with editor.conversation(*editor.denies_touch) as terminal:
        script = editor.begin("Lock the oven.", editor.shell("touch oven.lock"), "I may not lock the oven.")
        if kind == "copilot":  # It asks first, and applies its own rules afterwards.
            terminal.choose("Yes")
            terminal.press_until("Enter", lambda: script.finished, "it has gone on")
        assert "denied" in editor.finish(script)[-1].results[-1].lower()

    assert not (home.project / "oven.lock").exists()


@pytest.mark.parametrize("kind", [ClaudeCode, Codex], ids=lambda kind: kind.host)
def test_the_task_survives_a_compaction(kind, connect, home):
    editor = connect(kind)
    home.write("bakery/bake.py", "import leaven\n")
    asked = "Make the baking script print the price list for the weekend market."
    correction = "No, don't use tabs in that list, use spaces."
    to_dos = ["Find the missing module", "Print the weekend prices"]
    with editor.conversation(*editor.runs_commands):
        editor.say(asked, *editor.plan(to_dos), editor.shell("python3 -B bake.py"), "I began a list with tabs.")
        editor.say(correction, "Spaces it is, from here on.")
        editor.compact()
        [after] = editor.say("Carry on.", "I am carrying on with it.")

    assert SUMMARY in after.text
    task = after.injected.partition("before it was compacted")[2].partition("\n## ")[0]
    for words in [asked, *to_dos, correction, "python3 -B bake.py", ERROR]:
        assert words in task
