"""What recall finds, in which order, and how much of it comes back."""

import pytest
from harness import contents


def fillers(count):
    return [f"filler{number} padding{number}" for number in range(count)]


@pytest.fixture(params=["words only", "with vectors"])
def either_way(request, store):
    """A shim, once without vectors and once with."""
    if request.param == "with vectors":
        request.getfixturevalue("embedder")
    return store.shim()


def test_an_exact_match_is_found_in_a_store_of_one_row(either_way):
    """W1."""
    memory = either_way.store("The staging database is rebuilt nightly")
    [message] = either_way.call("recall", query="The staging database is rebuilt nightly")["messages"]
    assert message["ref"] == f"mem:{memory}"
    assert message["match_reason"]["literal"]
    assert either_way.recall("purple giraffe") == []


def test_every_matching_row_is_returned_up_to_the_limit(store, either_way):
    """W1 and W4: not even the weakest match is withheld."""
    matching = [f"walrus sighting {number}" + " more" * number for number in range(20)]
    store.seed(matching + fillers(31))
    either_way.wait_for_queue()
    assert sorted(either_way.recall("walrus", limit=20)) == sorted(matching)
    assert len(either_way.recall("walrus", limit=3)) == 3
    assert either_way.recall("walrus", limit=0) == []


@pytest.mark.parametrize("precision", ["balanced", "strict"])
def test_an_identifier_in_a_long_sentence_is_found_at_any_precision(store, embedder, precision):
    """W2."""
    shim = store.shim(recall_precision=precision)
    text = f"{' '.join(fillers(20))} was tracked as LH-4821 until {' '.join(fillers(10))}"
    shim.store(text)
    shim.store("automobile tyres")
    assert shim.recall("LH-4821", full_content=True) == [text]


def test_neither_age_nor_a_later_episode_nor_being_resolved_hides_a_match(either_way):
    """W3."""
    either_way.store("Invoices are numbered per region", timestamp="2015-01-01T00:00:00Z")
    either_way.call("archive_episode", summary="Tuned the linker flags", resolved=True)
    assert either_way.recall("Invoices are numbered per region") == ["Invoices are numbered per region"]
    assert either_way.recall("Tuned the linker flags") == ["[Episode] Tuned the linker flags"]


def test_short_words_punctuation_and_other_scripts_are_found(shim):
    """W5."""
    cases = {
        "東京 会議": "東京で明日の会議がある",
        "Go CI": "Our CI builds everything with Go",
        "walrus?": "A walrus came ashore",
        "ＡＢＣ１２３": "Licence plate abc123",
        "缓存": "明天更新redis缓存配置",
        "redis": "明天更新redis缓存配置",
        "再送": "請求書を再送する",
        "lib/net.cc": "Sockets live in lib/net.cc",
        "--dry-run": "Pass --dry-run first",
        "won't": "That flake won't be fixed",
        "std::span": "Prefer std::span for views",
        "F#": "Pricing is written in F#",
        "NOT": "Columns are NOT NULL",
        "%": "Coverage stays above 80%",
        '"': 'The panel is 27" wide',
    }
    for text in set(cases.values()):
        shim.store(text)
    assert {query: shim.recall(query)[-1:] for query in cases} == {query: [text] for query, text in cases.items()}


@pytest.mark.parametrize("mode", ["none", "local"])
def test_a_whole_question_finds_a_note_that_lacks_most_of_its_words(store, local_model, mode):
    shim = store.shim(embedding_mode=mode)
    shim.store("billing moved to queue workers")
    shim.store("automobile tyres")
    shim.wait_for_queue()
    assert shim.recall("why did we change how billing runs?") == ["billing moved to queue workers"]


def test_an_episode_is_found_by_a_short_word_and_by_its_keywords(shim):
    """W5."""
    episode = shim.call("archive_episode", summary="会議の日程を決めた", keywords="CI calendar")["episode_id"]
    for query in ("会議", "CI", "calendar"):
        [message] = shim.call("recall", query=query)["messages"]
        assert (message["ref"], message["source"]) == (f"ep:{episode}", {"System": "episode"})


def test_no_query_character_is_an_operator(shim):
    shim.store("plain words")
    for query in ("*", "a* OR (b", 'NEAR("x" y)', "content:x", "^-", "_", "\\", "'; DROP TABLE memories; --", "\0"):
        assert shim.recall(query) == [], query
    assert shim.recall("plain AND NOT words") == ["plain words"]


def test_an_old_row_is_found_by_meaning_behind_ten_thousand_newer_ones(store, embedder):
    """W7."""
    embedder.width = 32
    shim = store.shim()
    shim.store("automobile tyres")
    store.seed(f"filler{number // 100} padding{number % 100}" for number in range(10_050))
    shim.wait_for_queue()
    assert shim.recall("car wheels")[-1] == "automobile tyres"


def test_rows_of_one_second_keep_their_order(store, shim):
    """W9."""
    store.seed(["one", "two", "three", "four", "five"], created_at="2025-03-01 09:00:00")
    assert shim.recall(" ", limit=2) == ["four", "five"]
    assert contents(shim.call("list_memories", limit=2)["memories"]) == ["five", "four"]


def test_exclusions_apply_before_the_limit_and_to_episodes(store, shim):
    """W10."""
    store.seed(f"deploy step {number}" for number in range(12))
    best = shim.recall("deploy", limit=2)
    others = shim.recall("deploy", limit=2, exclude_contents=[f" {text.upper()} " for text in best])
    assert len(others) == 2
    assert not set(others) & set(best)
    shim.call("archive_episode", summary="Rolled back the canary")
    assert shim.recall("canary", exclude_contents=["Rolled back the canary"]) == []


def test_scope_applies_before_the_limit(store, either_way):
    """W10."""
    weak = [f"a remark that mentions the cache in passing, number {number}" for number in range(3)]
    store.seed((f"cache {number}" for number in range(200)), project_id="north", channel="ops", source={"id": "ann"})
    store.seed(weak, project_id="south", channel="chat", source={"id": "bob"})
    store.seed(["cache"], agent_id="other")
    either_way.wait_for_queue()
    for scope in ({"project_id": "south"}, {"channel": "chat"}, {"source_id": "bob"}):
        for query in ("cache", "cach", ""):
            assert sorted(either_way.recall(query, limit=5, **scope)) == weak, (scope, query)


def test_a_project_sees_its_own_rows_and_the_global_ones(shim):
    for project in ("", "north", "south"):
        shim.store(f"rule of {project or 'all'}", project_id=project)
    assert len(shim.recall("rule")) == 3
    assert sorted(shim.recall("rule", project_id="north")) == ["rule of all", "rule of north"]
    assert shim.recall("rule", project_id="") == ["rule of all"]


def test_from_fifty_rows_the_profile_comes_first_even_when_the_limit_is_full(store, shim):
    """W11."""
    shim.call("update_profile", profile="Prefers short answers")
    store.seed(f"deploy step {number}" for number in range(49))
    assert "[Profile] Prefers short answers" not in shim.recall("deploy", limit=100)
    shim.store("deploy step 49")
    recalled = shim.recall("deploy", limit=5)
    assert len(recalled) == 5
    assert recalled[0] == "[Profile] Prefers short answers"
    assert shim.recall("deploy step 7", limit=1) == ["deploy step 7"]


def test_the_same_question_gets_the_same_answer_even_after_a_restart(store, embedder, shim):
    """W8 and W12."""
    store.seed(f"deploy step {number} " + "more " * (number % 7) for number in range(60))
    shim.wait_for_queue()
    answer = shim.call("recall", query="deploy more")
    assert len(answer["messages"]) == 10
    assert shim.call("recall", query="deploy more") == answer
    store.stop()
    assert shim.call("recall", query="deploy more") == answer


def test_a_long_text_comes_as_a_preview_and_whole_on_request(shim):
    text = "walrus " + "😀" * 900
    shim.store(text)
    [preview] = shim.call("recall", query="walrus")["messages"]
    assert (preview["content"], preview["content_truncated"], preview["content_len"]) == (text[:500], True, len(text))
    assert shim.recall("walrus", full_content=True) == [text]
    assert contents(shim.call("get_contents", refs=[preview["ref"]])["items"]) == [text]


def test_whole_texts_stay_within_their_budgets(store, shim):
    store.seed(f"walrus {number:02} ".ljust(15_000, "x") for number in range(15))
    result = shim.call("recall", query="walrus", limit=15, full_content=True)
    assert [len(text) for text in contents(result["messages"])] == [500] * 2 + [15_000] * 13
    assert result["full_content_budget_chars"] == 200_000
    refs = [message["ref"] for message in result["messages"]]
    whole = shim.call("get_contents", refs=refs)
    assert (whole["count"], whole["deferred"], whole["budget_chars"]) == (2, refs[2:], 40_000)


def test_get_contents_does_not_tell_a_foreign_ref_from_a_missing_one(shim):
    own, foreign = f"mem:{shim.store('mine')}", f"mem:{shim.store('theirs', agent_id='other')}"
    result = shim.call("get_contents", refs=[foreign, own, "mem:999", "nonsense"])
    assert contents(result["items"]) == ["mine"]
    assert result["missing"] == [foreign, "mem:999", "nonsense"]


def test_context_merges_by_instant_whatever_the_offset(shim):
    """W20."""
    shim.store("deploy second", timestamp="2025-03-01T01:00:00Z")
    shim.store("deploy known")
    turns = [
        {"role": "assistant", "content": "third", "timestamp": "2025-02-28T20:00:00-08:00"},
        {"role": "user", "content": "first", "timestamp": "2025-03-01T09:00:00+09:00"},
        {"role": "system", "content": "deploy known"},
    ]
    result = shim.call("recall_with_context", query="deploy", external_context=turns)
    assert contents(result["messages"]) == ["first", "deploy second", "third"]
    assert result["context_filter_only"]["roles"] == ["system"]
