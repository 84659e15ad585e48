"""`remora files`: files that are cut, broken, half written or from elsewhere."""

import contextlib
import os
import shutil
import signal
from pathlib import Path

import pytest
from harness import PATIENCE, wait_until
from harness.notes import FACTS, RULES, THREE, Notes


@pytest.mark.parametrize(
    "damage",
    [
        lambda notes: shutil.rmtree(notes.root),
        lambda notes: shutil.rmtree(notes.root / "global"),
        lambda notes: (notes.root / FACTS).unlink(),
        lambda notes: notes.write(""),
        lambda notes: notes.write("\n"),
        lambda notes: notes.write(notes.line("remora:end")),
    ],
    ids=["no folder", "emptied folder", "no file", "emptied file", "blank file", "only the end line"],
)
def test_what_is_missing_or_emptied_deletes_nothing(notes, damage):
    before = notes.tree()
    damage(notes)
    assert notes.changes() == []
    assert (notes.texts(), notes.tree()) == (THREE, before)


def test_a_file_that_is_cut_anywhere_changes_nothing(empty):
    # A project for each length, so that one sync meets every cut.
    texts = ["請求 <!-- x\n\n- two 😀", "Last one"]
    empty.seed([{"content": text, "project_id": f"p{i}", "tags": ["ci"]} for i in range(220) for text in texts])
    empty.sync()
    before = empty.tree()
    for length in range(220):
        name = f"projects/p{length}/facts.md"
        assert len(before[name]) < 220
        (empty.root / name).write_bytes(before[name][: min(length, len(before[name]) - 2)])
    assert empty.changes() == []
    assert empty.tree() == before


def test_a_file_that_is_still_being_written_is_waited_for(notes):
    text = notes.read().replace("frozen", "thawed")
    with (notes.root / FACTS).open("w") as editor, notes.started() as (process, _):
        editor.write(text[:70])
        editor.flush()
        assert "another program is writing" in notes.store.run("files", notes.root, "--dry-run", check=False).stderr
        editor.write(text[70:])
        editor.close()
        process.wait(PATIENCE)
    notes.sync()
    assert notes.texts() == [*THREE[:2], "Gamma is thawed"]


def test_a_file_that_is_saved_during_a_sync_is_not_overwritten(notes):
    def has_connected(process):
        with contextlib.suppress(FileNotFoundError):
            return any("socket:" in str(path.readlink()) for path in Path(f"/proc/{process.pid}/fd").glob("[3-9]"))

    notes.append("- First save\n")
    service = notes.store.service()
    os.kill(service.pid, signal.SIGSTOP)
    with notes.started() as (process, _):
        try:
            wait_until(lambda: has_connected(process), "the sync has read the files, and waits for the store")
            notes.append("- Second save\n")
        finally:
            os.kill(service.pid, signal.SIGCONT)
        assert process.wait(PATIENCE) == 0
    assert notes.texts() == sorted([*THREE, "First save", "Second save"])
    assert notes.changes() == []


@pytest.mark.parametrize(
    "lost", [["global", "projects", ".remora-sync"], ["projects", ".remora-sync"], [".remora-sync"]]
)
def test_a_crash_between_steps_loses_and_doubles_nothing(notes, tmp_path, lost):
    """The store is written first, then each file, then the base. `lost` is what the crash came before."""
    notes.shim.store("Delta is contested")
    notes.sync()
    notes.replace("Monday", "Friday <private>at nine</private>")
    notes.append(notes.cut("Beta") + "- New, with <private>a secret</private>\n", "projects/north/rules.md")
    notes.cut("Gamma")
    notes.replace("contested", "mine")
    notes.shim.call("update_memory", memory_id=4, content="Delta is theirs")
    before = shutil.copytree(notes.root, tmp_path / "before")
    notes.sync()
    rows, tree = notes.rows(), notes.tree()
    assert len(rows) == 5
    for name in lost:
        shutil.rmtree(notes.root / name)
        shutil.copytree(before / name, notes.root / name)
    assert notes.changes() == []
    assert (notes.rows(), notes.tree()) == (rows, tree)


def test_a_damaged_base_costs_only_the_removals(notes):
    [base] = notes.root.glob(".remora-sync/base-*")
    base.write_bytes(base.read_bytes()[:-9])
    notes.cut("Beta")
    notes.replace("Monday", "Friday")
    assert notes.changes() == ["edited"]
    assert "Beta" in notes.read()


def test_another_stores_ids_mean_nothing(notes, make_store):
    other = Notes(make_store("other"), notes.root)
    theirs = ["One of theirs", "Two of theirs", THREE[0]]
    for text in theirs:
        other.shim.store(text)
    notes.replace("review", "rewrite")
    notes.cut("Gamma")
    assert other.changes() == ["added"]
    assert [row["content"] for _, row in sorted(other.rows().items())] == [*theirs, "Beta needs a rewrite"]
    assert notes.changes() == ["added"] * 3
    assert notes.texts() == sorted({*THREE, *theirs, "Beta needs a rewrite"})


def test_a_copy_of_the_store_that_reused_an_id_keeps_its_memory(notes, make_store, tmp_path):
    notes.store.run("backup", tmp_path / "copy.db")
    other = Notes(make_store("other"), notes.root)
    other.store.run("restore", tmp_path / "copy.db")
    for side, word in ((notes, "Ours"), (other, "Theirs")):
        for number in (4, 5, 6):
            assert side.shim.store(f"{word} {number}") == number
    notes.sync()
    notes.replace("Ours 4", "Ours 4, edited")
    notes.append(notes.cut("Ours 5"), RULES)
    notes.cut("Ours 6")
    before = other.rows()
    assert other.changes() == ["conflict"]
    assert {number: other.rows()[number] for number in before} == before


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("- Beta", "<<<<<<< HEAD\n- Ours\n=======\n- Theirs\n>>>>>>> main\n- Beta", 4, "merge conflict"),
        ("- Alpha", "Alpha", 3, "in no bullet"),
        ("- Beta", "  - Beta", 4, "two markers"),
        ("- Beta", "```\n- Beta", 5, "block of code"),
        ("-->\n- Gamma", "pined -->\n- Gamma", 4, "pined"),
        ("-->\n- Gamma", "\n- Gamma", 4, "-->"),
        ("needs", "x" * 17000, 4, "limit"),
    ],
    ids=["merge conflict", "no dash", "nested", "open fence", "misspelt", "open marker", "too long"],
)
def test_a_broken_file_is_refused_by_line_and_nothing_changes(notes, old, new, line, cause):
    notes.write("- A good rule\n", RULES)
    notes.replace(old, new)
    said = notes.refusal()
    assert f"{FACTS}:{line}: " in said
    assert cause in said


def test_another_encoding_is_refused(notes):
    (notes.root / RULES).write_bytes("- one\n- café".encode("latin-1"))
    assert f"{RULES}:2: this is not UTF-8" in notes.refusal()


def test_links_are_not_followed(notes, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "facts.md").write_text("- Not ours\n")
    (notes.root / "projects").mkdir()
    (notes.root / "projects/north").symlink_to(outside)
    notes.shim.store("A northern fact", project_id="north")
    assert "is a link" in notes.refusal()
    assert (outside / "facts.md").read_text() == "- Not ours\n"
