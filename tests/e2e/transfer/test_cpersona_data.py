"""`remora import` of CPersona's databases, and a store path that holds one."""

import base64
import contextlib
import json
import os
import pty
import shutil
import sqlite3
import struct
import subprocess
from collections import Counter

import pytest
from harness import AGENT, BIN, PATIENCE, REPO, contents, read_jsonl, write_jsonl
from harness.cpersona import CPersonaDatabase

SAMPLES = REPO.parent / "shared/compat/samples"
KINDS = {"memories": "memory", "episodes": "episode", "profiles": "profile"}


@pytest.fixture
def make_database(tmp_path):
    with contextlib.ExitStack() as opened:
        yield lambda version=21: opened.enter_context(
            contextlib.closing(CPersonaDatabase(tmp_path / "theirs/cpersona.db", version))
        )


@pytest.fixture
def database(make_database):
    return make_database()


def exported(store, kind, *arguments):
    lines = map(json.loads, store.run("export", *arguments).stdout.splitlines())
    return [line for line in lines if line["_type"] == kind]


def fingerprint(folder):
    """By stat, because closing a file would drop the locks that this process holds on it."""
    return {path.name: (path.stat().st_size, path.stat().st_mtime_ns) for path in folder.iterdir()}


@pytest.mark.parametrize("version", [13, 15, 21])
@pytest.mark.parametrize("live", [True, False], ids=["live", "closed"])
def test_a_database_is_imported_once_and_never_written(store, make_database, version, live):
    database = make_database(version)
    row = {"content": "日本語 fact", "msg_id": "m", "project_id": "p", "channel": "c", "locked": 1, "recall_count": 4}
    database.add("memories", agent_id=AGENT, metadata='{"k": "\\u00e9"}', source="not JSON", **row)
    database.add("episodes", agent_id=AGENT, summary="a talk", resolved=1)
    database.add("profiles", agent_id=AGENT, content="Likes tea")
    database.path.with_name("cpersona.db.calibration.json").write_text(json.dumps({"agent_betas": {AGENT: 2.0}}))
    if not live:
        database.close()
    before = fingerprint(database.path.parent)
    assert ("cpersona.db-wal" in before) == live

    rehearsal = store.run_json("import", database.path, "--dry-run")
    assert exported(store, "memory") == []
    assert store.run_json("import", database.path) == {**rehearsal, "dry_run": False}
    assert (rehearsal["imported_memories"], rehearsal["imported_episodes"]) == (1, 1)
    assert "0 new, 1 skipped" in store.run("import", database.path).stdout
    (memory,) = exported(store, "memory")
    assert memory.items() >= {**row, "metadata": {"k": "é"}, "source_text": "not JSON"}.items()
    assert contents(exported(store, "profile")) == ["Likes tea"]
    assert store.sql("SELECT agent_id, value FROM agent_settings WHERE name = 'beta'") == [(AGENT, "2")]
    assert fingerprint(database.path.parent) == before
    assert not list(store.database.parent.glob("*staged*"))


def test_associations_and_folders_follow_their_records(store, shim, database):
    shim.store("takes the first id")
    database.add("memories", id=7, agent_id=AGENT, content="Ann keeps bees")
    database.add("episodes", id=3, agent_id=AGENT, summary="a visit", keywords="bees")
    database.add("entities", id=5, agent_id=AGENT, name="Ann")
    database.add("entity_aliases", entity_id=5, alias="Annie")
    database.add("entity_mentions", entity_id=5, ref="mem:7")
    database.add("entity_mentions", entity_id=5, ref="mem:99")
    ends = {"subject_kind": "ep", "subject_id": 3, "object_kind": "entity", "object_id": 5}
    database.add("relations", agent_id=AGENT, predicate="about", anchor_ref="mem:7", **ends)
    database.add("folders", id=1, agent_id=AGENT, parent_id=2, name="Hives")
    database.add("folders", id=2, agent_id=AGENT, name="Farm")
    database.add("folder_members", ref="mem:7", folder_id=1)
    database.add("folder_members", ref="ep:3", folder_id=2)
    for options in (["--dry-run"], [], []):
        result = store.run_json("import", database.path, *options)
        assert result["associations"] == {"entities": 1, "mentions": 1, "relations": 1}
        assert result["folders"] == {"folders": 2, "members": 2}
        assert [error.split(":")[0] for error in result["errors"]] == ["mention 5"]
    assert exported(store, "memory")[1]["metadata"] == {"folder_path": "Farm/Hives"}
    assert exported(store, "episode")[0]["keywords"] == "bees folder_path:Farm"
    assert [(row["name"], row["aliases"]) for row in exported(store, "entity")] == [("Ann", ["Annie"])]
    assert [(row["entity"], row["ref"]) for row in exported(store, "mention")] == [(1, "mem:2")]
    (relation,) = exported(store, "relation")
    assert (relation["subject_id"], relation["object_id"], relation["anchor_ref"]) == (1, 1, "mem:2")
    for table in ("memories_fts", "episodes_fts"):
        store.sql(f"INSERT INTO {table} ({table}, rank) VALUES ('integrity-check', 1)")


def test_no_row_of_a_database_is_lost_without_a_word(store, database):
    database.add("memories", agent_id=AGENT, content="twice", msg_id="m")
    database.add("memories", agent_id=AGENT, content="twice", locked=1)
    database.add("memories", agent_id=AGENT, content="another text", msg_id="m")
    database.add("memories", agent_id="", content="ownerless")
    database.add("memories", agent_id=AGENT, content="")
    rehearsal = store.run_json("import", database.path, "--dry-run")
    assert [error.split(":")[0] for error in rehearsal["errors"]] == [f"memory {row}" for row in (2, 3, 4, 5)]
    assert store.run_json("import", database.path)["errors"] == rehearsal["errors"]
    kept = [(row["agent_id"], row["content"], row["locked"]) for row in exported(store, "memory")]
    assert kept == [(AGENT, "twice", 1), (AGENT, "another text", 0), ("unnamed", "ownerless", 0)]
    assert store.run_json("import", database.path)["imported_memories"] == 0


def test_episodes_of_a_database_may_share_a_summary(store, database):
    for day in (1, 2):
        database.add("episodes", agent_id=AGENT, summary="Daily standup", start_time=f"2025-03-0{day}T09:00:00Z")
    runs = [store.run_json("import", database.path, *flags) for flags in (["--dry-run"], [], [])]
    assert [run["imported_episodes"] for run in runs] == [2, 2, 0]


def test_the_same_models_vectors_are_adopted_and_missing_ones_made(store, embedder, shim, database):
    """W16."""
    vector = embedder.vector("has a vector")
    database.add("memories", agent_id=AGENT, content="has a vector", embedding=struct.pack(f"{len(vector)}f", *vector))
    database.add("memories", agent_id=AGENT, content="has a broken one", embedding=b"odd")
    store.run("import", database.path)
    shim.wait_for_queue()
    assert store.sql("SELECT probe IS NULL FROM vectors JOIN models ON id = model_id ORDER BY record_id") == [
        (1,),
        (0,),
    ]


@pytest.mark.parametrize("version", [12, 22])
def test_an_unknown_schema_is_refused(store, make_database, version):
    assert f"schema {version}" in store.run("import", make_database(version).path, check=False).stderr


def test_a_damaged_or_foreign_database_is_the_callers_problem(store, database, tmp_path):
    database.add("memories", agent_id=AGENT, content="x" * 100_000)
    database.close()
    os.truncate(database.path, 70_000)
    assert "nothing was imported" in store.run("import", database.path, check=False).stderr
    with contextlib.closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE recipes (name)")
    assert "not CPersona's" in store.run("import", tmp_path / "other.db", check=False).stderr
    assert "write_error" not in store.status()


def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(store, database):
    assert store.run("import", database.path).stderr == ""
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", buffering=0) as terminal, os.fdopen(theirs, "wb") as errors:
        command = [BIN / "remora", "import", database.path]
        subprocess.run(command, env=store.environment(), stderr=errors, timeout=PATIENCE, check=True)
        assert b"%" in terminal.read(4096)


def test_a_store_path_that_holds_their_database_is_taken_over(store, database):
    database.add("memories", agent_id=AGENT, content="from before")
    database.add("memories", agent_id=AGENT, content="soon deleted")
    before = fingerprint(database.path.parent)
    store.configure(db_path=database.path)
    shims = [store.shim() for _ in range(4)]
    calls = [shim.begin_call("list_memories") for shim in shims]
    for shim, call in zip(shims, calls, strict=True):
        assert "from before" in str(shim.reply(call))
    shims[0].call("delete_memory", memory_id=2)
    shims[0].store("from now")
    assert store.status()["store"] == f"{database.path}.remora"
    store.stop()
    assert store.status() == {"running": False, "store": f"{database.path}.remora", "editors": []}
    assert contents(shims[0].memories()) == ["from now", "from before"]
    after = fingerprint(database.path.parent)
    assert {name: stat for name, stat in after.items() if ".remora" not in name} == before

    assert store.run("status").stderr == ""
    database.add("memories", agent_id=AGENT, content="written by CPersona since")
    assert "has changed" in store.run("status").stderr
    store.run("import", database.path)
    assert store.run("status").stderr == ""
    database.close()
    database.path.unlink()
    assert "written by CPersona since" in contents(store.shim().memories())


def test_a_takeover_that_failed_leaves_nothing_and_is_tried_again(store, database):
    database.add("memories", agent_id=AGENT, content="first")
    database.connection.execute("ALTER TABLE profiles RENAME TO elsewhere")
    store.configure(db_path=database.path)
    assert "cannot import" in store.run("export", check=False).stderr
    database.connection.execute("ALTER TABLE elsewhere RENAME TO profiles")
    assert [(row["id"], row["content"]) for row in exported(store, "memory")] == [(1, "first")]


def two_agents_records():
    """By table, with the fields of an export. Both agents have one of the texts, and the ids have a gap."""

    def vector(seed):
        return base64.b64encode(struct.pack("4f", *(float(i == seed % 4) for i in range(4)))).decode()

    def memory(number, agent, content, **fields):
        plain = {"project_id": "", "channel": "", "msg_id": "", "locked": 0, "source": {}, "metadata": {}}
        row = {"id": number, "agent_id": agent, "content": content, "timestamp": f"2025-04-0{number}T08:00:00+00:00"}
        return row | plain | {"embedding_b64": vector(number)} | fields

    def episode(number, agent, summary, **fields):
        row = {"id": number, "agent_id": agent, "summary": summary, "keywords": "bread", "resolved": False}
        return row | {"embedding_b64": vector(number)} | fields

    return {
        "memories": [
            memory(1, "baker", "The shop opens at six", locked=1, recall_count=2),
            memory(2, "baker", "Rye proves overnight", project_id="bread", channel="kitchen", msg_id="m2"),
            memory(
                4, "baker", "Chill the butter", project_id="pastry", source={"type": "User", "id": "u", "name": "Jo"}
            ),
            memory(5, "miller", "The shop opens at six", metadata={"heard": "twice"}),
            memory(6, "miller", "Dress the stones in May", channel="mill", embedding_b64=None),
        ],
        "episodes": [
            episode(1, "baker", "Tried a new starter", resolved=True, start_time="2025-04-01T07:00:00+00:00"),
            episode(2, "miller", "Weighed the harvest"),
        ],
        "profiles": [{"agent_id": "baker", "content": "Works nights"}],
    }


def as_database(records, database):
    for table, rows in records.items():
        for row in rows:
            columns = {key: json.dumps(value) if isinstance(value, dict) else value for key, value in row.items()}
            if vector := columns.pop("embedding_b64", None):
                columns["embedding"] = base64.b64decode(vector)
            database.add(table, **columns)
    database.close()
    return database.path


def as_export(records, path):
    counts = {f"{kind}_count": len(records[table]) for table, kind in KINDS.items()}
    lines = [{"_type": "header", "version": "cpersona-export/1.0", "agent_id": "", "has_profile": True, **counts}]
    for table, kind in KINDS.items():
        lines += [{"_type": kind} | {k: v for k, v in row.items() if v is not None} for row in records[table]]
    return write_jsonl(path, lines)


@pytest.mark.parametrize("form", ["database", "export", "export with vectors"])
def test_two_agents_records_arrive_whole(store, make_store, make_database, shim, tmp_path, form):
    records = two_agents_records()
    if form == "export":
        for row in records["memories"] + records["episodes"]:
            row["embedding_b64"] = None
    source = (
        as_database(records, make_database(13)) if form == "database" else as_export(records, tmp_path / "in.jsonl")
    )
    assert "errors" not in store.run_json("import", source)
    for table, kind in KINDS.items():
        for given, kept in zip(records[table], exported(store, kind, "--embeddings"), strict=True):
            expected = {key: value for key, value in given.items() if key != "id"}
            assert {key: kept.get(key) for key in expected} == expected
    assert [len(shim.memories(agent_id="baker", project_id=project)) for project in ("", "bread", "pastry")] == [
        1,
        2,
        2,
    ]

    again = store.run_json("import", source)
    assert (again["imported_memories"], again["skipped_memories"], again["skipped_episodes"]) == (0, 5, 2)
    joined = make_store("joined").run_json("import", source, "--target-agent", "one")
    assert (joined["imported_memories"], joined["skipped_memories"]) == (4, 1)


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="CPersona's own files are not in ../shared/compat/samples")
@pytest.mark.parametrize("name", ["cpersona.db", "export.jsonl", "export-embeddings.jsonl"])
def test_the_kits_samples_arrive_whole(store, make_store, shim, tmp_path, name):
    source = shutil.copy(SAMPLES / name, tmp_path)
    assert "errors" not in store.run_json("import", source)
    store.run("export", tmp_path / "out.jsonl", "--embeddings")
    header, *rows = read_jsonl(tmp_path / "out.jsonl")
    memories, episodes = rows[:23], rows[23:27]
    assert (header["memory_count"], header["episode_count"], header["profile_count"]) == (23, 4, 1)

    def by_agent(passes):
        counts = Counter(row["agent_id"] for row in memories if passes(row))
        return counts["aria"], counts["basil"]

    for key, expected in {
        "project_id": {"": (8, 5), "lighthouse": (5, 0), "orchard": (3, 0), "atlas": (0, 2)},
        "channel": {"": (10, 5), "general": (3, 1), "ops": (3, 1)},
        "locked": {1: (2, 1)},
    }.items():
        assert {value: by_agent(lambda row, k=key, v=value: row[k] == v) for value in expected} == expected
    assert by_agent(lambda row: row["msg_id"]) == (8, 3)
    assert by_agent(lambda row: not row["source"]) == (1, 1)
    with_vectors = name != "export.jsonl"
    assert by_agent(lambda row: "embedding_b64" in row) == ((16, 6) if with_vectors else (0, 0))
    assert ["embedding_b64" in row for row in episodes] == [with_vectors] * 4
    assert sum(row["resolved"] for row in episodes) == 2
    projects = ("", "lighthouse", "orchard")
    assert [len(shim.memories(agent_id="aria", project_id=project)) for project in projects] == [8, 13, 11]

    again = store.run_json("import", source)
    assert (again["imported_memories"], again["skipped_memories"], again["skipped_episodes"]) == (0, 23, 4)
    joined = make_store("joined").run_json("import", source, "--target-agent", "one")
    assert (joined["imported_memories"], joined["skipped_memories"]) == (22, 1)
