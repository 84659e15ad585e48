"""`remora eval`."""

import contextlib
import json
import math

import pytest
from harness import write_jsonl
from harness.dashboard import Dashboard


def questions(store, *lines):
    return write_jsonl(store.home / "my questions.jsonl", lines)


def test_scores_are_those_of_the_ranking_by_category(store, shim):
    shim.store("Staging listens on port 8443")
    second = shim.store("Production hides its port behind the balancer")
    shim.store("Invoices are sent nightly")
    assert shim.recall("staging port")[::-1][1].startswith("Production")
    file = questions(
        store,
        {"question": "staging port", "expect_text": "LISTENS  on", "category": "ports"},
        {"question": "staging port", "expect_refs": [f"mem:{second}"], "category": "ports"},
        {"question": "invoices", "expect_text": ["invoices", "nightly", "by post"]},
        {"question": "poached eggs", "expect_nothing": True, "category": "silence"},
        {"question": "invoices", "expect_nothing": True, "category": "silence"},
    )
    run = store.run_json("eval", file)
    scores = {
        row["name"]: [row[key] for key in ("count", "recall", "mrr", "ndcg", "restraint")] for row in run["categories"]
    }
    second_place = 1 / math.log2(3)
    assert scores == {
        "ports": pytest.approx([2, 1, 0.75, (1 + second_place) / 2, None]),
        "other": pytest.approx([1, 2 / 3, 1, 1 / (1 + second_place), None]),
        "silence": [2, None, None, None, 0.5],
    }
    assert run["overall"]["recall"] == pytest.approx(8 / 9)

    printed = store.run("eval", file, "--limit", "1").stdout.splitlines()
    assert printed[0].split() == ["category", "questions", "recall@1", "MRR", "nDCG@1", "restraint"]
    assert printed[2].split() == ["ports", "2", "0.500", "0.500", "0.500", "-"]
    assert "line 2, not found: staging port" in printed
    assert "line 5, should find nothing: invoices" in printed


def test_a_question_has_its_project_its_time_and_the_whole_text(store, shim):
    old = shim.store("The limit is 4", project_id="north", timestamp="2024-01-01T00:00:00Z")
    shim.store("The limit is 9", project_id="north", supersedes=[f"mem:{old}"])
    shim.store("Runbook. " + "Check the dials. " * 500 + "Finally, reboot.")
    file = questions(
        store,
        {"question": "limit", "expect_nothing": True},
        {"question": "limit", "expect_text": "is 9", "project_id": "north"},
        {"question": "limit", "expect_text": "is 4", "project_id": "north", "as_of": "2024-06-01"},
        {"question": "runbook", "expect_text": "finally, reboot"},
    )
    assert [row["passed"] for row in store.run_json("eval", file, "--project", "south")["questions"]] == [True] * 4


def test_a_phrase_is_found_in_any_case_and_with_any_spaces_but_is_no_pattern(store, shim):
    shim.store("Dessert: CRÈME\u00a0brûlée (Привет)")
    phrases = {"crème BRÛLÉE": True, "dessert:\u3000crème": True, "(привет)": True, "cr.me": False, "creme": False}
    file = questions(store, *({"question": "dessert", "expect_text": phrase} for phrase in phrases))
    assert [row["passed"] for row in store.run_json("eval", file)["questions"]] == list(phrases.values())


def test_runs_are_kept_for_the_dashboard_without_stored_text(store, shim):
    shim.store("Staging listens on port 8443")
    file = questions(store, {"question": "staging", "expect_text": "8443"})
    for arguments in (["--label", "before"], ["--label", "after"], ["--no-save"], ["--agent", "other"]):
        store.run("eval", file, *arguments)
    assert not [path for path in store.home.glob(".remora/evals/*") if "listens" in path.read_text()]
    (store.home / ".remora/evals/stray.json").write_text("{")
    with contextlib.closing(Dashboard(store)) as dashboard:
        runs = dashboard.call("ListEvalRuns")["runs"]
        assert [run["label"] for run in runs] == ["after", "before"]
        assert dashboard.call("GetEvalRun", id=runs[0]["id"])["questions"][0]["found"] == ["mem:1"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_read_and_its_text_stays_text(store, shim, encoding):
    shim.store("請求書を再送する")
    lines = [{"question": "再送", "expect_text": "請求書"}, {"question": "\x1b[2J", "expect_text": "x", "projct": "a"}]
    file = store.home / "fragen.jsonl"
    file.write_bytes("\r\n\r\n".join(json.dumps(line, ensure_ascii=False) for line in lines).encode(encoding))
    done = store.run("eval", file)
    assert done.stdout.splitlines()[2].split()[:3] == ["all", "2", "0.500"]
    assert "line 3, not found" in done.stdout
    assert "\x1b" not in done.stdout
    assert '"projct" was ignored' in done.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("[]", "one JSON object"),
        ('{"question": "a", ', "JSON"),
        ('{"expect_text": "a"}', "question is missing"),
        ('{"question": "a"}', "give expect_refs"),
        ('{"question": "a", "expect_refs": ["12"]}', "such as mem:12"),
        ('{"question": "a", "expect_text": [" "]}', "blank"),
        ('{"question": "a", "expect_text": "a", "expect_nothing": true}', "cannot go with"),
        ('{"question": "a", "expect_text": "a", "as_of": "March"}', "ISO 8601"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_kept(store, line, cause):
    (store.home / "q.jsonl").write_text('{"question": "fine", "expect_nothing": true}\n' + line)
    done = store.run("eval", "q.jsonl", check=False)
    assert done.returncode == 1
    assert "q.jsonl, line 2: " in done.stderr
    assert cause in done.stderr
    assert not (store.home / ".remora/evals").exists()
