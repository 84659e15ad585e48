"""The orders that can be chosen, confidence, the penalties, time cues and traces."""

import json

import pytest
from harness import contents, read_jsonl

MODES = ["rsf", "rrf", "cascade"]
OLD = "2015-01-01T00:00:00Z"


def messages(shim, query, **arguments):
    return shim.call("recall", query=query, **arguments)["messages"]


def recall_counts(store, shim):
    path = store.home / "counts.jsonl"
    path.unlink(missing_ok=True)
    shim.call("export_memories", output_path=str(path))
    return [row["recall_count"] for row in read_jsonl(path) if row["_type"] == "memory"]


@pytest.mark.parametrize(("mode", "signal"), [("rsf", "rsf"), ("rrf", "rrf"), ("cascade", "cosine")])
def test_each_mode_puts_the_best_last_and_names_its_signal(store, embedder, mode, signal):
    shim = store.shim(recall_mode=mode, autocut_enabled=False)
    for text in ["violin concert rehearsal", "violin repair", "kernel latency"]:
        shim.store(text)
    found = messages(shim, "rehearsal concert violin")
    assert contents(found) == ["violin repair", "violin concert rehearsal"]
    worse, better = (message["match_reason"] for message in found)
    assert better["signal"] == signal
    assert better["score"] == better[signal] > worse["score"]
    assert shim.recall("purple giraffe") == []


def test_rrf_adds_a_vote_for_each_channel(store, embedder):
    shim = store.shim(recall_mode="rrf", rrf_k=9)
    shim.store("violin concert")
    assert messages(shim, "concert violin")[0]["match_reason"]["rrf"] == pytest.approx(2 / 10)


@pytest.mark.parametrize(
    "settings",
    [*({"recall_mode": mode} for mode in MODES), {"fts_enabled": False}, {"confidence_enabled": True}],
    ids=str,
)
@pytest.mark.parametrize("vectors", [False, True])
def test_no_setting_hides_a_literal_match(request, store, settings, vectors):
    """W2, even among more near misses than the limit."""
    if vectors:
        request.getfixturevalue("embedder")
    store.configure(**settings)
    text = " ".join(f"word{number}" for number in range(40)) + " was LH-4821"
    store.seed([text, *(f"ticket status note{number}" for number in range(5))])
    shim = store.shim()
    shim.wait_for_queue()
    assert shim.recall("LH-4821") == [text]
    assert text in shim.recall("ticket status LH-4821", limit=2)


def test_without_fts_a_shared_word_is_not_enough(store):
    shim = store.shim(fts_enabled=False)
    shim.store("the walrus sleeps on ice")
    assert shim.recall("ice and walrus") == []
    assert shim.recall("walrus sleeps") == ["the walrus sleeps on ice"]


@pytest.mark.parametrize(("ordering", "signal", "best"), [("legacy", "confidence", 1), ("fusion", "rsf", 0)])
def test_confidence_orders_or_is_only_shown(store, embedder, ordering, signal, best):
    shim = store.shim(confidence_enabled=True, confidence_ordering=ordering)
    texts = ["walrus tusks", "walrus tusks grow slowly"]
    shim.store(texts[0], timestamp=OLD)
    shim.store(texts[1])
    found = messages(shim, "walrus tusks")
    assert (found[-1]["content"], found[-1]["match_reason"]["signal"]) == (texts[best], signal)
    old, new = (next(m["confidence"] for m in found if m["content"] == text) for text in texts)
    assert old["score"] < new["score"]
    assert old["age_hours"] > 10_000 > new["age_hours"]


def test_asking_again_does_not_lower_confidence(store, embedder):
    """W12."""
    shim = store.shim(confidence_enabled=True)
    shim.store("walrus tusks")
    first, second = (messages(shim, "walrus tusks")[0]["confidence"]["score"] for _ in range(2))
    assert first == pytest.approx(1, abs=0.01)
    assert second == pytest.approx(first, abs=0.01)


def test_lacking_a_vector_is_no_advantage(store, embedder):
    """W12."""
    store.configure(confidence_enabled=True)
    shim = store.shim()
    shim.store("walrus tusks grow")
    shim.store("walrus tusks break")
    store.stop()
    store.sql("DELETE FROM vectors WHERE record_id = 2")
    without, with_vector = (message["confidence"] for message in messages(shim, "walrus tusks"))
    assert "cosine" not in without
    assert with_vector["score"] > without["score"]


def test_being_recalled_slows_the_fading(store):
    shim = store.shim(confidence_enabled=True, decay_rate=10, recall_boost=0.1)
    shim.store("walrus tusks", timestamp=OLD)
    first, second = (messages(shim, "walrus")[0]["confidence"]["score"] for _ in range(2))
    assert second > first


def test_a_resolved_episode_is_demoted_but_found(store, embedder):
    """W3: rows of higher confidence would fill the limit, and leave a wide gap."""
    shim = store.shim(confidence_enabled=True)
    for number in range(4):
        shim.store(f"migration billing finished step{number}")
    shim.call("archive_episode", summary="billing migration finished", resolved=True)
    episode, *others = messages(shim, "billing migration finished", limit=3)
    assert episode["confidence"]["resolved"]
    assert len(others) == 2
    assert all(episode["confidence"]["score"] < other["confidence"]["score"] for other in others)
    assert messages(shim, "billing migration finished", deep=True)[-1]["ref"] == episode["ref"]


def test_only_returned_rows_of_a_plain_recall_are_counted(store):
    shim = store.shim(confidence_enabled=True)
    shim.store("walrus on ice")
    shim.store("walrus tusks")
    shim.recall("walrus tusks", limit=1)
    shim.recall("walrus", deep=True)
    shim.recall("")
    shim.call("pause_persistence", session_key="trial")
    assert len(shim.recall("walrus", session_key="trial")) == 2
    assert recall_counts(store, shim) == [0, 1]


def test_recalls_are_not_counted_without_confidence(store, shim):
    shim.store("walrus tusks")
    assert "confidence" not in messages(shim, "walrus")[0]
    assert recall_counts(store, shim) == [0]


@pytest.mark.parametrize("enabled", [True, False])
def test_autocut_drops_the_tail_but_no_literal_match(store, embedder, enabled):
    shim = store.shim(recall_mode="cascade", autocut_enabled=enabled)
    padding = " ".join(f"word{number}" for number in range(30))
    close, literal, faint = ["tusks walrus", "tusks of walrus"], f"walrus tusks {padding}", f"tusks {padding}"
    for text in [*close, literal, faint]:
        shim.store(text)
    assert set(shim.recall("walrus tusks")) == {*close, literal, *([] if enabled else [faint])}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("penalty", [{"episode_penalty_enabled": True}, {"prior_age_rate": 1}], ids=str)
def test_a_penalty_demotes_an_old_row_and_keeps_it(store, mode, penalty):
    """W3."""
    old, new = "walrus tusks", "walrus tusks grow"
    store.configure(recall_mode=mode)
    store.seed([f"filler{number} padding" for number in range(10)])
    shim = store.shim()
    shim.store(old, timestamp=OLD)
    shim.call("archive_episode", summary="unrelated session")
    shim.store(new)
    assert shim.recall("tusks walrus") == [new, old]
    store.stop()
    shim.close()
    found = messages(store.shim(**penalty), "tusks walrus")
    assert contents(found) == [old, new]
    assert 0 < found[0]["match_reason"]["prior"] < 1


def test_a_penalty_lowers_a_negative_score_too(store):
    shim = store.shim(prior_age_rate=1)
    shim.store("walrus alone", timestamp=OLD)
    shim.store("walrus tusks grow")
    reason = messages(shim, "grow tusks walrus")[0]["match_reason"]
    assert reason["score"] < reason["rsf"] < 0


@pytest.fixture
def diary(shim):
    """A note in each month of 2024. They match equally, so the latest is the best."""
    for month in range(1, 13):
        shim.store(f"team note {month}", timestamp=f"2024-{month:02}-15T12:00:00Z")
    return shim


MARCH = {"after": "2024-03-01", "before": "2024-03-31"}


@pytest.mark.parametrize(("confidence", "place"), [("sure", 0), ("likely", 1), ("vague", 2)])
def test_a_cue_raises_rows_from_beyond_the_limit(diary, confidence, place):
    assert "team note 3" not in diary.recall("team note", limit=4)
    cue = {"confidence": confidence, "after": "2024-03-14", "before": "2024-03-15"}
    result = diary.call("recall", query="team note", limit=4, time_cue=cue)
    best_first = result["messages"][::-1]
    assert len(best_first) == 4
    assert (best_first[place]["content"], best_first[place]["match_reason"]["cue_rank"]) == ("team note 3", 0)
    assert (result["time_cue"]["seated"], result["time_cue"]["moved"]) == (1, 0)


def test_a_cue_is_no_filter_and_admits_nothing(diary):
    diary.store("walrus tusks", timestamp="2024-09-01")
    assert diary.recall("walrus", time_cue={"confidence": "sure", **MARCH}) == ["walrus tusks"]


def test_a_cue_does_not_unseat_the_literal_match(diary):
    found = diary.recall("team note 12", limit=2, time_cue={"confidence": "sure", **MARCH})
    assert found == ["team note 3", "team note 12"]


def test_an_empty_period_is_widened_once(diary):
    cue = {"confidence": "sure", "after": "2024-03-17", "before": "2024-03-24"}
    result = diary.call("recall", query="team note", limit=2, time_cue=cue)
    assert "team note 3" in contents(result["messages"])
    report = result["time_cue"]
    assert (report["revised"], report["confidence"]) == (True, "likely")
    assert report["period"] == ["2024-03-13T00:00:00+00:00", "2024-03-29T00:00:00+00:00"]


def test_long_ago_is_the_oldest_third_whatever_is_dated_in_the_future(diary):
    cue = {"confidence": "sure", "ago": "long_ago"}
    assert diary.recall("team note", limit=1, time_cue=cue) == ["team note 4"]
    diary.store("a wrong clock", timestamp="2999-01-01")
    assert diary.call("recall", query="team note", time_cue=cue)["time_cue"]["period"][1] < "2100"


def test_a_cue_about_today_or_an_empty_one_changes_nothing(diary):
    today = {"confidence": "sure", "ago": {"unit": "days", "value": 0}}
    assert diary.call("recall", query="team note", time_cue=today)["time_cue"]["ignored"] == "recent_only"
    assert "time_cue" not in diary.call("recall", query="team note", time_cue={})


@pytest.mark.parametrize(
    "cue",
    [
        MARCH,
        {"confidence": "sure"},
        {"confidence": "sure", "after": "soon"},
        {"confidence": "sure", "after": "2024-05-01", "before": "2024-03-01"},
        {"confidence": "sure", "ago": {"unit": "days"}},
        {"confidence": "sure", "ago": "long_ago", **MARCH},
    ],
    ids=str,
)
def test_a_bad_cue_fails(shim, cue):
    assert "time_cue" in shim.failure("recall", query="team note", time_cue=cue)


@pytest.mark.parametrize("mode", MODES)
def test_a_trace_accounts_for_the_answer_without_any_text(store, embedder, mode):
    shim = store.shim(recall_mode=mode)
    for text in ["walrus tusks grow", "walrus sleeps", "kernel latency"]:
        shim.store(text)
    result = shim.call("recall", query="walrus tusks", trace=True)
    trace = result["trace"]
    assert result["messages"] == messages(shim, "walrus tusks")
    assert not any(word in json.dumps(trace) for word in ["walrus", "tusks", "kernel"])
    assert [row["ref"] for row in trace["order"]["before_cut"]] == ["mem:1", "mem:2"]
    assert [row["ref"] for row in trace["arms"]["exact"]] == ["mem:1"]
    assert {row["ref"]: row["passed"] for row in trace["gate"]["decisions"]} == {
        "mem:1": True,
        "mem:2": True,
        "mem:3": False,
    }
    for row in trace["fusion"]:
        assert sum(row["votes"].values()) == pytest.approx(row["score"], abs=0.001)


@pytest.mark.parametrize("mode", ["warn", "off", "reject"])
def test_a_mistyped_turn_is_reported_passed_over_or_refused(store, mode):
    shim = store.shim(external_context_mode=mode)
    arguments = {"query": "walrus", "external_context": [{"role": "user", "content": "hello", "name": 5}]}
    if mode == "reject":
        assert "external_context[0].name" in shim.failure("recall_with_context", **arguments)
    else:
        result = shim.call("recall_with_context", **arguments)
        assert contents(result["messages"]) == ["hello"]
        assert ("context_field_issues" in result) == (mode == "warn")
