"""`remora setup`: what it writes for each editor, what it leaves as it was, and taking it all back."""

import json
import shlex
import shutil
import time

import pytest
from harness import AGENT, PATIENCE, wait_until
from harness.editors import HOSTS
from harness.machine import BEGIN, CLAUDE_EVENTS, EVENTS, EVERY_HOST, THEIR_HOOK, call, is_subsequence

# Each host.


@pytest.mark.parametrize("host", HOSTS)
def test_the_registered_server_remembers_for_the_shared_agent_in_the_open_project(machine, host):
    assert machine.setup("--host", host)["hosts"] == [host] + ["copilot-cli"] * (host == "vscode")
    workspace = machine.home / "src/tide pool"
    workspace.mkdir(parents=True)
    shim = machine.shim(host, workspace)
    tools = {tool["name"] for tool in shim.request("tools/list")["result"]["tools"]}
    assert {"store", "recall", "brief"} <= tools
    assert "check_health" not in tools
    call(shim, "store", content="Releases go out on Tuesdays")
    project = "" if host == "claude-desktop" else str(workspace)
    assert machine.store.sql("SELECT agent_id, project_id FROM memories") == [(AGENT, project)]


@pytest.mark.parametrize("host", EVENTS)
def test_every_event_runs_one_command_within_the_hosts_limits(machine, host):
    machine.setup("--host", host)
    handlers = machine.handlers(host)
    assert set(handlers) == EVENTS[host]
    matchers = {}
    shared = host in {"vscode", "copilot-cli"}
    words = ["vscode", "||", "true"] if shared else [host]
    for event, [handler] in handlers.items():
        assert shlex.split(handler["command"]) == [str(machine.programs / "remora"), "hook", *words]
        assert handler["timeout"] == (3 if (host, event) == ("codex", "SessionEnd") else 10) * (
            1000 if host == "gemini-cli" else 1
        )
        if handler["matcher"]:
            matchers[event] = handler["matcher"]
    assert matchers == {
        "claude-code": {
            "PreToolUse": "Edit|Write|MultiEdit|NotebookEdit|Bash",
            "PostToolUse": "Bash",
            "PostToolUseFailure": "Bash",
        },
        "codex": {"PreToolUse": "apply_patch|Bash", "PostToolUse": "Bash"},
        "gemini-cli": {"AfterTool": "read_file|write_file|replace|run_shell_command"},
    }.get(host, {})
    file = machine.read(HOSTS[host][2])
    assert file.get("version") == (1 if host == "cursor" or shared else None)
    assert all(("hooks" in item) == (host != "cursor" and not shared) for [item] in file["hooks"].values())


def test_agents_get_the_policy_and_claude_code_the_skill(machine):
    result = machine.setup(*EVERY_HOST)
    for name in (".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md"):
        assert machine.text(name).startswith(BEGIN)
        assert machine.text(name).count("## Memory") == 1
        assert len(machine.text(name)) < 1000
    assert machine.text(".copilot/instructions/remora.instructions.md").startswith('---\napplyTo: "**"\n---\n')
    skill = machine.text(".claude/skills/remora/SKILL.md")
    assert skill.startswith("---\nname: remora\ndescription: ")
    tools = {
        tool["name"]: tool for tool in machine.shim("codex", machine.home).request("tools/list")["result"]["tools"]
    }
    kinds = tools["store"]["inputSchema"]["properties"]["kind"]["enum"]
    assert [kind for kind in kinds if f"| `{kind}` |" not in skill] == []
    steps = " ".join(result["next_steps"])
    assert all(part in steps for part in ("Restart Claude Code", "/hooks", "remora import --history"))


def test_hosts_are_found_by_their_folders_or_programs(machine):
    assert "--host" in machine.setup(status=1)["error"]
    assert machine.snapshot() == {}
    (machine.home / ".cursor").mkdir()
    machine.write(".claude.json", "{}")
    machine.write("tools/gemini", "").chmod(0o755)
    machine.variables["PATH"] = str(machine.home / "tools")
    assert machine.setup()["hosts"] == ["claude-code", "cursor", "gemini-cli"]


def test_moved_folders_are_followed_and_undone_without_their_variables(machine):
    for folder in ("work/claude", "work/codex", "xdg/opencode", "xdg/Code", "xdg/Claude"):
        (machine.home / folder).mkdir(parents=True)
    before = machine.snapshot()
    machine.variables = {
        "CLAUDE_CONFIG_DIR": f"{machine.home}/work/claude/",
        "CODEX_HOME": f"{machine.home}/work/codex",
        "XDG_CONFIG_HOME": f"{machine.home}/xdg",
    }
    machine.setup()
    assert {
        "work/claude/.claude.json",
        "work/claude/settings.json",
        "work/codex/config.toml",
        "xdg/opencode/opencode.json",
        "xdg/Code/User/mcp.json",
        "xdg/Claude/claude_desktop_config.json",
    } <= set(machine.snapshot())
    assert not {".claude", ".claude.json", ".codex", ".config"} & set(machine.snapshot())
    machine.variables = {}
    machine.undo()
    assert machine.outside_remora() == before


@pytest.mark.parametrize(
    ("host", "existing", "target", "absent"),
    [
        ("codex", {".codex/AGENTS.override.md": "Be brief.\n"}, ".codex/AGENTS.override.md", ".codex/AGENTS.md"),
        ("opencode", {".claude/CLAUDE.md": "Be brief.\n"}, ".claude/CLAUDE.md", ".config/opencode/AGENTS.md"),
        (
            "opencode",
            {".claude/CLAUDE.md": "Be brief.\n", ".config/opencode/opencode.json": {"mcp": {"servers": {}}}},
            ".config/opencode/AGENTS.md",
            ".codex",
        ),
        ("opencode", {}, ".config/opencode/AGENTS.md", ".claude"),
        ("claude-code", {"AGENTS.md": "Be brief.\n"}, ".claude/rules/remora.md", ".claude/CLAUDE.md"),
        (
            "gemini-cli",
            {".gemini/settings.json": {"context": {"fileName": ["AGENTS.md"]}}},
            ".gemini/AGENTS.md",
            ".gemini/GEMINI.md",
        ),
    ],
)
def test_the_policy_goes_where_it_is_read_and_hides_no_other_file(machine, host, existing, target, absent):
    for name, content in existing.items():
        machine.write(name, content)
    machine.setup("--host", host)
    assert BEGIN in machine.text(target)
    assert not (machine.home / absent).exists()


def test_the_policy_moves_when_its_file_is_no_longer_read(machine):
    machine.setup("--host", "codex")
    machine.write(".codex/AGENTS.override.md", "Be brief.\n")
    machine.setup()
    assert BEGIN in machine.text(".codex/AGENTS.override.md")
    assert not (machine.home / ".codex/AGENTS.md").exists()


def test_opencode_is_written_in_the_file_and_shape_that_it_has(machine):
    machine.write(".config/opencode/opencode.jsonc", {"mcp": {"servers": {}}})
    machine.setup()
    assert machine.read(".config/opencode/opencode.jsonc")["mcp"]["servers"]["remora"]["type"] == "local"
    assert not (machine.home / ".config/opencode/opencode.json").exists()


def test_opencode_gets_its_own_instructions_if_claude_codes_hold_only_ours(machine):
    machine.setup("--host", "claude-code")
    machine.setup("--host", "opencode")
    assert BEGIN in machine.text(".config/opencode/AGENTS.md")


@pytest.mark.parametrize("local", [False, True])
def test_vscodes_remote_profile_is_written_when_it_exists(machine, local):
    for folder in [".vscode-server/bin"] + [".config/Code"] * local:
        (machine.home / folder).mkdir(parents=True)
    before = machine.snapshot()
    assert machine.setup()["hosts"] == ["vscode", "copilot-cli"]
    server = machine.read(".vscode-server/data/User/mcp.json")["servers"]["remora"]
    assert server["args"][-2:] == ["--workspace", "roots"]
    assert (machine.home / HOSTS["vscode"][0]).exists() == local
    assert all(len(handlers) == 1 for handlers in machine.handlers("vscode").values())
    assert machine.setup()["changes"] == []
    machine.undo()
    assert machine.outside_remora() == before


@pytest.mark.parametrize(("first", "second"), [("vscode", "copilot-cli"), ("copilot-cli", "vscode")])
def test_what_vscode_and_copilot_cli_share_goes_with_the_last_of_them(machine, first, second):
    machine.setup("--host", "vscode")
    shared = {name: machine.text(name) for name in [HOSTS[first][2], ".copilot/instructions/remora.instructions.md"]}
    [note] = machine.undo("--host", first)["notes"]
    assert f"--host {second}" in note
    assert not (machine.home / HOSTS[first][0]).exists()
    assert {name: machine.text(name) for name in shared} == shared
    assert machine.faults() == {}
    machine.undo("--host", second)
    assert machine.outside_remora() == {}


def test_copilot_clis_server_offers_every_tool_unless_the_user_narrows_that(machine):
    machine.setup("--host", "copilot-cli")
    server = machine.servers("copilot-cli")["remora"]
    assert (server["type"], server["tools"]) == ("local", ["*"])
    machine.replace(HOSTS["copilot-cli"][0], '"*"', '"recall"')
    assert machine.setup()["changes"] == []


def test_copilot_clis_hook_succeeds_when_remora_is_gone(machine):
    machine.setup("--host", "copilot-cli")
    machine.write(HOSTS["copilot-cli"][2], machine.text(HOSTS["copilot-cli"][2]).replace("/remora hook", "/gone hook"))
    assert machine.fire("copilot-cli", "PreToolUse", machine.home) == ""


# Permissions.

UNASKED = {
    "archive_episode",
    "brief",
    "get_contents",
    "pause_persistence",
    "read_conversation",
    "recall",
    "store",
    "update_memory",
    "update_profile",
}


def test_the_plan_names_the_tools_that_it_allows_and_none_erases_or_ends_a_pause(machine):
    [note] = [note for note in machine.setup(*EVERY_HOST)["notes"] if "without asking" in note]
    assert all(name in note for name in [*UNASKED, "Claude Code", "Gemini CLI", "Copilot CLI"])
    assert set(machine.read(".claude/settings.json")["permissions"]["allow"]) == {f"mcp__remora__{t}" for t in UNASKED}
    [rule] = machine.read(".gemini/policies/remora.toml")["rule"]
    assert (rule["mcpName"], rule["decision"], set(rule["toolName"])) == ("remora", "allow", UNASKED)
    assert machine.setup()["notes"] == []


def test_undo_takes_back_only_the_permissions_that_setup_gave(machine):
    machine.write(".claude/settings.json", {"permissions": {"allow": ["mcp__remora__recall", "Bash(ls)"], "deny": []}})
    machine.setup()
    settings = machine.read(".claude/settings.json")
    assert len(settings["permissions"]["allow"]) == len(UNASKED) + 1
    settings["permissions"]["allow"].append("mcp__remora__delete_memory")
    machine.write(".claude/settings.json", settings)
    machine.undo()
    allowed = ["mcp__remora__recall", "Bash(ls)", "mcp__remora__delete_memory"]
    assert machine.read(".claude/settings.json") == {"permissions": {"allow": allowed, "deny": []}}


def test_permissions_follow_the_name_of_the_users_own_server(machine):
    machine.setup("--host", "claude-code")
    machine.replace(".claude.json", '"remora":', '"my.memory":')
    machine.setup()
    allowed = machine.read(".claude/settings.json")["permissions"]["allow"]
    assert set(allowed) == {f"mcp__my_memory__{tool}" for tool in UNASKED}


# What release 0.2 set up.


@pytest.fixture
def earlier(machine):
    """Its files and its receipt, for Claude Code's and Codex's hooks and all of VS Code."""
    remora, shim = (str(machine.programs / name) for name in ("remora", "remora-mcp"))
    entries = []

    def add(host, folder, form, name, value, path=()):
        file = machine.write(name, {path[0]: {path[1]: value}} if path else value)
        place = {"host": host, "folder": str(machine.home / folder), "file": str(file), "path": path}
        entries.append({**place, "what": form, "form": form, "value": value, "program": remora})

    def handler(host):
        return {"type": "command", "command": f"{shlex.quote(remora)} hook {host}", "timeout": 10}

    for host, folder, matcher in [("claude-code", ".claude", "Edit"), ("codex", ".codex", "apply_patch")]:
        hooks = {"PreToolUse": [{"matcher": matcher, "hooks": [handler(host)]}], "Stop": [{"hooks": [handler(host)]}]}
        add(host, folder, "hooks", HOSTS[host][2], {"hooks": hooks})
    add("vscode", ".config/Code", "hooks", HOSTS["vscode"][2], {"hooks": {"Stop": [handler("vscode")]}})
    arguments = ["--tools", "core", "--agent", AGENT, "--project", "auto", "--workspace", "${workspaceFolder}"]
    server = {"type": "stdio", "command": shim, "args": arguments}
    add("vscode", ".config/Code", "server", HOSTS["vscode"][0], server, ["servers", "remora"])
    files = [{"file": entry["file"], "digest": "", "original": ""} for entry in entries]
    machine.write(".remora/setup/receipt.json", {"version": 1, "entries": entries, "files": files, "folders": []})
    return machine


def files_of(machine):
    return [name for name, (_, data) in machine.outside_remora().items() if data]


def test_an_earlier_set_up_is_undone(earlier):
    earlier.undo()
    assert files_of(earlier) == []


def test_an_earlier_set_up_is_brought_up_to_date_but_for_what_the_user_tuned(earlier):
    assert "remora setup --host" in earlier.findings()["hooks_outdated"]["hint"]
    earlier.replace(".claude/settings.json", '"Edit"', '"Write"')
    earlier.setup()
    assert [handler["matcher"] for handler in earlier.handlers("codex")["PreToolUse"]] == ["apply_patch|Bash"]
    assert [handler["matcher"] for handler in earlier.handlers("claude-code")["PreToolUse"]] == ["Write"]
    assert all(set(earlier.handlers(host)) == EVENTS[host] for host in ("claude-code", "codex", "vscode"))
    [stop] = earlier.handlers("vscode")["Stop"]
    assert stop["command"].endswith(" hook vscode || true")
    assert earlier.command_line("vscode")[-3:] == ["auto", "--workspace", "roots"]
    assert earlier.faults() == {}
    earlier.undo()
    assert files_of(earlier) == []


# Asking.


def test_nothing_changes_in_a_dry_run_or_with_nobody_to_ask(machine):
    plan = machine.run("setup", "--dry-run", "--yes", "--host", "codex")
    assert "create  ~/.codex/hooks.json (hooks)" in plan
    assert "--yes" in machine.run("setup", "--host", "codex", status=1)
    foreseen = machine.setup("--dry-run", *EVERY_HOST)
    assert not foreseen["applied"]
    assert machine.snapshot() == {}
    assert machine.setup(*EVERY_HOST)["changes"] == foreseen["changes"]


@pytest.mark.parametrize(("answer", "agreed"), [("y", True), (" YES", True), ("", False), ("no", False)])
def test_only_a_yes_goes_ahead(machine, answer, agreed):
    with machine.asked(answer, "--host", "cursor"):
        assert machine.snapshot() == {}
    assert bool(machine.snapshot()) == agreed


def test_what_claude_code_writes_between_the_plan_and_the_answer_stays(machine):
    projects = {f"/src/p{n}": {"history": [{"display": "x" * 400}]} for n in range(5000)}
    machine.write(".claude.json", {"numStartups": 1, "projects": projects})
    with machine.asked("y"):
        rewritten = machine.write(".claude.json", {"numStartups": 2, "projects": projects}).read_bytes()
    assert machine.read(".claude.json")["numStartups"] == 2
    assert "remora" in machine.servers("claude-code")
    machine.undo()
    assert (machine.home / ".claude.json").read_bytes() == rewritten


def test_it_waits_for_claude_codes_lock(machine):
    machine.write(".claude.json", {"numStartups": 1})
    lock = machine.home / ".claude.json.lock"
    lock.mkdir()
    with machine.start("setup", "--yes") as process:
        wait_until((machine.home / ".remora/config.toml").exists, "set-up has begun to write")
        time.sleep(0.3)  # Without the lock, it would be done by now, and the next line would undo its work.
        machine.write(".claude.json", {"numStartups": 2})
        lock.rmdir()
        process.communicate(timeout=PATIENCE)
    assert list(machine.read(".claude.json")) == ["numStartups", "mcpServers"]
    assert not lock.exists()


def test_a_plan_that_another_setup_overtook_is_not_applied(machine):
    with machine.asked("y", "--host", "cursor") as process:
        machine.setup("--host", "codex")
    assert process.returncode == 1
    assert not (machine.home / ".cursor").exists()


# Keeping and undoing.


def test_installer_damage(machine):
    theirs = {"futureKey": {"a": [1.50, None]}, "hooks": {"PreToolUse": [THEIR_HOOK]}}
    original = machine.write(".claude/settings.json", theirs).read_bytes()
    broken = machine.write(".cursor/mcp.json", '{\n  "mcpServers": {\n    "a": {} "b": {}\n  }\n}')
    before = machine.snapshot()

    first = machine.setup(status=1)
    assert first["problems"] == [
        f"{broken} is left alone: line 3 is not valid JSON: a comma or a closing bracket is missing."
    ]
    backups = machine.home.glob(".remora/setup/backups/*/**/settings.json")
    assert [backup.read_bytes() for backup in backups] == [original]
    once = machine.snapshot()
    assert machine.setup(status=1)["changes"] == []
    assert machine.snapshot() == once
    assert once[".cursor/mcp.json"] == before[".cursor/mcp.json"]

    settings = machine.read(".claude/settings.json")
    assert list(settings) == ["futureKey", "hooks", "permissions"]  # So Claude Code's own memory is still on.
    assert settings["futureKey"] == theirs["futureKey"]
    assert settings["hooks"]["PreToolUse"][0] == THEIR_HOOK
    assert json.dumps(settings).count(" hook claude-code") == len(CLAUDE_EVENTS)

    machine.undo()
    assert machine.outside_remora() == before


def test_a_second_run_writes_nothing_and_undo_leaves_only_remoras_home(machine):
    machine.setup(*EVERY_HOST)
    times = {path: path.stat().st_mtime_ns for path in machine.home.rglob("*") if path.is_file()}
    assert "Already set up" in machine.run("setup", "--yes")
    assert {path: path.stat().st_mtime_ns for path in machine.home.rglob("*") if path.is_file()} == times
    machine.store.run("store", "Releases go out on Tuesdays")
    machine.undo()
    assert [path.name for path in machine.home.iterdir()] == [".remora"]
    assert not (machine.home / ".remora/setup").exists()
    assert machine.store.shim().recall("Tuesdays") == ["Releases go out on Tuesdays"]
    assert "nothing to undo" in machine.run("setup", "--undo")


# Each has the word MARK, for the user to change later.
MESSY = {
    "comments": (
        ".gemini/settings.json",
        '// mine\n{\n    "theme": "MARK", /* or } */\n    "mcpServers": {\n        "a": {"url": "http://a//b"} // z\n'
        '    },\n    "hooks": {\n        // none yet\n    }\n}\n// end',
    ),
    "trailing commas": (
        ".gemini/settings.json",
        '{\n\t"a": "MARK",\n\t"hooks": {\n\t\t"AfterTool": [\n\t\t\t{},\n\t\t],\n\t},\n}\n',
    ),
    "one line": (".gemini/settings.json", '{"a":"MARK","mcpServers":{},"hooks":{"AfterTool":[]}}'),
    "hugging brackets": (".gemini/settings.json", '{"a": "MARK",\n "hooks": {"b": [] /* c */ ,},\n "c": 1 }'),
    "empty containers": (".gemini/settings.json", '{\n  "mcpServers": { },\n  "hooks": {\n  },\n  "a": "MARK"\n}'),
    "odd values": (
        ".claude.json",
        '{\n  "cut": "MARK \\ud83d",\n  "big": 12345678901234567890123, "e": 1.0E+2, "é": "\\u00e9😀"\n}\n',
    ),
    "escaped and repeated keys": (
        ".claude.json",
        '{\n  "mcpServers": 1,\n  "a": "MARK",\n  "mcp\\u0053ervers": {}\n}\n',
    ),
    "tables": (
        ".codex/config.toml",
        '# mine\nmodel = "MARK" # é\nnote = """\n[mcp_servers.remora]\n"" \\" """\n\n[mcp_servers."a.b"]\n'
        "args = [ # ]\n  'c:\\', { x = 1979-05-27 07:32:00 },\n]\n\n[[profiles.list]]\nn = nan\n",
    ),
    "no final newline": (".codex/config.toml", 'a = 1\nmodel = "MARK"'),
    "dotted keys": (".codex/config.toml", 'mcp_servers.a.command = "MARK"\n\n[tui]\nx = 1\n'),
    "inline table": (".codex/config.toml", 'mcp_servers = { a = { command = "MARK" } } # all\n'),
    "empty inline table": (".codex/config.toml", 'mcp_servers = {}\nmodel = "MARK"\n'),
    "prose": (".claude/CLAUDE.md", "# Règles 😀\n\nMARK  \n\n\n"),
    "unfinished prose": (".claude/CLAUDE.md", "# Rules\nMARK"),
}
SAVED_AS = {
    "plain": ("", "utf-8", "\n"),
    "BOM and CRLF": ("\ufeff", "utf-8", "\r\n"),
    "UTF-16": ("\ufeff", "utf-16-le", "\r\n"),
    "UTF-16BE": ("\ufeff", "utf-16-be", "\n"),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("sample", MESSY)
def test_a_file_is_only_added_to_and_comes_back_byte_for_byte_around_later_edits(machine, sample, saved_as):
    name, text = MESSY[sample]
    mark, encoding, newline = SAVED_AS[saved_as]
    text = mark + text.replace("\n", newline)
    path = machine.write(name, text.encode(encoding))
    machine.setup()
    edited = path.read_bytes().decode(encoding)
    assert "remora-mcp" in edited or BEGIN in edited
    assert edited.startswith(text[0])
    assert is_subsequence(text.replace("{ }", "{}"), edited)
    assert not set(edited.replace(newline if "\n" in text else "\n", "")) & {"\r", "\n"}
    assert machine.setup()["changes"] == []

    path.write_bytes(edited.replace("MARK", "changed").encode(encoding))
    machine.undo()
    assert path.read_bytes() == text.replace("MARK", "changed").encode(encoding)


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_additions_are_laid_out_like_the_rest(machine, indent):
    path = machine.write(".gemini/settings.json", json.dumps({"hooks": {"AfterTool": [THEIR_HOOK]}}, indent=indent))
    machine.setup()
    assert path.read_text() == json.dumps(json.loads(path.read_text()), indent=indent, ensure_ascii=False)


@pytest.mark.parametrize("sample", [name for name, (file, _) in MESSY.items() if file.endswith(".toml")])
def test_another_toml_parser_sees_only_our_entry_added(machine, sample):
    name, text = MESSY[sample]
    machine.write(name, text)
    before = {"mcp_servers": {}, **machine.read(name)}
    machine.setup()
    after = machine.read(name)
    assert after["mcp_servers"].pop("remora")["args"][:2] == ["--tools", "core"]
    assert json.dumps(after, sort_keys=True, default=str) == json.dumps(before, sort_keys=True, default=str)


@pytest.mark.parametrize("text", ["", " \n", "// nothing yet", '{"mcpServers": null}'])
def test_a_file_without_content_is_filled_and_emptied_again(machine, text):
    path = machine.write(".cursor/mcp.json", text)
    machine.setup()
    assert json.loads(path.read_text().removeprefix("// nothing yet"))["mcpServers"]["remora"]["type"] == "stdio"
    machine.undo()
    assert path.read_text() == text


def test_mixed_line_endings_come_back_as_they_were(machine):
    machine.write(".codex/AGENTS.md", "One\r\nTwo\n")
    machine.setup()
    machine.replace(".codex/AGENTS.md", "One", "First")
    machine.undo()
    assert (machine.home / ".codex/AGENTS.md").read_bytes() == b"First\r\nTwo\n"


def test_prose_in_a_legacy_encoding_is_kept(machine):
    path = machine.write(".codex/AGENTS.md", "Réponds en français.\n".encode("cp1252"))
    machine.setup()
    assert path.read_text("cp1252").startswith(f"Réponds en français.\n\n{BEGIN}")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".claude.json", '{\n"projects": {"a": \n', "line 2 is not valid JSON: it ends too early"),
        (".claude.json", '{\n"a": "C:\\Users"}', "line 2 is not valid JSON: a backslash"),
        (".claude.json", "{\n'a': 1}", "line 2 is not valid JSON: a key in straight double quotes"),
        (".claude.json", '{\n"a": yes}', "line 2 is not valid JSON: a value"),
        (".claude.json", '{\n"a": "open\n}', "line 2 is not valid JSON: a text lacks its closing quote"),
        (".claude.json", "{\n/* open\n}", "line 2 is not valid JSON: a comment is never closed"),
        (".claude.json", "{}\n}", "line 2 is not valid JSON: something follows"),
        (".claude.json", "[]", "not an object"),
        (".claude.json", '{"mcpServers": []}', "mcpServers is not an object"),
        (".claude.json", '{"a":' * 5000, "not valid JSON"),
        (".claude/settings.json", '{"hooks": {"Stop": {}}}', "hooks.Stop is not a list"),
        (".claude/CLAUDE.md", f"{BEGIN}\nMy own rules\n", "not in pairs"),
        (".claude/CLAUDE.md", b"\0\0\0\0", "neither UTF-8"),
        (".claude/CLAUDE.md", "# Rules\n".encode("utf-16-le"), "UTF-16 text with a byte order mark"),
        (".codex/config.toml", "\nmodel = gpt\n", "line 2 is not valid TOML (Error while parsing"),
        (".codex/config.toml", "[[mcp_servers]]\n", "mcp_servers is not a table"),
    ],
    ids=lambda value: value[:30],
)
def test_a_file_that_cannot_be_edited_is_left_alone_and_the_others_go_on(machine, name, content, cause):
    path = machine.write(name, content)
    before = path.read_bytes()
    [problem] = machine.setup(*EVERY_HOST, status=1)["problems"]
    assert str(path) in problem
    assert cause in problem
    assert path.read_bytes() == before
    assert "remora" in machine.servers("opencode")


def test_links_and_modes_survive(machine):
    machine.write("dotfiles/rules.md", "Be brief.\n").chmod(0o664)
    machine.write(".claude/settings.json", "{}\n").chmod(0o640)
    machine.write(".codex/config.toml", "").chmod(0o444)
    (machine.home / "dotfiles/settings.json").hardlink_to(machine.home / ".claude/settings.json")
    (machine.home / ".claude/CLAUDE.md").symlink_to("../dotfiles/rules.md")
    (machine.home / ".codex/AGENTS.md").symlink_to("../.claude/CLAUDE.md")
    (machine.home / ".claude.json").symlink_to("dotfiles/not-yet.json")
    before = machine.snapshot()

    [problem] = machine.setup(status=1)["problems"]
    assert "read-only" in problem
    after = machine.snapshot()
    for name, was in before.items():
        assert after[name][0] == was[0] if isinstance(was, tuple) else after[name] == was
    assert "remora" in machine.read("dotfiles/not-yet.json")["mcpServers"]
    assert set(machine.read("dotfiles/settings.json")["hooks"]) == CLAUDE_EVENTS
    assert machine.text("dotfiles/rules.md").count(BEGIN) == 1

    machine.undo("--host", "claude-code")
    assert BEGIN in machine.text(".codex/AGENTS.md")
    machine.undo()
    assert machine.outside_remora() == before


def test_undo_keeps_what_the_user_added_to_files_that_setup_created(machine):
    machine.setup(*EVERY_HOST)
    hooks = machine.read(".cursor/hooks.json")
    hooks["hooks"]["stop"].append({"command": "notify"})
    machine.write(".cursor/hooks.json", hooks)
    settings = machine.read(".claude/settings.json")
    settings["hooks"]["Stop"][0]["hooks"].insert(0, {"type": "command", "command": "notify"})
    machine.write(".claude/settings.json", settings)
    machine.write(".codex/config.toml", machine.text(".codex/config.toml") + "[tui]\nx = 1\n")
    machine.write(".codex/AGENTS.md", machine.text(".codex/AGENTS.md") + "Be brief.\n")
    machine.write(".gemini/settings.json", json.dumps(machine.read(".gemini/settings.json"), indent=8))
    machine.replace(".claude/skills/remora/SKILL.md", "# Remora", "# My way")
    machine.replace(".remora/config.toml", '"none"', '"local"')

    machine.undo()
    assert machine.read(".cursor/hooks.json") == {"version": 1, "hooks": {"stop": [{"command": "notify"}]}}
    assert machine.read(".claude/settings.json") == {
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "notify"}]}]}
    }
    assert machine.text(".codex/config.toml") == "[tui]\nx = 1\n"
    assert machine.text(".codex/AGENTS.md") == "Be brief.\n"
    assert not (machine.home / ".gemini").exists()
    assert "# My way" in machine.text(".claude/skills/remora/SKILL.md")
    assert machine.text(".remora/config.toml").count('embedding_mode = "local"') == 1


def test_a_later_run_updates_our_entries_and_keeps_the_users_tuning(machine):
    machine.write(".claude.json", {"a": 1})
    machine.setup()
    machine.replace(".claude.json", '"a": 1', '"a": 2')
    machine.replace(".claude/settings.json", '"timeout": 10', '"timeout": 25')
    machine.replace(".claude/skills/remora/SKILL.md", "# Remora", "# My way")
    machine.setup("--agent", "other")
    assert machine.command_line("claude-code")[3:5] == ["--agent", "other"]
    assert machine.handlers("claude-code")["SessionStart"][0]["timeout"] == 25
    assert "# My way" in machine.text(".claude/skills/remora/SKILL.md")
    machine.undo()
    assert machine.text(".claude.json") == '{\n  "a": 2\n}\n'


def test_one_host_is_undone_alone_and_one_that_fails_can_be_tried_again(machine):
    machine.setup(*EVERY_HOST)
    machine.undo("--host", "codex")
    assert not (machine.home / ".codex").exists()
    assert "remora" in machine.servers("cursor")
    sound = machine.text(".cursor/mcp.json")
    machine.write(".cursor/mcp.json", sound[:40])
    machine.undo(status=1)
    assert (machine.home / ".remora/setup/receipt.json").exists()
    machine.write(".cursor/mcp.json", sound)
    machine.undo()
    assert machine.outside_remora() == {}


def test_undo_keeps_backups_and_settings_stops_the_service_and_says_where_things_are(machine):
    original = machine.write(".claude/settings.json", {"model": "mine"}).read_bytes()
    machine.setup("--host", "claude-code", "--host", "codex", "--capture-exclude", "~/clients")
    settings = machine.text(".remora/config.toml")
    machine.store.run("store", "Releases go out on Tuesdays")
    assert machine.undo("--host", "codex")["kept"] == []
    assert machine.store.status()["running"]

    said = machine.run("setup", "--undo", "--yes")
    assert all(f"~/.remora/{name}" in said for name in ("memory.db", "config.toml", "setup/backups"))
    assert not machine.store.status()["running"]
    assert [path.read_bytes() for path in machine.home.glob(".remora/setup/backups/**/settings.json")] == [original]
    assert "~/clients" in settings
    machine.setup("--host", "claude-code")
    assert machine.text(".remora/config.toml") == settings


def test_undo_works_while_the_config_file_is_broken(machine):
    machine.setup("--host", "codex")
    machine.write(".remora/config.toml", "agent = unquoted\n")
    machine.run("setup", "--yes", "--host", "codex", status=1)
    machine.undo()
    assert machine.outside_remora() == {}


def test_undo_without_the_receipt_removes_what_it_recognises(machine):
    machine.write(".claude/settings.json", {"hooks": {"Stop": [THEIR_HOOK]}})
    machine.setup(*EVERY_HOST)
    machine.write(".remora/setup/receipt.json", '{"version": 1, "entries": [{}]}')
    assert "damaged" in machine.undo(status=1)["error"]
    shutil.rmtree(machine.home / ".remora")
    machine.undo()
    assert machine.read(".claude/settings.json") == {"hooks": {"Stop": [THEIR_HOOK]}}
    assert not [name for name, (_, data) in machine.outside_remora().items() if data and b"remora" in data.lower()]
