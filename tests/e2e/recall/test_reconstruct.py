"""How reconstruct groups, walks, counts and cuts. test_quoting.py has what it quotes of a long record."""

import json

import pytest
from harness import payload

ANA = {"type": "User", "id": "ana"}


@pytest.fixture(autouse=True)
def no_advisory(store):
    store.configure(degraded_advisory="false")


def keep(shim, content, **arguments):
    """Stores a memory, from a source of its own unless it is given one."""
    return f"mem:{shim.store(content, **{'source': {'type': 'User', 'id': content[:100]}, **arguments})}"


def ask(shim, query, **arguments):
    return shim.call("reconstruct", query=query, **arguments)


def refs(rows):
    return [row["ref"] for row in rows]


def groups(result):
    return {frozenset(refs(item["claims"])) for item in result["items"]}


def relate(shim, subject, predicate, target, **arguments):
    relation = {"subject": subject, "predicate": predicate, "object": target}
    assert not shim.call("declare_associations", associations={"relations": [relation]}, **arguments)["dropped"]


def mentioning(name, aliases=()):
    return {"entities": [{"name": name, "aliases": list(aliases)}]}


def report(number, characters):
    return " ".join(f"Walrus {number} was seen on day {day}." for day in range(characters // 28))


def characters(result):
    return sum(len(quote["content"]) for item in result["items"] for quote in [item, *item.get("excerpts", [])])


def test_an_exact_match_in_a_store_of_one_row_is_the_whole_answer(shim):
    """W1."""
    ref = keep(shim, "Never deploy on Friday.", timestamp="2025-03-10T09:00:00Z")
    claim = {"ref": ref, "as_of": "2025-03-10T09:00:00Z"}
    assert ask(shim, "Never deploy on Friday.") == {
        "items": [{"content": "Never deploy on Friday.", "head_ref": ref, "claims": [claim], "ranges": [[0, 23]]}],
        "effective_count": 10,
        "returned_count": 1,
        "shortfall_reason": "exhausted_candidates",
    }
    assert ask(shim, "purple giraffe")["shortfall_reason"] == "no_relevant_evidence"
    assert ask(shim, "deploy", count=0)["shortfall_reason"] == "count_zero"


def test_the_best_is_first_and_an_empty_query_gives_the_newest(shim):
    """W9."""
    stored = [keep(shim, text) for text in ["walrus tusks grow", "walrus herds", "otter dens"]]
    assert [item["head_ref"] for item in ask(shim, "walrus tusks")["items"]] == stored[:2]
    newest = ask(shim, "", count=2, top_k=3)
    assert [item["head_ref"] for item in newest["items"]] == [stored[2], stored[1]]
    assert newest["bounds"] == {"top_k": 3, "max_hops": 2, "max_evidence": 40, "reached": ["top_k"]}


def test_a_burst_is_one_speaker_within_a_minute_of_its_first_row(shim):
    """W20: times are compared as instants."""
    first = keep(shim, "picnic lemonade", source=ANA, timestamp="2025-05-10T09:00:00Z")
    second = keep(shim, "picnic blanket", source=ANA, timestamp="2025-05-10T18:00:50+09:00")
    apart = [
        keep(shim, "picnic basket", source=ANA, timestamp="2025-05-10T09:01:30Z"),
        keep(shim, "picnic hat", source={"type": "User", "id": "bo"}, timestamp="2025-05-10T09:00:10Z"),
        keep(shim, "picnic map", source=ANA, timestamp="2025-05-10T09:00:10Z", project_id="other"),
        keep(shim, "picnic ants", source={"type": "User"}, timestamp="2025-05-10T09:00:10Z"),
        keep(shim, "picnic wasps", source={"type": "User"}, timestamp="2025-05-10T09:00:11Z"),
    ]
    result = ask(shim, "picnic lemonade")
    assert groups(result) == {frozenset([first, second]), *(frozenset([ref]) for ref in apart)}
    item = result["items"][0]
    assert (item["head_ref"], item["independence_reason"]) == (first, "cluster:adjacent")
    assert refs(item["claims"]) == [second, first]
    assert item["excerpts"] == [{"ref": second, "content": "picnic blanket"}]

    capped = ask(shim, "picnic lemonade", max_evidence=1)
    assert (refs(capped["items"][0]["claims"]), capped["items"][0]["claims_omitted"]) == ([first], 1)
    assert capped["bounds"]["omitted"] == ["max_evidence"]


def test_an_episode_supports_the_memories_of_its_time(shim):
    during = keep(shim, "kiln reached cone six", timestamp="2025-08-10T09:30:00Z")
    after = keep(shim, "kiln cooled", timestamp="2025-08-10T11:00:00Z")
    history = [{"timestamp": "2025-08-10T09:00:00Z"}, {"timestamp": "2025-08-10T10:00:00Z"}]
    episode = f"ep:{shim.call('archive_episode', summary='kiln session', history=history)['episode_id']}"
    result = ask(shim, "kiln cone")
    assert groups(result) == {frozenset([during, episode]), frozenset([after])}
    claim = result["items"][0]["claims"][0]
    assert (claim["why"], claim["roles"]) == ("cluster:episode", [{"ref": episode, "role": "supports"}])


def test_the_newest_version_of_a_message_leads_and_rival_versions_conflict(store, shim):
    old = keep(shim, "timeout is thirty", timestamp="2025-01-01T00:00:00Z")
    rival = keep(shim, "timeout is forty", timestamp="2025-01-01T00:00:00Z")
    new = keep(shim, "timeout is ninety", timestamp="2025-02-01T00:00:00Z")
    store.sql("UPDATE memories SET msg_id = 'm-1'")  # `store` would skip a known id.
    [item] = ask(shim, "timeout is thirty")["items"]
    assert (item["head_ref"], item["independence_reason"]) == (new, "cluster:msg_id")
    assert refs(item["claims"]) == [new, old, rival]
    assert item["claims"][1]["roles"] == [{"ref": new, "role": "supersedes"}]
    assert item["conflicts"] == [{"refs": [old, rival], "reason": "same_msg_id_same_timestamp", "msg_id": "m-1"}]


def test_a_declared_relation_joins_records_and_gives_a_role(shim):
    old = keep(shim, "timeout is thirty")
    new = keep(shim, "timeout is ninety", project_id="falcon")
    relate(shim, new, "Corrects", old)
    role = [{"ref": new, "role": "corrects"}]
    [item] = ask(shim, "timeout")["items"]
    assert item["independence_reason"] == "cluster:relation"
    assert [(claim["why"], claim.get("roles")) for claim in item["claims"]] == [
        ("relation:corrects", None),
        ("relation:corrects", role),
    ]
    assert ask(shim, "thirty")["items"][0]["claims"][0]["roles"] == role
    assert new not in json.dumps(ask(shim, "thirty", project_id="other"))


def test_the_walk_adds_records_about_related_entities_within_the_scope(shim):
    """W10."""
    seed = keep(shim, "Mira leads it", associations=mentioning("Mira"))
    near = keep(shim, "The budget is 40k", associations=mentioning("Falcon"))
    far = keep(shim, report(1, 2000), associations=mentioning("Ledger"), timestamp="2020-01-01T00:00:00Z")
    hidden = keep(shim, "Another team's note", project_id="other", associations=mentioning("Falcon"))
    relate(shim, "Mira", "leads", "Falcon")
    relate(shim, "Ledger", "serves", "Falcon")

    [item] = ask(shim, "Mira", project_id="")["items"]
    assert {claim["ref"]: (claim.get("why"), claim.get("hops")) for claim in item["claims"]} == {
        seed: (None, None),
        near: ("relation:leads", 1),
        far: ("relation:serves", 2),
    }
    assert refs(item["excerpts"]) == [near, far]
    start, end = item["excerpts"][1]["block"]["span"]
    assert item["excerpts"][1]["content"] == report(1, 2000)[start:end]
    assert 400 < end - start <= 500

    short = ask(shim, "Mira", max_hops=1)
    assert groups(short) == {frozenset([seed, near, hidden])}
    assert short["bounds"]["omitted"] == ["max_hops"]
    assert ask(shim, "Mira", max_evidence=2)["items"][0]["claims_omitted"] == 2
    assert "claims" not in ask(shim, "Mira", lite=True)["items"][0]


def test_an_alias_finds_the_record_and_the_trace_says_so(shim):
    ref = keep(shim, "Mira leads the project", associations=mentioning("Mira", ["Tanaka"]))
    assert shim.recall("Tanaka") == []
    result = ask(shim, "Tanaka", trace=True)
    assert result["items"][0]["head_ref"] == ref
    assert result["trace"]["cues"] == {"entities": ["Mira"], "terms": ["Mira"]}


def test_a_trace_spells_everything_out_and_quotes_nothing(shim):
    ref = keep(shim, "walrus tusks grow")
    result = ask(shim, "the walrus LH-4821", trace=True)
    [item] = result["items"]
    assert (item["claims"][0]["why"], item["independence_reason"], item["quote_basis"]) == (
        "seed",
        "singleton",
        "whole",
    )
    assert (result["requested_count"], result["requested_budget"]) == (None, None)
    assert (result["effective_budget"], result["used_budget"]) == (6000, 17)
    assert result["budget_policy"]["reason"] == "default_fits_the_window"
    assert result["reconstruction"]["candidate_count"] == 1
    trace = result["trace"]
    assert (trace["candidate_refs"], trace["clusters"]) == ([ref], [[ref]])
    assert trace["coverage"]["parts"] == [{"span": [4, 10], "kind": "word"}, {"span": [11, 18], "kind": "identifier"}]
    assert (trace["coverage"]["covered_by"], trace["coverage"]["uncovered"]) == ([[ref], []], [1])
    assert trace["recall"]["request"]["limit"] == 20
    assert "tusks" not in json.dumps(trace)


def test_a_time_cue_favours_its_period(shim):
    march = keep(shim, "standup moved rooms for a while in spring", timestamp="2024-03-15T12:00:00Z")
    keep(shim, "standup notes", timestamp="2024-09-15T12:00:00Z")
    assert ask(shim, "standup")["items"][0]["head_ref"] != march
    result = ask(shim, "standup", time_cue={"confidence": "sure", "after": "2024-03-01", "before": "2024-03-31"})
    assert result["items"][0]["head_ref"] == march
    assert result["time_cue"]["confidence"] == "sure"


def test_later_items_get_shorter_quotes_and_a_larger_budget_loses_nothing(store, shim):
    store.seed([report(number, 2000) for number in range(12)])
    whole = ask(shim, "walrus")
    sizes = [len(item["content"]) for item in whole["items"]]
    assert [700 < size <= 800 for size in sizes[:5]] + [300 < size <= 400 for size in sizes[5:]] == [True] * 10
    assert "used_budget" not in whole
    for budget in (800, 2500, 5000):
        cut = ask(shim, "walrus", budget=budget)
        kept = cut["returned_count"]
        assert cut["items"] == whole["items"][:kept]
        assert cut["used_budget"] == characters(cut) <= budget < sum(sizes[: kept + 1])
        assert cut["shortfall_reason"] == "budget_exhausted"


def test_every_head_comes_before_any_excerpt(shim):
    for number in range(3):
        shim.store(report(number, 350), source=ANA, timestamp="2025-01-01T00:00:00Z")
    shim.store(report(3, 350))
    result = ask(shim, "walrus", budget=800)
    assert sorted(item.get("excerpts_omitted", 0) for item in result["items"]) == [0, 2]


def test_limits_that_were_changed_are_reported(shim):
    result = ask(shim, "walrus", count=50, budget=1)
    assert (result["requested_count"], result["effective_count"], result["requested_budget"]) == (50, 10, 1)
    assert result["count_policy"] == {"source": "caller", "clamped": True, "reason": "count_requested"}
    assert result["budget_policy"] == {"source": "caller", "clamped": True, "reason": "raised_to_one_excerpt"}
    assert ask(shim, "walrus", budget=10**9, trace=True)["effective_budget"] == 20_000


def test_the_operator_can_force_limits(store):
    store.configure(reconstruct_forced_count=2, reconstruct_forced_budget=900)
    store.seed([f"walrus {number}" for number in range(5)])
    result = ask(store.shim(), "walrus", count=4, budget=5000)
    assert result["returned_count"] == 2
    assert result["count_policy"] == {"source": "operator_forced", "clamped": False, "reason": "forced_count_set"}
    assert result["budget_policy"]["reason"] == "forced_budget_set"


def test_the_defaults_are_settings(store):
    settings = {"default_count": 3, "max_count": 4, "default_budget": 1234, "max_budget": 2000, "top_k": 5}
    settings |= {"max_hops": 1, "max_evidence": 7, "quote_chars": 200, "full_quotes": 1, "tail_quote_chars": 50}
    settings |= {"adjacency_seconds": 0}
    shim = store.shim(**{f"reconstruct_{name}": value for name, value in settings.items()})
    for number in range(6):
        shim.store(report(number, 1000), source=ANA, timestamp=f"2025-01-01T00:00:0{number}Z")
    result = ask(shim, "walrus", trace=True)
    assert [len(item["content"]) // 50 for item in result["items"]] == [3, 0, 0]
    assert result["effective_budget"] == 1234
    assert result["bounds"] == {"top_k": 5, "max_hops": 1, "max_evidence": 7, "reached": ["top_k"]}
    most = ask(shim, "walrus", count=9, budget=9000, trace=True)
    assert (most["returned_count"], most["effective_budget"]) == (4, 2000)


def test_a_mode_spreads_its_budget_and_leaves_out_offsets(store, shim):
    store.seed([report(number, 3000) for number in range(16)])
    lite = ask(shim, "walrus", lite=True)
    assert lite == ask(shim, "walrus", mode="lite")
    assert (lite["mode"], lite["cap"], lite["returned_count"]) == ("lite", 3000, 10)
    assert 2700 < characters(lite) <= 2800
    assert all(item.keys() == {"content", "head_ref", "as_of", "content_len"} for item in lite["items"])

    pro = ask(shim, "walrus", mode="pro")
    assert pro["returned_count"] == 15
    assert 4900 < pro["used_tokens"] <= pro["cap"] == 5000
    assert not pro.keys() & {"bounds", "used_budget", "count_policy"}
    assert characters(ask(shim, "walrus", mode="pro", trace=True)) > characters(pro)


def test_short_records_do_not_crowd_a_long_best_one_out_of_a_mode(store, shim):
    store.seed([report(number, 700) for number in range(9)])
    best = keep(shim, report(99, 3000) + " The walrus named Ptolemy escaped.")
    first = ask(shim, "walrus named Ptolemy escaped", lite=True)["items"][0]
    assert first["head_ref"] == best
    assert "Ptolemy" in first["content"]


def test_the_cap_counts_dense_scripts_as_dense(store, shim):
    store.seed([f"walrus {number} " + "鬱蒼たる森林。" * 100 for number in range(10)])
    result = ask(shim, "walrus", lite=True)
    assert 0 < characters(result) < result["used_tokens"] <= 3000
    assert result["shortfall_reason"] == "budget_exhausted"


def test_a_first_quote_beyond_the_cap_is_refused(shim):
    shim.store("walrus " + "🦭" * 780)
    result = payload(shim.reply(shim.begin_call("reconstruct", query="walrus", lite=True)))
    assert "without a mode" in result.pop("detail")
    assert result == {"ok": False, "error": "cap_below_minimum", "items": [], "returned_count": 0} | {
        "mode": "lite",
        "cap": 3000,
    }


@pytest.mark.parametrize(
    ("arguments", "culprit"),
    [({"mode": "pro", "lite": True}, "lite"), ({"time_cue": {"after": "2024-01-01"}}, "confidence")],
)
def test_a_refusal_keeps_the_shape_of_an_answer(shim, arguments, culprit):
    """W19."""
    result = payload(shim.reply(shim.begin_call("reconstruct", query="walrus", **arguments)))
    assert culprit in result.pop("error")
    assert result == {"ok": False, "items": [], "returned_count": 0}


def test_an_outage_is_reported(embedder, store):
    shim = store.shim(degraded_advisory="true")
    shim.store("walrus tusks")
    assert "quote_selection" not in ask(shim, "walrus")
    embedder.down = True
    ask(shim, "walrus")  # One failure alone is not yet an outage.
    result = ask(shim, "walrus")
    assert result["advisory"]["degraded"]
    assert (result["returned_count"], result["quote_selection"]) == (1, "lexical_only")
