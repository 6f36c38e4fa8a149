"""The system's clock jumps, either way, between one process and the next."""

import time

import pytest

from hardwon.engine.base.drafts import Draft
from hardwon.engine.capture import job_starter
from hardwon.engine.notes.write import add_note
from tests.engine.sharing.machines import Hub
from tests.faults.processes import ShiftedAgent
from tests.faults.stores import ERROR, mend_cart
from tests.support.cart import BROKEN, FIXED, TEST
from tests.support.cli import ask, refusal

HOUR, DAY, YEAR = 3600, 86_400, 365 * 86_400


@pytest.fixture
def hooked(repo):
    return ShiftedAgent(repo)


@pytest.fixture
def jump(monkeypatch, hooked):
    """Set the clock of this process, and of each hook from now on."""
    true_time = time.time_ns

    def set_clock(shift):
        hooked.shift = shift
        monkeypatch.setattr(time, "time_ns", lambda: true_time() + shift * 10**9)
        monkeypatch.setattr(time, "time", lambda: time.time_ns() / 1e9)

    return set_clock


def commands(repo):
    return [event["command"] or event["path"] for event in reversed(ask(repo, "log")["events"])]


@pytest.mark.parametrize(("shift", "edit"), [(-HOUR, "tool"), (-HOUR, "hand"), (-20 * YEAR, "tool"), (HOUR, "hand")])
def test_a_chain_keeps_its_order_and_its_fix(hooked, jump, repo, shift, edit):
    hooked.report(TEST, 1, ERROR)
    jump(shift)
    if edit == "tool":
        hooked.edit("cart.py", BROKEN, FIXED)
    else:
        repo.write("cart.py", repo.read("cart.py").replace(BROKEN, FIXED))
    hooked.report(TEST)
    assert commands(repo) == [TEST, "cart.py", TEST]
    for _ in ("as the hooks left it", "derived again"):
        [chain] = ask(repo, "chains")["chains"]
        assert (chain["status"], chain["fix"]["files"]) == ("resolved", ["cart.py"])
        ask(repo, "sync", "--rebuild", "--no-embed", "--source", "claude", "--yes")
    repo.git("restore", "cart.py")
    hooked.session = "later"
    assert 'i["price"]' in hooked.report(TEST, 1, ERROR)


def test_a_clock_that_was_years_ahead_does_not_date_later_sessions(hooked, jump, repo):
    jump(10 * YEAR)
    mend_cart(hooked)
    jump(0)
    repo.git("restore", "cart.py")
    hooked.session = "later"
    assert 'i["price"]' in hooked.report(TEST, 1, ERROR)
    assert sum(chain["failures"] for chain in ask(repo, "chains")["chains"]) == 2
    years = {event["session"]: int(event["at"][:4]) for event in ask(repo, "log")["events"]}
    assert years["later"] == time.gmtime().tm_year < years["first"]


@pytest.mark.parametrize("shift", [-DAY, YEAR])
def test_a_pause_lasts_until_it_is_ended_and_no_longer(hooked, jump, repo, shift):
    ask(repo, "pause")
    jump(shift)
    hooked.report("echo private")
    ask(repo, "resume")
    hooked.report("echo after")
    jump(0 if shift < 0 else DAY)
    hooked.session = "later"
    hooked.report("echo within the times of that pause")
    assert sorted(commands(repo)) == ["echo after", "echo within the times of that pause"]


def test_no_import_fills_in_a_pause_during_which_the_clock_went_back(agent, jump, repo):
    ask(repo, "pause")
    jump(-DAY)
    agent.clock.now = time.time_ns() // 1_000_000 - 1000
    ask(repo, "resume")
    agent.report("echo private")
    assert commands(repo) == []


@pytest.mark.parametrize("shift", [-YEAR, YEAR])
def test_what_runs_by_the_clock_is_not_put_off(jump, repo, store, person, tmp_path, monkeypatch, shift):
    started = []
    monkeypatch.delenv("HARDWON_BACKGROUND_SYNC")
    monkeypatch.setattr(job_starter, "_detach", started.append)
    ask(repo, "share", "add", "hub", str(Hub(tmp_path / "notes.git").path), "--yes")

    def is_due():
        return job_starter.start_background_sync(store.home, person.place), ask(repo, "share", "--if-due", "--yes")[
            "due"
        ]

    assert [is_due(), is_due()] == [(True, True), (False, False)]
    jump(shift)
    assert is_due() == (True, True)
    assert not ask(repo, "share", "--if-due", "--yes")["due"]
    jump(0)
    assert ask(repo, "share", "--if-due", "--yes")["due"]


@pytest.mark.parametrize("shift", [-20 * YEAR, 20 * YEAR])
def test_nothing_is_evicted_or_expired_by_a_jump_or_by_its_return(hooked, jump, repo, store, person, shift):
    hooked.report("echo before")
    add_note(store, person.as_agent(), Draft("Not yet seen"))
    jump(shift)
    hooked.report("echo during")
    for each in (shift, 0):
        jump(each)
        assert ask(repo, "gc", "--yes")["counts"] == {}
        assert ask(repo, "status")["pending"] == 1
        assert ask(repo, "search", "echo before", "--keyword")["hits"]
    assert commands(repo) == ["echo before", "echo during"]


@pytest.mark.parametrize("shift", [-YEAR, YEAR])
def test_a_lease_never_outlasts_its_longest_term(jump, repo, monkeypatch, shift):
    goal = ask(repo, "goal", "add", "Move", "--item", "Port the schema")["id"]
    monkeypatch.setenv("CLAUDECODE", "1")
    ask(repo, "goal", "claim", goal)
    assert "held" in refusal(repo, "goal", "claim", goal)
    jump(shift)
    ask(repo, "goal", "claim", goal)
    assert "held" in refusal(repo, "goal", "claim", goal)
