"""Health checks, repairs and undo, on stores that are damaged from outside."""

import json
import stat
import struct

import pytest
from harness import AGENT, contents, payload, wait_until, write_jsonl

LONG = " ".join(f"Sentence number {number} is about topic {number}." for number in range(20))


def issues(shim, check, **arguments):
    return shim.call("check_health", checks=[check], **arguments)["issues"]


def repair(shim, check, **arguments):
    """Runs a repair that must leave nothing to find, and returns the one issue that it found."""
    result = shim.call("check_health", checks=[check], fix=True, **arguments)
    assert (result["status"], result.get("remaining")) == ("healthy", None), result
    assert issues(shim, check, **arguments) == []
    [issue] = result["issues"]
    return issue


def deep(shim, check, **arguments):
    return shim.call("deep_check", checks=[check], **arguments)["results"][check]


def load(store, shim, *records):
    """Imports records, which unlike storing them accepts odd fields."""
    lines = [{"_type": "episode" if "summary" in row else "memory", "agent_id": AGENT, **row} for row in records]
    shim.call("import_memories", input_path=write_jsonl(store.home / "odd.jsonl", lines))


def declare(store, memory, channel=""):
    """An entity that `memory` mentions, and a relation between the two."""
    owner = f"'{AGENT}', '', '{channel}'"
    store.sql(f"INSERT INTO entities VALUES (1, {owner}, 'agent', 'then')")
    store.sql(f"INSERT INTO entity_names VALUES (1, '{AGENT}', 1, 'Kiln', 'kiln')")
    store.sql(f"INSERT INTO mentions VALUES ('{AGENT}', 1, 0, {memory}, 'agent', 'then')")
    store.sql(f"INSERT INTO relations VALUES (1, {owner}, 2, 1, 'about', 0, {memory}, 0, {memory}, 'agent', 'then')")


def rows(store):
    """Without two columns of a memory that an undo renews: its text's hash, and the time of its last change."""
    columns = store.sql(
        "SELECT name FROM pragma_table_info('memories') WHERE name NOT IN ('content_hash', 'changed_us')"
    )
    found = {table: store.sql(f"SELECT * FROM {table}") for table in ("episodes", "mentions", "relations")}
    return found | {"memories": store.sql(f"SELECT {', '.join(name for (name,) in columns)} FROM memories")}


def test_a_store_in_ordinary_use_has_no_issues(embedder, shim):
    shim.store(LONG)
    shim.call("update_memory", memory_id=shim.store("the kiln is hot"), content="The Kiln Is Cold, 窯は冷たい")
    shim.call("delete_memory", memory_id=shim.store("soon gone"))
    shim.call("archive_episode", summary="fired it", keywords="kiln", history=[{"timestamp": "2025-01-01T00:00:00Z"}])
    shim.call("update_profile", profile="a potter")
    shim.wait_for_queue()
    result = shim.call("check_health", agent_id="", fix=True)
    assert (result["status"], result["issues"]) == ("healthy", [])
    assert "undo_run" not in result
    assert "coarse_index" in result["not_applicable"]


@pytest.mark.parametrize("tool", ["check_health", "deep_check"])
def test_w19_an_unknown_check_fails_the_call(shim, tool):
    result = payload(shim.reply(shim.begin_call(tool, checks=["anonymous_source", "bogus"])))
    assert (result["ok"], result["unknown_checks"], result["checks_run"]) == (False, ["bogus"], [])
    assert "anonymous_source" in result["valid_checks"]


def test_a_paused_client_only_gets_reports(store, shim):
    shim.store("<@1> ok", channel="discord", metadata={"session_id": "111:9"})
    shim.store("ok")
    before = rows(store)
    shim.call("pause_persistence")
    for tool in ("check_health", "deep_check", "migrate_channel_axis"):
        assert shim.call(tool, fix=True, dry_run=False)["repairs_skipped"]
    assert rows(store) == before


# The database.


@pytest.mark.parametrize(
    "damage",
    [
        "INSERT INTO memories_fts (memories_fts) VALUES ('delete-all')",
        "INSERT INTO memories_fts (rowid, content) VALUES (99, 'a ghost')",
        "UPDATE memories_fts_data SET block = x'ffffffffffff' WHERE id > 10",
    ],
)
def test_the_trigram_index_is_rebuilt_only_for_all_agents(store, shim, damage):
    shim.store("ticket LH-4821 is open")
    store.sql(damage)
    scoped = shim.call("check_health", checks=["fts_integrity"], fix=True)
    assert scoped["status"] == "unhealthy"
    assert [(issue["fixed"], issue["needs_all_agents"]) for issue in scoped["issues"]] == [(False, True)]
    assert repair(shim, "fts_integrity", agent_id="")["table"] == "memories"
    assert store.sql("SELECT rowid FROM memories_fts('482')") == [(1,)]


def test_checks_and_undo_span_many_pages(store, shim):
    store.seed([f"<@7> note {number} {'filler ' * 600}" for number in range(300)])
    before = rows(store)
    assert issues(shim, "fts_integrity") == []
    assert repair(shim, "discord_mention")["repaired"] == 300
    assert store.run_json("undo")["reverted"] == 300
    assert rows(store) == before
    assert issues(shim, "fts_integrity") == []


@pytest.mark.parametrize(
    ("kind", "name", "severity"),
    [
        ("index", "memories_by_age", "warn"),
        ("trigger", "memories_fts_insert", "critical"),
        ("table", "memories_fts", "critical"),
    ],
)
def test_derived_schema_objects_are_made_again(store, shim, kind, name, severity):
    shim.store("before the damage")
    store.sql(f"DROP {kind} {name}")
    if kind == "trigger":
        shim.store("never indexed")
    issue = repair(shim, "schema_objects", agent_id="")
    assert (issue["object"], issue["kind"], issue["state"], issue["severity"]) == (name, kind, "missing", severity)
    assert issues(shim, "fts_integrity") == []


def test_a_changed_table_or_version_is_reported_and_left(store, shim):
    shim.store("kept")
    store.sql("ALTER TABLE profiles ADD COLUMN extra TEXT")
    store.sql("PRAGMA user_version = 99")
    result = shim.call("check_health", agent_id="", fix=True, checks=["schema_objects", "schema_version"])
    version, table = result["remaining"]
    assert (result["status"], version["db_version"], table["state"]) == ("unhealthy", 99, "definition_drift")


def test_a_check_that_cannot_run_does_not_stop_the_others(store, shim):
    shim.store("kept")
    store.sql("DROP TABLE vectors")
    found = {(issue["check"], issue["type"]) for issue in shim.call("check_health")["issues"]}
    assert {("null_embedding", "check_crashed"), ("missing_profile", "missing_profile")} <= found


def test_a_damaged_page_is_found(store, shim):
    shim.store("kept")
    assert issues(shim, "sqlite_integrity") == []
    shim.close()
    store.stop()
    [(page,)] = store.sql("SELECT rootpage FROM sqlite_schema WHERE name = 'memories_by_content'")
    [(size,)] = store.sql("PRAGMA page_size")
    with store.database.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert issues(store.shim(), "sqlite_integrity")[0]["type"] == "sqlite_integrity_failure"


def test_failing_writes_are_critical_until_one_works(store, shim):
    shim.store("first")
    store.sql("CREATE TRIGGER jam BEFORE INSERT ON memories BEGIN SELECT raise(ABORT, 'jammed'); END")
    shim.failure("store", content="second")
    [issue] = issues(shim, "failing_writes")
    assert (issue["severity"], "jammed" in issue["detail"]) == ("critical", True)
    store.sql("DROP TRIGGER jam")
    shim.store("second")
    assert issues(shim, "failing_writes") == []


def test_files_are_made_private_and_the_folder_is_left(store, shim):
    shim.store("private")
    store.database.chmod(0o644)
    assert "path" not in issues(shim, "file_permissions", fix=True)[0]
    assert repair(shim, "file_permissions", agent_id="")["mode"] == "0644"
    assert stat.S_IMODE(store.database.stat().st_mode) == 0o600
    store.database.parent.chmod(0o755)
    [issue] = issues(shim, "file_permissions", agent_id="", fix=True)
    assert (issue["severity"], stat.S_IMODE(store.database.parent.stat().st_mode)) == ("info", 0o755)


@pytest.mark.parametrize(
    ("text", "check"),
    [
        ("not = [toml", "operating_context_parse"),
        (f'version = 1\n[instructions]\nsummary = "{"x" * 3001}"', "operating_context_size"),
    ],
    ids=["broken", "long"],
)
def test_the_operating_context_is_checked(store, text, check):
    path = store.home / "context.toml"
    path.write_text(text)
    store.configure(operating_context_path=path)
    assert [issue["path"] for issue in issues(store.shim(), check)] == [str(path)]


# Vectors and the queue. With the queue off, only the repair can have embedded anything.


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        ("null_embedding", "DELETE FROM vectors WHERE kind = 0"),
        ("null_episode_embedding", "DELETE FROM vectors WHERE kind = 1"),
        (
            "nonfinite_embedding",
            f"UPDATE vectors SET vector = x'{struct.pack('<f', float('nan')).hex() * 256}' WHERE passage = 1",
        ),
        ("embedding_dimension", "UPDATE vectors SET vector = x'0000803f' WHERE kind = 1"),
        ("missing_nodes", "DELETE FROM vectors WHERE passage > 2"),
        ("vector_index", "INSERT INTO vectors VALUES ('dev', 0, 99, 0, 1, x'0000803f')"),
    ],
    ids=lambda value: value[:24],
)
def test_vectors_are_repaired_at_once(store, embedder, check, damage):
    store.configure(task_queue_enabled=False)
    shim = store.shim()
    shim.store(LONG)
    shim.call("archive_episode", summary="automobile tyres")
    select = "SELECT * FROM vectors ORDER BY kind, record_id, passage"
    before = store.sql(select)
    store.sql(damage)
    assert repair(shim, check)["count"] == 1
    assert store.sql(select) == before


def test_w15_a_swapped_model_is_noticed(store, embedder):
    store.configure(task_queue_enabled=False)
    shim = store.shim()
    shim.store("automobile tyres")
    embedder.model = "second"
    assert repair(shim, "embedding_model")["re_embedded"] == 1
    assert shim.recall("car wheels") == ["automobile tyres"]


def test_an_outage_is_reported_and_no_repair_is_claimed(embedder, shim):
    embedder.down = True
    shim.store("automobile tyres")
    result = shim.call("check_health", fix=True, checks=["embedding_backend", "null_embedding"])
    backend, missing = result["issues"]
    assert (result["status"], backend["type"], missing["re_embedded"]) == (
        "unhealthy",
        "embedding_backend_unreachable",
        0,
    )


def test_a_dead_task_is_restarted_and_not_dropped(store, embedder, shim):
    memory = shim.store("automobile tyres")
    store.sql("DELETE FROM vectors")
    store.sql(f"INSERT INTO tasks VALUES (900, '{AGENT}', 'embed', 'mem:{memory}', 'dead', 0, 4, 'refused', 0)")
    issue = repair(shim, "stale_pending_tasks")
    assert (issue["dead"], issue["last_error"]) == (1, "refused")
    wait_until(lambda: store.sql("SELECT 1 FROM vectors"), "the task has run")


# Records.


@pytest.mark.parametrize(
    ("check", "column", "damaged", "repaired"),
    [
        ("memory_annotation", "content", "[Memory from bob] plums", "plums"),
        ("discord_mention", "content", "ask <@!42> about a<@b", "ask about a<@b"),
        ("invalid_json", "metadata", "{oops", "{}"),
        ("invalid_source_type", "source", '"assistant"', '{"type":"Agent","id":"","name":""}'),
        ("invalid_timestamp", "timestamp", "soon", "2025-01-02T03:04:05+00:00"),
        ("future_timestamp", "timestamp", "2999-01-01T00:00:00Z", "2025-01-02T03:04:05+00:00"),
        ("timestamp_format_drift", "timestamp", "2025-01-01T09:00:00.25+09:00", "2025-01-01T00:00:00.25+00:00"),
        ("missing_episode_start_time", "start_time", "", "2025-01-02T03:04:05+00:00"),
        ("future_episode_timestamp", "end_time", "2999-01-01T00:00:00Z", "2025-01-02T03:04:05+00:00"),
        ("episode_timestamp_format_drift", "start_time", "2025-01-02 03:04:05", "2025-01-02T03:04:05+00:00"),
    ],
)
def test_a_field_is_repaired_within_the_agent_and_put_back(store, shim, check, column, damaged, repaired):
    table, body = ("episodes", "summary") if "episode" in check else ("memories", "content")
    load(
        store,
        shim,
        *({body: "text", "agent_id": agent, "created_at": "2025-01-02 03:04:05"} for agent in (AGENT, "other")),
    )
    store.sql(f"UPDATE {table} SET {column} = '{damaged}'")
    before = rows(store)
    assert repair(shim, check)["repairable"] == 1
    assert store.sql(f"SELECT {column} FROM {table} ORDER BY id") == [(repaired,), (damaged,)]
    assert store.run_json("undo")["reverted"] == 1
    assert rows(store) == before


def test_a_shared_message_id_stays_with_the_newest(store, shim):
    for text in ("older", "newer"):
        shim.store(text)
    store.sql("UPDATE memories SET msg_id = 'm'")
    assert repair(shim, "dedup_msg_id_index")["count"] == 1
    assert store.sql("SELECT msg_id FROM memories ORDER BY id") == [("",), ("m",)]


def test_w6_long_text_is_reported_and_never_cut(store):
    store.configure(max_content_length=10, max_profile_length=10)
    shim = store.shim()
    load(store, shim, {"content": "x" * 25}, {"_type": "profile", "content": "y" * 25})
    found = shim.call("check_health", fix=True, checks=["oversized_content", "oversized_profile"])["issues"]
    assert [(issue["max_len"], issue["needs_human_review"]) for issue in found] == [(25, True)] * 2
    assert (contents(shim.memories()), shim.call("get_profile")["profile"]) == (["x" * 25], "y" * 25)


def test_w17_repairs_leave_good_data(store, shim):
    load(
        store,
        shim,
        *({"content": text} for text in ("田中は部長", "v2.1", "x=5", "<@42>")),
        *({"content": "in sibling channels", "channel": channel} for channel in "xy"),
        *({"content": "in several projects", "project_id": name} for name in ("会計", "営業", "C", "C++")),
        {"content": "said by two", "source": {"type": "User", "id": "mika"}},
        {"content": "said by two", "source": {"type": "User", "id": "noor"}, "channel": "x"},
        {"content": "<@42> locked", "locked": True, "timestamp": "soon"},
        {"content": "ok", "locked": True},
    )
    before = rows(store)
    assert shim.call("check_health", fix=True)["status"] == "healthy"
    assert deep(shim, "short_content", fix=True)["count"] == 5
    assert rows(store) == before


def test_blank_rows_and_fillers_are_removed_and_recalled_after_undo(store, shim):
    for text in ("blank", "OK!", "hello", "the kiln is hot"):
        shim.store(text)
    store.sql("UPDATE memories SET content = ' ' WHERE id = 1")
    assert repair(shim, "empty_content")["count"] == 1
    assert deep(shim, "short_content", fix=True)["fixed"] == 2
    assert shim.recall("hello") == []
    assert [run["removed"] for run in store.run_json("undo", "--list")["runs"]] == [2, 1]
    assert "restored 2 records" in store.run("undo").stdout
    assert shim.recall("hello") == ["hello"]


def test_a_duplicate_hands_over_its_declarations_and_gets_them_back(store, shim):
    copies = [shim.store("the kiln is hot", channel=channel) for channel in ("x", "y", "")]
    declare(store, copies[0])
    before = rows(store)
    result = shim.call("check_health", fix=True, checks=["duplicate_content"])
    assert [(issue["groups"], issue["total_extra"]) for issue in result["issues"]] == [(1, 2)]
    assert store.sql("SELECT record_id FROM mentions") == store.sql("SELECT object_id FROM relations") == [(copies[2],)]
    assert store.run_json("undo", str(result["undo_run"]))["restored"] == 2
    assert rows(store) == before
    assert "nothing to undo" in store.run("undo", str(result["undo_run"]), check=False).stderr


def test_undo_leaves_a_record_that_was_locked_since(store, shim):
    memory = shim.store("<@1> plums")
    repair(shim, "discord_mention")
    shim.call("lock_memory", memory_id=memory)
    assert (store.run_json("undo", check=False)["left"], contents(shim.memories())) == (1, ["plums"])
    shim.call("unlock_memory", memory_id=memory)
    assert (store.run_json("undo")["reverted"], contents(shim.memories())) == (1, ["<@1> plums"])


@pytest.mark.parametrize("tool", ["delete_memory", "delete_agent_data"])
def test_erasing_reaches_what_undo_holds(store, shim, tool):
    shim.store("<@1> zanzibar secret", channel="x")
    keeper = shim.store("<@2> zanzibar secret")
    shim.store("zanzibar secret <@3>", channel="y")
    shim.call("check_health", fix=True)
    assert [row["id"] for row in shim.memories()] == [keeper]
    shim.call(tool, memory_id=keeper)
    assert store.run_json("undo", "--list")["runs"] == []
    wait_until(lambda: not store.files_holding("zanzibar"), "no file holds the text")


def test_undo_brings_back_nothing_of_a_forgotten_project(store, shim):
    filler = shim.store("ok")
    shim.store("in the north", project_id="north")
    graph = {
        "entities": [{"name": "Kiln"}, {"name": "Shed"}],
        "relations": [{"subject": "Kiln", "predicate": "zanzibar", "object": "Shed"}],
    }
    shim.call("declare_associations", project_id="north", anchor_ref=f"mem:{filler}", associations=graph)
    assert deep(shim, "short_content", fix=True)["fixed"] == 1
    assert store.sql("SELECT predicate FROM undo_relations") == [("zanzibar",)]
    store.run("forget", "-p", "north", "--yes")
    assert store.sql("SELECT predicate FROM undo_relations") == []
    assert store.run_json("undo")["restored"] == 1
    assert store.sql("SELECT * FROM mentions") == store.sql("SELECT * FROM relations") == []


# deep_check.


def test_w7_near_duplicates_are_found_however_far_apart(store, embedder, shim):
    texts = ["alpha beta gamma", *(f"note{number} item{number}" for number in range(2100)), "Gamma, beta, alpha"]
    embedder.width = 64
    store.seed(texts)
    shim.wait_for_queue()
    result = deep(shim, "near_duplicate")
    assert (result["pairs"], result["rows_scanned"], result["complete"]) == (1, len(texts), True)
    assert [(pair["preview_a"], pair["preview_b"]) for pair in result["samples"]] == [(texts[0], texts[-1])]
    assert deep(shim, "calibration_staleness") == {"status": "never_calibrated"}


@pytest.mark.parametrize(("related", "threshold", "pairs"), [(0.3, 0.97, 1), (0.9, 0.9957, 0)])
def test_near_duplicates_are_judged_on_their_models_scale(store, embedder, related, threshold, pairs):
    store.configure(vector_min_similarity=related)
    shim = store.shim()
    shared = " ".join(f"word{number}" for number in range(60))
    for last in ("otter", "quail"):
        shim.store(f"{shared} {last}")
    shim.wait_for_queue()
    result = deep(shim, "near_duplicate")
    assert (result["threshold"], result["pairs"]) == (threshold, pairs)


def test_a_superseded_memory_is_no_near_duplicate_of_its_successor(embedder, shim):
    older = shim.store("alpha beta gamma")
    shim.store("Gamma, beta, alpha", supersedes=[f"mem:{older}"])
    shim.wait_for_queue()
    assert deep(shim, "near_duplicate")["pairs"] == 0


def test_deep_check_reports(store, embedder, shim):
    periods = [("holds it", 1, 9), ("starts with it", 5, 6), ("before", 2, 3), ("after", 6, 7)]
    load(
        store,
        shim,
        {"content": "cafe\u0301 au lait", "timestamp": "2025-01-05T00:00:00Z"},
        {"content": "[Mika] ｆｕｌｌ width", "source": {"type": "User", "id": "", "name": "", "room": 4}},
        {"_type": "profile", "content": "old", "updated_at": "2020-01-01 00:00:00"},
        *(
            {"summary": name, "start_time": f"2025-01-0{start}", "end_time": f"2025-01-0{end}"}
            for name, start, end in periods
        ),
    )
    shim.wait_for_queue()
    store.sql("UPDATE vectors SET vector = x'00000040' WHERE kind = 0 AND record_id = 2")
    results = shim.call("deep_check", fix=True)["results"]
    assert {sample["summary"] for sample in results["orphaned_episodes"]["samples"]} == {"before", "after"}
    assert [sample["id"] for sample in results["unnormalized_content"]["samples"]] == [1]
    assert results["embedding_norm"]["samples"] == [{"norm": 2, "table": "memories", "id": 2}]
    assert results["stale_profile"]["last_updated"] == "2020-01-01 00:00:00"
    assert shim.memories()[0]["source"] == {"type": "User", "id": "", "name": "Mika", "room": 4}


# The other tools, and the command line.


def test_findings_are_capped_by_kind(store, shim):
    shim.store("kept", agent_id="other")
    for index in ("memories_by_age", "episodes_by_age"):
        store.sql(f"DROP INDEX {index}")
    result = shim.call("get_session_findings", per_kind_limit=1)
    assert result["capped_kinds"] == ["schema_objects_perf_index"]
    assert result["counts_by_kind"] == {
        "schema_objects_perf_index": 1,
        "missing_profile": 1,
        "null_embedding_expected": 1,
    }
    assert (result["findings"][0]["object_kind"], result["counts_by_severity"]) == ("index", {"warn": 1, "info": 2})
    assert "per_kind_limit" in shim.failure("get_session_findings", per_kind_limit=0)


def test_migration_carries_declarations_and_can_be_undone(store, shim):
    bridged = {"channel": "discord", "metadata": {"session_id": "111:9"}}
    moved = shim.store("moves", **bridged)
    shim.store("locked", lock=True, **bridged)
    shim.store("is there already", **bridged)
    shim.store("is there already", channel="111")
    declare(store, moved, "discord")
    before = rows(store)
    assert shim.call("migrate_channel_axis")["recoverable_total"] == 3
    assert rows(store) == before
    result = shim.call("migrate_channel_axis", dry_run=False)
    assert (result["migrated"], result["left_locked"], result["left_duplicate"]) == (1, 1, 1)
    assert store.sql("SELECT channel FROM mentions JOIN entities ON id = entity_id") == [("111",)]
    assert store.sql("SELECT channel, subject_id FROM relations") == [("111", 2)]
    store.run("undo")
    assert rows(store) == before


def test_migration_looks_only_at_live_memories(shim):
    bridged = {"channel": "discord", "metadata": {"session_id": "111:9"}}
    there = shim.store("the kiln is hot", channel="111")
    shim.store("the kiln is cold", channel="111", supersedes=[f"mem:{there}"])
    here = shim.store("the kiln is new", **bridged)
    shim.store("the kiln is hot", supersedes=[f"mem:{here}"], **bridged)
    result = shim.call("migrate_channel_axis", dry_run=False)
    assert (result["recoverable_total"], result["migrated"], result.get("left_duplicate", 0)) == (1, 1, 0)


def test_doctor_exits_by_verdict_and_repairs(store, shim):
    shim.store("plums")
    assert "The store is healthy" in store.run("doctor").stdout
    store.sql("UPDATE memories SET timestamp = 'soon'")
    degraded = store.run("doctor", check=False)
    assert (degraded.returncode, "remora doctor --fix" in degraded.stdout) == (2, True)
    store.sql("DROP TRIGGER memories_fts_delete")
    unhealthy = store.run("--json", "doctor", check=False)
    assert (unhealthy.returncode, json.loads(unhealthy.stdout)["status"]) == (3, "unhealthy")
    fixed = store.run("doctor", "--fix").stdout
    assert "repaired  invalid_timestamp" in fixed
    assert "remora undo 1" in fixed


def test_doctor_reports_what_lies_around_a_service_that_cannot_start(store, monkeypatch):
    store.database.parent.mkdir()
    store.sql("CREATE TABLE another_program (x)")
    (store.home / "data").mkdir()
    (store.home / "data/cpersona.db").write_bytes(store.database.read_bytes())
    environment = {**store.environment(), "CPERSONA_MAX_MEMORIES": "5", "CPERSONA_RRF_K": "many"}
    with monkeypatch.context() as patch:
        patch.setattr(store, "environment", lambda: environment)
        done = store.run("doctor", check=False)
    assert done.returncode == 1
    for text in ("service_unreachable", "CPERSONA_MAX_MEMORIES", "CPERSONA_RRF_K", "remora import data/cpersona.db"):
        assert text in done.stdout
