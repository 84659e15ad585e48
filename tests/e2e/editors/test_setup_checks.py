"""What `remora doctor` and `remora status` say about the wiring."""

import hashlib
import json
import os
import time
from datetime import UTC, datetime

import pytest
from harness import AGENT
from harness.editors import HOSTS
from harness.machine import EVENTS, EVERY_HOST, THEIR_HOOK


def trust_in_codex(machine):
    """As Codex 0.173 does. tests/live has it do so itself."""
    lines = []
    for event, groups in machine.read(".codex/hooks.json")["hooks"].items():
        name = "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in event)[1:]
        for number, group in enumerate(groups):
            identity = {**group, "event_name": name, "hooks": [{**group["hooks"][0], "async": False}]}
            digest = hashlib.sha256(
                json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()
            ).hexdigest()
            key = f"{machine.home}/.codex/hooks.json:{name}:{number}:0"
            lines += [f'[hooks.state."{key}"]', f'trusted_hash = "sha256:{digest}"']
    machine.write(".codex/config.toml", "\n".join([machine.text(".codex/config.toml"), *lines, ""]))


@pytest.mark.parametrize(
    ("name", "old", "new", "found", "severity"),
    [
        (".claude.json", '"remora"', '"gone"', "server_missing", "warn"),
        (".codex/config.toml", "remora-mcp", "old/remora-mcp", "server_altered", "warn"),
        (".cursor/hooks.json", '"preCompact"', '"other"', "hooks_missing", "warn"),
        (".remora/config.toml", f'"{AGENT}"', '"other"', "agent_differs", "warn"),
        (".claude/settings.json", "mcp__remora__store", "Bash(ls)", "permissions_missing", "warn"),
        (".gemini/policies/remora.toml", None, None, "permissions_missing", "warn"),
        (".config/opencode/plugins/remora.js", None, None, "hooks_missing", "warn"),
        (".gemini/GEMINI.md", None, "Be brief.\n", "policy_missing", "info"),
    ],
)
def test_doctor_finds_broken_wiring_and_setup_mends_it(machine, name, old, new, found, severity):
    machine.setup(*EVERY_HOST)
    trust_in_codex(machine)
    assert machine.faults() == {}
    if new is None:
        (machine.home / name).unlink()
    elif old is None:
        machine.write(name, new)
    else:
        machine.replace(name, old, new)
    findings = machine.faults()
    assert list(findings) == [found]
    assert findings[found]["severity"] == severity
    assert "remora setup --host" in findings[found]["hint"]
    assert machine.store.run("doctor", check=False).returncode == (2 if severity == "warn" else 0)
    machine.setup()
    assert machine.faults() == {}


def test_doctor_names_a_file_that_has_become_unreadable(machine):
    machine.setup("--host", "claude-desktop")
    path = machine.write(HOSTS["claude-desktop"][0], "{")
    assert machine.faults()["host_file_unreadable"]["file"] == str(path)


def test_codexs_hooks_are_reported_until_each_is_trusted_as_it_stands(machine):
    machine.write(".codex/hooks.json", {"hooks": {"PreToolUse": [THEIR_HOOK]}})
    machine.setup("--host", "codex")
    untrusted = machine.findings()["hooks_untrusted"]
    assert (untrusted["severity"], set(untrusted["events"])) == ("warn", EVENTS["codex"])
    trust_in_codex(machine)
    assert list(machine.findings()) == ["hooks_never_fired"]
    machine.fire("codex", "Stop", machine.home)
    assert machine.findings() == {}
    machine.replace(".codex/hooks.json", "apply_patch|Bash", "apply_patch")
    machine.replace(".codex/config.toml", ':stop:0:0"]', ':stop:0:0"]\nenabled = false')
    machine.fire("codex", "SessionEnd", machine.home)
    assert machine.findings()["hooks_untrusted"]["events"] == ["PreToolUse", "Stop"]


def test_hooks_that_run_are_not_called_untrusted(machine):
    machine.setup("--host", "codex")
    machine.fire("codex", "Stop", machine.home)
    machine.fire("codex", "Stop", machine.home)
    assert machine.findings() == {}


def test_hooks_that_never_fired_are_a_warning_once_the_editor_has_been_used(machine):
    transcript = machine.write(".claude/projects/-src/one.jsonl", "{}")
    os.utime(transcript, (time.time() - 60,) * 2)
    machine.setup("--host", "claude-code")
    assert machine.findings()["hooks_never_fired"]["severity"] == "info"
    os.utime(transcript, (time.time() + 1,) * 2)
    assert machine.findings()["hooks_never_fired"]["severity"] == "warn"
    machine.fire("claude-code", "Stop", machine.home)
    assert machine.findings() == {}


def test_status_says_when_each_editor_last_called_without_a_service(machine):
    machine.setup("--host", "claude-code", "--host", "opencode", "--host", "claude-desktop")
    machine.fire("claude-code", "Stop", machine.home)
    os.utime(machine.home / ".remora/last-call/claude-code", (0, 0))
    start = datetime.now(UTC).replace(microsecond=0)
    machine.fire("claude-code", "Stop", machine.home)
    status = machine.store.status()
    assert not status["running"]
    claude, opencode = status["editors"]
    assert start <= datetime.fromisoformat(claude["last_call"]) <= datetime.now(UTC)
    assert opencode == {"host": "opencode", "last_call": None}
    assert all(line in machine.run("status") for line in ["claude-code: last called 2", "opencode: has never called"])


def test_status_and_doctor_show_a_failing_hook_and_a_stuck_spool(machine):
    machine.write(".remora/hook-fault", "2026-03-01T09:00:00+00:00\tcodex\tno answer\x1b[2J\n")
    machine.write(".remora/spool/new.json", "{}")
    os.utime(machine.write(".remora/spool/old.json", "{}"), (time.time() - 3630,) * 2)
    for running in (False, True):
        status = machine.store.status()
        assert status["running"] == running
        assert status["hook_fault"]["host"] == "codex"
        assert status["spool_waiting"]["transcripts"] == 1
        text = machine.run("status")
        assert r"FAILING: no answer\u001b[2J (codex" in text
        assert "1 transcript waiting" in text
        assert set(machine.faults()) == {"hook_fault", "spool_waiting"}


def test_an_earlier_plug_in_is_reported_until_set_up_runs_again(machine):
    machine.setup("--host", "opencode")
    assert "hooks_outdated" not in machine.findings()
    for name in ".remora/setup/receipt.json", ".config/opencode/plugins/remora.js":
        machine.replace(name, "SHELL_TOOLS", "NO_TOOLS")
    assert machine.findings()["hooks_outdated"]["host"] == "opencode"
    machine.setup()
    assert "hooks_outdated" not in machine.findings()
