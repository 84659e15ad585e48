"""Replies against MCP's schemas: the types that the official SDK generates from them, and the JSON files themselves."""

import functools
import json

import jsonschema
import pydantic
import pytest
from harness import MODERN, REPO, REVISIONS, modern_meta
from mcp_types import _v2025_11_25, _v2026_07_28

SCHEMAS = REPO / "../shared/hosts/mcp-schema"
LAST_LEGACY = "2025-11-25"  # Its schema serves for the earlier revisions, to which it only adds.
SDK_TYPES = {LAST_LEGACY: _v2025_11_25, MODERN: _v2026_07_28}


def faults_by_sdk(revision, name, value):
    model = pydantic.TypeAdapter(getattr(SDK_TYPES[revision], name))
    try:
        model.validate_json(json.dumps(value), strict=True, by_alias=True, by_name=False)
    except pydantic.ValidationError as error:
        return error.errors()
    return []


@functools.cache
def definitions(revision):
    return json.loads((SCHEMAS / f"{revision}.json").read_text())["$defs"]


def faults_by_schema(revision, name, value):
    validator = jsonschema.Draft202012Validator({"$ref": f"#/$defs/{name}", "$defs": definitions(revision)})
    return [error.message for error in validator.iter_errors(value)]


@pytest.fixture(params=[faults_by_sdk, faults_by_schema], ids=["sdk", "schema"])
def faults(request):
    """Lists what keeps a value from being the named type of a revision."""
    if request.param is faults_by_schema and not SCHEMAS.is_dir():
        pytest.skip("MCP's JSON schemas are not in ../shared/hosts/mcp-schema")
    return lambda revision, name, value: request.param(MODERN if revision == MODERN else LAST_LEGACY, name, value)


@pytest.mark.parametrize("revision", [LAST_LEGACY, MODERN])
def test_a_malformed_result_is_noticed(store, faults, revision):
    result = store.shim(revision).request("tools/list")["result"]
    tool = result["tools"][0]
    assert faults(revision, "ListToolsResult", {**result, "tools": [{**tool, "name": 5}]})
    tool["input_schema"] = tool.pop("inputSchema")
    assert faults(revision, "ListToolsResult", result)


@pytest.mark.parametrize("revision", REVISIONS)
def test_results_are_valid(store, faults, revision):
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


@pytest.mark.parametrize("revision", [LAST_LEGACY, MODERN])
def test_errors_are_valid(store, faults, revision):
    shim = store.shim(revision)
    for message in (b"{", [], 5, shim.message("no/such/method"), shim.message("tools/call", {"name": "none"})):
        shim.send(message)
        assert faults(revision, "JSONRPCErrorResponse", shim.receive()) == []


def test_the_error_for_an_unsupported_revision_is_valid(store, faults):
    reply = store.spawn().request("tools/list", {"_meta": modern_meta("2099-01-01")})
    assert faults(MODERN, "UnsupportedProtocolVersionError", reply) == []


def test_a_subscription_is_valid_from_start_to_end(store, faults):
    shim = store.shim(MODERN)
    shim.begin("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
    assert faults(MODERN, "SubscriptionsAcknowledgedNotification", shim.receive()) == []
    shim.close()
    reply = shim.receive()
    assert faults(MODERN, "JSONRPCResultResponse", reply) == []
    assert faults(MODERN, "SubscriptionsListenResult", reply["result"]) == []
