"""A memory's `when`, on the command line and through export, import, merge and undo."""

from harness import AGENT, read_jsonl

WHEN = 'adding a column; a "migration" \x1b[2J'


def when_of(store, *options):
    return [row.get("when") for row in store.run_json("list", *options)["memories"]]


def test_the_commands_set_show_and_clear_it(store):
    store.run("store", "Run make schema first", "--kind", "rule", "--when", WHEN)
    for command in (["list"], ["show", "1"], ["history", "1"]):
        assert 'adding a column; a "migration" \\u001b[2J' in store.run(*command).stdout
    store.run("edit", "1", "--when", "")
    assert when_of(store) == [None]
    store.run("undo")
    assert when_of(store) == [WHEN]
    assert "the limit is 500" in store.run("edit", "1", "--when", "x" * 501, check=False).stderr


def test_an_undo_leaves_a_when_that_has_changed_since(store):
    store.run("store", "Run make schema first", "--kind", "rule")
    first = store.run_json("edit", "1", "--when", "adding a column")["run"]
    store.run("edit", "1", "--when", "writing a migration")
    assert store.run("undo", str(first), check=False).returncode == 1
    assert when_of(store) == ["writing a migration"]


def test_it_travels_with_an_export_a_later_edit_and_a_merge(store, make_store, tmp_path):
    other, file = make_store("other"), tmp_path / "all.jsonl"
    store.run("store", "Run make schema first", "--when", WHEN)
    for when in (WHEN, "releasing", None):
        store.run("edit", "1", "--when", when or "")
        store.run("export", file)
        assert [line.get("when") for line in read_jsonl(file) if line["_type"] == "memory"] == [when]
        other.run("import", file)
        assert when_of(other) == [when]
    store.run("undo")
    store.shim().call("merge_memories", source_agent_id=AGENT, target_agent_id="heir")
    assert when_of(store, "--agent", "heir") == ["releasing"]
