"""What `remora doctor` and `remora status` say about the wiring."""

import os
import time

import pytest
from harness import AGENT
from harness.editors import HOSTS
from harness.machine import EVERY_HOST


@pytest.mark.parametrize(
    ("name", "old", "new", "found", "severity"),
    [
        (".claude.json", '"remora"', '"gone"', "server_missing", "warn"),
        (".codex/config.toml", "remora-mcp", "old/remora-mcp", "server_altered", "warn"),
        (".cursor/hooks.json", '"preCompact"', '"other"', "hooks_missing", "warn"),
        (".remora/config.toml", f'"{AGENT}"', '"other"', "agent_differs", "warn"),
        (".gemini/GEMINI.md", None, "Be brief.\n", "policy_missing", "info"),
    ],
)
def test_doctor_finds_broken_wiring_and_setup_mends_it(machine, name, old, new, found, severity):
    machine.setup(*EVERY_HOST)
    assert machine.findings() == {}
    if old is None:
        machine.write(name, new)
    else:
        machine.replace(name, old, new)
    findings = machine.findings()
    assert list(findings) == [found]
    assert findings[found]["severity"] == severity
    assert "remora setup --host" in findings[found]["hint"]
    assert machine.store.run("doctor", check=False).returncode == (2 if severity == "warn" else 0)
    machine.setup()
    assert machine.findings() == {}


def test_doctor_names_a_file_that_has_become_unreadable(machine):
    machine.setup("--host", "claude-desktop")
    path = machine.write(HOSTS["claude-desktop"][0], "{")
    assert machine.findings()["host_file_unreadable"]["file"] == str(path)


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
        assert set(machine.findings()) == {"hook_fault", "spool_waiting"}
