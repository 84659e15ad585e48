"""Requests that overlap, and their cancellation."""

import pytest
from harness import MODERN, contents, payload, wait_until

pytestmark = pytest.mark.parametrize("revision", ["2025-11-25", MODERN])


def test_a_slow_call_holds_up_no_other(store, embedder, revision):
    shim = store.shim(revision)
    shim.store("automobile tyres")
    with embedder.hanging():
        slow = shim.begin_call("recall", query="car wheels")
        wait_until(lambda: "car wheels" in embedder.received, "the recall is under way")
        assert shim.request("tools/list")["result"]["tools"]
        shim.call("update_profile", profile="patient")
        assert shim.call("get_profile")["profile"] == "patient"
        assert shim.unread == []
    assert contents(payload(shim.reply(slow))["messages"]) == ["automobile tyres"]


def test_a_cancelled_call_gets_no_reply_and_spares_the_others(store, embedder, revision):
    shim = store.shim(revision)
    shim.store("automobile tyres")
    with embedder.hanging():
        cancelled = shim.begin_call("recall", query="doctor visit")
        wait_until(lambda: "doctor visit" in embedder.received, "the recall is under way")
        kept = shim.begin_call("recall", query="car wheels")
        shim.notify("notifications/cancelled", {"requestId": cancelled, "reason": "the user moved on"})
        shim.notify("notifications/cancelled", {"requestId": str(kept)})  # Not the same id.
        shim.request("tools/list")  # Once this is answered, the notifications have been read.
    assert contents(payload(shim.reply(kept))["messages"]) == ["automobile tyres"]
    assert shim.recall("car wheels") == ["automobile tyres"]
    assert shim.close() == 0
    assert shim.unread == []


def test_each_of_many_calls_in_flight_gets_its_own_reply(store, revision):
    shim = store.shim(revision)
    calls = {text: shim.begin_call("store", content=text) for text in (f"note {n}" for n in range(200))}
    ids = {text: payload(shim.reply(call))["id"] for text, call in calls.items()}
    assert ids == {row["content"]: row["id"] for row in shim.memories()}


def test_one_text_stored_many_times_at_once_is_kept_once(store, revision):
    shim = store.shim(revision)
    calls = [shim.begin_call("store", content="only once") for _ in range(30)]
    results = [payload(shim.reply(call)) for call in calls]
    assert [result["result"] for result in results].count("stored") == 1
    assert [row["id"] for row in shim.memories()] == list({result["id"] for result in results})
