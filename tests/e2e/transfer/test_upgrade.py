"""Stores that released builds wrote, on both databases. Beside each is the export that the same build made of it."""

import gzip
import re
import subprocess

import pytest
from harness import REPO, contents, read_jsonl
from harness.postgres import program

FOLDER = REPO / "tests/e2e/stores"
LINEAGE = {"uid", "voice", "sources", "changed_at", "written_in"}  # What schema 7 adds.


def version_of(fixture):
    return int(re.search(r"\d+", fixture.name)[0])


STORES = sorted(FOLDER.glob("schema-*.db.gz"), key=version_of)
DUMPS = sorted(FOLDER.glob("postgres-*.sql.gz"), key=version_of)
each_store = pytest.mark.parametrize("fixture", STORES, ids=lambda path: path.name)
each_dump = pytest.mark.parametrize("fixture", DUMPS, ids=lambda path: path.name)


def install(store, fixture):
    store.database.parent.mkdir(mode=0o700)
    store.database.write_bytes(gzip.decompress(fixture.read_bytes()))


def load(store, postgres, fixture):
    """Points `store` at a new database that holds the dump, and returns the database's name."""
    database = postgres.new_database()
    store.configure(database_url=postgres.url(database))
    command = [program("psql"), "-Xq", "-v", "ON_ERROR_STOP=1", postgres.url(database)]
    subprocess.run(command, env={}, input=gzip.decompress(fixture.read_bytes()), check=True)
    return database


def assert_opens_whole(store, fixture):
    store.run("export", store.home / "now.jsonl")
    then = read_jsonl(FOLDER / f"{fixture.name.split('.')[0]}.jsonl")
    now = read_jsonl(store.home / "now.jsonl")
    if version_of(fixture) < 7:
        now = [{key: line[key] for key in line if key not in LINEAGE} for line in now if line["_type"] != "tombstone"]
        for line in now + then:
            line.get("provenance", {}).pop("conversation", None)  # A shim's id gives way to that of the source.
    assert now[1:] == then[1:]
    checks = ["schema_version", "schema_objects", "fts_integrity"]
    assert store.shim().call("check_health", agent_id="", checks=checks)["issues"] == []


def schema_of(store):
    """Every definition, token by token. SQLite also keeps comments and spacing, which make no difference."""
    store.stop()
    return {
        (kind, name): re.findall(r"'[^']*'|\w+|\S", re.sub(r"--.*", "", sql or ""))
        for kind, name, sql in store.sql("SELECT type, name, sql FROM sqlite_schema")
    }


def catalogue_of(postgres, database):
    command = [program("pg_dump"), "--schema-only", postgres.url(database)]
    lines = subprocess.run(command, env={}, capture_output=True, text=True, check=True).stdout.splitlines()
    return [line for line in lines if not line.startswith("\\")]  # \restrict has a random key.


def rows_of(store):
    """Of the tables that an export leaves out."""
    return {table: store.sql(f"SELECT * FROM {table}") for table in ("vectors", "models", "agent_settings")}


@each_store
def test_a_released_store_opens_whole_with_the_schema_of_a_new_one(make_store, fixture):
    old, fresh = make_store("old"), make_store("fresh")
    install(old, fixture)
    rows = rows_of(old)
    assert_opens_whole(old, fixture)
    fresh.run("store", "anything")
    assert schema_of(old) == schema_of(fresh)
    assert rows_of(old) == rows
    [(version,)] = fresh.sql("PRAGMA user_version")
    assert version_of(STORES[-1]) == version, "each schema version needs a store here"
    assert bool(list(old.database.parent.glob("memory.db.v*.bak"))) == (fixture != STORES[-1])


@each_dump
def test_a_released_postgresql_store_opens_whole_with_the_catalogue_of_a_new_one(make_store, postgres, fixture):
    old, fresh = make_store("old"), make_store("fresh")
    old_database, fresh_database = load(old, postgres, fixture), postgres.new_database()
    assert_opens_whole(old, fixture)
    fresh.configure(database_url=postgres.url(fresh_database))
    fresh.run("store", "anything")
    assert catalogue_of(postgres, old_database) == catalogue_of(postgres, fresh_database)
    [version] = postgres.sql("SELECT version FROM remora_schema", fresh_database)
    assert version_of(DUMPS[-1]) == int(version), "each schema version needs a dump here"


def test_its_memories_can_be_recalled_and_superseded(store):
    install(store, FOLDER / "schema-6.db.gz")
    shim = store.shim()
    assert shim.recall("retry limit") == ["The retry limit is 9"]
    shim.store("The retry limit is 12", project_id="shop", supersedes=["mem:2"])
    assert shim.recall("retry limit") == ["The retry limit is 12"]
    assert shim.recall("retry limit", as_of="2025-06-01") == ["The retry limit is 4"]
    statuses = [entry["status"] for entry in shim.call("get_history", ref="mem:1")["history"]]
    assert statuses == ["superseded", "superseded", "current"]


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_older_rows_gain_their_sources_and_erasures_stay(store, postgres, database):
    if database == "sqlite":
        install(store, FOLDER / "schema-6-captured.db.gz")
    else:
        load(store, postgres, FOLDER / "postgres-6.sql.gz")
    store.shim().wait_for_queue()
    store.run("export", store.home / "now.jsonl")
    lines = read_jsonl(store.home / "now.jsonl")
    memories = {line["id"]: line for line in lines if line["_type"] == "memory"}
    turns = {line["msg_id"]: number for number, line in memories.items() if line.get("tier") == "turn"}
    sources = {
        number: [turns[turn] for turn in line["sources"]] for number, line in memories.items() if "sources" in line
    }
    assert sources == {8: [9], 12: [11]}
    assert [memories[number]["voice"] for number in (9, 10)] == ["typed", "agent"]
    assert "turn" in {line["kind"] for line in lines if line["_type"] == "tombstone"}

    store.run("forget", "8", "--yes")
    assert "Halvorsen" not in store.run("export").stdout
    assert store.run_json("import", FOLDER / "postgres-6.jsonl")["imported_memories"] == 0


def test_a_repair_by_a_released_build_can_be_undone(store, postgres):
    load(store, postgres, FOLDER / "postgres-6.sql.gz")
    assert store.run_json("undo", "1")["reverted"] == 2
    assert "<@1> pears are ripe" in contents(store.shim().memories())


@pytest.mark.parametrize("version", [1, 5])
def test_a_store_from_before_the_first_release_is_refused_untouched(store, version):
    install(store, STORES[0])
    store.sql(f"PRAGMA user_version = {version}")
    before = store.database.read_bytes()
    refusal = store.shim().failure("list_memories")
    assert f"has schema version {version}, but this Remora reads only 6 and later" in refusal
    assert store.database.read_bytes() == before
    assert not list(store.database.parent.glob("*.bak"))
