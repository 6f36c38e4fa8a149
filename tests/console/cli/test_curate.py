"""`curate`, `consolidate`, and deciding what they propose from the command line."""

import json
import os

import pytest

from hardwon.engine.base.clock import now
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import write_private
from hardwon.engine.jobs.background import run_session_job
from hardwon.engine.memories.records import to_datetime
from hardwon.engine.notes.write import add_note
from tests.support.cli import ask, refusal, run
from tests.support.curating import TALK, noted, settings, struggle


@pytest.fixture
def duplicate_notes(store, person):
    return [noted(store, person, headline) for headline in ("Store money as Decimal", "Money is stored as a Decimal")]


def test_curate_lists_what_it_proposed_and_how_its_proposals_fared(repo, agent):
    struggle(agent, "RETRIES = 3", "TIMEOUT = 60")
    assert "Read 1 session, and proposed 1 candidate" in run(repo, "curate").stdout
    ask(repo, "review", "accept", "--all", "--yes")
    assert run(repo, "curate").stdout.endswith("1 proposal: 1 accepted, 0 rejected, 0 waiting.\n")


def test_a_sessions_end_curates_its_transcript(store, repo, throwaway_home):
    settings(store, TALK)
    record = {"type": "user", "uuid": "u1", "sessionId": "one", "cwd": str(repo.path)}
    record |= {"timestamp": to_datetime(now()).isoformat(), "message": {"content": "Remember that we ship on Mondays."}}
    write_private(file := str(throwaway_home / ".claude/projects/p/one.jsonl"), json.dumps(record).encode() + b"\n")
    for _ in range(2):
        run_session_job(store.home, str(repo.path), "claude", "one", file)
    assert [note["headline"] for note in ask(repo, "review", "list")["candidates"]] == ["We ship on Mondays"]


def test_a_proposal_is_listed_shown_previewed_and_accepted(repo, duplicate_notes):
    assert "Proposed 1 candidate" in run(repo, "sync", "--no-embed").stderr
    [merge] = ask(repo, "review", "list")["candidates"]
    effect = merge["proposal"]["effect"]
    assert all(effect in run(repo, *words).stdout for words in (["review", "list"], ["show", merge["id"][:8]]))
    assert effect in run(repo, "review", "accept", merge["id"][:8]).stdout
    assert ask(repo, "status")["pending"] == 1
    assert ask(repo, "review", "accept", merge["id"], "--yes")["candidates"][0]["status"] == "accepted"
    assert len(ask(repo, "note", "list")["notes"]) == 1
    assert "is accepted, not waiting" in refusal(repo, "review", "reject", merge["id"], "--yes")


def test_a_dismissal_is_remembered_until_it_is_undone(repo, duplicate_notes):
    [merge] = ask(repo, "consolidate")["candidates"]
    assert run(repo, "reject", merge["id"]).stdout.startswith("Rejected the proposal to merge")
    assert ask(repo, "consolidate")["curator"] == {"proposed": 1, "accepted": 0, "rejected": 1, "waiting": 0}
    ask(repo, "reject", merge["id"], "--undo")
    assert ask(repo, "review", "list")["count"] == 1


def test_an_agent_may_start_both_but_sees_only_counts(repo, agent, duplicate_notes, monkeypatch):
    struggle(agent, "RETRIES = 3", "TIMEOUT = 60")
    monkeypatch.setitem(os.environ, "AI_AGENT", "1")
    monkeypatch.chdir(repo.path)
    for command in ("curate", "consolidate"):
        report = ask(repo, command)
        assert (report["proposed"], report["candidates"]) == (1, [])
    assert run(repo, "review", "list").stdout == "2 candidates waiting.\n"
    assert "2 candidates await" in ask(repo, "brief")["text"]
    assert "Only the person" in refusal(repo, "review", "accept", "--all", "--yes")


def test_candidates_are_decided_in_bulk_by_tag(store, person, repo):
    for number in range(4):
        add_note(store, person.as_agent(), Draft(f"Fact {number}", tags=("Imported",) * (number > 0)))
    assert "Fact 3" in run(repo, "review", "accept", "--all", "--tag", "imported").stdout
    assert ask(repo, "review", "list")["count"] == 4
    assert len(ask(repo, "review", "accept", "--all", "--tag", "imported", "--yes")["candidates"]) == 3
    assert [note["headline"] for note in ask(repo, "review", "list")["candidates"]] == ["Fact 0"]
    for words in ([], ["--tag", "x"], ["3fa9", "--all"]):
        assert run(repo, "review", "reject", *words).exit_code == 2


def test_a_note_says_when_agents_were_served_it_and_fetched_it(repo, duplicate_notes, monkeypatch):
    note = duplicate_notes[0].id
    assert "fetched   never" in run(repo, "show", note).stdout
    with monkeypatch.context() as agent:
        agent.setenv("AI_AGENT", "1")
        agent.chdir(repo.path)
        for words in (["search", "--keyword", "money"], ["search", "--keyword", "Decimal"], ["show", note]):
            ask(repo, *words)
    shown = ask(repo, "show", note)
    assert (shown["served"], shown["fetched"]) == (2, 1) and shown["served_at"] <= shown["fetched_at"]
    assert "served    2 times, last" in run(repo, "show", note).stdout
    assert "served 2, fetched 1" in run(repo, "note", "list").stdout
