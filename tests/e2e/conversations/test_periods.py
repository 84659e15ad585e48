"""A query that is only a period gives that period's conversations."""

import re
from datetime import UTC, datetime, timedelta, timezone

import pytest
from harness.capture import repository
from harness.hooks import Editor


@pytest.fixture
def today(store):
    """Its morning, in a zone that is not UTC and where it is now about noon, so that no test sees midnight."""
    hours = 12 - datetime.now(UTC).hour or 1
    environment = store.environment
    store.environment = lambda **settings: environment(**settings) | {"TZ": f"LOC{-hours}"}
    return datetime.now(timezone(timedelta(hours=hours))).replace(hour=0, minute=30)


def chore(name):
    return f"Rewrite the {name} module from scratch", f"The {name} module is rewritten, and its tests pass."


def names(text):
    return set(re.findall(r"the (\w+) module", text, re.I))


def test_each_way_to_say_a_period_gives_its_days_and_no_others(store, shop, hold, today):
    for ago in range(16):
        hold(*chore(f"d{ago}"), at=today - timedelta(days=ago) + timedelta(hours=23 * (ago % 2)))
    day, monday = today - timedelta(days=9), today.weekday()
    expected = {
        "today": [0],
        "Yesterday?": [1],
        "the day before yesterday": [2],
        "3 days ago": [3],
        f"{today:%A}": [0],
        f"last {today:%A}": [7],
        f"what did we do last {day:%A}": [2],
        f"What was I working on, on {day:%A} {day.day} {day:%B}?": [9],
        f"{day.day} {day:%B}": [9],
        f"{day:%B} {day.day}": [9],
        f"{day:%Y-%m-%d}": [9],
        f"{day:%d.%m.%Y}": [9],
        "this week": range(monday + 1),
        "last week": range(monday + 1, monday + 8),
        "Monday last week": [monday + 7],
        "the last 3 days": range(3),
        "since yesterday": range(2),
        "yesterday's conversations": [1],
    }
    core, full = store.shim(tools="core"), store.shim()
    for query, days in expected.items():
        wanted = {f"d{ago}" for ago in days}
        assert names(core.text("recall", query=query)) == wanted, query
        assert names(" ".join(full.recall(query))) == wanted, query
    assert names(store.run("recall", "what", "did", "we", "do", "yesterday").stdout) == {"d1"}
    assert names(store.run("conversations", "--on", "yesterday", folder=shop).stdout) == {"d1"}
    assert core.text("recall", query="1 March 2001") == "No conversation was captured on Thursday 2001-03-01."
    small = core.text("recall", query="the last 16 days", max_tokens=200)
    assert (len(small) <= 800, "d0" in names(small), "Left out" in small) == (True, True, True)


def test_a_long_conversation_tells_only_of_the_day_asked_about(store, hold, today):
    hold(*chore("first"), today - timedelta(days=1), *chore("last"), at=today - timedelta(days=3))
    core, full = store.shim(tools="core"), store.shim()
    for query, wanted in [("3 days ago", {"first"}), ("2 days ago", set()), ("yesterday", {"last"})]:
        assert names(core.text("recall", query=query)) == wanted
        assert names(str(full.call("recall", query=query))) == wanted


def test_other_queries_are_still_searches(store, shim, hold):
    shim.store("Releases ship on Tuesday, in May and in the sun", kind="fact")
    assert len(shim.recall("Tuesday")) == 1  # Nothing has been captured.
    hold(*chore("old"))
    assert shim.recall("Tuesday", kind="fact") == shim.recall("releases Tuesday") == shim.recall("the sun") != []


def test_the_prompt_hook_answers_a_question_about_a_day(store, shop, hold, today):
    hold(*chore("then"), at=today - timedelta(days=40))
    hold(*chore("far"), at=today - timedelta(days=40), folder=repository(store.home / "yard", "dev/yard"))
    hold(*chore("near"), at=today - timedelta(days=1))
    editor = Editor(store, folder=shop)
    day = f"{today - timedelta(days=40):%Y-%m-%d}"
    assert "then" not in names(editor.start())
    assert names(editor.prompt(day) or "") == set()
    assert names(editor.prompt(f"what did we do on {day}?")) == {"then"}
    again = editor.prompt(f"what did we do on {day}?")
    assert (names(again), "given earlier: ep:1" in again) == (set(), True)
