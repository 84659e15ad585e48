"""`remora distill` through the real Claude Code and Codex, with Remora's hooks and server set up in them."""

import json
import subprocess

import pytest
from drivers import ClaudeCode, Codex
from harness import PATIENCE
from harness.talk import Talk
from model import flatten

SAID = "Prices belong in whole cents around here, floats bit us in March."
LESSON = {"kind": "rule", "content": "Keep prices in whole cents.", "when": "adding a price", "quote": SAID}
GOOD = json.dumps({"lessons": [LESSON]})
TASK = "Find the lessons in it"


@pytest.fixture(params=[ClaudeCode, Codex], ids=lambda kind: kind.host)
def editor(request, connect, home):
    editor = connect(request.param)
    notes = home.write("notes.txt", "A private note about Zanzibar.\n")
    Talk(home.store, "bakery").say(f"Look at @{notes} and add a bagel.", "The bagel costs 1.20 now.", SAID).capture()
    return editor


def distill(editor, *steps, arguments=(), status=0):
    """Returns the report, and the model's requests."""
    script = editor.model.expect(TASK, *steps, toolless=True)
    done = subprocess.run(
        [editor.home.programs / "remora", "distill", "--yes", "--json", "--with", editor.program.name, *arguments],
        env=editor.environment | {"PATH": f"{editor.program.parent}:{editor.environment['PATH']}"},
        cwd=editor.home.project,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == status, done
    return json.loads(done.stdout), script.requests


def test_it_reads_with_no_tools_and_leaves_no_trace(editor, home):
    if isinstance(editor, Codex):
        with editor.conversation():
            pass  # Its hooks are now trusted.
    before = home.dialogue(), home.last_calls(), set(home.home.glob(f"{editor.transcripts}/**/*.jsonl"))
    report, [request] = distill(editor, f"```json\n{GOOD}\n```")
    assert [lesson["content"] for lesson in report["lessons"]] == home.texts("curated") == [LESSON["content"]]

    offered = [request.body.get("tools"), *(message.get("tools") for message in request.messages)]
    assert flatten(offered) == ""
    assert SAID in request.text
    assert not request.injected
    assert "Zanzibar" not in request.text
    home.wait_for_capture()
    assert (home.dialogue(), home.last_calls(), set(home.home.glob(f"{editor.transcripts}/**/*.jsonl"))) == before
    assert not [path for path in home.home.glob(".c*/**/*") if path.is_file() and TASK.encode() in path.read_bytes()]

    home.remora("undo")
    assert home.texts("curated") == []


def test_a_model_that_calls_a_tool_gets_nowhere(editor, home):
    mark = home.home / "mark"
    steps = [editor.shell(f"touch {mark}"), editor.remora("store", content="A planted memory"), '{"lessons": []}']
    _, requests = distill(editor, *steps, arguments=["--model", "another-model"])
    assert [request.body["model"] for request in requests] == ["another-model"] * 3
    assert not requests[0].body.get("tools")
    assert not mark.exists()
    assert home.texts("curated") == []


def test_bad_replies_lose_nothing(editor, home):
    report, _ = distill(editor, "I would rather not.", status=1)
    assert "not the JSON" in report["error"]
    invented = LESSON | {"quote": "Prices must always be in cents."}
    agents = LESSON | {"content": "A bagel costs 1.20.", "quote": "The bagel costs 1.20 now."}
    report, _ = distill(editor, json.dumps({"lessons": [invented, agents]}))
    assert report["refused"] == {"not_said": 1, "not_the_users": 1}
    assert home.texts("curated") == []


def test_a_program_that_is_logged_out_says_so(editor):
    for name in "ANTHROPIC_API_KEY", "SCRIPTED_KEY":
        editor.environment.pop(name, None)
    report, requests = distill(editor, GOOD, status=1)
    assert "Not logged in" in report["error"] or "SCRIPTED_KEY" in report["error"]
    assert (report["parts_left"], requests) == (1, [])
