"""Consolidation, asked for and idle."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from harness import AGENT, Process, contents, wait_until
from harness.rpc import connect

_names = itertools.count()


def ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def say(rpc, *texts, project="shop", days=None):
    """Says each text in a conversation of its own, one after the other."""
    for text in texts:
        name = f"conversation-{next(_names)}"
        turns = [{"key": name, "role": "user", "text": text, "time": ago(days or 0)}]
        assert rpc.call("Capture", project_id=project, conversation=name, host="codex", turns=turns).candidates


def current(shim, **filters):
    return sorted(contents(shim.memories(status="current", **filters)))


def reasons(items):
    return {item["content"]: item["reason"] for item in items}


def pairs(report):
    return [(pair["reason"], pair["older"]["content"], pair["newer"]["content"]) for pair in report["review"]]


def everything(shim):
    return shim.memories(tier="all", status="all")


def dump(store):
    tables = store.sql("SELECT name FROM sqlite_schema WHERE type = 'table'")
    # The file's state is also renewed by the checkpoint that follows a write.
    return {name: [row for row in store.sql(f"SELECT * FROM {name}") if row[0] != "file.state"] for (name,) in tables}


def retired_rows(store):
    """Looks without calling the service, which would no longer be idle."""
    return store.sql("SELECT count(*) FROM memories WHERE retired_us IS NOT NULL")[0][0]


def clutter(shim, rpc):
    """Leaves three things to do."""
    say(rpc, "We use Bazel.", days=200)
    shim.store("the office is shut", expires_at=ago(1))
    shim.store("Builds run nightly.")
    shim.store("builds run  nightly")


# Promotion.


def test_what_recurs_in_other_words_is_promoted_once(shim, rpc):
    say(rpc, "Fix the login. Also, never edit anything under vendor/.", "We use Bazel.", "Never modify vendor/.")
    assert current(shim) == ["Never modify vendor/."]
    assert current(shim, tier="candidate") == ["We use Bazel."]
    assert "Never modify vendor/." in shim.call("brief", project_id="shop")["briefing"]
    assert current(shim, project_id="blog") == []

    say(rpc, "Never touch vendor/.", "Never edit vendor/!")
    assert current(shim) == ["Never modify vendor/."]
    assert "undo_run" not in shim.call("consolidate")


def test_the_model_finds_looser_repeats(local_model, shim, rpc):
    wait_until(lambda: shim.call("store", content=f"note {next(_names)}")["embedded"], "the model is loaded")
    looser = "Always include a regression test case with every bug fix."
    say(rpc, "Always write a regression test when fixing a bug.", looser)
    say(rpc, "Always run the linter before committing.", "Always run the linter before releasing.")
    shim.wait_for_queue()
    assert current(shim, kind="rule") == [looser]


@pytest.mark.parametrize(
    "texts",
    [
        ["Always use tabs.", "Never use tabs."],
        ["We use 4 workers.", "We use 9 workers."],
        ["I mostly write C.", "I mostly write C++."],
        ["Never edit vendor/. Never modify vendor/."],
    ],
)
def test_these_do_not_recur(embedder, shim, rpc, texts):
    say(rpc, *texts)
    shim.wait_for_queue()
    shim.call("consolidate")
    assert current(shim) == []
    assert any(text in texts[-1] for text in current(shim, tier="candidate"))


def test_imported_candidates_are_settled_by_a_run(store, shim):
    for number, text in enumerate(["Never edit vendor/.", "Never modify vendor/."]):
        said = {"timestamp": ago(2 - number), "provenance": {"conversation": f"elsewhere-{number}"}}
        store.seed([text], tier="candidate", kind="rule", **said)
    report = shim.call("consolidate")
    assert reasons(report["promoted"]) == {"Never modify vendor/.": "recurred"}
    assert [item["in_favour_of"] for item in report["retired"]] == [report["promoted"][0]["ref"]]


def test_a_rule_recurs_only_within_its_project(shim, rpc):
    say(rpc, "Never edit vendor/.", project="shop")
    say(rpc, "Never edit vendor/.", project="blog")
    shim.call("consolidate")
    assert current(shim) == []


def test_what_is_confirmed_need_not_recur(shim, rpc):
    say(rpc, "Remember that staging is in Frankfurt.", "We use Bazel.")
    shim.call("update_memory", memory_id=shim.memories(tier="candidate")[0]["id"], confirmed=True)
    assert current(shim) == ["staging is in Frankfurt."]
    assert reasons(shim.call("consolidate")["promoted"]) == {"We use Bazel.": "confirmed"}


def test_what_the_user_rejected_waits_for_their_say_so(shim, rpc):
    say(rpc, "Never edit vendor/.")
    rpc.call("Revise", changes=[{"action": "retire", "memory_id": shim.memories(tier="candidate")[0]["id"]}])
    say(rpc, "Never modify vendor/.", "Never touch vendor/.")
    shim.call("consolidate")
    assert current(shim) == current(shim, tier="candidate") == []
    say(rpc, "Remember: never edit vendor/.")
    assert current(shim) == ["never edit vendor/."]


def test_going_stale_is_no_rejection(shim, rpc):
    say(rpc, "Never edit vendor/.", days=91)
    say(rpc, "We use Bazel.", days=89)
    assert reasons(shim.call("consolidate")["retired"]) == {"Never edit vendor/.": "stale"}
    say(rpc, "Never modify vendor/.", "Never touch vendor/.")
    assert current(shim) == ["Never touch vendor/."]


def test_a_backfill_does_not_bring_back_what_was_superseded(shim, rpc):
    old = shim.store("We use Jenkins.", project_id="shop", timestamp=ago(60))
    shim.store("CI is on Buildkite.", project_id="shop", supersedes=[f"mem:{old}"], timestamp=ago(10))
    say(rpc, "We use Jenkins.", "We always use Jenkins.", days=30)
    shim.call("consolidate")
    assert current(shim) + current(shim, tier="candidate") == ["CI is on Buildkite."]


def test_the_user_is_learnt_and_kept_current(shim, rpc):
    def learn(*texts, days):
        for project in ("shop", "blog"):
            say(rpc, *texts, project=project, days=days)
        shim.call("consolidate")
        return shim.call("brief", project_id="elsewhere")["briefing"]

    briefing = learn("I'm a data engineer.", "I prefer short answers.", "I mostly write Rust.", days=40)
    assert all(text in briefing for text in ("About the user", "data engineer", "short answers", "Rust", "codex"))
    learn("I'm an engineering manager.", "I prefer detailed answers.", "I like small commits.", days=20)
    briefing = learn("I'm a student.", days=60)
    assert current(shim) == [
        "I like small commits.",
        "I mostly write Rust.",
        "I prefer detailed answers.",
        "I'm an engineering manager.",
    ]
    assert "data engineer" not in briefing
    assert shim.recall("engineer", tier="curated", as_of=ago(30)) == ["I'm a data engineer."]


def test_saying_it_again_defends_a_role(shim, rpc):
    say(rpc, *["I'm a data engineer."] * 2, days=30)
    shim.call("consolidate")
    say(rpc, *["I'm a student."] * 2, days=20)
    say(rpc, "I work as a data engineer.", days=10)
    for _ in range(2):
        shim.call("consolidate")
        assert current(shim) == ["I work as a data engineer."]


# Retirement.


def test_silent_pruning(store, shim, rpc):
    shim.store("Releases need two approvals.", kind="rule", pinned=True, timestamp=ago(730))
    shim.store("a pinned freeze", pinned=True, expires_at=ago(1))
    shim.store("a locked freeze", lock=True, expires_at=ago(1))
    shim.store("Tag every release.", lock=True)
    shim.store("tag every release")
    clutter(shim, rpc)
    before = everything(shim)

    report = shim.call("consolidate")
    assert reasons(report["retired"]) == {
        "We use Bazel.": "stale",
        "the office is shut": "expired",
        "Builds run nightly.": "duplicate",
    }
    listed = {item["ref"] for item in report["retired"] + report["promoted"]}
    assert {f"mem:{row['id']}" for row in everything(shim) if row not in before} == listed
    assert "Releases need two approvals." in shim.call("brief")["briefing"]
    store.run("undo", str(report["undo_run"]))
    assert everything(shim) == before


def test_dry_run_writes_nothing_and_matches_the_real_run(store, shim, rpc):
    clutter(shim, rpc)
    store.seed(["Sign each tag."], tier="candidate", kind="rule", confirmed_at=ago(1))
    shim.store("Always edit vendor/.", project_id="shop", timestamp=ago(5))
    shim.store("Never edit vendor/.", project_id="shop")
    shim.wait_for_queue()
    before = dump(store)

    dry = shim.call("consolidate", dry_run=True)
    assert dump(store) == before
    assert (len(dry["promoted"]), len(dry["retired"]), len(dry["review"])) == (1, 3, 1)
    real = shim.call("consolidate")
    assert real.pop("undo_run")
    assert real == {**dry, "dry_run": False}


def test_correction_lost(embedder, shim):
    texts = ["retry limit is 4", "retry limit is 9", "use tabs", "never use tabs", "written in C", "written in C++"]
    for text in texts:
        shim.store(text)
    report = shim.call("consolidate")
    assert report["retired"] == []
    assert current(shim) == sorted(texts)
    assert pairs(report)[:2] == [
        ("contradiction", "use tabs", "never use tabs"),
        ("contradiction", "retry limit is 4", "retry limit is 9"),
    ]


def test_a_value_that_went_back_ends_where_it_did(embedder, shim):
    for days, text in [(30, "The retry limit is 4."), (20, "The retry limit is 9."), (10, "the retry limit is 4")]:
        shim.store(text, timestamp=ago(days))
    assert contents(shim.call("consolidate")["retired"]) == ["The retry limit is 4."]
    assert shim.recall("retry limit")[-1] == "the retry limit is 4"
    assert shim.recall("retry limit", as_of=ago(25)) == ["The retry limit is 4."]


def test_the_keeper_of_a_duplicate_loses_nothing(store, shim):
    first = shim.store("the cron box does the work")
    entities = {"entities": [{"name": "Builder"}]}
    traits = {"kind": "rule", "tags": ["ci"], "files": ["ci.yml"]}
    shim.store("Builds run nightly.", associations=entities, supersedes=[f"mem:{first}"], **traits)
    keeper = shim.store("builds run nightly", tags=["ops"], expires_at=ago(-5))
    before = everything(shim)

    shim.call("consolidate")
    [row] = shim.memories(status="current")
    assert (row["id"], row["kind"], sorted(row["tags"]), row["files"]) == (keeper, "rule", ["ci", "ops"], ["ci.yml"])
    assert "expires_at" not in row
    assert f"mem:{keeper}" in shim.call("traverse", entity="Builder")["entities"][0]["mentions"]
    assert shim.recall("cron box") == ["builds run nightly"]
    store.run("undo")
    assert everything(shim) == before
    assert f"mem:{keeper}" not in shim.call("traverse", entity="Builder")["entities"][0]["mentions"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"project_id": "shop"}, {"project_id": "blog"}),
        ({"channel": "a"}, {"channel": "b"}),
        ({"agent_id": "other"}, {}),
        ({"source": {"type": "User", "id": "ann"}}, {"source": {"type": "User", "id": "bob"}}),
        ({"kind": "rule"}, {"kind": "thread"}),
        ({"tags": ["ci"]}, {"lock": True}),
    ],
)
def test_these_are_no_duplicates(shim, first, second):
    shim.store("Builds run nightly.", **first)
    shim.store("builds run nightly", **second)
    assert shim.call("consolidate")["retired"] == []


def test_case_beyond_the_first_letter_is_for_review(shim):
    shim.store("Clean up with git branch -d")
    shim.store("Clean up with git branch -D")
    report = shim.call("consolidate")
    assert (report["retired"], len(report["review"])) == ([], 1)


def test_an_exception_to_a_global_memory_is_no_contradiction(shim):
    shim.store("use tabs")
    shim.store("never use tabs", project_id="shop")
    assert shim.call("consolidate")["review"] == []


def test_lists_are_bounded_and_the_work_is_not(store, shim):
    store.seed([f"freeze {number} is on" for number in range(120)], expires_at=ago(1))
    report = shim.call("consolidate")
    assert (len(report["retired"]), report["retired_omitted"]) == (50, 70)
    assert len(shim.memories(status="retired")) == 120


def test_a_pause_allows_only_a_dry_run(shim):
    shim.store("the office is shut", expires_at=ago(1))
    shim.call("pause_persistence")
    assert shim.call("consolidate", dry_run=True)["retired"]
    shim.call("consolidate")
    assert shim.memories(status="retired") == []


# The command line.


def test_the_command_lists_pairs_and_settles_them(store, shim):
    texts = ["retry limit is 4", "retry limit is 9", "We squash every merge", "always squash merges \x1b"]
    refs = [f"mem:{shim.store(text)}" for text in texts]
    shim.store("the office is shut", expires_at=ago(1))
    output = store.run("consolidate", "--dry-run").stdout
    assert "Would retire 1 memory" in output
    assert "2 pairs to review" in output
    assert f"remora consolidate --supersede {refs[0]} {refs[1]}" in output
    assert "\x1b" not in output

    store.run("consolidate", "--supersede", *refs[:2])
    store.run("consolidate", "--keep-both", *refs[2:])
    output = store.run("consolidate").stdout
    assert "`remora undo " in output
    assert "review" not in output
    assert current(shim) == sorted(texts[1:])
    assert "ep:1" in store.run("consolidate", "--keep-both", "ep:1", "2", check=False).stderr


# The idle run.


def test_an_idle_service_consolidates_and_respects_an_undo(store):
    shim = store.shim(consolidate_idle_seconds=1, log_level="debug")
    shim.call("get_profile")
    with connect(store) as rpc:
        clutter(shim, rpc)
    assert shim.call("get_queue_status")["pending"] == 0
    wait_until(lambda: retired_rows(store) == 3, "the idle run has done its work")
    assert current(shim, tier="candidate") == []

    for run in store.run_json("undo", "--list")["runs"]:
        store.run("undo", str(run["run"]))
    shim.store("another closure", expires_at=ago(1))
    wait_until(lambda: retired_rows(store), "the next idle run")
    assert contents(shim.memories(tier="all", status="retired")) == ["another closure"]
    assert len(current(shim, tier="candidate")) == 1
    assert len(shim.call("consolidate")["retired"]) == 3


def test_an_idle_service_looks_only_at_what_changed_or_is_due(store):
    def looks():
        return store.log().count("nothing to consolidate")

    shim = store.shim(consolidate_idle_seconds=1, log_level="debug")
    shim.store("a lasting fact", agent_id="other")
    shim.store("the office is shut", expires_at=ago(-6 / 86400))
    wait_until(lambda: retired_rows(store), "the memory has expired, with no call since")
    wait_until(
        lambda: len(store.sql("SELECT 1 FROM agent_settings WHERE value LIKE '% 9223372036854775807'")) == 2, "rest"
    )
    store.stop()

    before = looks()
    store.run("recall", "office", idle_exit_seconds=1, log_level="debug")
    wait_until(lambda: "it has no clients" in store.log(), "the next service has come and gone")
    assert looks() == before


@pytest.mark.parametrize(("seconds", "retired"), [(3600, 1), (0, 0)])
def test_an_owed_run_comes_before_an_idle_exit(store, seconds, retired):
    shim = store.shim(consolidate_idle_seconds=seconds, idle_exit_seconds=1)
    shim.store("the office is shut", expires_at=ago(1))
    service = Process(store.status()["pid"])
    shim.close()
    service.wait()
    assert retired_rows(store) == retired


def test_lock_contention(store, shim, rpc):
    clients = [store.shim() for _ in range(8)]
    store.seed([f"freeze {number} is on" for number in range(500)], expires_at=ago(1))

    def save(number):
        return [clients[number].store(f"note {note} of client {number}") for note in range(250)]

    with ThreadPoolExecutor(len(clients)) as pool:
        saving = [pool.submit(save, number) for number in range(len(clients))]
        while True:
            say(rpc, *["Never edit vendor/."] * 10, days=30)
            shim.call("consolidate")
            if all(future.done() for future in saving):
                break
            time.sleep(0.2)
    assert len({memory for future in saving for memory in future.result()}) == 2000
    assert len(current(shim, agent_id=AGENT)) == 2001
    assert store.sql("PRAGMA integrity_check") == [("ok",)]
