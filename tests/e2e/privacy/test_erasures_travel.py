"""What was erased or edited stays so through exports, imports, restores and other tools' files."""

import gzip
import shutil

import pytest
from harness import REPO, contents, read_jsonl, write_jsonl
from harness.talk import Talk, everything


@pytest.fixture
def erased(store, shim):
    """A store that has erased a memory and a conversation, with an export and a backup from before."""
    shim.store("Releases ship on Tuesdays")
    number = shim.store("The door code word is Tamarisk")
    talk = Talk(store, ago=9000).say("We are buying Bluebottle.", "Understood.").capture()
    store.run("export", "old.jsonl")
    store.run("backup", "old.bak")
    store.run("forget", str(number), "--yes")
    store.run("forget", "--conversation", talk.id, "--yes")
    return store


def held(store):
    return {word for word in ("Tuesdays", "Tamarisk", "Bluebottle") if word in everything(store)}


def test_an_older_export_does_not_bring_it_back(erased):
    assert erased.run_json("import", "old.jsonl")["kept_erased"] == 4
    assert held(erased) == {"Tuesdays"}


def test_tombstones_erase_in_the_store_that_imports_them(erased, make_store):
    erased.run("export", "new.jsonl")
    other = make_store("other")
    other.run("import", erased.home / "old.jsonl")
    assert other.run_json("import", erased.home / "new.jsonl", "--dry-run")["erased"] == 4
    assert held(other) == {"Tuesdays", "Tamarisk", "Bluebottle"}
    assert "Erased" in other.run("import", erased.home / "new.jsonl").stdout
    shutil.copytree(erased.home / ".claude", other.home / ".claude")
    other.run("import", "--history")
    assert held(other) == {"Tuesdays"}


def test_a_damaged_tombstone_is_named_and_the_rest_imported(erased, make_store):
    erased.run("export", "new.jsonl")
    lines = read_jsonl(erased.home / "new.jsonl")
    lines[1]["subject"] = "no hash"
    other = make_store("other")
    [problem] = other.run_json("import", write_jsonl(other.home / "in.jsonl", lines))["errors"]
    assert problem.startswith("line 2")
    assert held(other) == {"Tuesdays"}


def test_a_restore_keeps_it_erased_and_says_so_unless_it_is_asked(erased):
    assert "--with-erased" in erased.run("restore", "old.bak").stdout
    assert held(erased) == {"Tuesdays"}
    erased.run("restore", "old.bak", "--with-erased")
    assert held(erased) == {"Tuesdays", "Tamarisk", "Bluebottle"}


def test_the_copy_that_a_restore_keeps_loses_it_too_and_can_still_be_restored(store, shim):
    number = shim.store("The door code word is Tamarisk")
    store.run("backup", "old.bak")
    shim.store("Releases ship on Tuesdays")
    previous = store.run_json("restore", "old.bak")["previous"]
    store.run("forget", str(number), "--yes")
    assert store.files_holding("Tamarisk") == []
    store.run("restore", previous, "--with-erased")
    assert held(store) == {"Tuesdays"}


def test_the_copy_that_an_upgrade_keeps_goes_with_the_first_erasure(store):
    store.database.parent.mkdir(mode=0o700)
    store.database.write_bytes(gzip.decompress((REPO / "tests/e2e/stores/schema-6.db.gz").read_bytes()))
    store.run("list")
    assert "memory.db.v6.bak" in store.files_holding("The retry limit is 9")
    store.run("forget", "--matching", "retry limit", "--include-locked", "--yes")
    assert store.files_holding("The retry limit is 9") == []


def test_an_edited_row_imports_as_an_edit_in_either_order(store, make_store):
    store.run("store", "Deploy with --force on Fridays")
    store.run("export", "1.jsonl")
    store.run("edit", "1", "--text", "Never deploy with --force", "--kind", "rule")
    store.run("export", "2.jsonl")
    for order in ("12", "21"):
        other = make_store(order)
        for name in order:
            other.run("import", store.home / f"{name}.jsonl")
        [row] = other.shim().memories()
        assert (row["content"], row["kind"]) == ("Never deploy with --force", "rule")
        assert len(other.run_json("history", "1")["history"]) == 2


@pytest.fixture
def write_note(store):
    folder = store.home / "memory"
    folder.mkdir()

    def write(words):
        (folder / "deal.md").write_text(f"---\ntype: project\n---\n{words}\n")
        store.run("import", folder)

    return write


def test_an_erased_note_is_not_imported_again(store, shim, write_note):
    write_note("The deal closes with Tamarisk in May.")
    store.run("forget", "1", "--yes")
    write_note("The deal closes with Tamarisk in May.")
    assert shim.memories() == []


def test_an_edited_memory_file_supersedes_its_old_text(shim, write_note):
    for month in ("May", "June", "June", "May", "May"):
        write_note(f"The deal closes in {month}.")
        assert contents(shim.memories(status="current")) == [f"The deal closes in {month}."]
    assert len(shim.call("get_history", ref="mem:1")["history"]) == 3


def test_a_markdown_folder_of_another_store_does_not_bring_it_back(store, shim, make_store):
    for text in ("Releases ship on Tuesdays", "The door code word is Tamarisk"):
        shim.store(text)
    store.run("files", "notes")
    store.run("forget", "2", "--yes")
    store.run("export", "all.jsonl")
    other = make_store("other")
    other.run("import", store.home / "all.jsonl")
    assert "has been erased" in other.run("files", store.home / "notes").stdout
    assert held(other) == {"Tuesdays"}
    assert "Tamarisk" not in (store.home / "notes/global/facts.md").read_text()


def test_a_log_that_was_set_aside_goes_only_if_it_holds_the_erased_words(store, shim):
    number = shim.store("The door code word is Tamarisk")
    same, other = (store.database.with_name(f"memory.db-wal.{name}.aside") for name in ("same", "other"))
    same.write_bytes(b"\x00\xff{}The door code word is Tamarisk\x01")
    other.write_bytes(b"\x00\xff{}Releases ship on Tuesdays\x01")
    store.run("forget", str(number), "--yes")
    assert (same.exists(), other.exists()) == (False, True)
