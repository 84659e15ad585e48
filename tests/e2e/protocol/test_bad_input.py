"""Bad input gets an error that names the field or the limit, stores nothing, and leaves the connection usable."""

import pytest
from harness import contents


def store_request(arguments):
    """The id comes last, so that it has to be found beyond the damage."""
    params = b'{"name": "store", "arguments": {"agent_id": "dev", %s}}' % arguments
    return b'{"jsonrpc": "2.0", "method": "tools/call", "params": %s, "id": "bad"}' % params


def assert_unharmed(shim):
    shim.store("still working")
    assert contents(shim.memories(agent_id="")) == ["still working"]
    assert shim.episodes(agent_id="") == []
    assert shim.unread == []


def test_broken_json(shim):
    whole = store_request(b'"content": "a fact"')
    for line in (b"hello", whole[:-1], whole + b"}", whole.replace(b'"', b"'"), b"\xff\xfe\0", b'{"id": 1e999}'):
        shim.send(line)
        reply = shim.receive()
        assert reply["error"]["code"] == -32700, line
        assert "JSON" in reply["error"]["message"]
        assert "id" not in reply
    assert_unharmed(shim)


def test_json_that_is_no_request(shim):
    for message in (5, "text", None, {}, {"id": 1, "method": "ping"}, {"jsonrpc": "2.0", "id": 1, "method": 5}):
        shim.send(message)
        assert shim.receive()["error"]["code"] == -32600, message
    assert "params" in shim.request("tools/call", ["store"])["error"]["message"]
    assert_unharmed(shim)


@pytest.mark.parametrize(
    ("arguments", "field", "fault"),
    [
        pytest.param(b'"content": "caf\xe9"', "content", "UTF-8", id="Latin-1"),
        pytest.param(b'"content": "cut \xf0\x9f\x98"', "content", "UTF-8", id="cut character"),
        pytest.param(b'"content": "\xc0\xaf"', "content", "UTF-8", id="overlong form"),
        pytest.param(b'"content": "\xed\xa0\xbd"', "content", "UTF-8", id="encoded surrogate"),
        pytest.param(b'"content": "x", "metadata": {"\xff": 1}', "metadata", "UTF-8", id="in a key"),
        pytest.param(rb'"content": "cut \ud83d"', "content", "surrogate", id="high surrogate"),
        pytest.param(rb'"message": {"content": "\ude00"}', "message.content", "surrogate", id="low surrogate"),
        pytest.param(
            b'"content": "x", "metadata": {"a": %s}' % (b"[" * 100_000 + b"]" * 100_000),
            "metadata",
            "64 levels",
            id="deep arrays",
        ),
        pytest.param(
            b'"content": "x", "source": %s' % (b'{"a":' * 100_000 + b"1" + b"}" * 100_000),
            "source",
            "64 levels",
            id="deep objects",
        ),
        pytest.param(
            b'"content": "x", "metadata": {%s}' % b",".join(b'"%d": 0' % key for key in range(100_000)),
            "metadata",
            "4096 members",
            id="wide object",
        ),
    ],
)
def test_an_argument_that_cannot_be_read(shim, arguments, field, fault):
    shim.send(store_request(arguments))
    result = shim.reply("bad")["result"]
    assert result["isError"]
    assert field in result["content"][0]["text"]
    assert fault in result["content"][0]["text"]
    assert_unharmed(shim)


def test_nesting_that_never_closes(shim):
    shim.send(b"[" * 1_000_000)
    assert "64 levels" in shim.receive()["error"]["message"]
    assert_unharmed(shim)


def test_deep_nesting_inside_a_string_argument(shim):
    assert "metadata" in shim.refusal("store", content="x", metadata='{"a":' * 100_000 + "1" + "}" * 100_000)
    assert_unharmed(shim)


def test_a_wrong_type_or_range(shim):
    cases = [
        ("store", {"content": 5}, "content"),
        ("store", {"content": "x", "agent_id": 7}, "agent_id"),
        ("store", {"content": "x", "metadata": [1]}, "metadata"),
        ("store", {"content": "x", "lock": "perhaps"}, "lock"),
        ("store", {"content": "x", "project_id": "p" * 257}, "project_id"),
        ("store", {"message": {"content": ["x"]}}, "message.content"),
        ("archive_episode", {"summary": "x", "history": [{}, 5]}, "history[1]"),
        ("recall", {}, "query"),
        ("recall", {"query": "x", "limit": "seven"}, "limit"),
        ("recall", {"query": "x", "limit": 1.5}, "limit"),
        ("recall", {"query": "x", "limit": -1}, "limit"),
        ("recall", {"query": "x", "limit": 101}, "100"),
        ("delete_memory", {"memory_id": 2**64}, "memory_id"),
        ("get_contents", {"refs": ["mem:1"] * 21}, "20"),
    ]
    for tool, arguments, named in cases:
        assert named in shim.refusal(tool, **arguments)
    assert shim.request("tools/call", {"name": "store", "arguments": 5})["result"]["isError"]
    assert_unharmed(shim)


def test_a_line_of_100_megabytes(shim):
    shim.send(store_request(b'"content": "%s"' % (b"x" * 100_000_000)))
    error = shim.reply("bad")["error"]
    assert error["code"] == -32600
    assert "16 MiB" in error["message"]
    assert_unharmed(shim)


def test_a_huge_text_that_fits_in_a_line(shim):
    assert "16000" in shim.failure("store", content="x" * 15_000_000)
    assert "query" in shim.failure("recall", query="x " * 7_000_000)
    assert_unharmed(shim)


def test_odd_but_valid_text_is_kept_exactly(shim):
    texts = ["a \0 b", "pair 😀", r"not an escape \ud83d", "noncharacter \ufdd0", "[" * 200, "e\u0301 and \u00e9"]
    for text in texts:
        shim.store(text)
    assert contents(shim.memories()) == texts[::-1]
    assert [shim.recall(text)[-1] for text in texts] == texts
