"""The ACL file and the operating context."""

import json
import os

import pytest
from harness import contents, payload


def grant(store, grants, **client):
    path = store.home / "acl.json"
    path.write_text(json.dumps({"clients": [{"client_id": "local", "grants": grants, **client}]}))
    return path


def test_without_a_grant_no_tool_reads_or_writes_an_agent(store):
    store.seed(["A secret"])
    store.stop()
    shim = store.shim(acl_file=grant(store, {"someone-else": "read"}))
    (store.home / "in.jsonl").write_text('{"_type": "memory", "agent_id": "dev", "content": "Imported"}')
    arguments = {"memory_id": 1, "episode_id": 1, "refs": ["mem:1"], "input_path": "in.jsonl", "output_path": "out"}
    arguments |= dict.fromkeys(["content", "summary", "profile", "query", "entity"], "secret")
    arguments |= {"source_agent_id": "dev", "target_agent_id": "dev", "ref": "mem:1"}
    open_to_all = {"persistence_status", "get_queue_status", "get_operating_context", "check_update"}
    for tool in shim.request("tools/list")["result"]["tools"]:
        if tool["name"] not in open_to_all:
            for agent in ("dev", "", "*"):
                assert shim.failure(tool["name"], agent_id=agent, **arguments) == "permission_denied", tool["name"]
    assert store.status()["agents"] == []
    assert not (store.home / "out").exists()


def test_a_call_on_every_agent_needs_the_lowest_grant(store):
    shim = store.shim(acl_file=grant(store, {"*": "read-write", "private": "read"}))
    memory = shim.store("Mine")
    assert contents(shim.memories(agent_id="")) == ["Mine"]
    denial = payload(shim.reply(shim.begin_call("delete_memory", agent_id="", memory_id=memory)))
    assert (denial["agent_id"], denial["required"], denial["client_id"]) == ("*", "read-write", "local")


def test_store_finds_the_only_agent_that_it_may_write(store):
    shim = store.shim(acl_file=grant(store, {"mine": "read-write", "*": "read"}), agent=None)
    assert shim.call("store", agent_id=None, content="A fact")["resolved_agent_id"] == "mine"


def test_the_store_remembers_its_acl_until_told_otherwise(store):
    store.shim(acl_file=grant(store, {})).call("get_queue_status")
    store.stop()
    assert store.shim().failure("store", content="x") == "permission_denied"
    store.stop()
    store.shim(acl_file="none").store("x")


def test_a_client_with_an_acl_is_refused_by_a_service_without_it(store, shim):
    shim.store("A secret")
    guarded = store.shim(acl_file=grant(store, {"dev": "read"}))
    assert "ACL_FILE" in guarded.failure("recall", query="secret")
    store.stop()
    assert guarded.recall("secret") == ["A secret"]


@pytest.mark.parametrize(
    ("clients", "cause"),
    [
        ([], "at least one client"),
        ([{"client_id": "local"}], "grants"),
        ([{"client_id": "local", "grants": {"a": "admin"}}], "none, read or read-write"),
        ([{"client_id": "local", "grants": {"": "read"}}], "empty agent"),
        ([{"client_id": "local", "grants": {}, "grant": {}}], 'unknown key "grant"'),
        ([{"client_id": "local", "grants": {}, "token": "t"}], "has no token"),
        ([{"client_id": "local", "grants": {}}] * 2, "clients[1]: client_id"),
        ([{"client_id": "bot", "grants": {}}], "token"),
        ([{"client_id": "bot", "grants": {}, "token": "${UNSET}"}], "${UNSET} is not set"),
        ([{"client_id": "bot", "grants": {}, "token": "a${B}"}], "literal"),
        ([{"client_id": name, "grants": {}, "token": "t"} for name in "ab"], "same token"),
    ],
)
def test_a_faulty_acl_keeps_the_service_from_starting(store, clients, cause):
    path = store.home / "acl.json"
    path.write_text(json.dumps({"clients": clients}), encoding="utf-16")
    assert cause in store.shim(acl_file=path).failure("store", content="x")
    assert not store.status()["running"]


def write_context(store, text):
    path = store.home / ".cpersona/operating-context.toml"
    path.parent.mkdir(exist_ok=True)
    later = path.stat().st_mtime + 1 if path.exists() else 1
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    os.utime(path, (later, later))


def test_auto_follows_the_file_and_is_never_stored_as_a_name(store, shim):
    """W20."""
    assert "@auto" in shim.failure("store", content="x", project_id="@auto")
    write_context(store, 'version = 1\n[registry]\nproject_ids = ["p"]\nenforce = "reject"\n[defaults]\ndev = "p"')
    assert shim.call("store", content="In p", project_id="@auto")["resolved_project_id"] == "p"
    assert "not registered" in shim.failure("store", content="x", project_id="q")
    assert "not registered" in shim.call("list_memories", project_id="q")["operating_context_warning"]
    assert "not registered" in store.run("recall", "anything", "--project", "q").stderr
    write_context(store, "version = 1\n[registry]\nproject_ids = [7]")
    assert "project_ids must be a string" in shim.failure("get_operating_context")
    shim.store("In q", project_id="q")
    assert [row["project_id"] for row in shim.memories()] == ["q", "p"]


def test_the_operators_summary_follows_our_instructions(store):
    write_context(store, 'version = 1\n[instructions]\nsummary = "Tag everything."')
    assert store.spawn().handshake()["result"]["instructions"].endswith("out of date.\n\nTag everything.")
    assert "Tag" not in store.spawn(operating_context="off").handshake()["result"]["instructions"]


def test_an_import_is_no_way_to_read_another_agents_export(store):
    (store.home / "all.jsonl").write_text('{"_type": "memory", "agent_id": "private", "content": "A secret"}')
    shim = store.shim(acl_file=grant(store, {"dev": "read-write"}), export_dir=store.home)
    assert shim.failure("import_memories", input_path="all.jsonl", target_agent_id="dev") == "permission_denied"
    assert shim.memories() == []
    shim.store("Mine")
    assert shim.call("export_memories", output_path="mine.jsonl")["memories"] == 1
    assert shim.call("import_memories", input_path="mine.jsonl", target_agent_id="dev")["skipped_memories"] == 1
