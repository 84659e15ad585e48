"""A person's date is local, and lasts to its end. The service runs in UTC throughout."""

from datetime import UTC, datetime, timedelta, timezone

import pytest
from harness import contents
from harness.capture import rows
from harness.hooks import Editor

WEST = "PST8PDT,M3.2.0,M11.1.0"
EAST = "JST-9"
NEXT_YEAR = datetime.now(UTC).year + 1


@pytest.fixture
def move_to(store, shim):
    """Puts the clients that start from now on into a zone."""
    shim.call("brief")
    environment = store.environment

    def move(zone):
        store.environment = lambda **settings: {**environment(**settings), "TZ": zone}

    return move


def line_with(text, shown):
    [line] = [line for line in shown.splitlines() if text in line]
    return line


@pytest.mark.parametrize(
    ("zone", "field", "given", "stored"),
    [
        (WEST, "expires_at", "2040-01-15", "2040-01-16T07:59:59.999Z"),
        (WEST, "valid_until", "2040-07-15", "2040-07-16T06:59:59.999Z"),
        (WEST, "valid_until", "2040-03-11", "2040-03-12T06:59:59.999Z"),  # A day of 23 hours.
        (WEST, "valid_from", "2040-03-11", "2040-03-11T08:00:00Z"),
        (WEST, "expires_at", "9999-12-31", "9999-12-31T23:59:59.999Z"),
        (EAST, "valid_from", "2040-01-15", "2040-01-14T15:00:00Z"),
        (EAST, "expires_at", "2040-01-15T10:30", "2040-01-15T01:30:00Z"),
        (EAST, "expires_at", "2040-01-15T10:30-01:00", "2040-01-15T11:30:00Z"),
        (EAST, "timestamp", "2020-01-15", "2020-01-14T15:00:00Z"),
        ("UTC0", "expires_at", "2040-01-15", "2040-01-15T23:59:59.999Z"),
    ],
)
def test_a_tool_reads_a_date_in_its_clients_zone_and_exports_stay_utc(store, move_to, zone, field, given, stored):
    move_to(zone)
    store.shim().store("The harbour is shut", **{field: given})
    assert [row[field] for row in rows(store, "memory")] == [stored]


def test_what_expires_today_still_holds(store, move_to):
    # A zone in which it is about noon, so that the day cannot end during the test.
    hours = 12 - datetime.now(UTC).hour
    move_to(f"XXX{-hours}")
    today = datetime.now(timezone(timedelta(hours=hours))).date()
    store.run("store", "The harbour is shut", "--expires", str(today))
    assert contents(store.run_json("recall", "harbour")["messages"]) == ["The harbour is shut"]
    store.run("edit", "1", "--expires", str(today - timedelta(days=1)))
    assert store.run_json("recall", "harbour")["messages"] == []


@pytest.mark.parametrize(
    ("zone", "day", "eve"), [(WEST, "2025-03-01", "2025-02-28"), (EAST, "2025-03-02", "2025-03-01")]
)
def test_days_are_shown_and_asked_for_in_the_clients_zone(store, move_to, zone, day, eve):
    late, dated = "The harbour deploy moved to QUAY_SEVEN", "Tides are listed by date"
    stamp = "2025-03-02T03:00:00Z"
    store.seed([late], timestamp=stamp, created_at="2025-03-02 03:00:00", kind="rule", files=["quay.py"])
    store.seed([dated], timestamp="2025-01-05", kind="rule")
    move_to(zone)
    briefing, listed = store.shim().call("brief")["briefing"], store.run("list").stdout
    injected = Editor(store).start(), Editor(store).prompt("why QUAY_SEVEN?"), Editor(store).edit("quay.py")
    for shown in (briefing, listed, store.run("recall", "harbour").stdout, *injected):
        assert day in line_with(late, shown)
    assert all("2025-01-05" in line_with(dated, shown) for shown in (briefing, listed))
    assert day in line_with("Date", store.run("show", "1").stdout)
    for as_of, found in ((day, [late]), (eve, [])):
        assert contents(store.run_json("recall", "harbour", "--as-of", as_of)["messages"]) == found


@pytest.mark.parametrize("day", [f"{NEXT_YEAR}-01-15", f"{NEXT_YEAR}-07-15"])
def test_the_briefing_gives_back_the_day_that_was_given_in_either_season(store, move_to, day):
    move_to(WEST)
    store.run("store", "Use the north quay", "--kind", "rule", "--valid-until", day)
    assert f"until {day}" in store.run("brief").stdout
