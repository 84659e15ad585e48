"""`remora files`: a memory's `when`, in its marker."""

import re

import pytest
from harness.notes import RULES


def when_of(notes, number):
    return notes.rows()[number].get("when")


@pytest.mark.parametrize(
    "when",
    [
        "adding a column; writing a migration",
        '“Fix the "flaky" test”',
        'x" pinned #tag --> <!-- mem:1 <script>',
        "100% of a%20b,  two spaces\tand a tab \x1b[2J \u202e é",
    ],
)
def test_any_when_is_written_and_read_back(notes, when):
    notes.shim.call("update_memory", memory_id=2, when=when, tags=['when:"a', 'b"'])
    assert notes.changes() == []
    assert re.fullmatch(r'- Beta needs a review <!-- [^<>]* when:"[^"<>]*" -->\n', notes.line("Beta"))
    notes.replace("Beta", "Delta")
    notes.replace(' when:"', ' pinned when:"')
    assert notes.changes() == ["edited"]
    row = notes.rows()[2]
    assert (row["when"], row["tags"], row["pinned"]) == (when, ['when:"a', 'b"'], True)


def test_the_marker_sets_changes_and_clears_it(notes):
    notes.replace(notes.line("Beta"), notes.line("Beta").replace("-->", 'when:"merging; 50% done" #ci -->'))
    assert notes.changes() == ["edited"]
    assert (when_of(notes, 2), notes.rows()[2]["tags"]) == ("merging; 50% done", ["ci"])
    notes.replace("merging", "rebasing")
    run = notes.sync()["run"]
    assert when_of(notes, 2) == "rebasing; 50% done"
    notes.store.run("undo", str(run))
    assert notes.changes() == []
    notes.replace(' when:"merging; 50%25 done"', "")
    assert notes.changes() == ["edited"]
    assert when_of(notes, 2) is None


@pytest.mark.parametrize(
    ("stored", "typed", "when", "tags"),
    [
        ({"when": "tagging"}, '#ci when:"merging"', "tagging", ["ci"]),
        ({"tags": ["db"]}, 'when:"rebasing"', "rebasing", ["db"]),
        ({"when": "tagging"}, 'when:"rebasing; tagging"', "tagging; rebasing", None),
    ],
)
def test_changes_on_both_sides_are_both_kept(notes, stored, typed, when, tags):
    notes.shim.call("update_memory", memory_id=2, when="merging")
    notes.sync()
    notes.shim.call("update_memory", memory_id=2, **stored)
    notes.replace('when:"merging"', typed)
    assert notes.changes() == ["edited"]
    assert (when_of(notes, 2), notes.rows()[2].get("tags")) == (when, tags)


@pytest.mark.parametrize("typed", ['when:"open', "when:bare", 'when:"a" when:"b"', 'when:"%FF"', f'when:"{"x" * 501}"'])
def test_a_broken_one_is_refused_by_its_line(notes, typed):
    notes.replace(notes.line("Beta"), notes.line("Beta").replace("-->", f"{typed} -->"))
    assert "facts.md:4" in notes.refusal()


def test_a_line_from_before_when_keeps_its_stamp_and_clears_nothing(empty):
    empty.shim.store("Never edit vendor/", kind="rule", pinned=True, tags=["build"], files=["vendor/**"])
    empty.sync()
    # The stamp's first four characters are the store's.
    assert re.search(r"<!-- mem:1 \w{4}Zjb16LHPxGw pinned #build file:vendor/\*\* -->", empty.read(RULES))
    empty.shim.call("update_memory", memory_id=1, when="updating a dependency")
    empty.replace("pinned #build", "#build #deps", RULES)
    assert empty.changes() == ["edited"]
    [row] = empty.rows().values()
    assert (row["when"], row["tags"], row.get("pinned")) == ("updating a dependency", ["build", "deps"], None)
