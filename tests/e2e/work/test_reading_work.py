"""What is read of an agent's commands, edits and to-dos, from each editor's record."""

import contextlib
import json

import pytest
from harness.capture import (
    START,
    Claude,
    Codex,
    Copilot,
    Gemini,
    append,
    digests,
    import_lines,
    repository,
    rows,
    said,
    save,
    text,
    to_do_list,
    turns,
    work,
)
from harness.opencode import Database

ERROR = "ModuleNotFoundError: No module named 'yaml'"
TRACE = f'Traceback (most recent call last):\n  File "bake.py", line 1, in <module>\n    import yaml\n{ERROR}\n'
FAILED = ["Failed: python bake.py", f"Error: {ERROR}"]
FIX = [*FAILED, "Ran: pip install pyyaml", "Edited: src/oven.py", "Ran: python bake.py"]
COMMIT = "git commit -am 'Read the oven settings'"
WRITERS = {
    "claude-code": Claude,
    "codex": Codex,
    "codex, legacy": lambda *folder, **options: Codex(*folder, style="legacy", **options),
    "codex, bare": lambda *folder, **options: Codex(*folder, style="bare", **options),
    "copilot-cli": Copilot,
    "gemini-cli": Gemini,
}
every_editor = pytest.mark.parametrize("make", WRITERS.values(), ids=WRITERS)
both_ways = pytest.mark.parametrize("stepwise", [False, True], ids=["whole", "line by line"])


@pytest.fixture
def bakery(store):
    return repository(store.home / "bakery", "crumb/bakery")


def opening(writer):
    return [] if isinstance(writer, Claude) else [writer.header()]


def prompt(writer, words="Get the oven script running"):
    match writer:
        case Claude():
            return [writer.user(words)]
        case Codex():
            return writer.prompt(words)
        case Copilot():
            return [writer.event("user.message", content=words)]
    return [writer.message("user", words)]


def path_of(store, writer):
    if not isinstance(writer, Gemini):
        return writer.path(store.home / "editor")
    own = store.home / "editor/tmp/bakery"
    own.mkdir(parents=True, exist_ok=True)
    (own / ".project_root").write_text(writer.folder)
    return own / "chats/session-1.jsonl"


def begin(writer):
    return [*opening(writer), *prompt(writer)]


def repair(writer):
    return [
        *writer.to_dos("Find the cause", "Tell the baker"),
        *writer.run("python bake.py", f"Preheating the UNKEPT oven\n{TRACE}", 1),
        *writer.run("grep -rn yaml src", "src/oven.py:1: UNKEPT"),
        *writer.run("pip install pyyaml", "Successfully installed UNKEPT"),
        *writer.edit("src/oven.py"),
        *writer.run("python bake.py", "UNKEPT loaves"),
        *writer.run(COMMIT, "[oven 1a2b3c4] Read the oven settings\n 1 UNKEPT file changed"),
        *writer.to_dos("Tell the baker", done=["Find the cause"]),
    ]


def read(store, writer, *lines, stepwise=False):
    return import_lines(store, path_of(store, writer), lines, stepwise)


def assert_repaired(store):
    assert work(store, "fix") == FIX
    assert "Committed: 1a2b3c4 Read the oven settings" in work(store)
    assert work(store)[-1] == "To do: Tell the baker"
    assert "UNKEPT" not in store.run("export").stdout
    assert "grep" not in str(work(store))


@every_editor
@both_ways
def test_a_repair_is_read_once(store, bakery, make, stepwise):
    writer = make(bakery)
    result = read(store, writer, *begin(writer), *repair(writer), stepwise=stepwise)
    assert_repaired(store)
    assert work(store).count("Ran: pip install pyyaml") == 1
    assert result["imported_turns"] + result["known_turns"] <= 1
    assert "unknown" not in result["skipped"]

    before = rows(store, "memory")
    path = path_of(store, writer)
    path.write_text(path.read_text().replace('", "', '",  "'))
    assert store.run_json("import", path)["known_turns"] == 1
    assert rows(store, "memory") == before


@pytest.mark.parametrize("make", [Claude, Codex, Copilot])
@pytest.mark.parametrize(("branch", "named"), [("oven-settings", True), ("HEAD", False)])
def test_the_digest_names_the_branch(store, bakery, make, branch, named):
    writer = make(bakery, branch=branch)
    read(store, writer, *begin(writer), *writer.run("make"))
    assert (f"Branch: {branch}" in digests(store)[0]) == named


@pytest.mark.parametrize("make", [Claude, Codex, Copilot])
def test_a_pass_that_ends_before_a_result_goes_on_from_there(store, bakery, make):
    writer = make(bakery)
    first, (call, *rest) = begin(writer), writer.run("python bake.py --key UNKEPT", TRACE, 1)
    path = save(path_of(store, writer), [*first, call])
    store.run("import", path)
    assert not any(b"UNKEPT" in file.read_bytes() for file in store.home.glob(".remora/*.db*") if file.is_file())
    append(path, rest)
    assert store.run_json("import", path)["known_turns"] == 0
    assert work(store) == ["Failed: python bake.py --key UNKEPT", f"Error: {ERROR}"]


@every_editor
def test_steps_need_times_of_their_own(store, bakery, make):
    writer = make(bakery)
    timeless = json.loads(json.dumps(repair(writer)).replace('"timestamp"', '"other"'))
    read(store, writer, *begin(writer), *timeless)
    assert work(store) == []
    assert "src/oven.py" in digests(store)[0]


def test_steps_of_one_millisecond_are_all_kept(store, bakery):
    claude = Claude(bakery)
    lines = [*begin(claude), *claude.run("make dough"), *claude.run("make bread")]
    read(store, claude, *({**line, "timestamp": lines[0]["timestamp"]} for line in lines), stepwise=True)
    assert work(store) == ["Ran: make dough", "Ran: make bread"]


@pytest.mark.parametrize("make", [Claude, Codex, Copilot, Gemini])
@pytest.mark.parametrize("at_start", [True, False])
def test_an_error_is_found_at_either_end_of_a_long_output(store, bakery, make, at_start):
    writer = make(bakery)
    noise = 'kneading "dough" \\n é\n' * 300_000
    lines = [*begin(writer), *writer.run("python bake.py", TRACE + noise if at_start else noise + TRACE, 1)]
    assert read(store, writer, *lines)["errors"] == []
    assert work(store) == FAILED


@pytest.mark.parametrize("make", [Claude, Codex])
def test_a_long_command_is_kept_by_its_start(store, bakery, make):
    writer = make(bakery)
    read(store, writer, *begin(writer), *writer.run("python - <<EOF\n" + "print('bun')\n" * 50_000 + "EOF"))
    assert work(store) == ["Ran: python - <<EOF …"]


def test_a_very_long_exchange_fits_into_requests(store, bakery):
    claude = Claude(bakery)
    lines = [*begin(claude), *(line for n in range(2300) for line in claude.run(f"make bun{n}")), *repair(claude)]
    assert read(store, claude, *lines)["imported_turns"] == 1
    assert_repaired(store)


def test_a_fork_does_not_repeat_the_work_that_it_copied(store, bakery):
    """It is long enough for several requests."""
    claude, fork = Claude(bakery), Claude(bakery, start=START.replace(month=4))
    lines = []
    for n in range(150):
        lines += [claude.user(f"Bake {n}"), claude.assistant("Baking"), claude.assistant("Still baking")]
        lines += claude.run(f"make bun{n}")
    read(store, claude, *lines)
    read(store, fork, *({**line, "sessionId": fork.id} for line in lines), *begin(fork), *fork.run("make cake"))
    assert work(store) == [*(f"Ran: make bun{n}" for n in range(150)), "Ran: make cake"]


def chained(lines, parent=None):
    for line in lines:
        line["parentUuid"], parent = parent, line["uuid"]
    return lines


@both_ways
def test_a_rewind_in_claude_code_takes_the_work_along(store, bakery, stepwise):
    claude = Claude(bakery)
    kept = chained([*begin(claude), *claude.run("make dough")])
    undone = chained([claude.user("Now fix it"), *repair(claude)], kept[-1]["uuid"])
    later = chained([claude.user("No, bake it"), *claude.run("make bread")], kept[-1]["uuid"])
    read(store, claude, *kept, *undone, *later, stepwise=stepwise)
    assert (work(store), work(store, "fix")) == (["Ran: make dough", "Ran: make bread"], [])


@pytest.mark.parametrize("make", [Codex, Gemini])
@pytest.mark.parametrize("sent", [0, 4, 100], ids=["unsent", "half sent", "sent"])
def test_a_roll_back_takes_the_work_along(store, bakery, make, sent):
    writer = make(bakery)
    kept = [*begin(writer), *writer.run("make dough")]
    undone = [*prompt(writer, "Now fix it"), *repair(writer)]
    undoing = writer.roll_back(1) if make is Codex else {"$rewindTo": undone[0]["id"]}
    path = save(path_of(store, writer), [*kept, *undone[:sent]])
    store.run("import", path)
    append(path, [*undone[sent:], undoing, *prompt(writer, "No, bake it"), *writer.run("make bread")])
    store.run("import", path)
    assert (work(store), work(store, "fix")) == (["Ran: make dough", "Ran: make bread"], [])


def test_the_work_of_an_erased_exchange_stays_erased(store, bakery):
    claude = Claude(bakery)
    lines = [*begin(claude), *repair(claude)]
    read(store, claude, *lines)
    store.run("forget", "--conversation", claude.id, "--yes")
    store.run("import", save(store.home / f"copy/{claude.id}.jsonl", lines))
    assert rows(store, "memory") == []


def test_nothing_comes_from_an_excluded_folder_or_a_subagent(store, bakery):
    claude, codex, secret = Claude(bakery), Codex(bakery), store.home / "clients"
    secret.mkdir()
    lines = [*begin(claude), *claude.edit(secret / "UNKEPT.py")]
    lines += [{**line, "isSidechain": True, "gitBranch": "UNKEPT"} for line in claude.run("make UNKEPT")]
    call, result = claude.run("cd ../clients && make UNKEPT")
    lines += [call, {**result, "cwd": str(secret), "gitBranch": "UNKEPT"}, *claude.run("make dough")]
    elsewhere = {"cmd": "make UNKEPT", "workdir": "../clients"}
    others = [*codex.tool("exec_command", elsewhere, "Exit code: 0\nOutput:\n"), *codex.run("make bread")]
    for writer, records in (claude, lines), (codex, [*begin(codex), *others]):
        store.run("import", save(path_of(store, writer), records), capture_exclude=secret)
    assert work(store) == ["Ran: make dough", "Ran: make bread"]
    assert "UNKEPT" not in store.run("export").stdout


def test_claude_code_calls_that_did_not_run_to_their_end_are_left_out(store, bakery):
    c, make = Claude(bakery), {"command": "make cake"}
    declined = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
    lines = [
        *begin(c),
        *c.tool("Bash", make, declined + "".join(f"No cake {n}\n" for n in range(6000)), True),
        *c.tool("Bash", make, "Not now", True, toolDenialKind="user-rejected"),
        *c.tool("Bash", make, "This command requires approval", True),
        *c.tool("Bash", make, "Exit code 137\n[Request interrupted by user for tool use]", True),
        *c.tool("Bash", make, "Exit code 143\nCommand timed out after 2m 0s", True),
        *c.tool("Bash", make, "", toolUseResult={"interrupted": True}),
        *c.tool("Bash", make, "It was moved", toolUseResult={"backgroundTaskId": "b1"}),
        *c.tool("Bash", {**make, "run_in_background": True}),
        *c.tool("Edit", {"file_path": c.file("cake.py")}, "<tool_use_error>Not found</tool_use_error>", True),
        *c.tool("Bash", {"command": "python bake.py"}, [text(TRACE)], True),
    ]
    read(store, c, *lines)
    assert work(store) == FAILED
    assert "cake.py" not in digests(store)[0]
    assert "".join(said(store)).count("No cake") == 6000


def test_parallel_calls_get_their_own_results_and_repeated_lines_count_once(store, bakery):
    c = Claude(bakery)
    first = begin(c)
    (slow, _), (quick, done) = c.run("python bake.py"), c.run("make dough")
    result = {"type": "tool_result", "tool_use_id": slow["message"]["content"][0]["id"], "is_error": True}
    failure = c.user([{**result, "content": TRACE}])
    read(store, c, *first, slow, quick, done, failure, c.user("Go on"), quick, done)
    assert work(store) == ["Ran: make dough", *FAILED]


@both_ways
def test_claude_codes_tasks_are_to_dos(store, bakery, stepwise):
    c = Claude(bakery)
    lines = begin(c)
    for number, subject in enumerate(["Mix", "Knead", "Bake", "Sell"], 1):
        lines += c.tool("TaskCreate", {"subject": subject}, f"Task #{number} created successfully: {subject}")
    lines += c.tool("TaskUpdate", {"taskId": "1", "status": "completed"})
    lines += c.tool("TaskUpdate", {"taskId": "2", "status": "in_progress"})
    lines += c.tool("TaskUpdate", {"taskId": "2", "status": "completed"}, toolUseResult={"success": False})
    lines += c.tool("TaskUpdate", {"taskId": "4", "status": "deleted"})
    lines += c.tool("TaskUpdate", {"taskId": "3", "subject": "Bake twice"})
    read(store, c, *lines, stepwise=stepwise)
    assert rows(store, "memory")[-1]["content"] == "To do: #2 Knead\nTo do: #3 Bake twice"


@both_ways
def test_codex_in_code_mode(store, bakery, stepwise):
    x = Codex(bakery)

    def script(code, item=None):
        call, output = x.tool("exec", code, [{"type": "input_text", "text": "Script completed\nOutput:\nUNKEPT"}])
        events = [x.line("event_msg", type="item_completed", item={"id": f"exec-{x.now()}", **item})] if item else []
        return [call, *events, output]

    def command(*arguments, **fields):
        return script("text(await tools.exec_command(next));", x.execution(*arguments) | fields)

    plan = """[{step: "Find the cause", status: "completed"}, {status: 'pending', step: 'Mind the baker\\'s {oven}'}]"""
    lines = [*begin(x), *command("make cake", "", -1), *command("make pie", status="declined")]
    lines += [*command("make tart", source="user_shell"), *command("python bake.py", TRACE, 1)]
    lines += script(f"await tools.update_plan({{plan: {plan}}});")
    read(store, x, *lines, stepwise=stepwise)
    assert work(store) == [*FAILED, "To do: Mind the baker's {oven}"]


@both_ways
def test_codexs_older_forms(store, bakery, stepwise):
    x = Codex(bakery, style="legacy")
    patch = "*** Begin Patch\n*** Add File: src/oven.py\n+import yaml\n*** End Patch"
    lines = begin(x)
    lines += x.tool("shell", {"command": ["make", "cake"]}, "exec command rejected by user")
    lines += x.tool("apply_patch", patch.replace("oven", "cake"), "apply_patch verification failed: no such lines")
    running = "Wall time: 1 seconds\nProcess running with session ID 71234\nOutput:\n"
    lines += x.tool("exec_command", {"cmd": "python bake.py"}, running + TRACE)
    lines += x.tool("write_stdin", {"session_id": 71234}, "Wall time: 1 seconds\nProcess exited with code 1\nOutput:\n")
    lines += x.tool("shell_command", {"command": "pip install pyyaml"}, "Exit code: 0\nWall time: 1 seconds\nOutput:\n")
    ending = {"command": ["bash", "-lc", "pip install pyyaml"], "exit_code": 0, "aggregated_output": ""}
    lines.append(x.line("event_msg", type="exec_command_end", call_id=lines[-1]["payload"]["call_id"], **ending))
    lines += x.tool(
        "shell", {"command": ["apply_patch", patch]}, '{"output": "Success.", "metadata": {"exit_code": 0}}'
    )
    action = {"type": "exec", "command": ["python", "bake.py"]}
    lines.append(x.line("response_item", type="local_shell_call", call_id="last", action=action))
    lines.append(x.line("response_item", type="function_call_output", call_id="last", output="Baked"))
    read(store, x, *lines, stepwise=stepwise)
    assert work(store, "fix") == FIX
    assert work(store).count("Ran: pip install pyyaml") == 1
    assert "cake" not in str(work(store))


@both_ways
def test_copilot_clis_slow_commands_and_its_table_of_to_dos(store, bakery, stepwise):
    p = Copilot(bakery)
    lines = begin(p)
    lines += p.tool("bash", {"command": "make cake"}, error="Permission denied")
    lines += p.tool("edit", {"path": p.file("cake.py")}, error="No match found")
    lines += p.tool("bash", {"command": "make pie", "mode": "async"}, "<command started in background with shellId: 1>")
    lines += p.tool("bash", {"command": "python bake.py"}, f"{TRACE}<command with shellId: 2 is still running after 9>")
    lines += p.tool("read_bash", {"shellId": "2"}, "\n<command with id: 2 exited with exit code 1>")
    values = "('mix', 'Mix', 'a; b'), ('tell', 'Tell the baker''s son (Tom)', NULL), ('sell', 'Sell', '')"
    query = f"INSERT INTO todos (id, title, description) VALUES {values}; DELETE FROM todos WHERE id = 'sell';"
    query += "UPDATE todos SET status = 'done' WHERE id IN ('mix'); UPDATE todos SET status = 'done' WHERE 0"
    read(store, p, *lines, *p.tool("sql", {"query": query}), stepwise=stepwise)
    assert work(store) == [*FAILED, "To do: #tell Tell the baker's son (Tom)"]


def test_gemini_clis_older_results_and_unfinished_calls(store, bakery):
    g, cake = Gemini(bakery), {"command": "make cake"}
    told = f"Command: python bake.py\nDirectory: (root)\nOutput: {TRACE}\nError: (none)\nExit Code: 1\nSignal: (none)"
    lines = [*begin(g), *g.tool("run_shell_command", cake, status="cancelled")]
    lines += g.tool("run_shell_command", cake, "Command was cancelled by user before it could complete.")
    lines += g.tool("run_shell_command", cake, "Output: (empty)\nSignal: 9")
    lines += g.tool("run_shell_command", {**cake, "is_background": True})
    lines += g.tool("replace", {"file_path": "cake.py"}, status="error")
    lines += g.tool("run_shell_command", {"command": "python bake.py"}, told)
    again = lines[-1]
    read(store, g, *lines, *prompt(g, "Go on"), again)
    assert work(store) == FAILED


@pytest.mark.parametrize("version", [1, 2])
def test_opencode(store, bakery, version):
    with contextlib.closing(Database(store.home / "opencode.db", version)) as database:
        s = database.session(bakery)
        s.exchange("one")
        asked = s.user("Get the oven script running")
        shell = {1: "bash", 2: "shell"}[version]
        for tools in [
            [s.tool(shell, {"command": "python bake.py"}, TRACE, exit=1), s.tool(shell, {"command": "make UNKEPT"})],
            [s.tool(shell, {"command": "pip install pyyaml"}, "UNKEPT", exit=0)],
            [
                s.tool("edit", {s.file_argument: name}, error=error)
                for name, error in [("UNKEPT", "No"), ("src/oven.py", None)]
            ],
            [s.tool(shell, {"command": "python bake.py"}, exit=0)],
            [s.tool(shell, {"command": COMMIT}, "[oven 1a2b3c4] Read the oven settings", exit=0)],
            [s.tool("todowrite", {"todos": to_do_list("content", ["Tell the baker"], ["Find the cause"])})],
        ]:
            s.assistant(*tools)
            store.run("import", database.path)
        assert_repaired(store)
        assert work(store).count("Ran: pip install pyyaml") == 1
        s.remove_from(asked)
        s.exchange("two")
        store.run("import", database.path)
        assert work(store) == work(store, "fix") == []


@pytest.fixture
def workspace(store, bakery):
    storage = store.home / "workspaceStorage/ab12"
    save(storage / "workspace.json", [{"folder": bakery.as_uri()}])
    return storage


def test_vs_codes_chat(store, bakery, workspace):
    def tool(**details):
        return {"kind": "toolInvocationSerialized", "toolId": "tool", "toolSpecificData": details}

    def run(command, output="", **state):
        printed = {"text": output.replace("\n", "\r\n")}
        return tool(commandLine={"original": command}, terminalCommandState=state, terminalCommandOutput=printed)

    request = {"timestamp": START.timestamp() * 1000, "message": {"text": "Get it running"}, "response": []}
    path = save(workspace / "chatSessions/one.jsonl", [{"kind": 0, "v": {"sessionId": "one", "requests": [request]}}])
    for part in [
        run("python bake.py", TRACE, exitCode=1),
        run("make UNKEPT"),
        run("pip install pyyaml", "UNKEPT", exitCode=0),
        {"kind": "textEditGroup", "uri": {"path": str(bakery / "src/oven.py")}},
        run("python bake.py", exitCode=0),
        run(COMMIT, "[oven 1a2b3c4] Read the oven settings\n", exitCode=0),
        tool(todoList=to_do_list("title", ["Tell the baker"], ["Find the cause"])),
    ]:
        append(path, [{"kind": 2, "k": ["requests", 0, "response"], "v": [part]}])
        store.run("import", path)
    assert_repaired(store)
    assert work(store).count("Ran: pip install pyyaml") == 1


def test_vs_codes_transcript_has_edits_and_to_dos(store, bakery, workspace):
    v = Copilot(bakery)
    lines = [v.event("session.start", sessionId=v.id, vscodeVersion="1.110"), *prompt(v)]
    lines += v.tool("create_file", {"filePath": v.file("cake.py")}, error="No")
    lines += v.tool("replace_string_in_file", {"filePath": v.file("src/oven.py")})
    lines += v.tool("manage_todo_list", {"todoList": to_do_list("title", ["Tell the baker"], [])})
    store.run("import", save(workspace / f"GitHub.copilot-chat/transcripts/{v.id}.jsonl", lines))
    assert work(store) == ["Edited: src/oven.py", "To do: Tell the baker"]
    assert len(turns(store)) == 1
