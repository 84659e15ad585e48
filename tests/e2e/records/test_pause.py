"""Pausing writes."""

from harness import contents, wait_until


def test_a_pause_covers_only_the_client_that_asked(store):
    """W14."""
    quiet, other = store.shim(), store.shim()
    assert quiet.call("pause_persistence")["scope"] == "process"
    skipped = quiet.call("store", content="Not kept")
    assert (skipped["persisted"], skipped["id"]) == (False, "no-persist")
    other.store("Kept")
    assert not other.call("persistence_status")["paused"]
    assert contents(quiet.memories()) == ["Kept"]


def test_a_pause_outlives_the_service(store, shim):
    shim.call("pause_persistence")
    shim.call("pause_persistence", session_key="keyed")
    store.service().kill()
    assert shim.call("store", content="One")["persisted"] is False
    assert store.shim().call("store", content="Two", session_key=" keyed ")["persisted"] is False
    assert shim.call("resume_persistence")["was_active"]
    shim.store("Three")
    assert contents(shim.memories()) == ["Three"]


def test_keyed_and_keyless_pauses_leave_each_other_alone(shim):
    assert shim.call("pause_persistence", session_key="a")["scope"] == "session"
    shim.store("Keyless")
    shim.call("pause_persistence", session_key="transport")
    assert shim.call("persistence_status")["paused"]
    shim.store("Another key", session_key="b")
    assert shim.call("resume_persistence", session_key="a")["was_active"]
    assert shim.call("persistence_status")["paused"]


def test_a_pause_lapses_and_its_key_is_never_stored(store, shim):
    shim.call("pause_persistence", ttl_seconds=1, session_key="private-session-name")
    assert store.files_holding("private-session-name") == []
    wait_until(lambda: not shim.call("persistence_status", session_key="private-session-name")["paused"], "it lapses")
    shim.store("Kept", session_key="private-session-name")


def test_one_pause_too_many_is_refused_but_renewing_works(shim):
    for number in range(256):
        shim.call("pause_persistence", session_key=str(number))
    assert "256" in shim.failure("pause_persistence", session_key="one more")
    assert shim.call("pause_persistence", session_key="0")["paused"]


def test_every_tool_that_writes_is_covered(store, shim):
    shim.store("Before")
    shim.call("pause_persistence")
    only_reports = {"check_health", "deep_check", "migrate_channel_axis"}
    exempt = {"pause_persistence", "resume_persistence", "export_memories", *only_reports}
    (store.home / "in.jsonl").write_text('{"_type": "memory", "agent_id": "dev", "content": "Imported"}')
    arguments = {"memory_id": 1, "episode_id": 1, "content": "x", "summary": "x", "profile": "x"}
    arguments |= {"input_path": "in.jsonl", "source_agent_id": "dev", "target_agent_id": "other"}
    for tool in shim.request("tools/list")["result"]["tools"]:
        if not tool["annotations"]["readOnlyHint"] and tool["name"] not in exempt:
            assert shim.call(tool["name"], **arguments)["persisted"] is False, tool["name"]
    assert contents(shim.memories(agent_id="")) == ["Before"]
