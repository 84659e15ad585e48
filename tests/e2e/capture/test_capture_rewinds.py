"""What a user rewinds in Claude Code is left out, and no other fork in its transcript costs a turn."""

import pytest
from harness.capture import Claude, append, digests, said, save

CALL = {"type": "tool_use", "id": "t", "name": "Bash", "input": {}}


class Tree(Claude):
    """Each line follows the one before, unless `at` has moved to another."""

    def __init__(self):
        super().__init__()
        self.lines = []
        self.tip = None

    def line(self, kind, **fields):
        self.lines.append(super().line(kind, **{"parentUuid": self.tip, **fields}))
        self.tip = self.lines[-1]["uuid"]
        return self.lines[-1]

    def at(self, line):
        self.tip = line and line["uuid"]
        return self

    def exchange(self, name):
        self.user(f"Ask {name}")
        return self.assistant(f"Answer {name}")


def exchanges(*names):
    return [f"{role} {name}" for name in names for role in ("Ask", "Answer")]


@pytest.fixture(params=["whole", "line by line"])
def capture(request, store, tmp_path):
    def run(tree):
        path = save(tmp_path / "t.jsonl", [])
        for lines in [tree.lines] if request.param == "whole" else [[line] for line in tree.lines]:
            append(path, lines)
            store.run("import", path)
        return said(store)

    return run


def test_rewound_turns_go_with_all_that_followed_them(store, capture):
    t = Tree()
    first = t.exchange("one")
    t.line("system", subtype="turn_duration")
    t.exchange("mistaken")
    t.exchange("also mistaken")
    t.at(first).line("attachment", attachment={"type": "date_change"})
    second = t.exchange("two")
    t.user("<command-name>/review</command-name>")
    t.assistant("A mistaken review")
    t.at(second).exchange("mistaken again")
    t.at(second).exchange("three")
    assert capture(t) == exchanges("one", "two", "three")
    assert "mistaken" not in str(digests(store))


def test_the_first_prompt_can_be_rewound(capture):
    t = Tree()
    t.exchange("mistaken")
    t.at(None).exchange("afresh")
    assert capture(t) == exchanges("afresh")


def test_parallel_calls_and_retries_undo_nothing(capture):
    t = Tree()
    t.user("Ask one")
    first, second = t.assistant("Left", CALL), t.assistant("Right", CALL)
    t.at(second).result("done")
    t.at(first).result("done")
    t.assistant("Answer one")
    prompt = t.user("Ask two")
    t.assistant("Answer two")
    t.at(prompt).line("system", subtype="api_error")
    t.exchange("three")
    t.at({"uuid": "never written"}).exchange("four")
    assert capture(t) == ["Ask one", "Left", "Right", "Answer one", *exchanges("two", "three", "four")]


def test_compaction_and_repeated_lines_undo_nothing(capture):
    t = Tree()
    last = t.exchange("one")
    t.exchange("two")
    kept = t.lines[-2:]
    t.at(None).line("system", subtype="compact_boundary", logicalParentUuid=last["uuid"])
    summary = t.user("So far", isCompactSummary=True)
    t.exchange("mistaken")
    t.lines += kept
    t.at(summary).exchange("three")
    t.at(None).exchange("four")
    assert capture(t) == exchanges("one", "two", "three", "four")


def test_lines_without_parents_undo_nothing(capture):
    t = Tree()
    t.at(None).user("First")
    t.at(None).user("Second")
    t.assistant("Reply")
    del t.user("Third")["parentUuid"]
    assert capture(t) == ["First", "Second", "Reply", "Third"]


def test_a_rewind_is_found_late_in_a_transcript_longer_than_the_reader_remembers(store, tmp_path):
    t = Tree()
    t.exchange("one")
    for _ in range(25_000):
        t.result("output")
    last = t.exchange("two")
    for number in range(150):
        t.exchange(f"mistaken {number}")
    t.at(last).exchange("three")
    store.run("import", save(tmp_path / "t.jsonl", t.lines))
    assert said(store) == exchanges("one", "two", "three")
