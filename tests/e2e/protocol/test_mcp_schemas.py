"""Replies against the specification's own schemas, where a copy lies beside the repository."""

import functools
import json

import jsonschema
import pytest
from harness import MODERN, REPO, REVISIONS, modern_meta

SCHEMAS = REPO / "../shared/hosts/mcp-schema"

pytestmark = pytest.mark.skipif(not SCHEMAS.is_dir(), reason="the MCP schemas are not here")


@functools.cache
def definitions(revision):
    """The last legacy schema stands for the earlier ones, to which it only adds."""
    return json.loads((SCHEMAS / f"{MODERN if revision == MODERN else '2025-11-25'}.json").read_text())["$defs"]


def faults(revision, name, value):
    validator = jsonschema.Draft202012Validator({"$ref": f"#/$defs/{name}", "$defs": definitions(revision)})
    return [error.message for error in validator.iter_errors(value)]


@pytest.mark.parametrize("revision", REVISIONS)
def test_results_are_valid(store, revision):
    shim = store.spawn(revision)
    replies = [
        ("DiscoverResult" if revision == MODERN else "InitializeResult", shim.handshake()),
        ("ListToolsResult", shim.request("tools/list")),
        ("CallToolResult", shim.reply(shim.begin_call("store", content="a success"))),
        ("ListResourcesResult", shim.request("resources/list")),
        ("ListResourceTemplatesResult", shim.request("resources/templates/list")),
        ("ReadResourceResult", shim.request("resources/read", {"uri": "remora://briefing"})),
        ("ListPromptsResult", shim.request("prompts/list")),
        ("GetPromptResult", shim.request("prompts/get", {"name": "brief"})),
        ("CallToolResult", shim.reply(shim.begin_call("delete_memory", memory_id=404))),
        ("CallToolResult", shim.reply(shim.begin_call("recall", query=["a wrong type"]))),
    ]
    if revision != MODERN:
        replies.append(("EmptyResult", shim.request("ping")))
    for name, reply in replies:
        assert faults(revision, "JSONRPCResultResponse", reply) == []
        assert faults(revision, name, reply["result"]) == []


@pytest.mark.parametrize("revision", ["2025-11-25", MODERN])
def test_errors_are_valid(store, revision):
    shim = store.shim(revision)
    for message in (b"{", [], 5, shim.message("no/such/method"), shim.message("tools/call", {"name": "none"})):
        shim.send(message)
        assert faults(revision, "JSONRPCErrorResponse", shim.receive()) == []


def test_the_error_for_an_unsupported_revision_is_valid(store):
    reply = store.spawn().request("tools/list", {"_meta": modern_meta("2099-01-01")})
    assert faults(MODERN, "UnsupportedProtocolVersionError", reply) == []


def test_a_subscription_is_valid_from_start_to_end(store):
    shim = store.shim(MODERN)
    shim.begin("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
    assert faults(MODERN, "SubscriptionsAcknowledgedNotification", shim.receive()) == []
    shim.close()
    assert faults(MODERN, "SubscriptionsListenResultResponse", shim.receive()) == []
