"""Oversized input that is streamed: pipes, hook events, exports, transcripts and questions."""

import codecs
import json

import pytest
from harness import AGENT, contents
from harness.capped import CAP, HUGE, KEPT, MIB, names, nested, output, refusal, repeated, write
from harness.capture import Claude, lines_of, said, save

RECORD = json.dumps({"_type": "memory", "agent_id": AGENT, "content": "Invoices go out nightly"}).encode()


@pytest.mark.parametrize(
    ("command", "text"),
    [
        pytest.param(["store", "-"], b"Invoices go out nightly", id="store"),
        pytest.param(["edit", "1", "--text", "-"], f"{KEPT}, and invoices nightly".encode(), id="edit"),
        pytest.param(["call", "store"], b'{"content": "Invoices go out nightly"}', id="call"),
    ],
)
def test_piped_text(store, service, command, text):
    for rest in (HUGE, repeated(b" " * 1023 + b"\n", 65 * MIB)):
        assert f"limit of {64 * MIB} bytes" in refusal(store, *command, stdin=write(store.home / "in", text, rest))
    assert "nightly" not in output(store, "list")
    output(store, *command, stdin=write(store.home / "in", text.ljust(MIB)))
    assert "nightly" in output(store, "list")


def test_a_hook_event(store, service):
    def hook(*padding):
        start = b'{"hook_event_name": "UserPromptSubmit", "prompt": "When do releases ship?", "padding": '
        event = write(store.home / "in", start, *padding, b"}")
        return output(store, "hook", "claude-code", stdin=event, hook_deadline_ms=8000)

    assert hook(b'"', HUGE, b'"') == ""
    assert "over 64 MiB" in (store.home / ".remora/hook-fault").read_text()
    assert KEPT in hook(b'"', repeated(b"x", 16 * MIB), b'"')
    assert KEPT in hook(nested(1_000_000))
    assert KEPT in hook(b"[", repeated(b"{},", 24 * MIB), b"{}]")


def test_a_line_of_an_export(store, shim):
    error = refusal(store, "import", write(store.home / "big.jsonl", RECORD, b"\n", HUGE))
    assert f"big.jsonl: line 2 is longer than the limit of {16 * MIB} bytes" in error
    assert contents(shim.memories()) == [KEPT]
    output(store, "import", write(store.home / "big.jsonl", RECORD.ljust(16 * MIB), b"\n"))
    assert len(shim.memories()) == 2


def test_a_file_for_the_import_tool(store, shim):
    path = write(store.home / "big.jsonl", RECORD, b"\n", HUGE)
    assert "MAX_IMPORT_BYTES" in shim.failure("import_memories", input_path=str(path))
    assert contents(shim.memories()) == [KEPT]


def transcript(store, *middle):
    """Has a user's turn whose content is the JSON `middle`, between two ordinary ones."""
    claude = Claude()
    text = lines_of([claude.user("Before"), claude.user("MIDDLE"), claude.user("After")])
    start, end = text.encode().split(b'"MIDDLE"')
    return write(store.home / "talk.jsonl", start, *middle, end)


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(lambda: [b'"', CAP + MIB, b'"'], id="text"),
        pytest.param(lambda: [b'"', b"x" * 256_001, b'"'], id="turn"),
        pytest.param(lambda: [b"[", repeated(b"{},", 24 * MIB), b"{}]"], id="values"),
        pytest.param(lambda: [b"[", repeated(b'"%s",' % (b"x" * 9999), 48 * MIB), b"{}]"], id="bytes"),
    ],
)
def test_a_record_of_a_transcript(store, service, content):
    report = json.loads(output(store, "--json", "import", transcript(store, *content())))
    assert report["skipped"]["too_long"] == 1
    assert said(store) == ["Before", "After"]


def test_the_longest_turn_is_kept_whole(store, service):
    turn = " ".join(names(40_000))[:256_000]
    claude = Claude()
    output(store, "import", save(store.home / "talk.jsonl", [claude.user(turn)]))
    assert " ".join(said(store)).split() == turn.split()


def test_nesting_in_a_transcript_is_passed_over(store, service):
    output(store, "import", transcript(store, b'"Between", "extra": ', nested(5_000_000)))
    assert said(store) == ["Before", "Between", "After"]


def test_a_line_of_a_transcript_in_utf16(store, service):
    start = codecs.BOM_UTF16_LE + lines_of([Claude().user("Before")]).encode("utf-16-le")
    error = refusal(store, "import", write(store.home / "talk.jsonl", start, HUGE), cap=3 * CAP)
    assert f"line 2 is longer than the limit of {256 * MIB} bytes" in error


def test_a_line_of_questions(store, service):
    question = b'{"question": "releases", "expect_text": "Tuesdays"}'
    error = refusal(store, "eval", write(store.home / "q.jsonl", question, HUGE))
    assert f"q.jsonl: line 1 is longer than the limit of {MIB} bytes" in error
    report = output(store, "--json", "eval", write(store.home / "q.jsonl", question.ljust(MIB), b"\n"))
    assert json.loads(report)["overall"]["recall"] == 1
