"""Long records: excerpts in recall, quotes in reconstruct, and ranges in get_contents."""

import hashlib
import itertools
import json

import pytest

FACT = "Our puppy is terrified of thunderstorms and hides under the bed whenever lightning strikes."
PARAPHRASE = "dog scared by bad weather"


def log(characters):
    """Sentences about a build, in paragraphs, to about that length."""
    kinds = [
        "Stage {} compiled its sources with no warnings. ",
        "The linker wrote artefact {} to the cache. ",
        "Runner {} uploaded its coverage report.\n\n",
    ]
    text = ""
    for number, kind in enumerate(itertools.cycle(kinds)):
        if len(text) + 60 > characters:
            break
        text += kind.format(number)
    return text


def quoted(text, ranges):
    return " … ".join(text[start:end] for start, end in ranges)


def parts(shim, ref, unit):
    """Every node or block of a record."""
    count = shim.call("get_contents", refs=[{"ref": ref, unit: 0}])["items"][0]["range"]["of"]
    return [shim.call("get_contents", refs=[{"ref": ref, unit: index}])["items"][0] for index in range(count)]


def test_a_fact_that_ends_the_longest_record_is_found_by_meaning_and_quoted(local_model, shim):
    """W6, W7."""
    text = log(16_000 - len(FACT)) + FACT
    assert len(text) > 15_900
    assert not any(word in text.lower() for word in PARAPHRASE.split())
    ref = f"mem:{shim.store(text)}"
    shim.store("Releases ship on Tuesdays")
    shim.store("The office printer needs toner")
    shim.wait_for_queue()

    best = shim.call("recall", query=PARAPHRASE)["messages"][-1]
    assert (best["ref"], best["excerpt_basis"]) == (ref, "blocks")
    assert FACT not in best["content"]
    assert FACT in best["excerpt"]
    assert len(best["excerpt"]) <= 800

    item = shim.call("reconstruct", query=PARAPHRASE)["items"][0]
    assert FACT in item["content"]
    assert item["content"] == quoted(text, item["ranges"])
    assert item["content_len"] == len(text)
    assert FACT in shim.call("reconstruct", query=PARAPHRASE, mode="lite")["items"][0]["content"]


@pytest.mark.parametrize(
    ("fact", "query"),
    [
        ("The lighthouse keys hang by the door.", "Where is the lighthouse key?"),
        ("Commit 9fceb02d0ae598e9 broke it.", "9fceb02"),
        ("灯台の鍵は玄関にあります。", "灯台の鍵"),
    ],
)
def test_without_vectors_words_choose_the_excerpt(shim, fact, query):
    shim.store(log(3000) + fact + " " + log(3000))
    [row] = shim.call("recall", query=query)["messages"]
    assert fact in row["excerpt"]
    assert row["excerpt_basis"] == "lexical"


def test_an_episode_found_by_its_keywords_shows_its_start(shim):
    summary = log(3000).strip()
    shim.call("archive_episode", summary=summary, keywords="zeppelin")
    [row] = shim.call("recall", query="zeppelin")["messages"]
    assert row["excerpt_basis"] == "start"
    assert summary.startswith(row["excerpt"])


def test_only_a_preview_that_answers_a_query_has_an_excerpt(shim):
    shim.store(log(3000) + FACT)
    assert "excerpt" in shim.call("recall", query="puppy")["messages"][0]
    assert "excerpt" not in shim.call("recall", query="")["messages"][0]
    assert "excerpt" not in shim.call("recall", query="puppy", full_content=True)["messages"][0]


@pytest.mark.parametrize(("size", "excerpt"), [(0, None), (100, FACT)])
def test_the_size_of_an_excerpt_is_a_setting(store, size, excerpt):
    shim = store.shim(recall_excerpt_chars=size)
    shim.store(log(3000) + FACT)
    assert shim.call("recall", query="puppy")["messages"][0].get("excerpt") == excerpt


def test_a_sentence_is_quoted_with_what_qualifies_it(store):
    rule = "Hotfixes may skip review. However, never on a Friday."
    shim = store.shim(reconstruct_quote_chars=len(rule))
    shim.store(log(1000) + rule + " " + log(1000))
    assert shim.call("reconstruct", query="hotfixes")["items"][0]["content"] == rule


def test_a_sentence_that_is_too_long_is_cut_around_the_match_and_can_be_expanded(shim):
    sentence = "Then " + "and so on " * 300 + "until the walrus came " + "and so on " * 100 + "to the end."
    ref = f"mem:{shim.store('First things first. ' + sentence)}"
    [item] = shim.call("reconstruct", query="walrus")["items"]
    assert "walrus" in item["content"]
    assert len(item["content"]) <= 800
    assert item["context_incomplete"]
    assert shim.call("get_contents", refs=[item["expand"]])["items"][0]["content"] == sentence

    shim.call("update_memory", memory_id=int(ref[4:]), content="Second things first. " + sentence)
    stale = shim.call("get_contents", refs=[item["expand"]])
    assert (stale["items"], stale["unresolved"]) == ([], [{"ref": ref, "reason": "stale_revision"}])


@pytest.mark.parametrize("unit", ["node", "block"])
def test_nodes_and_blocks_cover_the_text_by_characters(shim, unit):
    text = log(700) + "予算は四万です。締切は🎉金曜日。" * 20 + "é" * 400
    ref = f"mem:{shim.store(text)}"
    items = parts(shim, ref, unit)
    assert len(items) > 5
    assert "".join(item["content"] for item in items) == text
    for index, item in enumerate(items):
        assert item["content"] == quoted(text, [item["range"]["span"]])
        assert item["range"][unit] == [index, index]
    [run] = shim.call("get_contents", refs=[{"ref": ref, unit: [1, 3]}])["items"]
    assert run["content"] == "".join(item["content"] for item in items[1:4])


def test_blocks_are_sentences_and_lines_outside_brackets_and_code(shim):
    blocks = [
        "Pi is 3.14 in retry.cc. ",
        "It works (mostly. Ask Ana) today!\n\n",
        "```\nfirst()\nsecond()\n```\n",
        "A stray ( is harmless. ",
        "本当！？",
        "はい。",
    ]
    ref = f"mem:{shim.store(''.join(blocks))}"
    assert [item["content"] for item in parts(shim, ref, "block")] == blocks


def test_a_span_counts_the_stored_text_and_its_end_is_clamped(shim):
    summary = "窯 firing went well"
    ref = f"ep:{shim.call('archive_episode', summary=summary)['episode_id']}"
    revision = hashlib.sha256(summary.encode()).hexdigest()[:12]
    entries = [
        {"ref": ref, "span": [0, 8], "revision": revision},
        json.dumps({"ref": ref, "span": [14, 999]}),  # As a host that holds to the schema sends it.
        {"ref": ref, "revision": "000000000000"},
        ref,
    ]
    items = shim.call("get_contents", refs=entries)["items"]
    assert [item["content"] for item in items] == ["窯 firing", "well", *[f"[Episode] {summary}"] * 2]
    assert items[1]["range"] == {"span": [14, 18], "content_len": 18}
    assert "range" not in items[2]


def test_a_range_that_cannot_be_served_says_why(shim):
    ref = f"mem:{shim.store('One. Two.')}"
    foreign = f"mem:{shim.store('Not yours.', agent_id='other')}"
    reasons = [
        ({"span": [3, 3]}, "invalid_range"),
        ({"span": [-1, 3]}, "invalid_range"),
        ({"span": [1]}, "invalid_range"),
        ({"block": [1, 0]}, "invalid_range"),
        ({"node": 0, "block": 0}, "invalid_range"),
        ({"span": [9, 12]}, "span_out_of_range"),
        ({"node": 1}, "node_out_of_range"),
        ({"block": [1, 2]}, "block_out_of_range"),
    ]
    entries = [{"ref": ref, **entry} for entry, _ in reasons] + [{"ref": foreign, "span": [3, 3]}]
    assert shim.call("get_contents", refs=entries) == {
        "items": [],
        "missing": [foreign],
        "count": 0,
        "unresolved": [{"ref": ref, "reason": reason} for _, reason in reasons],
    }
    assert "refs[0].ref" in shim.refusal("get_contents", refs=[{"span": [0, 1]}])


def test_only_the_slice_counts_towards_the_budget(shim):
    ref = f"mem:{shim.store(log(15_000))}"
    assert shim.call("get_contents", refs=[ref] * 4)["deferred"] == [ref] * 2
    assert shim.call("get_contents", refs=[{"ref": ref, "span": [0, 1000]}] * 20)["count"] == 20


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("The wifi password is written under the router.", "how do I get on the wireless network?"),
        ("Theo must never be served walnuts or pecans.", "which nuts are off the menu?"),
        ("We fly to Lisbon in the second week of June.", "summer holiday in Portugal"),
    ],
)
def test_the_sentences_around_a_fact_do_not_hide_it(local_model, shim, fact, question):
    shim.store(log(1500) + fact + " " + log(300))
    shim.wait_for_queue()
    assert fact in shim.call("recall", query=question)["messages"][-1]["excerpt"]
