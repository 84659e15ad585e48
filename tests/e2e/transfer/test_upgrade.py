"""Stores that each schema version wrote. Beside each is the export that the same version made of it."""

import gzip

import pytest
from harness import REPO, contents, read_jsonl

FOLDER = REPO / "tests/e2e/stores"
STORES = sorted(FOLDER.glob("*.db.gz"), key=lambda path: (len(path.name), path.name))


def install(store, fixture):
    store.database.parent.mkdir(mode=0o700)
    store.database.write_bytes(gzip.decompress(fixture.read_bytes()))


def schema_of(store):
    store.stop()
    return store.sql("SELECT type, name, sql FROM sqlite_schema ORDER BY name")


def rows_of(store):
    """Of the tables whose rows some version's export leaves out."""
    tables = {"vectors", "entities", "entity_names", "mentions", "agent_settings"}
    held = tables & {name for (name,) in store.sql("SELECT name FROM sqlite_schema")}
    return {table: store.sql(f"SELECT * FROM {table}") for table in held}


@pytest.mark.parametrize("fixture", STORES, ids=lambda path: path.name)
def test_an_older_store_opens_whole(make_store, fixture):
    old, fresh = make_store("old"), make_store("fresh")
    install(old, fixture)
    rows = rows_of(old)
    old.run("export", old.home / "now.jsonl")
    then = read_jsonl(fixture.with_name(fixture.name.replace(".db.gz", ".jsonl")))
    types = {record["_type"] for record in then}
    assert [record for record in read_jsonl(old.home / "now.jsonl") if record["_type"] in types][1:] == then[1:]
    fresh.run("store", "anything")
    assert schema_of(old) == schema_of(fresh)
    assert rows.items() <= rows_of(old).items()
    [(version,)] = fresh.sql("PRAGMA user_version")
    assert STORES[-1].name == f"schema-{version}.db.gz", "each schema version needs a store here"
    assert bool(list(old.database.parent.glob("memory.db.v*.bak"))) == (fixture != STORES[-1])


@pytest.mark.parametrize("fixture", STORES[:-1], ids=lambda path: path.name)
def test_its_memories_take_part_in_everything_new(store, local_model, fixture):
    install(store, fixture)
    shim = store.shim()
    assert shim.recall("how often do we try again?")[-1] == "The retry limit is 4"
    shim.store("The retry limit is 9", project_id="shop", supersedes=["mem:1"])
    assert shim.recall("retry limit") == ["The retry limit is 9"]
    assert shim.recall("retry limit", as_of="2025-06-01") == ["The retry limit is 4"]
    assert [entry["status"] for entry in shim.call("get_history", ref="mem:1")["history"]] == ["superseded", "current"]


def test_a_repair_by_an_older_version_can_be_undone(store):
    install(store, FOLDER / "schema-4.db.gz")
    assert store.run_json("undo")["reverted"] == 1
    assert "<@1> plums are ripe" in contents(store.shim().memories())
