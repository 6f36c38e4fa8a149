"""People are shown their own time, and a day that they type is their own day. JSON stays in UTC."""

import time
from datetime import datetime, timedelta

import pytest

from hardwon.engine.base import dates
from hardwon.engine.base.dates import parse_end, parse_moment, to_milliseconds
from tests.hooks.mcp.client import serving
from tests.support.cli import ask, run

CALIFORNIA, TOKYO = "PST8PDT,M3.2.0,M11.1.0", "JST-9"
# Its clocks skip a midnight in September, and repeat the hour before one in April.
SANTIAGO = "CLT4CLST,M9.1.6/24,M4.1.6/24"
# On each of these evenings or mornings, the day in UTC is another.
FAR_FROM_UTC = [(CALIFORNIA, "2025-12-10T18:30-08:00"), (TOKYO, "2025-12-10T03:30+09:00")]
FAILURE = "FAILED t.py::test_total - KeyError: 'cost'\n1 failed in 0.1s"


def at(moment):
    return to_milliseconds(datetime.fromisoformat(moment))


@pytest.fixture
def live_in(monkeypatch):
    def move(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    yield move
    move("UTC")


@pytest.fixture(params=FAR_FROM_UTC, ids=["west", "east"])
def failed_at(request, live_in, agent, store):
    """The local time, on 10 December, of the one run that is stored."""
    zone, moment = request.param
    live_in(zone)
    agent.clock.now = at(moment)
    agent.report("pytest -q", 1, FAILURE)
    with store.writing() as db:
        db.execute("UPDATE events SET recorded_at = at")
    return moment


@pytest.mark.parametrize(
    "line",
    ["search KeyError --keyword", "chains", "log", "sessions", "brief --for KeyError", "show first", "show {chain}"],
)
def test_the_day_that_is_shown_is_the_local_one(repo, failed_at, line):
    printed = run(repo, *line.format(chain=ask(repo, "chains")["chains"][0]["id"]).split()).stdout
    assert "2025-12-10" in printed and "2025-12-11" not in printed and "2025-12-09" not in printed


def test_json_stays_in_utc(repo, failed_at):
    [event] = ask(repo, "log")["events"]
    assert event["at"].endswith("Z") and at(event["at"]) == at(failed_at) + 1000


def test_a_typed_day_is_the_local_one(repo, failed_at):
    def finds(*flags):
        return bool(ask(repo, "search", "KeyError", "--keyword", *flags)["hits"])

    days = ["2025-12-09", "2025-12-10", "2025-12-11"]
    assert [finds("--as-of", day) for day in days] == [finds("--until", day) for day in days] == [False, True, True]
    assert [finds("--since", day) for day in days] == [True, True, False]
    run(repo, "forget", "--before", "2025-12-10", "--yes")
    assert finds()
    run(repo, "forget", "--before", "2025-12-11", "--yes")
    assert not finds()


async def test_an_agent_is_told_local_times_and_can_give_them_back(agent, repo, failed_at):
    agent.clock.now += 6 * 3_600_000
    agent.report("make later")
    async with serving(repo.path) as tools:
        for around in (failed_at, failed_at[:-6]):
            told = await tools.text("recent", around=around, kind="command", limit=1)
            assert failed_at in told and "make later" not in told
        assert f"From {failed_at} to" in await tools.text("get", ids=["first"])


@pytest.mark.parametrize(
    ("zone", "day", "start", "hours"),
    [
        (CALIFORNIA, "2026-03-08", "2026-03-08T00:00-08:00", 23),
        (CALIFORNIA, "2026-11-01", "2026-11-01T00:00-07:00", 25),
        (SANTIAGO, "2026-09-06", "2026-09-06T01:00-03:00", 23),
        (SANTIAGO, "2026-04-04", "2026-04-04T00:00-03:00", 25),
        (TOKYO, "2026-03-02", "2026-03-02T00:00+09:00", 24),
    ],
)
def test_a_day_is_whole_when_the_clocks_change(live_in, monkeypatch, zone, day, start, hours):
    live_in(zone)
    first = datetime.fromisoformat(start)
    following = first + timedelta(hours=hours)
    monkeypatch.setattr(dates, "now", lambda: to_milliseconds(following))
    for text in (day, "yesterday"):
        assert (parse_moment(text), parse_end(text)) == (first, following - timedelta(microseconds=1))
    assert parse_moment("today") == following
    assert parse_moment("3h") == following - timedelta(hours=3)


def test_an_offset_is_honoured_and_the_ends_of_the_calendar_are_taken(live_in):
    live_in(TOKYO)
    assert to_milliseconds(parse_end("2026-03-01T10:00Z")) == at("2026-03-01T10:00+00:00")
    assert parse_moment("0001-01-01") < parse_moment("today") < parse_end("9999-12-31")
