"""What is decided in one editor arrives unasked in another, through nothing but the commands that set-up wrote."""

import subprocess
from datetime import UTC, datetime

import pytest
from harness import payload, wait_until, write_jsonl
from harness.editors import Editors

SAID = "We decided to keep invoice totals in integer cents, because floats rounded the VAT wrongly."
ANSWER = "Done: invoice totals are integer cents now."
STORED = "Webhook deliveries are retried five times, with exponential backoff"
ABOUT_SAID = "Why are invoice totals kept in integer cents?"
ABOUT_STORED = "How many times are webhook deliveries retried?"


def git(editors, folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, env=editors.environment, check=True, capture_output=True)


def repository(editors, name, remote):
    folder = editors.home / name
    (folder / "src").mkdir(parents=True)
    git(editors, folder, "init")
    git(editors, folder, "remote", "add", "origin", remote)
    git(editors, folder, "commit", "--allow-empty", "-m", "Start")
    return folder


def decide_in_claude_code(editors, folder):
    """One decision is only said, and the other only stored."""
    transcript = editors.write(".claude/projects/shop-api/first.jsonl", "")
    session = {"session_id": "first", "transcript_path": str(transcript)}
    assert editors.fire("claude-code", "SessionStart", folder, source="startup", **session) == ""
    assert "store tool" in editors.fire("claude-code", "UserPromptSubmit", folder, prompt=SAID, **session)

    shim = editors.shim("claude-code", folder)
    stored = shim.request("tools/call", {"name": "store", "arguments": {"content": STORED, "kind": "decision"}})
    assert payload(stored)["result"] == "stored"

    line = {"sessionId": "first", "cwd": str(folder), "timestamp": datetime.now(UTC).isoformat(), "isSidechain": False}
    reply = {"role": "assistant", "content": [{"type": "text", "text": ANSWER}]}
    write_jsonl(
        transcript,
        [
            {**line, "type": "user", "uuid": "u1", "parentUuid": None, "message": {"role": "user", "content": SAID}},
            {**line, "type": "assistant", "uuid": "u2", "parentUuid": "u1", "message": reply},
        ],
    )
    assert editors.fire("claude-code", "Stop", folder, stop_hook_active=False, **session) == ""
    assert editors.fire("claude-code", "SessionEnd", folder, reason="prompt_input_exit", **session) == ""
    wait_until(lambda: not any((editors.home / ".remora/spool").iterdir()), "the transcript has been captured")
    shim.wait_for_queue()
    shim.close()


def in_codex(editors, folder, session, prompt=None):
    """The context that Codex is given for `prompt`; without one, at the start."""
    event, fields = ("UserPromptSubmit", {"prompt": prompt}) if prompt else ("SessionStart", {"source": "startup"})
    return editors.fire("codex", event, folder, session_id=session, transcript_path=None, **fields)


@pytest.mark.parametrize("matching", ["words", "meaning"])
def test_a_decision_in_claude_code_reaches_codex_in_that_project_only(request, store, matching):
    if matching == "meaning":
        request.getfixturevalue("local_model")
    editors = Editors(store)
    for folder in (".claude", ".codex"):
        (store.home / folder).mkdir()
    shop = repository(editors, "shop/api", "git@example.com:shop/api.git")
    blog = repository(editors, "blog/api", "git@example.com:blog/api.git")
    worktree = store.home / "shop-hotfix"
    git(editors, shop, "worktree", "add", str(worktree))
    store.run("setup", "--yes", hook_deadline_ms=8000)  # A busy machine must not make a hook give up.

    decide_in_claude_code(editors, shop / "src")
    store.stop()  # The next day, a hook is the first to need the service.

    briefing = in_codex(editors, worktree, "second")
    assert STORED in briefing
    assert "integer cents" in briefing
    assert STORED not in in_codex(editors, worktree, "second", ABOUT_STORED)  # Its context has that already.

    # A conversation that missed its briefing is told when it asks.
    assert STORED in in_codex(editors, shop, "third", ABOUT_STORED)
    assert "floats rounded the VAT" in in_codex(editors, shop, "third", ABOUT_SAID)
    assert in_codex(editors, shop, "third", "Rename the stylesheet of the login page") == ""

    for prompt in (None, ABOUT_SAID, ABOUT_STORED):
        assert in_codex(editors, blog, "elsewhere", prompt) == ""
    assert not (store.home / ".remora/hook-fault").exists()
