"""Deep recall with the cross-encoder, and how far each real model is trusted."""

import pytest
from harness import wait_until

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
QUESTION = "how long are the audit logs kept?"
ANSWER = "Audit logs stay in cold storage for seven years before they are purged."
NOTES = [
    ANSWER,
    "We have kept arguing about how long the audit logs are.",
    "The audit team reads the logs on Mondays.",
    "Lunch is at noon.",
]


def fill(store, notes=NOTES, **settings):
    store.configure(**settings)
    shim = store.shim()
    for note in notes:
        shim.call("store", message={"content": note})
    return shim


def votes(reply):
    return [row["votes"] for row in reply["trace"]["fusion"]]


def test_the_reranker_puts_the_answer_above_a_note_that_only_shares_its_words(store, local_model):
    shim = fill(store, rerank_model=RERANKER)
    assert shim.call("recall", query=QUESTION)["messages"][-1]["content"] != ANSWER
    deep = shim.call("recall", query=QUESTION, deep=True, trace=True)
    assert deep["messages"][-1]["content"] == ANSWER
    assert votes(deep)[0]["reranker"] > 0
    assert "advisory" not in deep
    assert shim.call("recall", query=QUESTION, deep=True, limit=1)["messages"][0]["content"] == ANSWER


def test_it_is_off_unless_switched_on(store, local_model):
    deep = fill(store).call("recall", query=QUESTION, deep=True, trace=True)
    assert "rerank" not in deep["trace"]["timing_ms"]
    assert "advisory" not in deep


def test_it_is_not_asked_what_it_cannot_read(store, local_model):
    shim = fill(store, ["監査ログは七年間保管する", "監査ログは毎週読む"], rerank_model=RERANKER)
    deep = shim.call("recall", query="監査ログの保管期間", deep=True, trace=True)
    assert len(deep["messages"]) == 2
    assert "rerank" not in deep["trace"]["timing_ms"]


def test_without_its_model_a_deep_recall_answers_and_says_so(store):
    deep = fill(store, rerank_model=RERANKER, embedding_mode="none").call(
        "recall", query=QUESTION, deep=True, trace=True
    )
    assert deep["messages"]
    assert {"code": "not_reranked"} in deep["trace"]["suspected"]


def test_a_broken_reranker_is_named_in_the_advisory(store, local_model):
    deep = fill(store, rerank_model="someone/unknown").call("recall", query=QUESTION, deep=True)
    assert deep["messages"]
    assert "REMORA_RERANK_MODEL" in deep["advisory"]["runbook"]


@pytest.mark.parametrize(
    ("query", "near", "far"),
    [
        ("データベースのバックアップはいつ", "バックアップは毎晩取る", "猫が好きだ"),
        ("когда резервное копирование", "копирование идёт ночью", "я люблю кошек"),
        ("백업은 언제 하나요", "백업은 매일 밤에 합니다", "고양이를 좋아한다"),
    ],
)
def test_meaning_counts_for_more_under_a_model_that_reads_the_script(make_store, store, local_model, query, near, far):
    def meaning_over_words(name, **settings):
        shim = fill(make_store(name), [near, far], **{**store.settings, **settings})
        best = votes(shim.call("recall", query=query, trace=True))[0]
        return best["meaning"] / best["words"]

    assert meaning_over_words("many", local_model=MULTILINGUAL) > 1 > meaning_over_words("english")


@pytest.mark.parametrize("model", ["sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2", MULTILINGUAL])
def test_each_model_gets_a_gate_that_suits_it(store, local_model, model):
    shim = fill(store, local_model=model)
    assert ANSWER in [row["content"] for row in shim.call("recall", query="retention period of records")["messages"]]
    assert shim.call("recall", query="center a div with flexbox")["messages"] == []


def test_a_chosen_minimum_similarity_outranks_the_models_own(store, local_model):
    shim = fill(store, local_model="intfloat/e5-small-v2", vector_min_similarity=0.5)
    assert shim.call("recall", query=QUESTION, trace=True)["trace"]["gate"]["thresholds"]["min_similarity"] == 0.5


def test_the_reranker_reads_a_reply_with_its_question(store, local_model):
    def vote_for_the_reply(agent, opening):
        for text in (opening, "Seven years, then they go.", "Lunch is at noon."):
            shim.store(text, agent_id=agent, metadata={"session_id": "one"})
        reply = shim.call("recall", agent_id=agent, query=QUESTION, deep=True, trace=True)
        [ref] = [row["ref"] for row in reply["messages"] if row["content"].startswith("Seven")]
        votes = {row["ref"]: row["votes"] for row in reply["trace"]["fusion"]}
        return votes[ref]["reranker"]

    shim = store.shim(rerank_model=RERANKER)
    asked = vote_for_the_reply("asked", "How long do we keep audit logs?")
    assert asked > vote_for_the_reply("told", "How long we keep audit logs.") + 1


def test_status_says_why_the_reranker_is_not_at_work(store, tmp_path):
    fill(store, rerank_model=tmp_path / "missing")
    wait_until(lambda: store.status()["reranker"]["state"] == "failing", "it has failed")
    assert "missing" in store.run("status").stdout


def test_doctor_says_why_the_reranker_is_not_at_work(store, tmp_path):
    fill(store, rerank_model=tmp_path / "missing")
    wait_until(lambda: store.status()["reranker"]["state"] == "failing", "it has failed")
    done = store.run("doctor", check=False)
    assert done.returncode == 2
    assert f"reranker_failing: model {tmp_path / 'missing'}" in done.stdout
