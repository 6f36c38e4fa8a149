"""Merging, closing and archiving: only proposed, rechecked when accepted, and undone whole."""

from dataclasses import replace

import pytest

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import now
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.curator.consolidate import consolidate
from hardwon.engine.curator.duplicates import near_duplicates
from hardwon.engine.forget.choosing import by_ids
from hardwon.engine.forget.erase import erase
from hardwon.engine.forget.planning import make_plan
from hardwon.engine.jobs.sync import sync
from hardwon.engine.memories.chains import list_chains
from hardwon.engine.memories.notes import count_candidates, draft_of, find_note, list_notes
from hardwon.engine.memories.proposals import CuratorRecord, curator_record, find_proposal, review_queue
from hardwon.engine.memories.usage import record_fetch, record_search
from hardwon.engine.notes.manage import change_notes
from hardwon.engine.notes.review import accept, accept_edited, reject, undo_decision
from hardwon.engine.notes.write import edit_note
from hardwon.engine.search.links import link_tree
from tests.support.curating import CRASH, noted, pass_sessions, settings
from tests.support.disk import on_disk
from tests.support.repos import Repo

DAY = 86_400_000


@pytest.fixture
def twins(store, person):
    fuller = noted(store, person, "Store money as Decimal", "Floats lose cents when they are summed.", tags=("money",))
    return fuller, noted(store, person, "Money is stored as a Decimal", "Floats lose quokkacents.", paths=("cart.py",))


@pytest.fixture
def proposal(store, person, queue):
    def only():
        consolidate(store, person)
        [found] = queue()
        return found

    return only


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Indent with tabs, not spaces", "Indent with spaces, not tabs"),
        ("Retry the payment call on a timeout", "Never retry the payment call on a timeout"),
        ("The staging API server always listens on port 8080", "The staging API server always listens on port 9090"),
        (
            "Run the slow tests in tests/api before a big release",
            "Run the slow tests in tests/web before a big release",
        ),
        ("Store money as Decimal", "Store dates as UTC"),
    ],
)
def test_notes_that_differ_in_a_denial_a_number_or_a_name_are_no_duplicates(store, person, one, other):
    noted(store, person, one), noted(store, person, other)
    assert near_duplicates(store, person) == []


def test_nor_are_notes_of_another_reach_or_body_or_a_todo(store, person):
    noted(store, person, "Store money as Decimal", "Floats lose cents.")
    noted(store, person, "Store money as Decimal", reach="general")
    noted(store, person, "Store money as Decimal", kind="todo")
    noted(store, person, "Store money as Decimal", "The payment gateway takes strings.")
    assert near_duplicates(store, person) == []


def test_a_merge_changes_nothing_until_accepted_loses_no_word_and_is_undone(store, person, twins, proposal, queue):
    kept, other = twins
    merge = proposal()
    assert (merge.proposal.action, merge.proposal.subject, merge.proposal.other) == ("merge", kept.id, other.id)
    assert set(list_notes(store, person)) == set(twins)
    accept(store, person, [merge])
    [joined] = list_notes(store, person)
    assert (joined.id, joined.tags, joined.paths) == (kept.id, ("money",), ("cart.py",))
    assert joined.body == merge.body == f"{kept.body}\n{other.body}"
    assert curator_record(store, person) == CuratorRecord(1, 1, 0, 0)
    undo_decision(store, person, merge.id)
    assert {draft_of(note) for note in list_notes(store, person)} == set(map(draft_of, twins))
    accept_edited(store, person, queue()[0], None, replace(draft_of(merge), headline="Money is Decimal"))
    assert [note.headline for note in list_notes(store, person)] == ["Money is Decimal"]


def test_a_merge_is_not_undone_over_a_later_edit(store, person, twins, proposal):
    merge = proposal()
    accept(store, person, [merge])
    edit_note(store, person, twins[0].id, Draft("Money is in cents"))
    with pytest.raises(HardwonError, match="has changed since the merge"):
        undo_decision(store, person, merge.id)


@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize("change", ["edit", "archive"])
def test_accepting_rechecks_the_sources(store, person, twins, proposal, queue, which, change):
    merge, source = proposal(), twins[which]
    if change == "edit":
        edit_note(store, person, source.id, replace(draft_of(source), tags=("cash",)))
    else:
        change_notes(store, person, "archive", [source.id])
    assert (queue(), count_candidates(store, person)) == ([], 0)
    with pytest.raises(HardwonError, match=f"no longer holds: {source.id[:8]} has changed"):
        accept(store, person, [merge])
    assert len(consolidate(store, person).proposed) == (change == "edit")
    with pytest.raises(HardwonError):
        accept(store, person, [merge])


def test_a_dismissal_outlives_edits(store, person, twins, proposal):
    reject(store, person, [proposal()])
    edit_note(store, person, twins[1].id, replace(draft_of(twins[1]), body=twins[0].body + " Always."))
    assert near_duplicates(store, person) and consolidate(store, person).proposed == []


def test_an_agent_learns_only_the_count_and_another_project_not_even_that(store, person, twins, proposal, tmp_path):
    merge, bot = proposal(), person.as_agent()
    assert (count_candidates(store, bot), review_queue(store, bot), find_proposal(store, bot, merge.id)) == (
        1,
        [],
        None,
    )
    with pytest.raises(HardwonError, match="Only the person"):
        accept(store, bot, [merge])
    assert count_candidates(store, Caller.at(str(Repo.create(tmp_path / "billing").path))) == 0


def test_a_proposal_keeps_nothing_of_a_forgotten_source(store, person, twins, proposal, queue):
    assert "quokkacents" in proposal().body
    erase(store, person, make_plan(store, person, by_ids(store, person, [twins[1].id])))
    assert queue() == []
    assert not on_disk(store.home.data, ["quokkacents"])


@pytest.mark.parametrize(
    ("subject", "closes"),
    [
        ("Add retries to the payment client", True),
        ("Payment client: retry on timeouts", False),
        ('Revert "Add retries to the payment client"', False),
        ("Rename the payment client", False),
    ],
)
def test_a_later_commit_that_repeats_a_todo_closes_it(store, person, repo, subject, closes):
    noted(store, person, "Add retries to the payment client", kind="todo")
    repo.write("pay.py", "RETRIES = 3\n")
    repo.commit(subject)
    sync(store, person.place, sessions=False)
    assert len(consolidate(store, person).proposed) == closes


def test_a_todo_whose_chain_is_resolved_is_closed_linked_and_reopened(store, person, agent, proposal):
    agent.report("pytest", 1, CRASH)
    chain = list_chains(store, person)[0].id
    todo = noted(store, person, "Mend the cart", kind="todo", evidence=(chain,))
    assert consolidate(store, person).proposed == []
    agent.clock.now = now()
    agent.edit("cart.py", '"cost"', '"price"')
    agent.report("pytest")
    close = proposal()
    accept(store, person, [close])
    assert find_note(store, person, todo.id).done
    assert ("resolved by", chain) in [(link.type, link.memory.id) for link in link_tree(store, person, todo.id)]
    undo_decision(store, person, close.id)
    assert not find_note(store, person, todo.id).done
    agent.report("pytest", 1, CRASH)
    with pytest.raises(HardwonError, match="no longer holds"):
        accept(store, person, [close])


def test_a_note_ages_only_by_its_own_projects_sessions(store, person, proposal, tmp_path, monkeypatch):
    note = noted(store, person, "Store money as Decimal")
    elsewhere = Caller.at(str(Repo.create(tmp_path / "billing").path))
    noted(store, elsewhere, "Invoices are numbered by year", kind="todo")
    with store.writing() as db:
        db.execute("UPDATE notes SET accepted_at = accepted_at - ?1; UPDATE note_versions SET at = 0", (400 * DAY,))
    pass_sessions(store, elsewhere, 200)
    pass_sessions(store, person, 49)
    assert consolidate(store, person).proposed == []
    pass_sessions(store, person, 1)
    archive = proposal()
    assert "for 50 sessions" in archive.proposal.reason and find_note(store, person, note.id).status == "active"
    accept(store, person, [archive])
    assert find_note(store, person, note.id).status == "archived"
    undo_decision(store, person, archive.id)
    reject(store, person, [archive])
    pass_sessions(store, person, 100)
    assert consolidate(store, person).proposed == [] and find_note(store, person, note.id).status == "active"


@pytest.mark.parametrize("use", [record_search, record_fetch])
def test_use_by_an_agent_withdraws_the_proposal_and_starts_the_count_again(store, person, proposal, queue, use):
    settings(store, "notes.unused_sessions = 3")
    note = noted(store, person, "Store money as Decimal")
    pass_sessions(store, person, 3)
    archive = proposal()
    use(store, person.as_agent(), [note.id])
    with pytest.raises(HardwonError, match="has come into use"):
        accept(store, person, [archive])
    pass_sessions(store, person, 2)
    assert consolidate(store, person).proposed == queue() == []
    pass_sessions(store, person, 1)
    assert proposal().id == archive.id


def test_pinned_notes_and_open_work_never_age_and_few_are_proposed_at_once(store, person, queue):
    change_notes(store, person, "pin", [noted(store, person, "Keep this").id])
    noted(store, person, "Mend the cart", kind="todo"), noted(store, person, "Ship refunds", kind="goal")
    for number in range(12):
        noted(store, person, f"Fact {number}")
    pass_sessions(store, person, 50)
    assert len(consolidate(store, person, unasked=True).proposed) == 10
    assert consolidate(store, person).proposed == []
    accept(store, person, queue())
    assert len(consolidate(store, person, unasked=True).proposed) == 2
