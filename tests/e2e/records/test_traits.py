"""Kinds, tags, files and pins."""

import pytest
from harness import contents, read_jsonl

TRAITS = {"kind": "warning", "tags": ["ci", "db"], "files": ["src/*.sql"], "pinned": True}


def traits_of(row):
    return {key: row[key] for key in [*TRAITS, "resolved"] if key in row}


def test_traits_are_shown_wherever_a_memory_is(shim):
    shim.store("migrations lock the table", **TRAITS)
    shim.store("a plain migration note")
    plain, typed = shim.memories()
    assert (traits_of(typed), traits_of(plain)) == (TRAITS, {})
    assert traits_of(shim.call("recall", query="lock the table")["messages"][-1]) == TRAITS
    assert traits_of(shim.call("get_contents", refs=["mem:1"])["items"][0]) == TRAITS


@pytest.mark.parametrize("query", ["deploy", ""])
def test_kind_and_tags_filter_before_the_limit(store, shim, query):
    shim.store("a long and weak note that mentions a deploy only in passing", kind="rule", tags=["ci", "Prod"])
    shim.store("another weak note on a deploy", kind="rule", tags=["ci"])
    store.seed(f"deploy {n}" for n in range(60))
    shim.call("archive_episode", summary="deploy")
    shim.call("update_profile", profile="deploys daily")
    assert len(shim.recall(query, kind="rule", limit=5)) == 2
    assert shim.recall(query, tags=["prod", "ci"], limit=1)[0].startswith("a long")
    assert shim.recall(query, kind="fact") == []
    assert len(shim.memories(kind="rule")) == 2
    assert contents(shim.memories(tags='["prod"]'))[0].startswith("a long")


def test_an_update_changes_only_what_it_names(shim):
    memory = shim.store("port the importer", **{**TRAITS, "kind": "thread"})
    shim.call("update_memory", memory_id=memory, tags=[], resolved=True)
    assert traits_of(shim.memories()[0]) == {"kind": "thread", "files": ["src/*.sql"], "pinned": True, "resolved": True}
    shim.call("update_memory", memory_id=memory, content="port it", kind="", pinned=False, tags='["a", " a ", "b"]')
    assert traits_of(shim.memories()[0]) == {"tags": ["a", "b"], "files": ["src/*.sql"], "resolved": True}
    assert "nothing would change" in shim.failure("update_memory", memory_id=memory)


def test_a_thread_is_open_until_it_is_resolved(shim):
    memory = shim.store("port the importer", kind="thread")
    assert shim.call("brief")["refs"] == ["mem:1"]
    shim.call("update_memory", memory_id=memory, resolved=True)
    assert shim.call("brief")["briefing"] == ""
    shim.call("store", content="port the importer", kind="thread")
    assert shim.call("brief")["refs"] == ["mem:1"]


def test_a_repeat_adds_its_traits(shim):
    shim.store("migrations lock the table", tags=["ci"])
    assert shim.call("store", content="migrations lock the table", **{**TRAITS, "tags": ["db"]})["result"] == "skipped"
    assert [traits_of(row) for row in shim.memories()] == [TRAITS]


def test_a_global_note_does_not_swallow_a_projects_rule(shim):
    shim.store("squash before merging")
    shim.store("squash before merging", project_id="shop", kind="rule")
    assert shim.call("brief", project_id="shop")["refs"] == ["mem:2"]
    assert "only in shop" in shim.call("brief")["briefing"]


def test_a_locked_memory_can_only_be_pinned(shim):
    memory = shim.store("never edit vendor/", lock=True)
    assert "locked" in shim.failure("update_memory", memory_id=memory, kind="rule")
    shim.call("store", content="never edit vendor/", kind="rule")
    shim.call("update_memory", memory_id=memory, pinned=True)
    assert traits_of(shim.memories()[0]) == {"pinned": True}


def test_bad_traits_are_refused_by_name(shim):
    memory = shim.store("kept")
    assert "preference" in shim.refusal("store", content="x", kind="banana")
    assert "preference" in shim.failure("update_memory", memory_id=memory, kind="banana")
    assert "preference" in shim.failure("recall", query="x", kind="banana")
    assert "preference" in shim.failure("list_memories", kind="banana")
    assert "tags" in shim.failure("store", content="x", tags=["two\nlines"])
    assert "files has 200 items" in shim.failure("store", content="x", files=[str(n) for n in range(200)])
    assert [(row["content"], traits_of(row)) for row in shim.memories()] == [("kept", {})]


def test_everything_new_survives_export_and_import(make_store):
    here, there = make_store("here"), make_store("there")
    shim = here.shim()
    shim.store("the limit is 4", timestamp="2025-01-01T00:00:00Z", **TRAITS)
    shim.store("the limit is 9", valid_from="2025-02-01", supersedes=["mem:1"])
    shim.store("the limit is 4", valid_from="2025-03-01", supersedes=["mem:2"], expires_at="2999-01-01")
    shim.store("a freeze", valid_from="2025-01-01", valid_until="2025-01-08T12:30:00.25+09:00")
    shim.call("update_memory", memory_id=shim.store("a tpyo", kind="thread"), content="a typo", resolved=True)
    here.run("export", here.home / "a.jsonl")
    exported = read_jsonl(here.home / "a.jsonl")[1:]
    assert exported[0]["superseded_by"] == "mem:2"
    assert exported[3]["valid_until"] == "2025-01-08T03:30:00.25Z"
    assert exported[4]["versions"][0]["content"] == "a tpyo"

    assert there.run_json("import", "--dry-run", here.home / "a.jsonl")["imported_memories"] == 5
    there.run("import", here.home / "a.jsonl")
    there.run("export", there.home / "b.jsonl")
    assert read_jsonl(there.home / "b.jsonl")[1:] == exported

    # An old export does not bring back what has been superseded since.
    shim.store("a typo, mended", supersedes=["mem:5"])
    assert here.run_json("import", here.home / "a.jsonl")["imported_memories"] == 0


def test_links_follow_the_new_ids_in_a_merge(shim):
    shim.store("the limit is 4")
    shim.store("the limit is 9", supersedes=["mem:1"])
    shim.call("merge_memories", source_agent_id=shim.memories()[0]["agent_id"], target_agent_id="heir", mode="move")
    history = shim.call("get_history", agent_id="heir", ref="mem:3")["history"]
    assert [(entry["ref"], entry.get("superseded_by")) for entry in history] == [("mem:3", "mem:4"), ("mem:4", None)]
