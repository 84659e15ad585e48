"""Many writers, and a service that is killed under them."""

import itertools
import os
import threading
from concurrent.futures import ThreadPoolExecutor

from harness import contents, payload, wait_until


def test_sixteen_shims_started_at_once_share_one_service_and_lose_no_write(store):
    notes = [[f"note {number} of writer {writer}" for number in range(125)] for writer in range(16)]
    shims = [store.shim() for _ in notes]
    start = threading.Barrier(len(shims))

    def write(shim, texts):
        start.wait()
        return {text: shim.store(text) for text in texts}

    with ThreadPoolExecutor(len(shims)) as pool:
        acknowledged = {text: row for written in pool.map(write, shims, notes) for text, row in written.items()}

    rows = shims[0].memories()
    assert len(rows) == 2000
    assert {row["content"]: row["id"] for row in rows} == acknowledged
    assert shims[0].recall(notes[15][124])[-1] == notes[15][124]
    assert store.status()["clients"] == 17  # With the command that asks.
    assert store.log().count(" serves ") == 1
    store.stop()
    assert store.sql("PRAGMA integrity_check") == [("ok",)]


def test_a_write_is_visible_to_the_next_recall_of_another_client(store):
    writer, reader = store.shim(), store.shim()
    for number in range(20):
        writer.store(f"ticket OPS-{number:04} is open")
        assert reader.recall(f"OPS-{number:04}")[-1] == f"ticket OPS-{number:04} is open"


def test_an_acknowledged_write_survives_a_kill(store, shim):
    shim.call("get_profile")
    service = store.service()
    shim.store("the last words")
    service.kill()
    shim.close()
    assert store.shim().recall("last words") == ["the last words"]


def test_a_shim_outlives_its_service(store, shim):
    shim.store("before the crash")
    crashed = store.service()
    crashed.kill()
    shim.store("after the crash")
    assert contents(shim.memories()) == ["after the crash", "before the crash"]
    assert store.service().pid != crashed.pid


def test_a_call_in_flight_is_answered_despite_a_kill(store, embedder, shim):
    shim.store("automobile tyres")
    with embedder.hanging():
        call = shim.begin_call("recall", query="car wheels")
        wait_until(lambda: "car wheels" in embedder.received, "the recall is under way")
        store.service().kill()
    assert contents(payload(shim.reply(call))["messages"]) == ["automobile tyres"]


def test_writes_under_repeated_kills_take_effect_once(store):
    """Episodes are not deduplicated, so a retry that took effect twice would show."""
    shims = [store.shim() for _ in range(6)]
    acknowledged = []
    enough = threading.Event()

    def write(writer):
        for number in itertools.takewhile(lambda _: not enough.is_set(), itertools.count()):
            summary = f"episode {number} of writer {writer}"
            acknowledged.append((shims[writer].call("archive_episode", summary=summary)["episode_id"], summary))

    def wait_for_progress():
        # From every writer, because a call that meets a crash at each attempt rightly gives up.
        # Twice, because the first answer may be one that the killed service had sent.
        start = len(acknowledged)

        def all_got_through():
            answered = [int(summary[-1]) for _, summary in acknowledged[start:]]
            return all(answered.count(writer) >= 2 for writer in range(len(shims)))

        wait_until(lambda: all_got_through() or any(w.done() for w in writers), "every writer has got through")

    with ThreadPoolExecutor(len(shims)) as pool:
        writers = [pool.submit(write, writer) for writer in range(len(shims))]
        try:
            for _ in range(int(os.environ.get("REMORA_TEST_KILLS", "10"))):
                wait_for_progress()
                store.service().kill()
            wait_for_progress()
        finally:
            enough.set()
        for writer in writers:
            writer.result()

    assert sorted((row["id"], row["summary"]) for row in shims[0].episodes()) == sorted(acknowledged)
    store.stop()
    assert store.sql("PRAGMA integrity_check") == [("ok",)]
