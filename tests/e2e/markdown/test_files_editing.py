"""`remora files`: from the files to the store."""

import re

import pytest
from harness.notes import FACTS, RULES, THREE


def test_edits_additions_moves_and_removals_are_one_run(notes):
    notes.replace("Monday", "Friday")
    notes.append(notes.cut("Beta"), "projects/north/rules.md")
    notes.cut("Gamma")
    notes.append("- Delta is new\n")
    notes.write("* One\n  and more\n1. Two\n", "projects/south/decision.md")
    said = notes.store.run("files", notes.root).stdout
    assert {row["content"]: (row["project_id"], row.get("kind", "fact")) for row in notes.rows().values()} == {
        "Alpha ships on Friday": ("", "fact"),
        "Beta needs a review": ("north", "rule"),
        "Delta is new": ("", "fact"),
        "One\nand more": ("south", "decision"),
        "Two": ("south", "decision"),
    }
    assert notes.rows()[2]["content"] == THREE[1]
    assert [row["id"] for row in notes.shim.memories(status="retired")] == [3]
    assert set(notes.tree()) == {FACTS, "projects/north/rules.md", "projects/south/decisions.md"}
    assert notes.shim.call("get_history", ref="mem:1")["history"][-1]["host"] == "files"

    [run] = re.findall(r"remora undo (\d+)", said)
    notes.store.run("undo", run)
    assert notes.texts() == THREE
    assert notes.changes() == []
    assert re.findall(r"^- (.*) <", notes.read(), re.MULTILINE) == THREE
    assert set(notes.tree()) == {FACTS}


def test_more_changes_than_one_call_takes_are_still_one_run(empty):
    empty.write("".join(f"- Item number {i}\n" for i in range(1100)))
    run = empty.sync()["run"]
    assert len(empty.rows()) == 1100
    empty.store.run("undo", str(run))
    assert empty.rows() == {}


def test_the_marker_sets_pin_tags_and_files(notes):
    notes.replace(notes.line("Beta"), notes.line("Beta").replace("-->", "pinned #ci file:src/*.cc -->"))
    notes.shim.call("update_memory", memory_id=2, tags=["db"], content="Beta is late")
    assert notes.changes() == ["edited"]
    row = notes.rows()[2]
    assert (row["content"], row["pinned"], row["tags"]) == ("Beta is late", True, ["db", "ci"])
    assert row["files"] == ["src/*.cc"]
    notes.replace(" pinned #db", "")
    assert notes.changes() == ["edited"]
    assert (notes.rows()[2].get("pinned"), notes.rows()[2]["tags"]) == (None, ["ci"])


def test_headings_prose_order_and_other_files_are_kept(notes):
    mine = "## Mine\n\nSome words.\n\n```\n- not a memory\n```\n\n"
    notes.replace("- Alpha", mine + notes.cut("Gamma") + "- Alpha")
    notes.write("- not one either\n", "README.md")
    notes.write("- nor this\n", "global/ideas.md")
    notes.shim.store("Delta is new")
    assert notes.changes() == []
    assert mine in notes.read()
    assert re.findall(r"^- (\w+) .*mem:", notes.read(), re.MULTILINE) == ["Gamma", "Alpha", "Beta", "Delta"]
    assert notes.read("global/ideas.md") == "- nor this\n"
    [note] = notes.sync()["notes"]
    assert "global/ideas.md" in note


def test_a_new_file_without_bullets_is_kept_and_remarked_on(empty):
    empty.write("Use tabs.\n", RULES)
    [note] = empty.sync()["notes"]
    assert "no bullet" in note
    assert "Use tabs." in empty.read(RULES)


def test_a_copied_line_starts_a_memory_and_a_lost_marker_changes_nothing(notes):
    notes.replace("- Alpha", notes.line("Alpha").replace("Alpha", "Omega") + "- Alpha")
    notes.replace(notes.line("Beta"), f"- {THREE[1]}\n")
    notes.append(f"- {THREE[2]}\n")
    assert notes.changes() == ["added"]
    assert [row["content"] for _, row in sorted(notes.rows().items())] == [*THREE, "Omega ships on Monday"]
    assert notes.read().count("Gamma") == 1


@pytest.mark.parametrize("first", ["cut", "paste"])
def test_a_move_that_is_saved_in_two_steps_keeps_the_memory(notes, first):
    line = notes.line("Beta")
    without = notes.read().replace(line, "")
    steps = [lambda: notes.write(without), lambda: notes.write(line, RULES)]
    for step in steps if first == "cut" else reversed(steps):
        step()
        notes.changes()
    assert notes.texts() == THREE
    assert notes.rows()[2]["kind"] == "rule"


def test_a_dry_run_tells_what_the_real_one_does(notes, tmp_path):
    notes.replace("Monday", "Friday")
    notes.cut("Gamma")
    notes.write("- Use tabs\n", RULES)
    before = notes.tree()
    trial = notes.sync("--dry-run")
    assert (notes.tree(), notes.texts()) == (before, THREE)
    real = notes.sync()
    del real["changes"][-1]["ref"], real["run"]
    assert trial == {**real, "dry_run": True}
    assert notes.store.run_json("files", tmp_path / "absent", "--dry-run")["written"] == [FACTS, RULES]
    assert not (tmp_path / "absent").exists()


def test_a_secret_is_removed_from_the_store_and_the_file(notes):
    token = "ghp_" + "Zq3Xv8Lm1Tb6" * 3
    notes.replace("Monday", f"Monday with {token}")
    notes.append(f"- The deploy token is {token}\n")
    assert "Secrets were removed" in notes.store.run("files", notes.root).stdout
    assert len(notes.rows()) == 4
    assert token not in notes.read()
    assert notes.store.files_holding(token) == []
