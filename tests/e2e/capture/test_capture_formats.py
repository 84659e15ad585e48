"""What is conversation in each editor's transcripts and in chat exports, and what is not."""

import json
import os
import subprocess
import zipfile

import pytest
from harness import REPO
from harness.capture import (
    Claude,
    Codex,
    Gemini,
    append,
    cursor_line,
    dialogue,
    digests,
    lines_of,
    new_id,
    projects,
    said,
    save,
    text,
    turns,
)

SAMPLES = REPO.parent / "shared/hosts/samples"


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample transcripts are not in ../shared/hosts/samples")
@pytest.mark.parametrize("name", ["claude-code.jsonl", "codex.jsonl", "codex-legacy.jsonl"])
def test_the_samples_import_as_expected(store, name):
    expected = json.loads((SAMPLES / "expected.json").read_text())[name]
    store.run("import", SAMPLES / name)
    assert dialogue(store) == [(turn["role"], turn["text"]) for turn in expected]
    assert store.files_holding("SKIPME") == []


def claude_code_session():
    c = Claude()
    return [
        {"type": "file-history-snapshot", "messageId": new_id(), "snapshot": {"trackedFileBackups": {"NOISE": {}}}},
        {"type": "queue-operation", "operation": "enqueue", "sessionId": c.id, "content": "NOISE"},
        c.user("Why is the loaf flat?"),
        c.assistant({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "cat NOISE"}}),
        c.line("progress", data={"type": "hook_progress", "command": "NOISE"}),
        c.result("NOISE"),
        c.assistant("The yeast was old."),
        c.line("system", subtype="compact_boundary", content="NOISE"),
        c.user("NOISE", isCompactSummary=True),
        {"type": "summary", "summary": "A flat loaf", "leafUuid": new_id()},
        c.user("Order more"),
        c.assistant("Ordered."),
    ]


def codex_session(style):
    x = Codex(style=style)
    return [
        x.header(base_instructions={"text": "NOISE"}),
        x.line("turn_context", cwd=x.folder, user_instructions="NOISE"),
        *x.exchange("Why is the loaf flat?", "The yeast was old."),
        x.line("response_item", type="reasoning", summary=[{"type": "summary_text", "text": "NOISE"}]),
        x.line("event_msg", type="agent_reasoning", text="NOISE"),
        x.line("response_item", type="function_call", name="shell", arguments='{"command": ["NOISE"]}'),
        x.line("event_msg", type="token_count", info=None),
        x.line("event_msg", type="task_complete", last_agent_message="The yeast was old."),
        *x.exchange("NOISE", "NOISE"),
        x.roll_back(1),
        *x.exchange("Order more", "Ordered."),
    ]


@pytest.mark.parametrize(
    "records",
    [claude_code_session(), codex_session("paginated"), codex_session("legacy")],
    ids=["claude-code", "codex", "codex-legacy"],
)
def test_a_session_with_its_bookkeeping_imports_as_its_dialogue(store, tmp_path, records):
    store.run("import", save(tmp_path / "session.jsonl", records))
    assert dialogue(store) == [
        ("user", "Why is the loaf flat?"),
        ("assistant", "The yeast was old."),
        ("user", "Order more"),
        ("assistant", "Ordered."),
    ]
    assert store.files_holding("NOISE") == []


def test_claude_code_keeps_only_what_was_said(store, tmp_path):
    c = Claude()
    queued = {"type": "queued_command", "commandMode": "prompt"}
    edit = {"type": "tool_use", "name": "Edit", "input": {"file_path": "/nowhere/bakery/src/oven.cc", "new": "NOISE"}}
    look = {"type": "tool_use", "name": "Read", "input": {"file_path": "/nowhere/bakery/NOISE.md"}}
    records = [
        {"type": "custom-title", "customTitle": "Oven timer", "sessionId": c.id},
        c.line("attachment", attachment={"type": "hook_additional_context", "content": ["NOISE"]}),
        c.user("<div> is misaligned <system-reminder>NOISE</system-reminder>"),
        c.assistant({"type": "thinking", "thinking": "NOISE"}, "Looking.", edit, look),
        c.assistant("Found it."),
        c.result("NOISE"),
        c.line("attachment", attachment={**queued, "prompt": [text("And the footer")]}),
        c.line("attachment", attachment={**queued, "prompt": "NOISE", "commandMode": "task-notification"}),
        c.line("attachment", attachment={**queued, "prompt": "NOISE", "origin": {"kind": "peer"}}),
        c.line("attachment", attachment={**queued, "prompt": "NOISE", "isMeta": True}),
        c.user("NOISE", isSidechain=True),
        c.user("NOISE", isMeta=True),
        c.user("NOISE", isCompactSummary=True),
        c.user("NOISE", promptSource="system"),
        c.user("NOISE", origin={"kind": "channel"}),
        c.user("Stop hook feedback:\nNOISE"),
        c.user('<teammate-message from="a">NOISE</teammate-message>'),
        c.user("<task-notification>NOISE</task-notification>"),
        c.user("<bash-input>NOISE</bash-input>"),
        c.user("<local-command-stderr>NOISE</local-command-stderr>"),
        c.user("[Request interrupted by NOISE]"),
        c.user("<command-name>/NOISE</command-name><command-args> </command-args>"),
        c.user("<command-args>the oven</command-args>\n<command-name>/check</command-name>"),
        c.user([text("<ide_selection>NOISE</ide_selection>"), {"type": "image"}, text("Why <system-reminder>?")]),
        c.user('See <pasted_content id="a1">Never use tabs.</pasted_content id="a1">'),
        c.assistant("NOISE", model="<synthetic>"),
        c.assistant("NOISE", isApiErrorMessage=True),
        {"type": "ai-title", "aiTitle": "NOISE"},
        {"type": "last-prompt", "lastPrompt": "NOISE"},
    ]
    result = store.run_json("import", save(tmp_path / "any name", records))
    assert dialogue(store) == [
        ("user", "<div> is misaligned"),
        ("assistant", "Looking."),
        ("assistant", "Found it."),
        ("user", "And the footer"),
        ("user", "/check the oven"),
        ("user", "Why <system-reminder>?"),
        ("user", "See Never use tabs."),
    ]
    assert result["candidates"] == 0
    assert store.files_holding("NOISE") == []
    [digest] = digests(store)
    assert "Oven timer" in digest
    assert "src/oven.cc" in digest
    assert "bakery/src" not in digest


@pytest.mark.parametrize("ids", ["kept", "noted", "renewed"])
def test_a_fork_adds_only_its_own_turns(store, tmp_path, ids):
    parent, fork = Claude(), Claude()
    history = [parent.user("Shall we bake?"), parent.assistant("Sure?"), parent.user("yes")]
    copies = [{**line, "sessionId": fork.id} for line in history]
    for line in copies if ids != "kept" else []:
        line["forkedFrom"] = {"sessionId": parent.id} | ({"messageUuid": line["uuid"]} if ids == "noted" else {})
        line["uuid"] = new_id()
    store.run("import", save(tmp_path / "parent.jsonl", history))
    store.run("import", save(tmp_path / "fork.jsonl", [*copies, fork.user("yes")]))
    assert said(store) == ["Shall we bake?", "Sure?", "yes", "yes"]


@pytest.mark.parametrize("style", ["paginated", "legacy", "bare"])
def test_codex_is_read_once_however_it_arrives(store, make_store, tmp_path, style):
    x = Codex(style=style)
    patch = "*** Begin Patch\n*** Add File: src/new.cc\n+NOISE\n*** End Patch"
    records = [
        x.header(),
        x.item("developer", "NOISE"),
        x.item("user", "# AGENTS.md instructions\nNOISE", "<environment_context>NOISE</environment_context>"),
        *x.exchange("# Context from my IDE setup:\nNOISE\n## My request for Codex:\nProof the dough\n", "Done."),
        x.line("response_item", type="custom_tool_call", name="apply_patch", input=patch),
        x.line("response_item", type="function_call_output", output="NOISE"),
        x.line("compacted", message="NOISE"),
        *x.exchange("yes", "Done."),
        *x.exchange("yes", "Done."),
    ]
    store.run("import", save(tmp_path / "whole.jsonl", records))
    slowly = make_store("slowly")
    for record in records:
        append(tmp_path / "growing.jsonl", [record])
        slowly.run("import", tmp_path / "growing.jsonl")
    for one in (store, slowly):
        assert said(one) == ["Proof the dough", "Done.", "yes", "Done.", "yes", "Done."]
        assert one.files_holding("NOISE") == []
        assert "src/new.cc" in digests(one)[0]


@pytest.mark.parametrize("style", ["paginated", "legacy"])
def test_a_codex_roll_back_takes_back_what_was_captured(store, tmp_path, style):
    x = Codex(style=style)
    path = save(
        tmp_path / "t.jsonl", [x.header(), *(line for n in "123" for line in x.exchange(f"ask {n}", f"ok {n}"))]
    )
    store.run("import", path)
    append(path, [x.roll_back(2), *x.exchange("ask 2", "better")])
    assert store.run_json("import", path)["skipped"]["undone"] == 4
    assert said(store) == ["ask 1", "ok 1", "ask 2", "better"]
    assert store.run_json("import", save(tmp_path / "copy.jsonl", path.read_text().splitlines()))["imported_turns"] == 0


@pytest.mark.parametrize("style", ["paginated", "legacy"])
def test_codex_forks_subagents_and_compressed_files(store, tmp_path, style):
    x, fork, helper = Codex(style=style), Codex(style=style), Codex(style=style)
    history = [x.header(), *x.exchange("Knead", "Kneaded.")]
    subprocess.run(["zstd", "-q", "--rm", save(tmp_path / "old.jsonl", history)], check=True)
    assert store.run_json("import", tmp_path / "old.jsonl.zst")["imported_turns"] == 2

    copies = [{**line, "timestamp": "2026-04-01T00:00:00Z"} for line in history]
    store.run(
        "import", save(tmp_path / "fork", [fork.header(forked_from_id=x.id), *copies, *fork.exchange("Go", "Ok")])
    )
    spawned = [helper.header(source={"subagent": {"thread_spawn": {}}}), *history, *helper.exchange("NOISE", "NOISE")]
    assert store.run_json("import", save(tmp_path / "helper", spawned))["skipped"]["subagent"] == len(spawned) - 1
    assert said(store) == ["Knead", "Kneaded.", "Go", "Ok"]

    (tmp_path / "cut.zst").write_bytes((tmp_path / "old.jsonl.zst").read_bytes()[:-9])
    assert "cut short" in store.run("import", tmp_path / "cut.zst", check=False).stderr


def test_gemini_follows_replacements_rewinds_and_checkpoints(store, tmp_path):
    g = Gemini()
    first = g.message("user", [{"text": "Weigh the flour"}, {"text": "<hook_context>NOISE</hook_context>"}])
    draft = g.message("gemini", "About 4")
    final = {**draft, "content": "About 400 g.", "toolCalls": [{"name": "replace", "args": {"file_path": "a/b.py"}}]}
    notice = g.message("info", "NOISE")
    path = save(tmp_path / "s.jsonl", [g.header(), {"$set": {"messages": [first]}}, draft])
    store.run("import", path)
    assert said(store) == ["Weigh the flour", "About 4"]

    append(path, [final, final, notice, g.message("user", "Add salt"), {"$set": {"summary": "Flour"}}])
    store.run("import", path)
    assert said(store) == ["Weigh the flour", "About 400 g.", "Add salt"]

    kept = g.message(
        "user", [{"text": "Use @x"}, {"text": "\n--- Content from referenced files ---"}, {"text": "NOISE"}]
    )
    append(path, [{"$rewindTo": notice["id"]}, {"$rewindTo": "unknown"}, kept, g.message("gemini", "Dropped")])
    append(path, [{"$set": {"messages": [g.message("user", "<state_snapshot>NOISE</state_snapshot>"), kept]}}])
    assert store.run_json("import", path)["known_turns"] == 0
    assert said(store) == ["Weigh the flour", "About 400 g.", "Use @x"]
    assert store.files_holding("NOISE") == []
    assert "a/b.py" in digests(store)[0]


@pytest.mark.parametrize("indent", [None, 2])
def test_gemini_s_older_single_object(store, tmp_path, indent):
    g = Gemini()
    session = g.header(messages=[g.message("user", "yes"), g.message("error", "NOISE")])
    for added in ([], [g.message("gemini", "Right."), g.message("user", "yes")]):
        session["messages"] += added
        (tmp_path / "session-1.json").write_text(json.dumps(session, indent=indent))
        store.run("import", tmp_path / "session-1.json")
    store.run("import", save(tmp_path / "helper.jsonl", [g.header(kind="subagent"), g.message("user", "NOISE")]))
    assert dialogue(store) == [("user", "yes"), ("assistant", "Right."), ("user", "yes")]


def test_cursor_has_neither_ids_nor_times(store, tmp_path):
    yes = cursor_line("user", "<attached_files>NOISE</attached_files>\n<user_query>\nyes\n</user_query>")
    tool = {"type": "tool_use", "name": "StrReplace", "input": {"path": "rye.md", "new_string": "NOISE"}}
    path = save(tmp_path / "one.jsonl", [yes, cursor_line("assistant", "Again?", tool), {"type": "turn_ended"}])
    os.utime(path, (1_750_000_000, 1_750_000_000))
    store.run("import", path)
    append(path, [yes])
    store.run("import", path)
    assert store.run_json("import", save(tmp_path / "elsewhere/one.jsonl", [yes]))["known_turns"] == 1
    store.run("import", save(tmp_path / "two.jsonl", [yes]))
    assert said(store) == ["yes", "Again?", "yes", "yes"]
    assert turns(store)[0]["timestamp"].startswith("2025-06-15T15:06:40")
    assert "rye.md" in digests(store)[0]


def test_vscode(store, tmp_path):
    def line(kind, **data):
        return {"type": kind, "timestamp": "2026-03-01T09:00:00Z", "data": data}

    records = [
        line("session.start", sessionId="abc"),
        line("user.message", content="yes"),
        line("assistant.message", content="", toolRequests=[{"arguments": "NOISE"}]),
        line("tool.execution_start", toolName="create_file", arguments={"filePath": "spelt.md", "content": "NOISE"}),
        line("assistant.message", content="Made it.", reasoningText="NOISE"),
    ]
    path = save(tmp_path / "t.jsonl", records)
    store.run("import", path)
    append(path, [line("user.message", content="yes")])
    store.run("import", path)
    assert said(store, conversation="abc") == ["yes", "Made it.", "yes"]
    assert "spelt.md" in digests(store)[0]


def claude_ai_export():
    def message(name, parent, sender, minute, **fields):
        when = f"2025-05-01T10:{minute:02}:00Z"
        return {"uuid": name, "parent_message_uuid": parent, "sender": sender, "created_at": when, **fields}

    blocks = [{"type": "thinking", "thinking": "NOISE"}, {"type": "tool_result", "text": "NOISE"}, text("Rye is.")]
    messages = [
        message("a", "root", "human", 0, text="Which flour?", content=[]),
        message("b", "a", "assistant", 1, text="NOISE Rye is.", content=blocks),
        message("d", "b", "human", 3, text="Why rye?"),
        message("c", "b", "human", 2, text="NOISE"),
    ]
    flat = [{"sender": "human", "text": "yes"}] * 2
    return [
        {"uuid": "one", "name": "Flour", "chat_messages": messages},
        {"uuid": "two", "created_at": "2025-06-01T00:00:00Z", "chat_messages": flat},
        {"uuid": "empty", "chat_messages": []},
    ]


def chatgpt_conversation(name, messages):
    mapping = {"root": {"parent": None, "message": None}}
    parent = "root"
    for role, parts, fields in messages:
        message = {"author": {"role": role}, "create_time": None, "content": {"content_type": "text", "parts": parts}}
        mapping[node := new_id()] = {"parent": parent, "message": message | fields}
        parent = node
    mapping["abandoned"] = {
        "parent": "root",
        "message": message | {"content": {"content_type": "text", "parts": ["NOISE"]}},
    }
    return {"id": name, "title": name, "create_time": 1_700_000_000.5, "current_node": parent, "mapping": mapping}


def test_a_claude_ai_export(store, tmp_path):
    (tmp_path / "x.json").write_text(json.dumps(claude_ai_export(), indent=1))
    result = store.run_json("import", tmp_path / "x.json")
    assert (result["conversations"], result["skipped"]) == (2, {"undone": 1})
    assert said(store) == ["Which flour?", "Rye is.", "Why rye?", "yes", "yes"]
    assert set(projects(store).values()) == {"claude.ai"}
    assert store.run_json("import", tmp_path / "x.json")["imported_turns"] == 0


def test_an_unpacked_chatgpt_export(store, tmp_path):
    picture = {"content": {"content_type": "multimodal_text", "parts": [{"asset_pointer": "NOISE"}, "Is it risen?"]}}
    messages = [
        ("system", ["NOISE"], {}),
        ("user", ["NOISE"], {"metadata": {"is_visually_hidden_from_conversation": True}}),
        ("user", [], picture),
        ("assistant", ["NOISE"], {"recipient": "python"}),
        ("tool", ["NOISE"], {}),
        ("assistant", ["It is."], {"recipient": "all", "create_time": 1_700_000_060}),
    ]
    long = [("tool", ["NOISE"], {})] * 4200 + [("user", ["At last"], {})]
    folder = tmp_path / "export"
    save(folder / "conversations-000.json", [[chatgpt_conversation("Dough", messages)]])
    save(folder / "conversations-001.json", [[chatgpt_conversation("Long", long)]])
    save(folder / "user.json", [{"id": "user-1"}])
    store.run("import", folder)
    assert projects(store) == dict.fromkeys(["Is it risen?", "It is.", "At last"], "chatgpt")
    assert [row["timestamp"][:21] for row in turns(store)[:2]] == ["2023-11-14T22:13:20.5", "2023-11-14T22:14:20.0"]
    assert store.files_holding("NOISE") == []


def test_what_cannot_be_imported_says_why(store, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("conversations.json", "[]")
    (tmp_path / "cut.json").write_text(json.dumps(claude_ai_export())[:-30])
    (tmp_path / "empty").mkdir()
    for name, cause in [("export.zip", "unpack it"), ("cut.json", "ends too early"), ("empty", "no transcripts")]:
        done = store.run("import", tmp_path / name, check=False)
        assert (done.returncode, cause in done.stderr) == (1, True), done
    assert len(said(store)) == 5  # What came before the cut.
    assert "nor is it a transcript" in store.run("import", save(tmp_path / "notes", ["words"]), check=False).stderr
    assert "--history" in store.run("import", check=False).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_transcript_saved_on_windows(store, tmp_path, encoding):
    c = Claude("C:\\Users\\zoë\\bakery")
    lines = [json.dumps(line, ensure_ascii=False) for line in (c.user("Crème brûlée 🍮"), c.assistant("Oui."))]
    text = "\ufeff" + lines_of(lines).replace("\n", "\r\n").rstrip()
    (tmp_path / "côté a.jsonl").write_bytes(text.encode(encoding))
    store.run("import", tmp_path / "côté a.jsonl")
    assert projects(store) == dict.fromkeys(["Crème brûlée 🍮", "Oui."], c.folder)
