"""`remora files`: when the two sides disagree."""

import re

from harness.notes import RULES, THREE


def test_a_conflict_keeps_both_sides(notes):
    notes.replace("Monday", "Friday")
    notes.shim.call("update_memory", memory_id=1, content="Alpha ships on Sunday")
    notes.cut("Beta")
    notes.shim.call("update_memory", memory_id=2, content="Beta is approved")
    notes.replace("frozen", "thawed")
    notes.shim.store("Gamma is gone", supersedes=["mem:3"])
    assert notes.changes() == ["conflict", "conflict"]
    typed = ["Alpha ships on Friday", "Gamma is thawed"]
    assert notes.texts() == sorted([*typed, "Alpha ships on Sunday", "Beta is approved", "Gamma is gone"])
    assert sorted(row["content"] for row in notes.shim.memories(tags=["conflict"])) == typed
    assert all(text in notes.read() for text in notes.texts())


def test_an_editor_that_did_not_reload_undoes_nothing(notes):
    buffer = notes.read()
    notes.shim.store("Delta came later")
    notes.shim.call("update_memory", memory_id=2, content="Beta is approved", pinned=True)
    notes.sync()
    for day in ("Friday", "Saturday"):
        notes.write(buffer.replace("Monday", day))
        assert notes.changes() == ["edited"]
    assert notes.texts() == ["Alpha ships on Saturday", "Beta is approved", "Delta came later", THREE[2]]
    assert notes.rows()[2]["pinned"]


def test_an_editor_that_did_not_reload_brings_back_nothing_that_it_once_brought(notes):
    buffer = notes.read().replace("Monday", "Friday") + "- Delta is private\n- The limit is 4\n- Epsilon is a draft\n"
    notes.write(buffer)
    notes.sync()
    notes.store.run("forget", "1", "4", "--yes")
    notes.shim.store("The limit is 9", supersedes=["mem:5"])
    notes.shim.call("update_memory", memory_id=6, content="Epsilon is final")
    notes.sync()
    notes.write(buffer)
    result = notes.sync()
    assert (result["changes"], len(result["notes"])) == ([], 3)
    assert notes.texts() == [THREE[1], "Epsilon is final", THREE[2], "The limit is 9"]
    assert "private" not in notes.read()


def test_a_bullet_that_was_removed_can_be_typed_again(notes):
    for _ in range(2):
        notes.append("- Delta is new\n")
        assert notes.changes() == ["added"]
        notes.cut("Delta")
        assert notes.changes() == ["retired"]


def test_a_locked_memory_stays_and_the_typed_text_too(notes):
    for number in (1, 2, 3):
        notes.shim.call("lock_memory", memory_id=number)
    notes.replace("Monday", "Friday")
    notes.cut("Beta")
    notes.append(notes.cut("Gamma"), RULES)
    result = notes.sync()
    assert (result["changes"], len(result["notes"])) == ([], 3)
    assert notes.changes() == []
    assert notes.texts() == THREE
    assert re.findall(r"^- (.*) <", notes.read(), re.MULTILINE) == THREE
    assert notes.read().count("> Alpha ships on Friday\n") == 1
