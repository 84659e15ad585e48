"""Facts that change: superseding, validity, as_of and history."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from harness import contents

JANUARY, MARCH, JUNE = "2025-01-10T00:00:00Z", "2025-03-01T00:00:00Z", "2025-06-01T00:00:00Z"


@pytest.fixture
def moved(shim):
    shim.store("The job queue runs on Redis", timestamp=JANUARY, kind="decision", tags=["queue"])
    reply = shim.call("store", content="We switched to NATS", timestamp=MARCH, supersedes=["mem:1"])
    assert reply["superseded"] == ["mem:1"]


def quoted(shim, query, **arguments):
    return contents(shim.call("reconstruct", query=query, **arguments)["items"])


def test_a_query_that_matches_only_the_old_fact_gets_its_successor(shim, moved):
    (message,) = shim.call("recall", query="Redis")["messages"]
    assert (message["content"], message["match_reason"]["instead_of"]) == ("We switched to NATS", "mem:1")
    assert (message["kind"], message["tags"]) == ("decision", ["queue"])
    assert shim.recall("") == quoted(shim, "job queue") == ["We switched to NATS"]
    assert shim.call("brief")["refs"] == ["mem:2"]
    assert [row.get("status") for row in shim.memories()] == [None, "superseded"]
    assert contents(shim.memories(status="current")) == ["We switched to NATS"]


def test_as_of_gives_what_held_then(shim, moved):
    for query in ["Redis", "NATS", ""]:
        assert shim.recall(query, as_of="2025-01-01") == []
        assert shim.recall(query, as_of="2025-02-28T23:59:59Z") == ["The job queue runs on Redis"]
        assert shim.recall(query, as_of="2025-03-01") == ["We switched to NATS"]
    assert quoted(shim, "job queue", as_of="2025-02-01") == ["The job queue runs on Redis"]
    assert "as_of must be ISO 8601" in shim.failure("recall", query="x", as_of="last March")


def test_a_project_cannot_supersede_what_holds_everywhere(shim):
    shim.store("Indent with tabs")
    assert "would not" in shim.failure("store", content="Indent with spaces", project_id="shop", supersedes=["mem:1"])
    assert shim.recall("indent", project_id="blog") == ["Indent with tabs"]


def test_a_scheduled_change_can_be_moved_cancelled_or_overtaken(shim):
    shim.store("the limit is 4", timestamp=JANUARY)
    shim.store("the limit is 9", supersedes=["mem:1"])
    shim.call("update_memory", memory_id=2, valid_from="2999-01-01")
    assert shim.recall("limit") == ["the limit is 4"]
    shim.call("delete_memory", memory_id=2)
    assert shim.recall("limit", as_of="3000-01-01") == ["the limit is 4"]
    shim.store("the limit is 9", valid_from="2999-01-01", supersedes=["mem:1"])
    shim.store("the limit is 5", supersedes=["mem:3"])
    assert shim.recall("limit") == shim.recall("limit", as_of="3000-01-01") == ["the limit is 5"]
    assert "superseded by mem:3" in shim.failure("update_memory", memory_id=1, content="the limit is 12")


def test_a_backdated_successor_ends_the_whole_chain(shim):
    shim.store("the limit is 4", valid_from="2020-01-01")
    shim.store("the limit is 9", supersedes=["mem:1"])
    shim.store("the limit is 7", valid_from="2022-01-01", supersedes=["mem:2"])
    held = [shim.recall("limit", as_of=f"{year}-01-01") for year in (2010, 2021, 2023)]
    assert held == [[], ["the limit is 4"], ["the limit is 7"]]


def test_a_later_export_ends_what_an_earlier_one_brought(make_store):
    here, there = make_store("here"), make_store("there")
    shim = here.shim()
    for text, supersedes in [("the limit is 4", []), ("the limit is 9", ["mem:1"])]:
        shim.store(text, supersedes=supersedes)
        here.run("export", here.home / "all.jsonl")
        there.run("import", here.home / "all.jsonl")
    assert there.shim().recall("limit is 4") == ["the limit is 9"]


def test_forgetting_a_memory_takes_its_superseded_copies(store, shim):
    shim.store("the vault is in zanzibar")
    shim.store("the vault is elsewhere", supersedes=["mem:1"])
    shim.store("the vault is in zanzibar", supersedes=["mem:2"])
    store.run("forget", "mem:3", "--yes")
    assert contents(shim.memories()) == ["the vault is elsewhere"]
    assert not store.files_holding("zanzibar")


def test_forgetting_a_conversation_takes_back_its_edit_of_an_older_memory(store, shim):
    store.run("store", "the office is in Oslo")
    shim.call("update_memory", memory_id=1, content="the office is in zanzibar")
    conversation = shim.call("get_history", ref="mem:1")["history"][-1]["conversation"]
    store.run("forget", "--conversation", conversation, "--yes")
    assert contents(shim.call("get_history", ref="mem:1")["history"]) == ["the office is in Oslo"]
    assert not store.files_holding("zanzibar")


def test_the_walk_of_reconstruct_passes_over_what_no_longer_holds(shim):
    link = {"subject": "billing", "predicate": "uses", "object": "queue"}
    shim.store("billing is slow", associations={"entities": [{"name": "billing"}], "relations": [link]})
    shim.store("It runs on Redis", associations={"entities": [{"name": "queue"}]})

    def claims():
        return {claim["ref"] for claim in shim.call("reconstruct", query="billing slow")["items"][0]["claims"]}

    assert claims() == {"mem:1", "mem:2"}
    shim.call("update_memory", memory_id=2, expires_at=JANUARY)
    assert "mem:2" not in str(shim.call("reconstruct", query="billing slow"))


def test_validity_bounds_a_fact(shim):
    shim.store("deploys are frozen", valid_from=JANUARY, valid_until=MARCH)
    shim.store("deploys need a token", timestamp=JANUARY, expires_at=JUNE, kind="rule")
    shim.store("deploys go to Mars", valid_from="2999-01-01", pinned=True)
    shim.store("deploys were manual", valid_until=JANUARY)
    assert (shim.recall("deploys"), shim.call("brief")["refs"]) == ([], [])
    assert shim.recall("deploys", as_of="2024-01-01") == ["deploys were manual"]
    assert set(shim.recall("deploys", as_of=JANUARY)) == {"deploys are frozen", "deploys need a token"}
    assert shim.recall("deploys", as_of=MARCH) == ["deploys need a token"]
    assert shim.recall("deploys", as_of="3000-01-01") == ["deploys go to Mars"]
    assert [row["status"] for row in shim.memories()] == ["expired", "upcoming", "expired", "expired"]
    assert "later than valid_from" in shim.failure("store", content="x", valid_from=JUNE, valid_until=MARCH)
    shim.store("deploys need a token")  # What has expired is no duplicate.


def test_the_old_fact_holds_until_its_successor_starts(shim):
    shim.store("the limit is 4")
    shim.store("the limit is 9", valid_from="2999-01-01", supersedes=["mem:1"])
    assert shim.recall("limit") == ["the limit is 4"]
    assert shim.recall("limit", as_of="2999-01-01") == ["the limit is 9"]


def test_a_value_may_go_back(shim):
    shim.store("the limit is 4", timestamp=JANUARY, id="limit")
    shim.store("the limit is 9", timestamp=MARCH, id="limit", supersedes=["mem:1"])
    shim.store("the limit is 4", timestamp=JUNE, supersedes=["mem:2"])
    assert [m["ref"] for m in shim.call("recall", query="limit is 9")["messages"]] == ["mem:3"]
    assert shim.recall("limit", as_of="2025-04-01") == ["the limit is 9"]
    assert shim.call("check_health", fix=True)["stats"]["memories"] == len(shim.memories()) == 3


def test_store_names_what_is_similar_so_that_it_can_be_superseded(shim):
    shim.store("the retry limit is 4", project_id="shop")
    shim.store("the retry limit is 7", project_id="other")
    assert "similar" not in shim.call("store", content="lunch is at noon", project_id="shop")
    reply = shim.call("store", content="the retry limit is 9", project_id="shop")
    assert (reply["result"], reply["similar"]) == ("stored", [{"ref": "mem:1", "content": "the retry limit is 4"}])
    for superseded in [["mem:1"], None]:
        again = shim.call("store", content="the retry limit is 9", project_id="shop", supersedes=["mem:1"])
        assert (again["id"], again.get("superseded")) == (reply["id"], superseded)
    assert shim.recall("retry limit", project_id="shop") == ["the retry limit is 9"]


def test_a_paraphrase_is_similar_in_a_large_store(local_model, store, shim):
    shim.store("Our Postgres database is backed up nightly")
    shim.wait_for_queue()
    store.seed(f"note {n} is about the weather" for n in range(200))
    assert contents(shim.call("store", content="We take a backup of Postgres every hour")["similar"]) == [
        "Our Postgres database is backed up nightly"
    ]


@pytest.mark.parametrize(
    ("ref", "cause"),
    [("mem:1", "superseded by mem:2"), ("mem:3", "locked"), ("mem:4", "no mem:4"), ("ep:1", "must name a memory")],
)
def test_a_bad_ref_stores_and_supersedes_nothing(shim, moved, ref, cause):
    shim.store("a locked rule", lock=True)
    shim.store("a stranger's", agent_id="other")
    before = shim.memories()
    assert cause in shim.failure("store", content="new", supersedes=["mem:2", ref])
    assert shim.memories() == before


def test_erasing_a_successor_does_not_revive_the_old_fact(shim, moved):
    shim.store("We settled on Kafka", supersedes=["mem:2"])
    shim.call("delete_memory", memory_id=2)
    assert shim.recall("Redis") == ["We settled on Kafka"]
    shim.call("delete_memory", memory_id=3)
    assert shim.recall("Redis") == []


def test_history_shows_every_text_and_who_wrote_it(store, shim):
    shim.store("the limit is 4", timestamp=JANUARY, client="forged", host="forged", provenance={"host": "forged"})
    store.run("store", "unrelated")
    between = datetime.now(UTC).isoformat()
    shim.call("update_memory", memory_id=1, content="the limit is 5")
    store.run("store", "the limit is 9")
    shim.call("store", content="the limit is 9", source={"type": "User", "id": "cli"}, supersedes=["mem:1"])

    history = shim.call("get_history", ref="mem:1")["history"]
    assert history == shim.call("get_history", ref="mem:3")["history"]
    assert [(entry["ref"], entry["content"], entry["status"]) for entry in history] == [
        ("mem:1", "the limit is 4", "edited"),
        ("mem:1", "the limit is 5", "superseded"),
        ("mem:3", "the limit is 9", "current"),
    ]
    assert [(entry["client"], entry["host"]) for entry in history] == [("local", "tests")] * 2 + [("local", "cli")]
    assert history[0]["conversation"] == history[1]["conversation"] != history[2]["conversation"]
    assert shim.recall("limit", as_of=between) == quoted(shim, "limit", as_of=between) == ["the limit is 4"]
    assert "no mem:1" in shim.failure("get_history", agent_id="other", ref="mem:1")


def test_as_of_agrees_with_a_plain_model(shim):
    chance = random.Random(5)
    start = datetime(2025, 1, 1, tzinfo=UTC)
    timelines = {subject: [] for subject in ["alpha", "bravo", "charlie"]}
    for day in range(40):
        subject = chance.choice(list(timelines))
        timeline = timelines[subject]
        text = f"{subject} is {chance.randrange(3)}"
        supersedes = [f"mem:{timeline[-1][2]}"] if timeline else []
        reply = shim.call("store", content=text, timestamp=(start + timedelta(day)).isoformat(), supersedes=supersedes)
        timeline.append((day, text, reply["id"]))
    for day in range(0, 42, 3):
        for subject, timeline in timelines.items():
            held = [text for since, text, _ in timeline if since <= day][-1:]
            assert shim.recall(subject, as_of=(start + timedelta(day, hours=1)).isoformat()) == held
