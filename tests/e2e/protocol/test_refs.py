"""Every tool that names a record takes its ref."""

import pytest
from harness import contents

MEMORY_TOOLS = {"update_memory": "updated_id", "lock_memory": "locked_id", "unlock_memory": "unlocked_id"}


@pytest.fixture(autouse=True)
def _records(shim):
    shim.store("First")
    shim.store("Second")
    shim.call("archive_episode", summary="An episode")


def test_a_tool_that_takes_a_number_takes_a_ref_and_the_core_list_shows_only_that(store):
    for catalogue in ("all", "core"):
        for tool in store.shim(tools=catalogue).request("tools/list")["result"]["tools"]:
            schema = tool["inputSchema"]
            numbers = schema["properties"].keys() & {"memory_id", "episode_id"}
            assert not numbers or (catalogue == "all" and "ref" in schema["properties"]), tool["name"]
            assert not numbers.intersection(schema.get("required", [])), tool["name"]


@pytest.mark.parametrize(
    "name", [{"ref": "mem:2"}, {"memory_id": 2}, {"memory_id": "mem:2"}, {"ref": "mem:2", "memory_id": 2}]
)
def test_a_memory_is_named_by_either(shim, name):
    for tool, key in (MEMORY_TOOLS | {"delete_memory": "deleted_id"}).items():
        assert shim.call(tool, content="Changed", **name)[key] == 2
        assert contents(shim.memories()) == ["Changed", "First"][tool == "delete_memory" :]


def test_a_wrong_name_is_explained_and_changes_nothing(shim):
    for tool in MEMORY_TOOLS:
        assert "ep:1 is an episode" in shim.failure(tool, ref="ep:1", content="Changed")
        assert "different records" in shim.failure(tool, ref="mem:1", memory_id=2, content="Changed")
        assert "must look like mem:12" in shim.failure(tool, ref="first", content="Changed")
        assert shim.refusal(tool, content="Changed") == "ref or memory_id is required"
    assert "mem:1 is a memory" in shim.failure("delete_episode", ref="mem:1")
    assert [(row["content"], row["locked"]) for row in shim.memories()] == [("Second", False), ("First", False)]
    assert shim.call("delete_episode", ref="ep:1")["deleted_id"] == 1
