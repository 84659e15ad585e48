"""Calibration and precision, and what they do to the gate."""

import itertools
import math
import statistics

import pytest
from harness import AGENT

TOPICS = ["garden tomato compost", "violin concert rehearsal", "kernel scheduler latency", "harbour ferry timetable"]
NOTES = [f"{topic} note{number}" for topic in TOPICS for number in range(6)]


@pytest.fixture
def filled(store, embedder):
    """A shim whose agent has a day of notes on each topic."""
    shim = store.shim()
    for number, text in enumerate(NOTES):
        shim.store(text, timestamp=f"2025-01-0{number // 6 + 1}T10:0{number % 6}:00Z")
    shim.wait_for_queue()
    return shim


def gate(shim, **arguments):
    return shim.call("recall", query="violin", trace=True, **arguments)["trace"]["gate"]


def test_the_methods_compute_what_they_say(filled, embedder):
    vectors = [embedder.vector(text) for text in NOTES]
    cosines = [
        sum(x * y for x, y in zip(a, b, strict=True)) / math.hypot(*a) / math.hypot(*b)
        for a, b in itertools.combinations(vectors, 2)
    ]
    by_percentile = filled.call("calibrate_threshold", method="percentile", percentile=90)
    assert by_percentile["num_pairs"] == len(cosines)
    assert by_percentile["new_threshold"] == pytest.approx(
        statistics.quantiles(cosines, n=10, method="inclusive")[-1], abs=0.001
    )
    by_zscore = filled.call("calibrate_threshold", method="zscore", z_factor=2)
    assert by_zscore["old_threshold"] == by_percentile["new_threshold"]
    assert by_zscore["new_threshold"] == pytest.approx(
        statistics.mean(cosines) + 2 * statistics.pstdev(cosines), abs=0.001
    )
    by_separation = filled.call("calibrate_threshold")
    assert (by_separation["proxy_source"], by_separation["pos_admit_rate"]) == ("temporal", 1)
    assert by_separation["null_admit_rate"] < 0.25
    assert filled.call("calibrate_threshold", method="zscore", z_factor=-5)["new_threshold"] == 0.05


def test_a_sample_is_always_the_same(filled):
    """W8."""
    results = [filled.call("calibrate_threshold", method="zscore", sample_size=11) for _ in range(4)]
    assert results[0]["sampled_embeddings"] == 11
    assert len({result["new_threshold"] for result in results}) == 1


def test_rows_that_were_only_loaded_together_are_not_taken_as_related(store, embedder):
    """W8."""
    store.seed([NOTES[7 * i % len(NOTES)] for i in range(len(NOTES))], timestamp="2025-01-01T00:00:00Z")
    shim = store.shim()
    shim.wait_for_queue()
    assert shim.call("calibrate_threshold")["proxy_source"] == "nn_fallback"


def test_a_threshold_moves_only_its_agents_gate_and_only_so_far(filled):
    filled.store("violin strings", agent_id="other")
    assert gate(filled)["origin"] == "setting"
    result = filled.call("calibrate_threshold", method="percentile", percentile=100)
    assert result["new_threshold"] > 0.7
    assert gate(filled)["thresholds"]["min_similarity"] == result["min_similarity"] == 0.35
    assert gate(filled, agent_id="other")["origin"] == "setting"

    filled.call("calibrate_threshold", agent_id="", method="zscore", z_factor=-5)
    assert gate(filled, agent_id="other")["thresholds"]["min_similarity"] == 0.25
    assert gate(filled)["thresholds"]["min_similarity"] == 0.35


def test_calibration_follows_a_model_that_finds_everything_alike(store, embedder):
    plain = embedder.vector
    embedder.vector = lambda text, model=None: [x + 2 * math.sqrt(len(text.split())) for x in plain(text, model)]
    store.seed(NOTES)
    shim = store.shim()
    shim.wait_for_queue()
    assert len(shim.recall("purple giraffe dances")) == 10
    assert shim.call("calibrate_threshold")["min_similarity"] > 0.7
    shim.call("set_recall_precision", precision="strict")
    assert shim.recall("purple giraffe dances") == []
    assert "violin" in shim.recall("concert rehearsal violin")[-1]


def test_a_threshold_survives_a_restart_but_not_a_change_of_model(store, filled, embedder):
    filled.call("calibrate_threshold")
    store.stop()
    assert gate(filled)["origin"] == "calibrated"
    store.stop()
    embedder.model = "second"
    assert gate(filled)["origin"] == "setting"


def test_calibration_needs_ten_vectors_and_sound_arguments(filled):
    assert "found 0" in filled.failure("calibrate_threshold", agent_id="nobody")
    assert "percentile" in filled.failure("calibrate_threshold", percentile=101)
    assert "sample_size" in filled.failure("calibrate_threshold", sample_size=-1)


def test_precision_steers_the_gate_without_vectors(store, shim):
    """W13."""
    shim.store("the walrus sleeps")
    question = "walrus migration routes across the arctic"
    assert shim.recall(question) == ["the walrus sleeps"]
    result = shim.call("set_recall_precision", precision="STRICT")
    assert (result["precision"], result["beta"], result["calibrate"]["ok"]) == ("strict", 2, False)
    store.stop()
    assert shim.recall(question) == []
    assert shim.recall(question, deep=True) == ["the walrus sleeps"]
    assert not shim.call("get_recall_precision", agent_id="other")["overridden"]
    assert shim.call("set_recall_precision")["cleared"]
    assert shim.recall(question) == ["the walrus sleeps"]


def test_a_beta_between_levels_sets_a_bar_between_theirs(shim):
    shim.store("violin strings")
    bars = []
    for beta in [1, 1.5, 2]:
        shim.call("set_recall_precision", beta=beta)
        bars.append(gate(shim)["thresholds"]["coverage"])
    assert bars[0] < bars[1] < bars[2]


@pytest.mark.parametrize(
    ("settings", "name", "beta"),
    [({"recall_precision": "lenient"}, "lenient", 0.5), ({"fused_gate_beta": 1.5}, "custom", 1.5)],
)
def test_an_agent_without_a_choice_has_the_global_precision(store, settings, name, beta):
    assert store.shim(**settings).call("get_recall_precision") == {
        "ok": True,
        "agent_id": AGENT,
        "precision": name,
        "beta": beta,
        "overridden": False,
        "global_precision": name,
        "global_beta": beta,
    }
