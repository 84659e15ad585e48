"""The plug-in for OpenCode, under Node, against a driver that plays the documented interface of both versions."""

import contextlib
import json
import os
import sys

import pytest
from harness import BIN, REPO, Process, wait_until
from harness.capture import dialogue, said
from harness.hooks import make_repository
from harness.opencode import Database, OpenCode

SOURCE = REPO / "cli/editors/opencode_plugin.js"
PLACEHOLDER = '["remora", "hook", "opencode"]'
DATA = ".local/share/opencode"
RULE = "Never push straight to the release branch"
NOTE = "The invoice exporter gives up after MAX_EXPORT_RETRIES attempts"
QUESTION = "why does the invoice exporter ignore MAX_EXPORT_RETRIES?"
WARNING = "Amounts here are in cents"


def only_in(number):
    return pytest.mark.parametrize("version", [number])


@pytest.fixture(params=[1, 2])
def version(request):
    return request.param


@pytest.fixture
def folder(store):
    return make_repository(store.home / "café shop", "git@example.com:shop/api.git")


@pytest.fixture
def start(store, folder, version, tmp_path):
    """Starts OpenCode with an installed plug-in, or with one that runs `command`."""
    with contextlib.ExitStack() as running:

        def run(command=(BIN / "remora", "hook", "opencode"), plugin=None, **variables):
            if not plugin:
                plugin = tmp_path / "remora.js"
                plugin.write_text(SOURCE.read_text().replace(PLACEHOLDER, json.dumps([str(word) for word in command])))
            environment = store.environment(hook_deadline_ms=8000) | variables
            return running.enter_context(contextlib.closing(OpenCode(version, plugin, folder, environment)))

        yield run


@pytest.fixture
def memory(store, folder):
    shim = store.shim(folder=folder, project="auto")
    shim.store(RULE, kind="rule")
    shim.store(NOTE)
    shim.store(WARNING, kind="warning", files=["src/billing.cc"])
    return shim


@pytest.fixture
def database(store, version):
    with contextlib.closing(Database(store.home / DATA / "opencode.db", version)) as opened:
        yield opened


def edit(opencode, session, version):
    file = {"filePath": str(opencode.folder / "src/billing.cc")} if version == 1 else {"path": "src/billing.cc"}
    return opencode.tool(session, "edit", {**file, "oldString": "a", "newString": "b"})


# With Remora.


def test_set_up_installs_a_plug_in_that_works_and_undo_removes_it(machine, memory, start):
    assert SOURCE.read_text().count(PLACEHOLDER) == 1
    machine.setup("--host", "opencode")
    plugin = machine.home / ".config/opencode/plugins/remora.js"
    opencode = start(plugin=plugin, PATH="/nowhere")
    assert RULE in opencode.system(opencode.create())
    machine.undo("--host", "opencode")
    assert not plugin.exists()


def test_every_request_but_a_title_has_the_same_briefing(memory, start):
    opencode = start()
    session = opencode.create()
    assert opencode.system(session, "title") == ""
    briefing = opencode.system(session)
    assert briefing.count(RULE) == 1
    memory.store("Always sign the tags", kind="rule")
    assert [opencode.system(session, kind) for kind in ("context", "generate", "title")] == [briefing, briefing, ""]
    assert "Always sign the tags" in opencode.system(opencode.create("ses_next"))


def test_a_session_that_another_process_resumes_gets_the_whole_briefing(memory, start):
    for _ in range(2):  # OpenCode does not store system prompts.
        opencode = start()
        assert RULE in opencode.system(opencode.create())


def test_the_project_is_that_of_the_session(store, memory, start):
    opencode = start()
    other = make_repository(store.home / "other", "git@example.com:shop/other.git")
    assert RULE not in opencode.system(opencode.create(folder=other))


def test_a_memory_stays_with_the_prompt_that_brought_it(memory, start):
    opencode = start()
    session = opencode.create()
    opencode.prompt(session, "go on")
    stored = opencode.prompt(session, QUESTION)
    assert [part["text"] for part in stored if not part.get("synthetic")] == [QUESTION]
    opencode.prompt(session, QUESTION)
    request = opencode.request(session)
    first, (typed, brought), last = request["messages"]
    assert (first, typed, last) == (["go on"], QUESTION, [QUESTION])
    assert NOTE in brought
    assert opencode.request(session) == request


def test_a_compaction_renews_the_briefing_and_what_prompts_bring(memory, start):
    opencode = start()
    session = opencode.create()
    opencode.prompt(session, QUESTION)
    memory.store("Always sign the tags", kind="rule")
    opencode.compact(session)
    briefing = opencode.system(session)
    assert (briefing.count(RULE), briefing.count("Always sign the tags")) == (1, 1)
    opencode.prompt(session, QUESTION)
    latest = "".join(opencode.request(session)["messages"][-1])
    assert (NOTE in latest, RULE in latest) == (True, False)


def test_a_warning_follows_the_result_of_an_edit_once(memory, start, version):
    opencode = start()
    session = opencode.create()
    result = edit(opencode, session, version)
    assert result.startswith("Done.\n\n<remora-memory>")
    assert WARNING in result
    assert edit(opencode, session, version) == "Done."


def test_a_patch_and_a_read_bring_warnings_too(memory, start, version):
    opencode = start()
    patch = "*** Begin Patch\n*** Update File: src/billing.cc\n@@\n-a\n+b\n*** End Patch"
    tool, argument = {1: ("apply_patch", "filePath"), 2: ("patch", "path")}[version]
    assert WARNING in opencode.tool(opencode.create("ses_patch"), tool, {"patchText": patch})
    assert WARNING in opencode.tool(opencode.create("ses_read"), "read", {argument: "src/billing.cc"})


def test_a_command_brings_the_rule_that_names_it(store, memory, start, version, folder):
    store.run("store", "Never run git push --force", "--kind", "rule", folder=folder)
    opencode = start()
    session, tool = opencode.create(), {1: "bash", 2: "shell"}[version]
    assert opencode.tool(session, tool, {"command": "git status"}) == "Done."
    assert "Never run git push --force" in opencode.tool(session, tool, {"command": "git push -f"})


def test_a_subagent_gets_the_rules_and_warnings_and_leaves_its_parent_as_it_was(memory, start, version):
    opencode = start()
    parent = opencode.create()
    opencode.prompt(parent, QUESTION)
    assert WARNING in edit(opencode, parent, version)
    child = opencode.create("ses_child", parent=parent)
    opencode.prompt(child, QUESTION)
    assert RULE in opencode.system(child)
    assert opencode.request(child)["messages"] == [[QUESTION]]
    assert WARNING in edit(opencode, child, version)
    opencode.prompt(parent, QUESTION)
    assert opencode.request(parent)["messages"][-1] == [QUESTION]


def test_an_idle_session_is_captured_without_what_was_injected(store, memory, start, database, folder):
    database.session(folder).exchange("elsewhere")
    stored = database.session(folder)
    opencode = start()
    session = opencode.create(stored.id)
    stored.user(*opencode.prompt(session, QUESTION))
    stored.assistant(stored.tool("edit", {}, edit(opencode, session, database.version)), "It reads the limit once.")
    opencode.idle(session)
    wait_until(lambda: len(said(store)) >= 2, "the session is captured")
    assert dialogue(store) == [("user", QUESTION), ("assistant", "It reads the limit once.")]
    stored.exchange("more")
    opencode.finish(session)
    wait_until(lambda: len(said(store)) >= 4, "the last turn is captured")
    assert said(store, conversation=session)[2:] == ["Ask more", "Answer more"]


def test_a_session_is_captured_when_it_is_compacted(store, memory, start, database, folder):
    stored = database.session(folder)
    stored.exchange("one")
    opencode = start()
    opencode.compact(opencode.create(stored.id))
    wait_until(lambda: said(store) == ["Ask one", "Answer one"], "the session is captured")


def test_two_sessions_that_end_together_are_both_captured(store, memory, start, database, folder):
    opencode = start()
    sessions = [database.session(folder) for _ in range(2)]
    for stored in sessions:
        opencode.request(opencode.create(stored.id))
        stored.exchange(stored.id)
    for stored in sessions:
        opencode.idle(stored.id)
    wait_until(lambda: len(said(store)) == 4, "both are captured")


# With a stand-in for the command.


class Recorder:
    """A command that notes each event, then runs the Python of `ending`."""

    ANSWER = "print(json.dumps({'hookSpecificOutput': {'additionalContext': 'For ' + event['hook_event_name']}}))"

    def __init__(self, folder, ending=ANSWER):
        self.log = folder / "events.jsonl"
        self.log.touch()
        script = f"""import json, os, sys, time
event = json.load(sys.stdin)
with open(sys.argv[1], "a") as log:
    log.write(json.dumps({{**event, "pid": os.getpid()}}) + "\\n")
{ending}"""
        self.command = [sys.executable, "-ISc", script, self.log]

    def events(self, *fields):
        events = [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]
        return [tuple(event.get(field) for field in fields) for event in events]

    def names(self):
        return [name for (name,) in self.events("hook_event_name")]


@pytest.fixture
def recorder(tmp_path):
    return Recorder(tmp_path)


def test_the_events_of_a_session(store, start, recorder, folder):
    opencode = start(recorder.command)
    session = opencode.create()
    opencode.prompt(session, "Grüße 🌊")
    opencode.request(session)
    for tool in ("read", "bash", "shell", "grep", "remora_store"):
        opencode.tool(session, tool, {"n": 1})
    opencode.compact(session)
    opencode.request(session)
    opencode.idle(opencode.create("ses_of_another_instance"))
    opencode.idle(session)
    opencode.close()
    assert recorder.events("hook_event_name", "source", "prompt", "tool_name", "tool_input") == [
        ("SessionStart", "startup", None, None, None),
        ("UserPromptSubmit", None, "Grüße 🌊", None, None),
        *(("PostToolUse", None, None, tool, {"n": 1}) for tool in ("read", "bash", "shell")),
        ("PreCompact", None, None, None, None),
        ("SessionStart", "compact", None, None, None),
        ("Stop", None, None, None, None),
    ]
    place = (session, None, str(folder), str(store.home / DATA / "opencode.db"))
    assert set(recorder.events("session_id", "agent_id", "cwd", "transcript_path")) == {place}


def test_a_subagent_at_any_depth_is_named_beside_the_conversation(start, recorder):
    opencode = start(recorder.command)
    child = opencode.create("ses_grandchild", parent=opencode.create("ses_child", parent=opencode.create()))
    opencode.prompt(child, "Look around")
    opencode.tool(child, "write", {})
    opencode.compact(child)
    opencode.idle(child)
    opencode.close()
    assert sorted(recorder.names()) == ["PostToolUse", "SessionStart"]
    assert set(recorder.events("session_id", "agent_id")) == {("ses_main", child)}


def test_a_session_that_cannot_be_described_has_the_folder_of_the_plug_in(start, recorder, folder):
    opencode = start(recorder.command)
    assert opencode.system(opencode.create(folder="/elsewhere", lost=True)) == "For SessionStart"
    assert recorder.events("cwd") == [(str(folder),)]


@only_in(1)
def test_a_prompt_is_only_what_was_typed(start, recorder):
    opencode = start(recorder.command)
    session = opencode.create()
    extra = [
        {"type": "text", "text": "The attached file", "synthetic": True},
        {"type": "text", "text": "A notice", "ignored": True},
        {"type": "file", "url": "file:///a.png"},
    ]
    opencode.prompt(session, "The template, on rye", command={"command": "review", "arguments": "rye"})
    opencode.prompt(session, "The template", command={"command": "init", "arguments": ""})
    opencode.prompt(session, "", extra)
    added = opencode.prompt(session, "See this", extra)[-1]
    assert recorder.events("prompt")[1:] == [("/review rye",), ("See this",)]
    assert (added["type"], added["text"], added["synthetic"]) == ("text", "For UserPromptSubmit", True)


@only_in(2)
def test_a_result_of_any_form_is_kept_and_a_failed_call_is_not_reported(start, recorder):
    opencode = start(recorder.command)
    session = opencode.create()
    assert opencode.tool(session, "edit", {}, outcome={"status": "error", "error": {"message": "No"}}) == "No"
    assert recorder.names() == []
    for result, shown in [({"content": "Yes"}, "Yes"), ({"output": "Yes"}, "Yes"), ({"output": [1]}, "[1]")]:
        outcome = {"status": "completed", "result": result}
        assert opencode.tool(session, "edit", {}, outcome=outcome) == f"{shown}\n\nFor PostToolUse"


@only_in(2)
@pytest.mark.parametrize("event", ["session.idle", "session.execution.failed", "session.execution.interrupted"])
def test_every_end_of_a_turn_is_a_stop(start, recorder, event):
    opencode = start(recorder.command)
    opencode.request(session := opencode.create())
    opencode.idle(session, event)
    opencode.close()
    assert recorder.names() == ["SessionStart", "Stop"]


@only_in(1)
@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, f"~/{DATA}/opencode-local.db"),
        ({"XDG_DATA_HOME": "~/data"}, "~/data/opencode/opencode.db"),
        ({"OPENCODE_DB": "work.db"}, f"~/{DATA}/work.db"),
        ({"OPENCODE_DB": "~/work.db"}, "~/work.db"),
        ({"OPENCODE_DB": ":memory:"}, None),
    ],
)
def test_the_database_is_the_one_in_use(store, start, recorder, variables, expected):
    def expand(value):
        return value and value.replace("~", str(store.home))

    (store.home / DATA).mkdir(parents=True)
    for age, name in enumerate(["opencode-local.db", "opencode.db", "opencode-local.db-wal", "opencode.db.bak"], 1):
        (store.home / DATA / name).touch()
        os.utime(store.home / DATA / name, (age, age))
    opencode = start(recorder.command, **{name: expand(value) for name, value in variables.items()})
    opencode.request(opencode.create())
    assert recorder.events("transcript_path") == [(expand(expected),)]


def assert_goes_on_unchanged(opencode):
    session = opencode.create()
    assert [part["text"] for part in opencode.prompt(session, QUESTION)] == [QUESTION]
    assert opencode.request(session) == {"system": ["You are OpenCode."], "messages": [[QUESTION]]}
    assert opencode.tool(session, "write", {"content": "x" * 1_000_000}) == "Done."
    opencode.compact(session)
    return session


@pytest.mark.parametrize(
    "script",
    [
        None,
        "exit 0",
        """echo '{"hookSpecificOutput": {"additionalContext": "half done"}}'; exit 2""",
        "echo nonsense",
        "echo null",
        """echo '{"hookSpecificOutput": {"additionalContext": 7}}'""",
        "kill -9 $$",
        "exec /usr/bin/yes",
    ],
)
def test_a_missing_or_failing_command_changes_nothing(start, script):
    opencode = start(["/bin/sh", "-c", script] if script else ["/nowhere/remora"])
    opencode.idle(assert_goes_on_unchanged(opencode))


def test_a_briefing_that_failed_is_asked_for_again(start, tmp_path):
    recorder = Recorder(tmp_path, f"if len(open(sys.argv[1]).readlines()) == 1: sys.exit(1)\n{Recorder.ANSWER}")
    opencode = start(recorder.command)
    session = opencode.create()
    assert [opencode.system(session) for _ in range(3)] == ["", "For SessionStart", "For SessionStart"]
    assert recorder.names() == ["SessionStart"] * 2


def test_a_command_that_hangs_is_ended_and_waited_for_only_once(start, tmp_path):
    recorder = Recorder(tmp_path, "if event['hook_event_name'] != 'Stop': time.sleep(150)")
    opencode = start(recorder.command)
    session = assert_goes_on_unchanged(opencode)
    [(pid,)] = recorder.events("pid")
    with contextlib.suppress(ProcessLookupError):
        Process(pid).wait()
    opencode.idle(session)
    opencode.close()
    assert recorder.names() == ["SessionStart", "Stop"]
