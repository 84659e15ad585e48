"""The tool list, as the pickiest hosts need it, and the forms in which models send arguments."""

import json
import re

import jsonschema
import pytest
from harness import MODERN, contents

READERS = {"recall", "recall_with_context", "get_contents", "get_profile", "list_memories", "list_episodes"}
READERS |= {"get_queue_status"}
ERASERS = {"delete_memory", "delete_episode", "delete_agent_data"}
WRITERS = {"store", "archive_episode", "update_profile", "update_memory", "lock_memory", "unlock_memory"}
WRITERS |= {"export_memories", "import_memories"}
PORTABLE_KEYWORDS = {"type", "description", "properties", "required", "items", "enum", "minimum", "maximum"}


@pytest.fixture
def tools(shim):
    return {tool["name"]: tool for tool in shim.request("tools/list")["result"]["tools"]}


def walk(path, schema):
    yield path, schema
    for name, child in schema.get("properties", {}).items():
        yield from walk(f"{path}.{name}", child)
    if "items" in schema:
        yield from walk(f"{path}[]", schema["items"])


def test_the_list_is_the_same_in_both_eras(store, tools):
    assert tools.keys() >= READERS | WRITERS | ERASERS
    assert store.shim(MODERN).request("tools/list")["result"]["tools"] == list(tools.values())


def test_names_are_short_and_descriptions_say_when_to_use_the_tool(tools):
    for name, tool in tools.items():
        assert re.fullmatch(r"[a-z_]{1,24}", name)
        assert "Use it" in tool["description"], name
        assert len(tool["description"].encode()) <= 2048, name


def test_schemas_use_only_what_every_host_accepts(tools):
    for name, tool in tools.items():
        assert "outputSchema" not in tool
        assert tool["inputSchema"]["type"] == "object"
        jsonschema.Draft202012Validator.check_schema(tool["inputSchema"])
        for path, schema in walk(name, tool["inputSchema"]):
            assert schema.keys() <= PORTABLE_KEYWORDS, path
            assert schema["type"] in ("object", "array", "string", "integer", "number", "boolean"), path
            assert ("items" in schema) == (schema["type"] == "array"), path
            assert ("properties" in schema) == (schema["type"] == "object"), path
            assert set(schema.get("required", [])) <= set(schema.get("properties", [])), path
            assert all(isinstance(choice, str) for choice in schema.get("enum", [])), path


def test_every_tool_sets_all_four_hints(tools):
    for name, tool in tools.items():
        hints = tool["annotations"]
        assert hints.keys() == {"readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"}, name
        assert not hints["openWorldHint"], name
        assert not (hints["readOnlyHint"] and hints["destructiveHint"]), name
    assert all(tools[name]["annotations"]["readOnlyHint"] for name in READERS)
    assert not any(tools[name]["annotations"]["readOnlyHint"] for name in WRITERS)
    assert all(tools[name]["annotations"]["destructiveHint"] for name in ERASERS)


def test_the_everyday_tools_ask_not_to_be_hidden(tools):
    for name in ("store", "recall"):
        assert tools[name]["_meta"] == {"anthropic/alwaysLoad": True}


def test_the_first_revision_gets_no_annotations(store):
    listed = store.shim("2024-11-05").request("tools/list")["result"]["tools"]
    assert {key for tool in listed for key in tool} == {"name", "description", "inputSchema"}


def test_arguments_as_strings_mean_the_same_as_typed_ones(shim):
    for number in range(4):
        shim.store(f"deploy step {number}")
    typed = shim.recall("deploy", limit=2, deep=False, exclude_contents=["deploy step 3"])
    assert len(typed) == 2
    assert shim.recall("deploy", limit="2", deep="false", exclude_contents='["deploy step 3"]') == typed
    assert shim.recall("deploy", limit=2.0, deep=None, project_id=None, exclude_contents=["deploy step 3"]) == typed


def test_objects_and_ids_may_come_as_strings(shim):
    memory = shim.call("store", message=json.dumps({"content": "nested", "metadata": '{"a": 1}'}), lock="true")["id"]
    [row] = shim.memories()
    assert (row["content"], row["metadata"], row["locked"]) == ("nested", {"a": 1}, True)
    assert shim.call("unlock_memory", memory_id=str(memory))["unlocked_id"] == memory


def test_text_that_looks_like_json_stays_text(shim):
    texts = ["7", "true", "null", '{"a": 1}']
    for text in texts:
        shim.store(text, unknown_argument="is ignored")
    assert contents(shim.memories()) == texts[::-1]


def size(tools):
    return len(json.dumps(tools, separators=(",", ":")))


def test_the_full_list_stays_under_28_kb(store):
    """W21."""
    assert size(store.shim(agent=None).request("tools/list")["result"]["tools"]) < 28_000


def test_the_core_list_is_small_and_the_rest_stay_callable(store):
    shim = store.shim(tools="core")
    tools = shim.request("tools/list")["result"]["tools"]
    assert {"recall", "store"} <= {tool["name"] for tool in tools}
    assert len(tools) == 11
    assert size(tools) < 7_000
    assert shim.call("list_episodes")["count"] == 0


def test_a_shim_with_an_agent_makes_agent_id_optional(store, shim, tools):
    assert all("agent_id" not in tool["inputSchema"].get("required", []) for tool in tools.values())
    shim.store("Ours", agent_id=None)
    shim.store("Theirs", agent_id="other")
    assert contents(shim.memories(agent_id=None)) == shim.recall("", agent_id="dev") == ["Ours"]
    assert "agent_id is required" in store.shim(agent=None).refusal("recall", agent_id=None, query="")
