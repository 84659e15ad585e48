"""`remora persona` and `remora launch`."""

import json
import os
import signal
import sys
import tomllib
from pathlib import Path

import pytest
from harness.hooks import Editor

RULE = "Never push straight to the release branch"
FAKE_AGENT = """
import json, os, subprocess, sys
given = {"arguments": sys.argv[1:], "environment": dict(os.environ)}
if sys.argv[1:2] == ["--append-system-prompt-file"]:
    # In a child without our descriptors, as under a wrapper.
    given["prompt"] = subprocess.check_output(["/bin/cat", sys.argv[2]], text=True)
    given["mode"] = os.stat(sys.argv[2]).st_mode & 0o777
print(json.dumps(given))
sys.exit(7)
"""


def write_persona(store, name, text, encoding="utf-8"):
    path = store.home / ".remora/profiles" / name / "personality.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))


def run_with(store, monkeypatch, variables, *arguments, **options):
    plain = store.environment
    with monkeypatch.context() as patch:
        patch.setattr(store, "environment", lambda **settings: {**plain(**settings), **variables})
        return store.run(*arguments, **options)


@pytest.fixture
def launch(store, monkeypatch):
    """Runs `remora launch`, and returns what the agent was given."""
    folder = store.home / "agents"
    folder.mkdir()
    for name in ("claude", "codex"):
        (folder / name).write_text(f"#!{sys.executable}{FAKE_AGENT}")
        (folder / name).chmod(0o755)

    def run(*arguments, variables=None, **settings):
        variables = {"PATH": str(folder), **(variables or {})}
        done = run_with(store, monkeypatch, variables, "launch", *arguments, check=False, **settings)
        assert done.returncode == 7, done
        return {**json.loads(done.stdout), "errors": done.stderr}

    return run


# Personas.


def test_a_new_persona_is_a_template_that_says_nothing(store):
    used = store.run_json("persona", "use", "reviewer")
    assert used["created"]
    assert "<!--" in (store.home / ".remora/profiles/reviewer/personality.md").read_text()
    listed = store.run_json("persona", "list")["personas"]
    assert [(row["name"], row["in_use"], row["empty"]) for row in listed] == [
        ("default", False, True),
        ("reviewer", True, True),
    ]
    assert "* reviewer" in store.run("persona").stdout
    assert Editor(store).start() == ""


def test_use_changes_one_value_and_keeps_the_persona(store):
    write_persona(store, 'the "café" one', "Speak French.")
    config = store.home / ".remora/config.toml"
    config.write_bytes(b'# Mine\r\npersona = "old"  # for now\r\n\r\n[hook]\r\nmemories = 2\r\n')
    assert not store.run_json("persona", "use", 'the "café" one')["created"]
    expected = '# Mine\r\npersona = "the \\"café\\" one"  # for now\r\n\r\n[hook]\r\nmemories = 2\r\n'
    assert config.read_bytes() == expected.encode()
    assert "Speak French." in Editor(store).start()

    config.write_text("[hook]\nmemories = 2")
    store.run("persona", "use", "other")
    assert tomllib.loads(config.read_text()) == {"persona": "other", "hook": {"memories": 2}}


@pytest.mark.parametrize("name", ["", "..", "a/b", "two\nlines", " padded"])
def test_a_name_must_be_a_folders(store, name):
    assert "persona's name" in store.run("persona", "use", name, check=False).stderr
    assert not (store.home / ".remora").exists()


def test_edit_says_when_the_editor_fails(store, monkeypatch):
    assert (
        "the editor ended with status 3"
        in run_with(store, monkeypatch, {"EDITOR": "/bin/sh -c 'exit 3'"}, "persona", "edit", check=False).stderr
    )


def test_edit_opens_the_file_in_the_users_editor(store, monkeypatch):
    editor = store.home / "my editor"
    editor.write_text('#!/bin/sh\nprintf "%s\\n" "$1" >> "$2"\n')
    editor.chmod(0o755)
    name = "it's $(odd)"
    run_with(store, monkeypatch, {"EDITOR": f"'{editor}' 'Be brief.'"}, "persona", "edit", name)
    run_with(store, monkeypatch, {"VISUAL": f"'{editor}' Twice.", "EDITOR": "false"}, "persona", "edit", persona=name)
    briefing = store.run("brief", persona=name).stdout
    assert "Be brief.\nTwice." in briefing
    assert "Role" not in briefing
    assert "<!--" not in briefing


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_persona_is_read_as_it_was_saved(store, encoding):
    lines = ["# Empty", "<!-- a", "hint -->", "# Voice", "Svar på norsk.", "```", "# one", "# two", "```", "## Unused"]
    write_persona(store, "default", "\r\n".join(lines), encoding)
    briefing = Editor(store).start()
    assert "# Voice\nSvar på norsk.\n```\n# one\n# two\n```\n" in briefing
    assert not any(word in briefing for word in ("Empty", "hint", "Unused"))


# Launching.


def test_claude_gets_the_persona_and_the_briefing_and_its_hooks_do_not_repeat_them(store, shim, launch):
    write_persona(store, "pirate", "Say `arr` and $(mean it).")
    shim.store(RULE, kind="rule")
    agent = launch("--profile", "pirate", "--", "claude", "--model", "a b", "--json", "[x,y]", "")
    flag, _, *rest = agent["arguments"]
    text = agent["prompt"]
    assert (flag, rest) == ("--append-system-prompt-file", ["--model", "a b", "--json", "[x,y]", ""])
    assert text.index("Say `arr` and $(mean it).") < text.index(RULE)

    editor = Editor(store)
    editor.environment.update(agent["environment"])
    assert editor.start() == ""
    assert editor.prompt("may I push straight to the release branch?") == ""
    shim.store("Tag every release", kind="rule")
    assert all(part in editor.start("compact") for part in ("Say `arr`", "Tag every release"))


def test_the_users_own_addition_is_kept(store, launch):
    write_persona(store, "default", "Be brief.")
    (store.home / "mine.md").write_text("From a file\n")
    given = ["--append-system-prompt", "One", "-p", "--append-system-prompt=Two", "--append-system-prompt-file"]
    agent = launch("--", "claude", *given, "mine.md", "--", "--append-system-prompt=a prompt")
    assert agent["prompt"].startswith("One\n\nTwo\n\nFrom a file\n\n<remora-memory>")
    assert agent["arguments"][2:] == ["-p", "--", "--append-system-prompt=a prompt"]


def test_the_briefing_is_in_a_private_file_that_goes_with_the_agent(store, shim, launch):
    shim.store(RULE, kind="rule")
    agent = launch("--", "claude")
    assert RULE in agent["prompt"]
    assert RULE not in f"{agent['arguments']} {agent['environment']}"
    assert agent["mode"] == 0o600
    assert not Path(agent["arguments"][1]).exists()
    assert store.files_holding("<remora-memory>") == []


def test_codex_is_briefed_by_its_start_hook(store, shim, launch):
    write_persona(store, "pirate", "Say arr.")
    shim.store(RULE, kind="rule")
    assert "remora setup --host codex" in launch("--", "codex")["errors"]
    store.run("setup", "--yes", "--host", "codex")
    agent = launch("--profile", "pirate", "--", "codex", "--profile", "work")
    assert (agent["arguments"], agent["errors"]) == (["--profile", "work"], "")
    editor = Editor(store, "codex")
    editor.environment.update(agent["environment"])
    briefing = editor.start()
    assert all(part in briefing for part in ("Say arr.", RULE))


def test_with_nothing_to_say_the_command_is_unchanged(launch):
    assert launch("--", "claude", "--resume")["arguments"] == ["--resume"]


def test_it_launches_with_the_persona_when_the_service_cannot_start(store, launch):
    write_persona(store, "default", "Be brief.")
    store.database.write_text("This is no database. " * 100)
    agent = launch("--", "claude")
    assert agent["prompt"] == "Be brief."
    assert "without the briefing" in agent["errors"]


def test_it_launches_when_the_service_is_suspended(store, shim, launch):
    shim.store(RULE, kind="rule")
    service = store.service()
    os.kill(service.pid, signal.SIGSTOP)
    try:
        assert "has not answered" in launch("--", "claude")["errors"]
    finally:
        os.kill(service.pid, signal.SIGCONT)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--", "gemini"], "REMORA_PERSONA=NAME gemini"),
        (["--profile", "pirat", "--", "claude"], "there is no persona pirat"),
        (["--", "claude"], "cannot start claude"),
        (["--", "claude", "--append-system-prompt-file", "gone.md"], "gone.md"),
    ],
)
def test_what_cannot_be_launched_says_why(store, arguments, cause):
    write_persona(store, "default", "Be brief.")
    done = store.run("launch", *arguments, check=False)
    assert done.returncode == 1
    assert cause in done.stderr
