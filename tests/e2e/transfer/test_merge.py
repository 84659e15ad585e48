"""merge_memories."""

import json

import pytest
from harness import AGENT, contents, write_jsonl


def merge(shim, **arguments):
    return shim.call("merge_memories", source_agent_id=AGENT, target_agent_id="heir", **arguments)


def test_a_copy_carries_locks_and_vectors_and_a_dry_run_agrees(store, embedder, shim):
    shim.store("a long text. " * 300, lock=True, project_id="p")
    shim.store("shared")
    shim.store("shared", agent_id="heir")
    shim.wait_for_queue()
    rehearsal = merge(shim, dry_run=True)
    assert (rehearsal["merged_memories"], rehearsal["skipped_memories"]) == (1, 1)
    assert len(shim.memories(agent_id="heir")) == 1
    with embedder.hanging():
        assert merge(shim) == {**rehearsal, "dry_run": False}
        vectors = "SELECT passage, model_id, vector FROM vectors WHERE record_id = {} ORDER BY passage"
        assert store.sql(vectors.format(4)) == store.sql(vectors.format(1)) != []
    copy = shim.memories(agent_id="heir")
    assert [(row["locked"], row["project_id"]) for row in copy] == [(False, ""), (True, "p")]
    assert len(shim.memories()) == 2


def test_a_move_takes_the_associations_and_leaves_no_agent_behind(store, shim, tmp_path):
    lines = [
        {"_type": "memory", "id": 9, "agent_id": AGENT, "content": "Ann keeps bees"},
        {"_type": "profile", "agent_id": AGENT, "content": "Likes honey"},
        {"_type": "entity", "id": 4, "agent_id": AGENT, "name": "Ann"},
        {"_type": "mention", "entity": 4, "ref": "mem:9"},
    ]
    store.run("import", write_jsonl(tmp_path / "in.jsonl", lines))
    assert shim.recall("bees") == ["Ann keeps bees"]
    result = merge(shim, mode="move")
    assert result["associations"] == {"entities": 1, "mentions": 1, "relations": 0}
    assert result["left_at_source"] == {"memories": 0, "episodes": 0, "profiles": 0}
    header, memory, profile, entity, mention = map(json.loads, store.run("export").stdout.splitlines())
    assert header["version"] == "cpersona-export/1.1"
    assert {row["agent_id"] for row in (memory, profile, entity)} == {"heir"}
    assert (mention["entity"], mention["ref"]) == (entity["id"], f"mem:{memory['id']}")
    assert shim.recall("bees") == []
    assert [agent["agent_id"] for agent in store.status()["agents"]] == ["heir"]


def test_a_move_deletes_only_what_it_copied(store, shim):
    for agent in (AGENT, "heir"):
        shim.store(f"the text of {agent}", id="same", agent_id=agent)
        shim.call("update_profile", profile=f"of {agent}", agent_id=agent)
    shim.store("unique")
    assert merge(shim, mode="move")["left_at_source"] == {"memories": 1, "episodes": 0, "profiles": 1}
    assert contents(shim.memories()) == [f"the text of {AGENT}"]
    assert shim.call("get_profile", agent_id="heir")["profile"] == "of heir"
    store.sql("INSERT INTO memories_fts (memories_fts, rank) VALUES ('integrity-check', 1)")


@pytest.mark.parametrize("bad", [{"target_agent_id": " "}, {"target_agent_id": AGENT}, {"mode": "x"}, {"strategy": ""}])
def test_a_bad_argument_is_named(shim, bad):
    arguments = {"source_agent_id": AGENT, "target_agent_id": "heir", **bad}
    assert next(iter(bad)) in shim.failure("merge_memories", **arguments)
