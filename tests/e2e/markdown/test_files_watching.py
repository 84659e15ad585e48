"""`remora files --watch`."""

import json
import signal

import pytest
from harness import PATIENCE, wait_until
from harness.notes import FACTS, THREE


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_watching_follows_both_sides(notes, stop):
    def settled(words):
        wait_until(lambda: any(words in text for text in notes.texts()), f"the store has {words}")
        wait_until(lambda: output.read_text().count("remora undo") > len(seen), "the sync has ended")
        seen.append(words)

    seen = []
    with notes.started("--watch") as (process, output):
        notes.shim.store("Delta came later")
        wait_until(lambda: "Delta" in notes.read(), "the file follows the store")

        notes.write(notes.read().replace("Monday", "Friday"), "global/.facts.md.swp")
        (notes.root / "global/.facts.md.swp").replace(notes.root / FACTS)
        settled("Friday")

        good = notes.read()
        notes.write("<<<<<<< HEAD\n" + good)
        wait_until(lambda: "merge conflict" in output.read_text(), "it has complained")
        notes.write(good.replace("frozen", "thawed"))
        settled("thawed")

        notes.root.rename(notes.root.with_name("moved away"))
        wait_until((notes.root / FACTS).exists, "the folder is back")
        process.send_signal(stop)
        assert process.wait(PATIENCE) == 0
    assert notes.texts() == ["Alpha ships on Friday", THREE[1], "Delta came later", "Gamma is thawed"]


def test_watching_outlives_the_service_and_prints_a_line_of_json_for_each_sync(notes):
    with notes.started("--watch", "--json") as (_, output):
        wait_until(output.read_text, "it has synced once")
        notes.store.service().kill()
        notes.append("- After the crash\n")
        wait_until(lambda: "added" in output.read_text(), "it has synced again")
    assert [len(json.loads(line)["changes"]) for line in output.read_text().splitlines()] == [0, 1]
