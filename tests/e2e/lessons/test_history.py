"""What it costs to embed captured conversations."""

from harness.talk import Talk


def test_a_turn_is_embedded_once_from_its_opening_and_narration_not_at_all(store, embedder):
    report = "The importer dropped the last row. " + "It read the file in blocks, and forgot the remainder. " * 60
    narration = "Let me look at the importer first:"
    Talk(store).user("why is a row missing?").agent(narration).agent(report).capture()
    shim = store.shim()
    shim.wait_for_queue()
    [opening] = [text for text in embedder.received if "forgot the remainder" in text and "Request:" not in text]
    assert report.startswith(opening)
    assert len(opening) < 500
    assert narration not in embedder.received
    found = shim.call("recall", query="look at the importer first")
    assert narration in [row["content"] for row in found["messages"]]
    assert "awaiting_vectors" not in found
    assert [issue for issue in shim.call("check_health")["issues"] if "embed" in issue["type"]] == []


def test_the_newest_turns_are_embedded_first_whatever_order_they_came_in(store, embedder):
    days = [3, 1, 4, 2]
    store.configure(task_queue_enabled="false")
    for day in days:
        Talk(store, ago=day * 86400).say(*(f"Turn {n} of the day {day} ago" for n in range(32))).capture()
    store.stop()
    store.configure(task_queue_enabled=None)
    store.shim().wait_for_queue()
    turns = [text for text in embedder.received if text.startswith("Turn ")]
    assert len(turns) == 128
    assert [turns[n].split()[5] for n in (0, 64, 127)] == ["1", "3", "4"]
