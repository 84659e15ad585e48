"""Oversized arguments of tools, and oversized MCP messages."""

import json

import pytest
from harness import contents
from harness.capped import CAP, KEPT, MIB, names, nested, repeated, start_shim


def text_of(length):
    return "é" * length


def object_of(length):
    return {"id": text_of(length - len('{"id":""}'))}


@pytest.mark.parametrize(
    ("tool", "field", "limit", "make"),
    [
        ("store", "content", 16_000, text_of),
        ("store", "metadata", 8000, object_of),
        ("store", "source", 8000, object_of),
        ("store", "project_id", 256, text_of),
        ("store", "tags", 64, names),
        ("store", "tags", 128, lambda length: [text_of(length)]),
        ("store", "files", 128, names),
        ("store", "files", 1024, lambda length: [text_of(length)]),
        ("archive_episode", "summary", 16_000, text_of),
        ("archive_episode", "keywords", 16_000, text_of),
        ("update_profile", "profile", 2000, text_of),
        ("recall", "query", 100_000, text_of),
        ("get_contents", "refs", 20, lambda count: ["mem:1"] * count),
    ],
    ids=lambda value: "" if callable(value) else None,
)
def test_an_argument(shim, tool, field, limit, make):
    others = {"store": {"content": "A fact"}, "archive_episode": {"summary": "A talk"}}.get(tool, {})
    for size in (20 * limit, limit + 1):
        error = shim.reply(shim.begin_call(tool, **{**others, field: make(size)}))["result"]["content"][0]["text"]
        assert field in error
        assert str(limit) in error
    assert contents(shim.memories(agent_id="")) == [KEPT]
    assert shim.episodes(agent_id="") == []
    shim.call(tool, **{**others, field: make(limit)})


def test_lists_that_only_the_message_limits(shim):
    many = names(20_000)
    assert shim.recall("releases", exclude_contents=many) == [KEPT]
    assert shim.recall("releases", tags=many) == []
    shim.call("archive_episode", summary="A long talk", history=[{"role": "user", "content": name} for name in many])
    declared = shim.call("declare_associations", associations={"entities": [{"name": name} for name in many]})
    assert len(declared["entities"]) == 64
    assert "only 64" in declared["dropped"][0]["reason"]


def send_in_pieces(shim, *parts):
    for part in parts:
        shim.process.stdin.writelines([part] if isinstance(part, bytes) else part)
    shim.send(b"")


def ping(shim, *padding):
    """The reply to a ping with one more parameter."""
    send_in_pieces(shim, b'{"jsonrpc":"2.0","id":"big","method":"ping","params":{"padding":', *padding, b"}}")
    return shim.reply("big")


def test_a_message(shim):
    assert "16 MiB" in ping(shim, b'"', repeated(b"x", CAP + MIB), b'"')["error"]["message"]
    assert "result" in ping(shim, b'"', b"x" * (16 * MIB - 100), b'"')


def test_nesting_in_a_message(shim):
    for levels in (7_000_000, 63):
        assert "64 levels" in ping(shim, nested(levels))["error"]["message"]
    assert "result" in ping(shim, nested(62))


def test_members_in_a_message(shim):
    def members(count):
        return json.dumps(dict.fromkeys(names(count), 0)).encode()

    for count in (500_000, 4097):
        assert "4096 members" in ping(shim, members(count))["error"]["message"]
    assert "result" in ping(shim, members(4096))


@pytest.mark.parametrize("item", [b"0,", b"{},", b"[[[[0]]]],"])
def test_values_in_a_message(shim, item):
    assert "1000000 values" in ping(shim, b"[", repeated(item, 15 * MIB), b"0]")["error"]["message"]
    assert "result" in ping(shim, b"[", item * (999_000 // (1 + item.count(b"[") + item.count(b"{"))), b"0]")


def test_a_batch(store, service):
    shim = start_shim(store, "2025-03-26")
    for count in (900_000, 1001):
        shim.send([0] * count)
        assert "1000 messages" in shim.receive()["error"]["message"]
    shim.send([shim.message("ping") for _ in range(1000)])
    assert [reply["result"] for reply in shim.receive()] == [{}] * 1000
