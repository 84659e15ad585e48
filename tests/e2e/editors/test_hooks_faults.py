"""A hook exits with 0 and says nothing wrong, whatever it is given and whatever state the service is in."""

import contextlib
import datetime
import fcntl
import json
import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import BIN, PATIENCE, contents, wait_until
from harness.hooks import HOSTS, Editor, text_of

RULE = "Never push straight to the release branch"
NOTE = "The invoice exporter gives up after MAX_EXPORT_RETRIES attempts"
QUESTION = "why does the invoice exporter ignore MAX_EXPORT_RETRIES?"


def fault(store):
    """The host and the cause."""
    [line] = (store.home / ".remora/hook-fault").read_text().splitlines()
    time, host, cause = line.split("\t")
    assert datetime.datetime.fromisoformat(time).tzinfo
    return host, cause


def drained(store):
    """A worker that outlived its test would start a service again."""
    wait_until(lambda: not any((store.home / ".remora/spool").iterdir()), "the spool is empty")


@contextlib.contextmanager
def mute_service():
    """The address of something that takes connections and never replies."""
    with socket.create_server(("127.0.0.1", 0), backlog=512) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"


@contextlib.contextmanager
def held_store(store):
    """While this lasts, a service cannot finish starting."""
    store.database.parent.mkdir(exist_ok=True)
    with store.database.with_name("memory.db.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextlib.contextmanager
def open_hook(editor):
    """A hook whose input stays open."""
    command = [BIN / "remora", *editor.command]
    with subprocess.Popen(command, env=editor.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        try:
            yield hook
        finally:
            hook.kill()


# The command line and the settings.


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["hook"], "name the editor"),
        (["hook", "emacs"], "unknown argument emacs"),
        (["hook", "codex", "cursor"], "unknown argument cursor"),
        (["hook", "codex", "--colour=red"], "unknown argument --colour"),
        (["--colour", "hook", "codex"], "unknown argument --colour"),
        (["--colour", "red", "hook", "codex"], "unknown argument --colour"),
        (["--agent", "hook", "codex"], "--agent needs a value"),
        (["hook", "codex", "--agent"], "--agent needs a value"),
        (["hook", "codex", "--hook-deadline-ms", "soon"], "not a number"),
    ],
)
def test_a_usage_error_is_noted_and_blocks_nothing(store, command, cause):
    editor = Editor(store, "codex")
    editor.command = command
    assert editor.start() == ""
    assert cause in fault(store)[1]
    assert not store.database.exists()


def test_flags_may_stand_before_or_after_the_command(store, shim, make_store):
    shim.store(RULE, kind="rule", agent_id="hook")
    editor = Editor(make_store("elsewhere"))
    home = str(store.home / ".remora")
    for editor.command in (
        ["--home", home, "--agent", "hook", "hook", "claude-code"],
        ["--json", "hook", f"--home={home}", "claude-code", "--agent", "hook"],
    ):
        assert RULE in editor.start()


def test_the_word_hook_in_another_command_is_no_hook(store):
    assert store.run_json("store", "hook", "cursor")["result"] == "stored"
    assert not store.run_json("--agent", "hook", "recall", "cursor")["messages"]
    assert "gemini-cli" in store.run("hook", "--help").stdout


@pytest.mark.parametrize("host", HOSTS)
def test_a_broken_config_file_is_noted_until_it_is_mended(store, host):
    config = store.home / ".remora/config.toml"
    config.parent.mkdir()
    config.write_text("capture_exclude = secret-project\n")
    editor = Editor(store, host)
    assert editor.prompt("a private thought") == ""
    assert fault(store)[0] == host
    assert "config.toml: line 1" in fault(store)[1]
    config.unlink()
    assert editor.prompt("a private thought") == ""
    assert not config.with_name("hook-fault").exists()


def test_a_config_file_that_never_opens_does_not_hold_the_hook(store):
    config = store.home / ".remora/config.toml"
    config.parent.mkdir()
    os.mkfifo(config)
    assert Editor(store, hook_deadline_ms=200).start() == ""
    config.unlink()
    assert "the settings" in fault(store)[1]


# The input.


@pytest.mark.parametrize(
    "data",
    [b"", b"\n", b'{"hook_event_name": "UserPromptSubmit", "prompt": "a private th', b"[]", b"{}", b"\xff\x00", b"}"],
)
def test_an_unreadable_event_is_noted_without_its_text(store, data):
    assert Editor(store).run(data) == ""
    assert "event" in fault(store)[1]
    assert store.files_holding("private") == []
    assert not store.database.exists()


def test_fields_of_the_wrong_type_count_as_missing(store, shim):
    shim.store(RULE, kind="rule")
    for wrong in (None, 7, [], [7], {"a": {}}):
        fields = dict.fromkeys(["session_id", "cwd", "transcript_path", "workspace_roots", "agent_id"], wrong)
        editor = Editor(store)
        assert RULE in editor.start(wrong, **fields)
        assert [editor.prompt(wrong, **fields), editor.tool(wrong, wrong), editor.send("stop", **fields)] == 3 * [""]


def test_broken_text_and_deep_arguments_are_read(store, shim):
    shim.store(NOTE)
    editor = Editor(store)
    data = json.dumps(editor.payload("prompt", prompt=f'\ud83d BAD "}}\\ {QUESTION}', deep="DEEP"), indent=2).encode()
    data = b"\xef\xbb\xbf" + data.replace(b"BAD", b"\xff").replace(b'"DEEP"', b"[" * 9999 + b"]" * 9999)
    assert NOTE in text_of("claude-code", "UserPromptSubmit", editor.run(data.replace(b"\n", b"\r\n")))


def test_a_whole_event_is_answered_though_the_input_stays_open(store, shim):
    shim.store(RULE, kind="rule")
    editor = Editor(store)
    with open_hook(editor) as hook:
        hook.stdin.write(json.dumps(editor.payload("start")).encode())
        hook.stdin.flush()
        assert hook.wait(PATIENCE) == 0
        assert RULE in hook.stdout.read().decode()


def test_input_that_never_comes_does_not_hold_the_hook(store):
    with open_hook(Editor(store, hook_deadline_ms=1000)) as hook:
        assert hook.wait(PATIENCE) == 0
        assert hook.stdout.read() == b""
    assert "standard input" in fault(store)[1]


def test_a_host_that_has_stopped_listening_is_no_failure(store, shim):
    shim.store(RULE, kind="rule")
    editor = Editor(store)
    with open_hook(editor) as hook:
        hook.stdout.close()
        hook.stdin.write(json.dumps(editor.payload("start")).encode())
        hook.stdin.close()
        assert hook.wait(PATIENCE) == 0


def test_blank_ids_do_not_merge_conversations(store, shim):
    shim.store(NOTE)
    for conversation in ("", "", " ", " "):
        assert NOTE in Editor(store, conversation=conversation).prompt(QUESTION)


def test_an_overlong_id_still_names_its_conversation(store, shim):
    shim.store(NOTE)
    said = [Editor(store, conversation="x" * 999 + end).prompt(QUESTION) for end in "aab"]
    assert [NOTE in text for text in said] == [True, False, True]


def test_a_missing_transcript_leaves_no_record_and_holds_up_no_other(store, shim):
    lost, kept = Editor(store), Editor(store)
    lost.transcript = store.home / "gone.jsonl"
    kept.say("This one exists")
    assert [lost.stop(), lost.end(), kept.end()] == 3 * [""]
    assert contents(wait_until(lambda: shim.memories(tier="turn"), "a turn is stored")) == ["This one exists"]
    assert len(shim.episodes()) == 1


# The service.


def test_prompts_go_through_while_the_service_cannot_start(store):
    store.database.parent.mkdir()
    store.database.write_text("This is no database. " * 100)
    editor = Editor(store)
    assert not any(editor.prompt(f"a private thought {n}") for n in range(20))
    assert "cannot start" in fault(store)[1]
    assert "cannot start" in store.run("status").stdout
    assert store.files_holding("private thought") == []


def test_300_prompts_go_through_while_the_service_never_replies(store):
    with mute_service() as address, ThreadPoolExecutor(12) as pool:
        editors = [Editor(store, host, address=address, hook_deadline_ms=300) for host in HOSTS if host != "cursor"]
        assert not any(pool.map(lambda n: editors[n % 4].prompt(QUESTION), range(300)))
        assert Editor(store, "cursor", address=address, hook_deadline_ms=1000).prompt(QUESTION) == ""
    assert fault(store) == ("cursor", "still waiting for the service after 1000 ms")
    assert {path.name for path in store.database.parent.iterdir()} == {"checkouts", "hook-fault", "last-call"}


def test_a_suspended_service_holds_up_no_event(store, shim):
    shim.store(RULE, kind="rule")
    service = store.service()
    editor = Editor(store, hook_deadline_ms=300, hook_ask_summary=True)
    os.kill(service.pid, signal.SIGSTOP)
    try:
        said = [editor.start(), editor.prompt("hi"), editor.edit("a"), editor.stop(), editor.compact(), editor.end()]
    finally:
        os.kill(service.pid, signal.SIGCONT)
    assert not any(said)
    assert "still waiting" in fault(store)[1]
    assert RULE in Editor(store).start()


def test_a_service_goes_on_starting_after_the_hook_has_left(store):
    with held_store(store):
        assert Editor(store, hook_deadline_ms=1500).start() == ""
        assert "the service" in fault(store)[1]
    wait_until(lambda: store.status()["running"], "the service is up")


@pytest.mark.parametrize("host", HOSTS)
def test_with_the_service_down_no_stop_is_blocked_and_nothing_waits_for_a_start(store, host):
    editor = Editor(store, host, hook_ask_summary=True)
    assert [editor.stop(), editor.stop(again=True), editor.compact(), editor.end()] == 4 * [""]
    assert not store.database.exists()
    assert not (store.home / ".remora/hook-fault").exists()


def test_a_compaction_is_never_blocked_and_is_captured_once_the_store_can_be_written(store):
    editor = Editor(store)
    editor.say("before the first compaction")
    with held_store(store):
        assert editor.compact() == ""
        editor.say("before the second compaction")
        assert editor.compact("auto") == ""
    assert editor.compact() == ""
    shim = store.shim()
    wait_until(lambda: len(shim.memories(tier="turn")) == 2, "both turns are stored")
    drained(store)


def test_a_conversation_that_could_not_be_captured_is_in_a_later_briefing(store):
    store.database.parent.mkdir()
    store.database.write_text("This is no database. " * 100)
    editor = Editor(store)
    editor.say("Move the exporter to queue workers", "It now runs on queue workers.")
    assert editor.compact() == editor.end() == ""
    store.database.unlink()
    wait_until(lambda: "queue workers" in Editor(store).start(), "the briefing has the digest")


def test_sixteen_hooks_at_once_start_one_service_and_lose_no_event(store):
    editors = [Editor(store) for _ in range(16)]
    for number, editor in enumerate(editors):
        editor.say(f"conversation number {number}")
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda editor: (editor.start(), editor.stop()), editors))
    shim = store.shim()
    wait_until(lambda: len(shim.memories(tier="turn")) == 16, "every conversation is stored")
    drained(store)
    assert store.log().count(" serves ") == 1
