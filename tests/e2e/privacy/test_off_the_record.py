"""What is said during a pause is never stored."""

import shutil

import pytest
from harness import contents
from harness.capture import Codex, Gemini, cursor_line, said, save
from harness.talk import Talk, everything

PRIVATE = ("Draft my resignation, I am joining Tamarisk.", "Here is the letter for Tamarisk.")


@pytest.mark.parametrize("named", [True, False], ids=["the shim is told its conversation", "it is not"])
def test_a_pause_covers_its_conversation_until_it_is_resumed(store, named):
    talk, other = Talk(store).connect(named), Talk(store, "blog")
    talk.hooks.start()
    talk.say("Mend the importer", "It is mended.").capture()
    talk.user("Off the record, about Tamarisk.").hooks.prompt("Off the record, about Tamarisk.")
    talk.call("pause_persistence", ttl_seconds=1)
    talk.agent("Paused.").capture().say(*PRIVATE).capture()
    store.stop()
    talk.say(*PRIVATE).capture()
    assert other.say("Write the post", "It is written.").capture().turns() == ["Write the post", "It is written."]

    talk.user("Back on the record.").call("resume_persistence")
    talk.agent("Resumed.").say("Now the exporter", "Done too.").capture()
    assert talk.turns() == ["Mend the importer", "It is mended.", "Now the exporter", "Done too."]
    assert store.files_holding("Tamarisk") == []


def test_the_core_tools_have_it(store):
    tools = Talk(store).connect().shim.request("tools/list")["result"]["tools"]
    assert {"pause_persistence", "resume_persistence"} <= {tool["name"] for tool in tools}


def test_the_users_pause_stops_capture_and_the_agents_writes_but_not_erasing(store, make_store):
    talk = Talk(store).connect()
    talk.hooks.start()
    ref = talk.shim.call("store", content="Releases ship on Tuesdays")["ref"]
    assert talk.id in store.run("pause", workspace=talk.folder).stdout
    assert store.run_json("pause", "--status", workspace=talk.folder)["paused"]
    assert talk.shim.call("persistence_status")["paused"]
    talk.user(PRIVATE[0])
    assert talk.call("store", content="Is joining Tamarisk")["persisted"] is False
    assert talk.shim.call("delete_memory", ref=ref)["erased"]
    talk.agent(PRIVATE[1]).capture()
    assert store.files_holding("Tamarisk") == []

    assert store.run_json("resume", workspace=talk.folder)["was_paused"]
    talk.shim.store("Reviews need two approvals")
    assert contents(talk.shim.memories()) == ["Reviews need two approvals"]

    other = make_store("other")
    store.run("export", "all.jsonl")
    other.run("import", store.home / "all.jsonl")
    shutil.copytree(store.home / ".claude", other.home / ".claude")
    other.run("import", "--history")
    assert "Tamarisk" not in everything(other)


def test_a_pause_before_the_conversation_covers_that_one_and_not_the_next(store):
    talk = Talk(store)
    store.run("pause", workspace=talk.folder)
    assert talk.say(*PRIVATE).capture().say(*PRIVATE).capture().turns() == []
    assert Talk(store, ago=-2).say("Mend the importer", "It is mended.").capture().turns() == [
        "Mend the importer",
        "It is mended.",
    ]


def claude_code(store):
    talk = Talk(store, ago=9000).say("Before", "One").user("Go private").note_call("pause_persistence").say(*PRIVATE)
    return talk.user("Go public").note_call("resume_persistence").path


def codex(store):
    writer = Codex()

    def call(tool):
        return writer.line(
            "event_msg", type="item_completed", item={"type": "McpToolCall", "server": "remora", "tool": tool}
        )

    lines = [
        writer.header(),
        *writer.exchange("Before", "One"),
        *writer.exchange("Go private", "Yes"),
        call("pause_persistence"),
    ]
    return save(writer.path(store.home / ".codex"), [*lines, *writer.exchange(*PRIVATE)])


def gemini_cli(store):
    writer = Gemini()
    lines = [
        writer.header(),
        writer.message("user", "Before"),
        writer.message("gemini", "One"),
        writer.message("user", "Go private"),
    ]
    lines += [writer.message("gemini", "", toolCalls=[{"name": "mcp_remora_pause_persistence", "args": {}}])]
    return save(
        store.home / "session-1.jsonl",
        [*lines, writer.message("user", PRIVATE[0]), writer.message("gemini", PRIVATE[1])],
    )


def cursor(store):
    call = {
        "type": "tool_use",
        "name": "CallMcpTool",
        "input": {"server": "user-remora", "toolName": "pause_persistence"},
    }
    lines = [cursor_line("user", "Before"), cursor_line("assistant", "One"), cursor_line("user", "Go private")]
    lines += [cursor_line("assistant", call), cursor_line("user", PRIVATE[0]), cursor_line("assistant", PRIVATE[1])]
    return save(store.home / "agent-transcripts/a/a.jsonl", lines)


def vscode(store):
    clock = Gemini()

    def line(kind, **data):
        return {"type": kind, "timestamp": clock.now(), "data": data}

    lines = [
        line("session.start", sessionId=clock.id),
        line("user.message", content="Before"),
        line("assistant.message", content="One"),
    ]
    lines += [
        line("user.message", content="Go private"),
        line("tool.execution_start", toolName="mcp_remora_pause_persistence"),
    ]
    return save(store.home / "chat.jsonl", [*lines, line("user.message", content=PRIVATE[0])])


@pytest.mark.parametrize("transcript", [claude_code, codex, gemini_cli, cursor, vscode])
def test_a_store_that_never_heard_of_the_pause_finds_it_in_the_transcript(store, transcript):
    store.run("import", transcript(store))
    assert said(store) == ["Before", "One"]
