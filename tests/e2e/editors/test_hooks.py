"""What each editor's events bring."""

import json
import time

import pytest
from harness import REPO, contents, wait_until
from harness.hooks import HOSTS, Editor, make_repository, text_of

SAMPLES = REPO / "../shared/hosts/samples/hooks"
RULE = "Never push straight to the release branch"
NOTE = "The invoice exporter gives up after MAX_EXPORT_RETRIES attempts"
QUESTION = "why does the invoice exporter ignore MAX_EXPORT_RETRIES?"
WARNING = "Amounts here are in cents"

every_host = pytest.mark.parametrize("host", HOSTS)


@pytest.fixture
def folder(store):
    return make_repository(store.home / "café shop", "git@example.com:shop/api.git")


@pytest.fixture
def memory(store, folder):
    shim = store.shim(folder=folder, project="auto")
    shim.store(RULE, kind="rule")
    shim.store(NOTE)
    shim.store(WARNING, kind="warning", files=["src/billing.cc"])
    return shim


@pytest.fixture
def editor(store, folder, memory, request):
    """Of the test's `host`, if it has one."""
    return Editor(store, request.getfixturevalue("host") if "host" in request.fixturenames else "claude-code", folder)


@every_host
def test_each_injecting_event_answers_in_its_hosts_shape(editor, host):
    assert WARNING in editor.edit("src/billing.cc")
    assert NOTE in editor.prompt(QUESTION)
    assert RULE in editor.start()


@every_host
def test_with_nothing_to_say_nothing_is_said(store, folder, host):
    editor = Editor(store, host, folder)
    said = [editor.start(), editor.prompt(QUESTION), editor.edit("a.cc"), editor.stop(), editor.compact(), editor.end()]
    assert not any(said)
    assert editor.send("AnEventOfNextYear", prompt=QUESTION) == ""
    assert not (store.home / ".remora/hook-fault").exists()


@pytest.mark.parametrize("host", [host for host in HOSTS if host != "copilot-cli"])
@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample payloads are not in ../shared/hosts/samples/hooks")
def test_every_sample_payload_gets_a_valid_reply(store, shim, host):
    shim.store(RULE, kind="rule")
    editor = Editor(store, host, hook_ask_summary=True, capture=False)
    for line in (SAMPLES / f"{host}.jsonl").read_bytes().splitlines():
        payload = json.loads(line)
        event = payload.get("hook_event_name") or payload["hookEventName"]
        text = text_of(host, event, editor.run(line))
        assert (RULE in text) or event.lower() != "sessionstart"
        assert not (text and payload.get("stop_hook_active"))
        assert not (store.home / ".remora/hook-fault").exists()


# Events that the editors send and Remora has no use for.
UNUSED_EVENTS = {
    "claude-code": ["PostToolUse", "PostToolUseFailure", "SubagentStop", "PostCompact"],
    "codex": ["PostToolUse"],
    "copilot-cli": ["PostToolUse"],
    "cursor": ["afterAgentResponse"],
    "gemini-cli": ["BeforeModel"],
    "vscode": ["PostToolUse"],
}


@every_host
def test_a_whole_conversation_with_fields_of_every_type_gets_valid_replies(store, folder, memory, host):
    editor = Editor(store, host, folder, hook_ask_summary=True, capture=False)
    editor.transcript = store.home / "not written yet.jsonl"
    extra = {"model": "m", "duration_ms": 12, "user_email": None, "attachments": [], "tool_response": {"ok": True}}
    assert RULE in editor.start(**extra)
    assert NOTE in editor.prompt(QUESTION, **extra)
    assert WARNING in editor.edit("src/billing.cc", **extra)
    for event in UNUSED_EVENTS[host]:
        assert editor.send(event, **extra) == ""
    assert editor.stop(again=True) == ""
    assert "archive_episode" in editor.stop()
    assert editor.send("compact", trigger="auto", custom_instructions=None, **extra) == ""
    assert editor.send("end", reason="other", **extra) == ""
    assert not (store.home / ".remora/hook-fault").exists()


def test_vscode_may_spell_its_fields_in_camel_case(store, folder, memory):
    def send(event, **fields):
        payload = {"hookEventName": event, "sessionId": "one", "cwd": str(folder), "transcript_path": None, **fields}
        return text_of("vscode", event, Editor(store, "vscode").run(json.dumps(payload).encode()))

    assert RULE in send("SessionStart", source="new")
    assert [NOTE in send("UserPromptSubmit", prompt=QUESTION) for _ in range(2)] == [True, False]


# Prompts.


@every_host
def test_a_memory_comes_once_and_again_after_a_compaction(editor, host):
    assert RULE in editor.start()
    assert [NOTE in editor.prompt(QUESTION) for _ in range(10)] == [True] + 9 * [False]
    assert editor.compact() == ""
    after = [editor.start("compact")] if host in ("claude-code", "codex") else []
    after += [editor.prompt(QUESTION) for _ in range(3)]
    assert "".join(after).count(NOTE) == 1
    assert "".join(after).count(RULE) == (0 if host in ("cursor", "copilot-cli") else 1)  # They keep the briefing.


def test_gemini_announces_a_compaction_before_every_request_and_is_not_believed(store, folder, memory):
    editor = Editor(store, "gemini-cli", folder)
    editor.start()
    assert NOTE in editor.prompt(QUESTION)
    editor.compact("auto")
    assert editor.prompt(QUESTION) == ""


def test_a_resumed_conversation_keeps_what_it_was_given_and_a_cleared_one_does_not(editor):
    assert NOTE in editor.prompt(QUESTION)
    assert RULE in editor.start("resume")
    assert editor.prompt(QUESTION) == ""
    editor.start("clear")
    assert NOTE in editor.prompt(QUESTION)


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_resumed_conversation_gets_only_what_is_new(editor, memory, store, host):
    memory.call("update_profile", profile="Works on billing")
    edited = memory.store("Sign the tags", kind="rule")
    assert all(text in editor.start() for text in (RULE, "Works on billing"))
    store.stop()
    assert editor.start("resume") == ""
    memory.store("Squash before merging", kind="rule")
    memory.call("update_memory", memory_id=edited, content="Sign the tags with the team's key")
    added = editor.start("resume")
    assert [text in added for text in ("Squash", "team's key", RULE, "Works on billing")] == [True, True, False, False]
    assert editor.start("resume") == ""
    assert RULE in editor.start("compact")


def test_resuming_brings_a_new_persona_and_not_what_the_budget_left_out(store, folder, memory):
    for number in range(40):
        memory.store(f"Check the ledger of branch office {number} before a release", kind="rule")
    editor = Editor(store, folder=folder, brief_tokens=200)
    assert "left out" in editor.start()
    assert editor.start("resume") == ""
    persona = store.run_json("persona", "use", "blunt")["path"]
    (store.home / persona).write_text("Be blunt.")
    assert ["Be blunt." in editor.start("resume") for _ in range(2)] == [True, False]


def test_an_editor_that_may_not_keep_the_briefing_gets_all_of_it_on_resuming(store, folder, memory):
    editor = Editor(store, "gemini-cli", folder)
    assert RULE in editor.start()
    assert RULE in editor.start("resume")


def test_what_claude_code_was_given_after_its_last_reply_comes_again(editor, memory):
    assert RULE in editor.start()
    time.sleep(2)
    memory.store("Squash before merging", kind="rule")
    assert "Squash" in editor.start("resume")
    again = editor.start("resume", seconds_since_last_response=2)
    assert ("Squash" in again, RULE in again) == (True, False)


@pytest.mark.parametrize(
    ("lines", "briefed"),
    [
        ([{"id": "one"}, {"role": "developer"}], True),
        ([{"id": "one"}, {"role": "assistant"}], False),
        ([{"id": "one", "history_base": {"thread_id": "one"}}], False),
    ],
)
def test_codex_is_briefed_anew_when_all_has_been_rolled_back(store, folder, memory, lines, briefed):
    editor = Editor(store, "codex", folder)
    assert RULE in editor.start()
    editor.transcript = store.home / "rollout.jsonl"
    editor.transcript.write_text("".join(json.dumps({"payload": line}) + "\n" for line in lines))
    assert (RULE in editor.start("resume")) == briefed


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_a_fork_holds_what_its_origin_did(store, folder, memory, host):
    origin, fork = Editor(store, host, folder), Editor(store, host, folder)
    assert RULE in origin.start()
    assert NOTE in origin.prompt(QUESTION)
    memory.store("Squash before merging", kind="rule")
    fork.transcript = store.home / "fork.jsonl"
    line = {"forkedFrom": {"sessionId": origin.conversation}}
    if host == "codex":
        line = {"payload": {"forked_from_id": origin.conversation}}
    fork.transcript.write_text("{}\n" + json.dumps(line) + "\n")
    added = fork.start("fork")
    assert ("Squash" in added, RULE in added) == (True, False)
    assert [fork.prompt(QUESTION), fork.start("resume")] == ["", ""]
    assert "Squash" in origin.start("resume")


@pytest.mark.parametrize("host", ["claude-code", "codex", "vscode", "copilot-cli"])
def test_a_subagent_gets_only_the_rules_and_leaves_its_parent_as_it_was(editor, memory, host):
    memory.store("The refund path is half done", kind="thread")
    memory.call("update_profile", profile="Works on billing")
    assert "refund path" in editor.start()
    assert NOTE in editor.prompt(QUESTION)
    if host == "copilot-cli":
        payload = {"sessionId": editor.conversation, "cwd": str(editor.folder), "agentName": "explore"}
        text = text_of(host, "SubagentStart", editor.run(json.dumps(payload).encode()))
    else:
        text = editor.send("SubagentStart", agent_id="a1", agent_type="Explore")
    assert [part in text for part in (RULE, "refund path", "Works on billing")] == [True, False, False]
    assert editor.prompt(QUESTION) == ""


def test_what_gemini_puts_before_a_prompt_is_no_part_of_it(store, folder, memory):
    editor = Editor(store, "gemini-cli", folder)
    context = "<hook_context>&lt;remora-memory&gt;{}&lt;/remora-memory&gt;</hook_context>\n\n"
    assert editor.prompt(context.format(QUESTION) + "Tell me a joke about penguins") == ""
    assert NOTE in editor.prompt(context.format("Other words. " * 100) + QUESTION + " " * 1000)


def test_copilot_clis_prompt_is_answered_once_at_the_next_event_that_takes_context(store, folder, memory):
    editor = Editor(store, "copilot-cli", folder)
    editor.send("prompt", prompt=QUESTION)  # It sends the first before the start.
    first = editor.start("new")
    assert (first.count(RULE), first.count(NOTE)) == (1, 1)

    editor = Editor(store, "copilot-cli", folder)
    editor.send("prompt", prompt=QUESTION)
    assert editor.prompt("Tell me a joke about penguins") == ""
    editor.send("prompt", prompt=QUESTION)
    both = editor.edit("src/billing.cc")
    assert (both.count(WARNING), both.count(NOTE)) == (1, 1)
    assert editor.tool("bash", {}) == ""
    assert [call["host"] for call in store.status()["editors"]] == ["copilot-cli"]


@pytest.mark.parametrize(
    ("host", "tool", "allowed"),
    [
        ("copilot-cli", "remora-store", True),
        ("copilot-cli", "remora-recall", True),
        ("copilot-cli", "remora-delete_memory", False),
        ("copilot-cli", "remora-resume_persistence", False),
        ("copilot-cli", "remora-other-store", False),
        ("copilot-cli", "store", False),
        ("copilot-cli", "bash", False),
        ("vscode", "remora-store", False),
    ],
)
def test_a_hook_allows_only_our_safe_tools_and_only_in_copilot_cli(store, host, tool, allowed):
    editor = Editor(store, host)
    output = editor.run(json.dumps(editor.payload("tool", tool_name=tool, tool_input={})).encode())
    assert json.loads(output or "{}") == ({"permissionDecision": "allow"} if allowed else {})


def test_a_prompt_does_not_repeat_the_briefing(editor, memory):
    memory.store("Run LINT_ALL_FILES before a commit", kind="rule")
    assert "LINT_ALL_FILES" in editor.start()
    assert editor.prompt("do I run LINT_ALL_FILES before a commit?") == ""


def test_only_a_persons_prompt_brings_memories(editor):
    assert editor.prompt(QUESTION, source="loop_wakeup") == ""
    assert editor.prompt(f"<task-notification>{QUESTION}</task-notification>") == ""
    assert editor.prompt(f"<remora-memory>{QUESTION}</remora-memory>") == ""
    assert editor.prompt(QUESTION, agent_id="a1", agent_type="Explore") == ""
    assert NOTE in editor.prompt(f"<canvas> {QUESTION}", source="user", agent_type="reviewer")


def test_the_question_after_a_huge_paste_is_answered(editor):
    assert NOTE in editor.prompt("ログ 🐟 line\n" * 50_000 + QUESTION)
    assert editor.prompt("x" * 10_000_000) == ""


def test_the_end_of_a_long_private_span_is_not_embedded(store, embedder, shim):
    shim.store(NOTE)
    Editor(store).prompt(f"{'preamble ' * 100}<private>{'hush ' * 500}</private> {QUESTION}")
    assert any(QUESTION in text for text in embedder.received)
    assert not any("hush" in text for text in embedder.received)


def test_the_number_of_memories_on_a_prompt_is_a_setting(store, folder, memory):
    for reason in ("on weekends", "for refunds", "in the sandbox", "when the ledger is locked"):
        memory.store(f"The invoice exporter will ignore MAX_EXPORT_RETRIES {reason}")
    counts = [Editor(store, folder=folder, hook_memories=n).prompt(QUESTION).count("mem:") for n in (0, 1, None)]
    assert counts == [0, 1, 3]


def test_with_the_real_model_a_prompt_gets_what_helps_or_nothing(store, local_model, shim):
    answers = {
        "Which port does the staging database listen on?": "The staging database listens on port 6543",
        "how do I regenerate the API client after changing the spec": "After editing the OpenAPI spec, regenerate the "
        "API client with make client",
        "the login test is flaky again, any idea why?": "The login test is flaky because it depends on the wall clock",
    }
    for text in [*answers.values(), "Invoices are rounded half to even", "Maren owns the search service"]:
        shim.store(text)
    shim.wait_for_queue()
    for question, answer in answers.items():
        text = Editor(store).prompt(question)
        assert answer in text
        assert text.count("mem:") == 1
    for idle in ("yes", "thanks, go on", "Write a haiku about autumn", "rename this variable to total", "run the test"):
        assert Editor(store).prompt(idle) == "", idle


# Edits.


@every_host
def test_a_warning_comes_once_and_only_for_its_file(editor, host):
    assert editor.edit("src/other.cc") == ""
    assert WARNING in editor.edit("src/../src/billing.cc")
    assert editor.edit("src/billing.cc") == ""


def test_a_warning_may_name_a_glob_or_an_absolute_path(editor, memory, folder):
    memory.store("These are generated", kind="warning", files=["gen/**/*.pb.h"])
    memory.store("Keep this sorted", kind="warning", files=[str(folder / "words.txt")])
    assert memory.memories()[0]["files"] == ["words.txt"]
    assert "These are generated" in editor.edit("gen/v1/deep/shop.pb.h")
    assert "Keep this sorted" in editor.edit("words.txt")


def test_every_file_of_a_patch_counts_but_none_in_its_text(store, folder, memory):
    for name in ("added", "deleted", "moved", "quoted"):
        memory.store(f"Mind the {name} one", kind="warning", files=[f"src/{name} file.cc"])
    patch = [
        "*** Begin Patch",
        "*** Add File: added file.cc",
        "+*** Update File: quoted file.cc",
        f"*** Delete File: {folder}/src/deleted file.cc",
        "*** Update File: billing.cc",
        "*** Move to: moved file.cc",
        "*** End Patch",
    ]
    text = Editor(store, "codex", folder / "src").tool("apply_patch", {"command": "\r\n".join(patch)})
    assert all(word in text for word in ("added one", "deleted one", "moved one", WARNING))
    assert "quoted one" not in text


@pytest.mark.parametrize(
    ("host", "tool", "arguments", "warns"),
    [
        ("claude-code", "Write", {"file_path": "src/billing.cc"}, True),
        ("claude-code", "NotebookEdit", {"notebook_path": "src/billing.cc"}, True),
        ("claude-code", "Read", {"file_path": "src/billing.cc"}, False),
        ("claude-code", "Edit", "src/billing.cc", False),
        ("codex", "Bash", {"command": "cat src/billing.cc"}, False),
        ("copilot-cli", "create", {"path": "src/billing.cc"}, True),
        ("copilot-cli", "Edit", "*** Begin Patch\n*** Update File: src/billing.cc\n", True),
        ("copilot-cli", "view", {"path": "src/billing.cc"}, False),
        ("cursor", "Read", {"path": "src/billing.cc"}, True),
        ("cursor", "Grep", {"path": "src/billing.cc"}, False),
        ("gemini-cli", "read_file", {"file_path": "src/billing.cc"}, True),
        ("vscode", "editFiles", {"files": ["a.cc", "src/billing.cc"]}, True),
        ("vscode", "multi_replace_string_in_file", {"replacements": [{"filePath": "src/billing.cc"}]}, True),
        ("vscode", "apply_patch", {"input": "*** Begin Patch\n*** Update File: src/billing.cc\n"}, True),
        ("vscode", "read_file", {"filePath": "src/billing.cc"}, False),
    ],
)
def test_which_tools_bring_a_warning(editor, host, tool, arguments, warns):
    assert (WARNING in editor.tool(tool, arguments)) == warns


def test_a_subagent_is_warned_without_using_up_its_parents_warning(editor):
    assert WARNING in editor.edit("src/billing.cc", agent_id="a1")
    assert editor.edit("src/billing.cc", agent_id="a1") == ""
    assert WARNING in editor.edit("src/billing.cc")


# Stopping.


@every_host
def test_a_summary_is_asked_for_once_and_only_if_wanted(store, shim, host):
    shim.store(NOTE)
    editor = Editor(store, host, hook_ask_summary=True)
    editor.start()
    editor.prompt(QUESTION)
    assert Editor(store, host, conversation=editor.conversation).stop() == ""
    assert editor.stop(again=True) == ""
    assert "archive_episode" in editor.stop()
    assert editor.stop() == ""


def test_no_summary_is_asked_of_an_aborted_turn_or_a_nameless_conversation(store, memory):
    assert Editor(store, "cursor", hook_ask_summary=True).send("stop", status="aborted", loop_count=0) == ""
    assert Editor(store, conversation=" ", hook_ask_summary=True).stop() == ""


@pytest.mark.parametrize("moment", ["stop", "compact", "end"])
def test_the_transcript_is_captured(editor, memory, moment):
    editor.say("Move the exporter to queue workers", "It now runs on queue workers.")
    assert editor.send(moment) == ""
    turns = wait_until(lambda: memory.memories(tier="turn"), "the turns are stored")
    assert contents(turns) == ["It now runs on queue workers.", "Move the exporter to queue workers"]
    assert {turn["project_id"] for turn in turns} == {"example.com/shop/api"}


# Hosts that run Claude Code's hooks.


@pytest.mark.parametrize(
    ("host", "own_hooks"), [("cursor", ".cursor/hooks.json"), ("vscode", ".copilot/hooks/remora.json")]
)
def test_a_borrowed_hook_answers_in_the_borrowers_shape_unless_it_has_its_own(store, folder, memory, host, own_hooks):
    def borrower():
        editor = Editor(store, host, folder, hook_ask_summary=True)
        editor.command = ["hook", "claude-code"]
        editor.transcript = store.home / "GitHub.copilot-chat/transcripts/1.jsonl" if host == "vscode" else None
        return editor

    editor = borrower()
    assert RULE in editor.start()
    assert NOTE in editor.prompt(QUESTION)
    assert "archive_episode" in editor.stop()

    (store.home / own_hooks).parent.mkdir(parents=True)
    (store.home / own_hooks).write_text(json.dumps({"hooks": {"any": [{"command": f"/opt/remora hook {host}"}]}}))
    editor = borrower()
    assert [editor.start(), editor.prompt(QUESTION), editor.stop()] == ["", "", ""]
    editor.command = ["hook", host]
    assert NOTE in editor.prompt(QUESTION)
