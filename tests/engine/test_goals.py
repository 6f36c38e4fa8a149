import json
import os
import subprocess

import pytest

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import now
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.forget.choosing import by_ids
from hardwon.engine.forget.erase import erase
from hardwon.engine.forget.planning import make_plan
from hardwon.engine.forget.selectors import ByValue
from hardwon.engine.goals import leases
from hardwon.engine.goals.leases import LeaseHolder, claim, finish, release
from hardwon.engine.goals.planning import add_goal, add_work, remove_work, rename_work
from hardwon.engine.goals.reading import find_work, list_goals
from hardwon.engine.memories import checklists
from hardwon.engine.memories.notes import list_candidates
from hardwon.engine.notes.review import accept
from hardwon.engine.recall.headlines import open_goals
from tests.console.driver import configure
from tests.support.cli import ask, refusal, run
from tests.support.disk import on_disk
from tests.support.isolation import BIN
from tests.support.repos import Repo

PLAN = ["Back up", "# Reads", "Port reports", "Port search", "# Writes", "Port checkout"]
FIRST, SECOND = LeaseHolder("first"), LeaseHolder("second")


@pytest.fixture
def goal(store, person):
    return add_goal(store, person, "Move to Postgres", lines=PLAN)


@pytest.fixture
def bot(person):
    return person.as_agent()


def states(store, caller):
    return {work.title: work.state for goal in list_goals(store, caller) for work in goal.work}


def move_clock(monkeypatch, minutes):
    moved = now() + minutes * 60_000
    for module in (leases, checklists):
        monkeypatch.setattr(module, "now", lambda: moved)


def test_items_stay_under_their_milestone_whenever_they_are_added(goal, store, person):
    add_work(store, person, goal.work[2].id, ["Port exports", "Port reports"])
    add_work(store, person, goal.note.id, ["Tell support"])
    assert list(states(store, person)) == [
        *("Back up", "Tell support", "Reads", "Port reports", "Port search", "Port exports", "Writes", "Port checkout")
    ]


def test_a_proposed_goal_reaches_no_agent_until_it_is_accepted(store, person, bot):
    proposed = add_goal(store, bot, "Drop the old API", lines=["Warn callers"])
    assert add_goal(store, bot, "Drop the old API", lines=["Warn callers"]) == proposed
    assert list_goals(store, bot) == open_goals(store.connection(), person.project(store)) == []
    for hidden in (proposed.note.id, proposed.work[0].id):
        with pytest.raises(HardwonError, match="No goal, milestone or item"):
            claim(store, bot, hidden, FIRST)
    accept(store, person, list_candidates(store, person))
    assert claim(store, bot, proposed.note.id, FIRST)[0].title == "Warn callers"
    assert open_goals(store.connection(), person.project(store)) == [(proposed.note.id, "Drop the old API", 0, 1)]


def test_another_projects_agent_sees_nothing(goal, store, tmp_path):
    stranger = Caller.at(str(Repo.create(tmp_path / "blog").path), is_agent=True)
    assert list_goals(store, stranger) == []
    with pytest.raises(HardwonError, match="No goal"):
        find_work(store, stranger, goal.work[0].id)


def test_each_claim_of_a_milestone_takes_its_next_free_item(goal, store, bot):
    reads = goal.work[1].id
    assert [claim(store, bot, reads, FIRST)[0].title for _ in range(2)] == ["Port reports", "Port search"]
    with pytest.raises(HardwonError, match="2 left to do, all held"):
        claim(store, bot, reads, SECOND)


def test_only_the_lease_renews_and_only_its_holder_ends_it(goal, store, person, bot):
    item, lease = claim(store, bot, goal.work[0].id, FIRST, 10)
    for other in (claim, release, finish):
        with pytest.raises(HardwonError, match="held by an agent for up to 10 minutes"):
            other(store, bot, item.id, SECOND)
    with pytest.raises(HardwonError, match="held by an agent"):
        claim(store, bot, item.id, FIRST)
    renewed, same = claim(store, bot, item.id, LeaseHolder("", lease), 60)
    assert (same, renewed.held_until > item.held_until) == (lease, True)
    with pytest.raises(HardwonError, match="give its lease"):
        finish(store, bot, item.id, LeaseHolder())
    assert release(store, person, item.id, LeaseHolder()).state == "open"


@pytest.mark.parametrize("minutes", [31, -2 * 24 * 60])
def test_a_lease_expires_and_its_old_holder_cannot_end_the_next(goal, store, bot, monkeypatch, minutes):
    item, lease = claim(store, bot, goal.work[0].id, FIRST)
    move_clock(monkeypatch, minutes)
    assert states(store, bot)["Back up"] == "open"
    assert claim(store, bot, item.id, SECOND)[1] != lease
    with pytest.raises(HardwonError, match="held by an agent"):
        finish(store, bot, item.id, LeaseHolder("first", lease))


def test_a_milestone_is_done_with_its_items_and_only_the_person_ends_a_goal(goal, store, person, bot):
    finish(store, bot, goal.work[5].id, FIRST)
    assert [title for title, state in states(store, bot).items() if state == "done"] == ["Writes", "Port checkout"]
    for whole in (goal.note.id, goal.work[1].id):
        with pytest.raises(HardwonError, match="Only the person"):
            finish(store, bot, whole, FIRST)
    finish(store, person, goal.note.id, LeaseHolder())
    assert list_goals(store, person) == []
    with pytest.raises(HardwonError, match="is done"):
        claim(store, bot, goal.work[0].id, FIRST)


def test_sixteen_processes_racing_for_one_lease_leave_one_holder(goal, repo):
    command = [BIN / "hardwon", "goal", "claim", goal.work[0].id, "--json"]
    racers = [
        subprocess.Popen(
            command, cwd=repo.path, env={**os.environ, "CODEX_THREAD_ID": str(n)}, stdout=-1, stderr=-1, text=True
        )
        for n in range(16)
    ]
    results = sorted((racer.wait(), *racer.communicate()) for racer in racers)
    assert [status for status, _, _ in results] == [0] + [1] * 15
    assert json.loads(results[0][1])["items"][0]["status"] == "claimed"
    assert all("is held by an agent" in error for _, _, error in results[1:])


def test_titles_pass_both_gates(goal, store, person, bot):
    token = "ghp_" + "a1B2c3" * 6
    [item] = add_work(store, bot, goal.note.id, [f"Rotate {token} <private>quietly</private>"])
    assert item.title == "Rotate <redacted> [private]"
    configure(store, '[privacy]\ndeny_terms = ["checkout"]')
    assert "Port checkout" in states(store, person).keys() - states(store, bot).keys()
    with pytest.raises(HardwonError, match="deny_terms"):
        rename_work(store, person, item.id, "Mend checkout")


def test_removing_a_milestone_keeps_its_items(goal, store, person):
    remove_work(store, person, goal.work[4].id)
    assert list(states(store, person)) == ["Back up", "Port checkout", "Reads", "Port reports", "Port search"]


@pytest.mark.parametrize("how", ["value", "masked", "item", "goal"])
def test_a_forgotten_item_leaves_no_byte(goal, store, person, how):
    [item] = add_work(store, person, goal.note.id, ["Call Zebracorn"])
    chosen = by_ids(store, person, [(item if how == "item" else goal.note).id[:8]])
    selector = chosen if how in ("item", "goal") else ByValue("zebracorn", mask=how == "masked")
    receipt = erase(store, person, make_plan(store, person, selector))
    assert on_disk(store.home.data, ["zebracorn", "port search"]) == ([] if how == "goal" else ["port search"])
    assert receipt.counts["item"] == (7 if how == "goal" else 1)
    assert ("Call <redacted>" in states(store, person)) == (how == "masked")


def test_the_commands_keep_a_list(repo, monkeypatch):
    goal = ask(repo, "goal", "add", "Move to Postgres", "--item", "Back up")
    [milestone] = ask(repo, "goal", "milestone", goal["id"][:8], "Reads")["items"]
    [item] = ask(repo, "goal", "item", milestone["id"], "Port [b]reports")["items"]
    monkeypatch.setenv("GEMINI_CLI", "1")
    lease = ask(repo, "goal", "claim", milestone["id"])["lease"]
    assert "give its lease" in refusal(repo, "goal", "done", item["id"])
    assert ask(repo, "goal", "done", item["id"], "--lease", lease)["items"][0]["status"] == "done"
    assert "Only the person" in refusal(repo, "goal", "reopen", item["id"])
    assert ask(repo, "goal", "add", "Drop the old API").keys() == {"id", "status"}
    monkeypatch.delenv("GEMINI_CLI")
    assert [line.split(" ", 1)[1] for line in map(str.strip, run(repo, "goal", "list").stdout.splitlines())] == [
        "goal: Drop the old API (pending, no items)",
        "goal: Move to Postgres (1 of 2 done)",
        "open: Back up",
    ]
    assert "done: Port [b]reports" in run(repo, "goal", "show", item["id"]).stdout
