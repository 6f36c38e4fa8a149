"""Notes: what may be written, who sees it, and what the person decides."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import now
from hardwon.engine.base.drafts import Draft, split_headline
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home, write_private
from hardwon.engine.chains.rebuild import rebuild_chains
from hardwon.engine.jobs.sync import sync
from hardwon.engine.memories.audit import list_audit
from hardwon.engine.memories.chains import chain_history, list_chains
from hardwon.engine.memories.events import list_events
from hardwon.engine.memories.lookup import find_memory
from hardwon.engine.memories.notes import draft_of, find_note, list_candidates, list_notes, note_history
from hardwon.engine.notes import upkeep, write
from hardwon.engine.notes.form import from_form, to_form
from hardwon.engine.notes.lessons import draft_lesson
from hardwon.engine.notes.manage import change_notes, link_notes
from hardwon.engine.notes.rejecting import reject_memory
from hardwon.engine.notes.review import accept, accept_edited, mark_shown, reject, undo_decision
from hardwon.engine.notes.write import add_note, edit_note
from hardwon.engine.search.links import link_tree
from hardwon.engine.search.search import search, similar_notes
from hardwon.engine.store.store import Store
from tests.support.cart import TEST, solve
from tests.support.disk import on_disk
from tests.support.repos import Repo
from tests.support.secrets import made_up_secrets

DAY = 86_400_000
MONEY = Draft("Store money as Decimal", "Floats lose cents.")


@pytest.fixture
def bot(person):
    return person.as_agent()


@pytest.fixture
def other(tmp_path):
    return Caller.at(str(Repo.create(tmp_path / "billing").path))


def served(store, caller):
    return sorted(note.headline for note in list_notes(store, caller.as_agent(), status=None))


def propose(store, person, draft=MONEY, **options):
    return find_note(store, person, add_note(store, person.as_agent(), draft, **options).id)


def status_of(store, person, note):
    return find_note(store, person, note.id).status


def test_a_candidate_reaches_no_agent_until_the_person_accepts_it(store, person, bot):
    add_note(store, person, Draft("Money is kept in cents"))
    candidate = propose(store, person)
    assert served(store, person) == ["Money is kept in cents"]
    assert [hit.memory.headline for hit in search(store, bot, "money").hits] == ["Money is kept in cents"]
    assert (list_candidates(store, bot), list_candidates(store, person)) == ([], [candidate])
    with pytest.raises(HardwonError, match="No memory"):
        find_memory(store, bot, candidate.id)
    accept(store, person, [candidate])
    assert find_memory(store, bot, candidate.id).body == "Floats lose cents."


def test_an_agent_can_decide_nothing(store, person, bot):
    candidate, active = propose(store, person), add_note(store, person, Draft("Other"))
    for action in (
        lambda: accept(store, bot, [candidate]),
        lambda: reject(store, bot, [candidate]),
        lambda: undo_decision(store, bot, active.id),
        lambda: edit_note(store, bot, active.id, MONEY),
        lambda: change_notes(store, bot, "archive", [active.id]),
        lambda: link_notes(store, bot, active.id, "relates", active.id),
        lambda: reject_memory(store, bot, active.id),
    ):
        with pytest.raises(HardwonError, match="Only the person"):
            action()


def test_a_lesson_is_refused_with_the_parts_that_it_lacks(agent, store, person):
    lesson = Draft("Retries hide the outage", kind="lesson").with_lesson(approach="retry", cause="DNS")
    with pytest.raises(HardwonError, match=r"lacks: symptom, evidence, retry-when\."):
        add_note(store, person, lesson)
    agent.report("ls")
    whole = lesson.with_lesson(symptom="hangs", retry_when="DNS is fixed")
    for evidence in (list_events(store, person)[0].id[:8], "seen in the staging log"):
        assert add_note(store, person, replace(whole, evidence=(evidence,))).status == "active"
    with pytest.raises(HardwonError, match="No memory has the id"):
        add_note(store, person, replace(whole, evidence=("0123abcd",)))


def test_a_lesson_drafted_from_a_chain_is_whole_and_cites_it(agent, store, person):
    solve(agent)
    [chain] = list_chains(store, person)
    note = find_note(store, person, add_note(store, person, draft_lesson(chain_history(store, person, chain.id))).id)
    assert (note.kind, note.evidence, note.paths) == ("lesson", (chain.id,), ("cart.py",))
    assert note.headline == "KeyError: 'cost': passed after a change to cart.py"


@pytest.mark.parametrize(
    ("draft", "complaint"),
    [
        (Draft(" "), "needs a headline"),
        (Draft("x" * 201), "at most 200 characters"),
        (Draft("a", "b" * 8001), "at most 8,000 characters"),
        (Draft("a", kind="idea"), "kind cannot be 'idea'"),
        (Draft("a", tags=tuple(map(str, range(21)))), "at most 20 tags"),
        (Draft("a", reach="platform"), "would reach nobody"),
        (Draft("a", projects=("nowhere",)), "would reach nobody"),
    ],
)
def test_a_bad_note_is_refused_by_name_and_leaves_nothing(store, person, draft, complaint):
    with pytest.raises(HardwonError, match=complaint):
        add_note(store, person, draft)
    assert list_notes(store, person, status=None) == list_audit(store, person) == []


def test_every_part_of_a_note_passes_the_write_gate(store, person):
    texts, values = zip(*list(made_up_secrets().values())[:5], strict=True)
    body = f"{texts[1]} <private>hush hush</private> kept words"
    add_note(store, person, Draft(texts[0], body, tags=texts[2:3], paths=texts[3:4], triggers=texts[4:]))
    assert on_disk(store.home.data, [*values, "hush", "kept words"]) == ["kept words"]


def test_edits_keep_earlier_versions_from_the_person_alone(store, person, bot):
    note = add_note(store, person, MONEY)
    edited = edit_note(store, person, note.id, replace(MONEY, headline="Store money as integers"))
    assert [version.headline for version in note_history(store, person, edited)] == [MONEY.headline, edited.headline]
    assert note_history(store, bot, edited) == []
    assert search(store, bot, "decimal").declined
    assert edit_note(store, person, note.id, draft_of(edited)).revision == 2
    with pytest.raises(HardwonError, match="changed while you edited"):
        edit_note(store, person, note.id, MONEY, revision=1)


@pytest.mark.parametrize(
    ("claim", "names", "recorded", "in_shop", "in_billing"),
    [
        ("", {}, "project", True, False),
        ("general", {}, "general", True, True),
        ("general", {"projects": ("billing",)}, "project", False, True),
        ("general", {"platforms": ("Python",)}, "platform", False, True),
        ("platform", {"platforms": ("python",), "projects": (".",)}, "project", True, False),
        ("project", {"platforms": ("python",)}, "project", True, False),
    ],
)
def test_reach_is_narrowed_and_never_widened(store, person, other, claim, names, recorded, in_shop, in_billing):
    Repo(other.place.root).write(".hardwon/config.toml", 'platforms = ["python"]')
    add_note(store, other, Draft("Control"))
    added = add_note(store, person, replace(MONEY, reach=claim, **names))
    assert (added.reach, added.claimed_reach) == (recorded, claim or "project")
    assert (MONEY.headline in served(store, person), MONEY.headline in served(store, other)) == (in_shop, in_billing)
    assert "Control" in served(store, other)


def test_a_caller_with_no_project_sees_only_general_notes_and_cannot_write_a_projects(store, person, throwaway_home):
    add_note(store, person, MONEY)
    add_note(store, person, Draft("Prefer small commits", reach="general"))
    nowhere = Caller.at(str(throwaway_home), is_agent=True)
    assert (served(store, nowhere), len(served(store, person))) == (["Prefer small commits"], 2)
    with pytest.raises(HardwonError, match="would reach nobody"):
        add_note(store, nowhere, Draft("Lost"))


def test_evidence_and_links_pass_the_read_gate_too(agent, store, person, other):
    agent.report("ls")
    event = list_events(store, person)[0].id
    shared = add_note(store, person, replace(MONEY, reach="general", evidence=(event,)))
    link_notes(store, person, shared.id, "relates", add_note(store, person, Draft("Ours alone")).id)
    link_notes(store, person, shared.id, "blocks", propose(store, person, Draft("Unreviewed")).id)
    for caller, evidence, links in ((person, (event,), ["evidence", "relates"]), (other, (), [])):
        assert find_memory(store, caller.as_agent(), shared.id).evidence == evidence
        assert [link.type for link in link_tree(store, caller.as_agent(), shared.id)] == links
    assert len(link_tree(store, person, shared.id)) == 3


def test_a_match_on_a_superseded_note_serves_its_latest_replacement(store, person, bot):
    first = add_note(store, person, MONEY)
    second = add_note(store, person, Draft("Use whole cents"), replaces=first.id)
    third = add_note(store, person, Draft("Use the Amount type"), replaces=second.id)
    assert [hit.memory.id for hit in search(store, bot, "decimal money").hits] == [third.id]
    assert find_memory(store, bot, first.id).id == third.id
    change_notes(store, person, "archive", [third.id])
    assert search(store, bot, "decimal money").hits == ()


def test_a_replacement_is_not_served_beyond_its_own_reach(store, person, other):
    first = add_note(store, person, replace(MONEY, reach="general"))
    add_note(store, person, Draft("Use whole cents", reach="project"), replaces=first.id)
    assert [len(search(store, caller, "decimal").hits) for caller in (person, other)] == [1, 0]


def test_a_correction_supersedes_only_once_accepted_and_undo_takes_that_back(store, person):
    target = add_note(store, person, MONEY)
    correction = propose(store, person, Draft("Use whole cents"), replaces=target.id)
    assert served(store, person) == [MONEY.headline]
    accept(store, person, [correction])
    assert served(store, person) == ["Use whole cents"]
    undo_decision(store, person, correction.id)
    assert (served(store, person), status_of(store, person, correction)) == ([MONEY.headline], "pending")


def test_acceptance_is_refused_whole_if_a_target_changed(store, person):
    target = add_note(store, person, MONEY)
    plain = propose(store, person, Draft("Unrelated"))
    correction = propose(store, person, Draft("Use whole cents"), replaces=target.id)
    edit_note(store, person, target.id, replace(MONEY, body="Changed."))
    with pytest.raises(HardwonError, match="has changed since"):
        accept(store, person, [plain, correction])
    assert list_candidates(store, person) == [plain, correction]
    accept(store, person, [edit_note(store, person, correction.id, draft_of(correction))])
    assert served(store, person) == ["Use whole cents"]


def test_acceptance_passes_the_gate_again(store, person):
    candidate = propose(store, person)
    write_private(store.home.config_file, b'privacy.deny_terms = ["floats"]')
    with pytest.raises(HardwonError, match="deny_terms"):
        accept(store, person, [candidate])
    accept_edited(store, person, candidate, None, replace(draft_of(candidate), body=""))
    assert served(store, person) == [MONEY.headline]


@pytest.mark.parametrize(
    "again",
    [Draft("store  MONEY as decimal", " floats lose\ncents. "), Draft("Store money as Decimal Floats lose cents")],
)
def test_rejected_content_is_refused_in_any_spacing_or_case(store, person, other, again):
    reject(store, person, [propose(store, person)])
    with pytest.raises(HardwonError, match="already rejected"):
        propose(store, person, again)
    assert propose(store, other, again).status == "pending"


def test_the_same_proposal_is_queued_once(store, person):
    assert propose(store, person).id == propose(store, person).id != propose(store, person, Draft("Other")).id


def test_a_full_queue_refuses_by_name_until_the_walk_shows_one(store, person, monkeypatch):
    monkeypatch.setattr(write, "MAX_UNSEEN", 3)
    first, *_ = (propose(store, person, Draft(f"Claim {number}")) for number in range(3))
    with pytest.raises(HardwonError, match="review queue is full"):
        propose(store, person)
    mark_shown(store, person, first.id)
    assert propose(store, person).status == "pending"


def test_nothing_expires_unseen(store, person, monkeypatch):
    def pending_on(day):
        monkeypatch.setattr(upkeep, "now", lambda: now() + day * DAY)
        upkeep.archive_due_notes(store)
        return [note.headline for note in list_candidates(store, person)]

    early, late, _ = (propose(store, person, Draft(name)) for name in ("early", "late", "unseen"))
    mark_shown(store, person, early.id)
    assert (pending_on(29), pending_on(31)) == (["early", "late", "unseen"], ["late", "unseen"])
    monkeypatch.setattr("hardwon.engine.notes.review.now", lambda: now() + 100 * DAY)
    mark_shown(store, person, late.id)
    assert (pending_on(106), pending_on(108)) == (["late", "unseen"], ["unseen"])
    assert change_notes(store, person, "restore", [late.id])[0].status == "pending"


def test_a_short_term_note_is_archived_after_its_own_projects_sessions(agent, store, person, other):
    write_private(store.home.config_file, b"notes.short_term_sessions = 2")
    notes = {name: add_note(store, person, Draft(name), short_term=True).id for name in ("short", "pinned", "promoted")}
    change_notes(store, person, "pin", [notes["pinned"]])
    change_notes(store, person, "promote", [notes["promoted"]])
    agent.clock.now = now()
    for session, repo in (("a", None), ("b", Repo(other.place.root)), ("c", None)):
        upkeep.archive_due_notes(store)
        assert served(store, person) == ["pinned", "promoted", "short"]
        agent.other(session, repo).send(hook_event_name="SessionStart", source="startup")
    upkeep.archive_due_notes(store)
    assert served(store, person) == ["pinned", "promoted"]


def test_links_form_a_tree_even_around_a_cycle_and_can_finish_a_todo(store, person):
    a, b, c = (add_note(store, person, Draft(name, kind="todo")).id for name in "abc")
    for source, kind, target in ((a, "blocks", b), (b, "relates", c), (c, "resolves", a)):
        link_notes(store, person, source, kind, target)
    tree = link_tree(store, person, a)
    assert [(link.type, link.memory.id, len(link.links)) for link in tree] == [("blocks", b, 1), ("resolved by", c, 1)]
    assert [note.headline for note in list_notes(store, person) if note.done] == ["a"]


@pytest.mark.parametrize("what", ["chain", "edit", "recall"])
def test_a_rejection_stops_recall_and_survives_a_rebuild(agent, repo, store, person, bot, what):
    solve(agent)
    repo.git("restore", "cart.py")
    assert agent.other("second").run(TEST)
    [chain] = list_chains(store, person)
    edit = next(event for event in list_events(store, person) if event.change and not event.outside)
    wanted = {"chain": chain, "edit": edit, "recall": chain_history(store, person, chain.id).recalls[0]}[what]
    reject_memory(store, person, wanted.id)
    rebuild_chains(store, person.project(store))
    assert (agent.other("third").run(TEST), list_chains(store, bot)) == (None, [])
    assert (edit.id in [event.id for event in list_events(store, bot)]) == (what != "edit")
    assert list_chains(store, person)[0].rejected
    reject_memory(store, person, wanted.id, undo=True)
    assert agent.other("fourth").run(TEST)


def test_overlaps_are_only_notes_that_the_caller_may_see(store, person, bot):
    add_note(store, person, Draft("Money must be Decimal"))
    add_note(store, person, Draft("Deploys happen on Fridays"))
    propose(store, person, Draft("Decimal is for money"))
    assert [note.headline for note in similar_notes(store, bot, MONEY.headline)] == ["Money must be Decimal"]
    assert len(similar_notes(store, person, MONEY.headline)) == 2


def test_the_audit_log_has_who_and_which_but_never_what(store, person):
    target = add_note(store, person, MONEY)
    correction = propose(store, person, Draft("Use whole cents"), replaces=target.id)
    accept(store, person, [correction])
    entries = list_audit(store, person)[::-1]
    assert [(entry.actor, entry.action, entry.ids) for entry in entries] == [
        ("person", "add", (target.id,)),
        ("agent", "propose", (correction.id,)),
        ("person", "accept", (correction.id,)),
        ("person", "supersede", (target.id, correction.id)),
    ]
    with store.reading() as db:
        assert "cents" not in json.dumps(db.execute("SELECT * FROM audit").fetchall())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One line", ("One line", "")),
        ("# Title\n\n  indented\nmore\n", ("Title", "  indented\nmore")),
        ("The first sentence is this. " + "x" * 200, ("The first sentence is this.", None)),
    ],
)
def test_free_text_gives_a_headline_and_loses_nothing(text, expected):
    assert split_headline(text) == (expected[0], text if expected[1] is None else expected[1])


def test_the_editors_form_reads_back_what_it_wrote_however_it_was_saved():
    draft = Draft("A: b", "c\n---\nd", "todo", "project", "low", ("shop",), triggers=("one, two", 'a "b"'))
    assert from_form(to_form(draft), Draft("")) == draft
    assert from_form("\ufeff" + to_form(draft).replace("\n", "\r\n"), draft) == draft
    assert from_form(to_form(draft).replace("reach: project", "reach: general"), draft).projects == ()
    with pytest.raises(HardwonError, match="no field 'tag'"):
        from_form(to_form(draft).replace("tags:", "tag:"), draft)


STEPS = st.tuples(
    st.sampled_from(["propose", "propose", "add", "accept", "accept", "reject", "supersede", "archive", "undo"]),
    st.integers(0, 2),
    st.sampled_from(["own", "general", "platform", "named"]),
    st.integers(0, 30),
)


@pytest.fixture
def three_projects(tmp_path):
    repos = [Repo.create(tmp_path / name) for name in "abc"]
    repos[1].write(".hardwon/config.toml", 'platforms = ["go"]')
    return [Caller.at(str(repo.path)) for repo in repos]


@settings(max_examples=40, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, min_size=5, max_size=18))
def test_no_sequence_of_decisions_shows_an_agent_a_note_that_it_may_not_see(three_projects, steps):
    store = Store(Home(tempfile.mkdtemp(dir=Path.home())))
    # By id: its status, the projects that it reaches, and the note that it replaces.
    model = {}
    for number, (action, at, reach, pick) in enumerate(steps):
        person = three_projects[at]
        chosen = list(model)[pick % len(model)] if model else None
        try:
            if action in ("propose", "add", "supersede"):
                fields, reached = {
                    "own": ({"reach": "project"}, {at}),
                    "general": ({"reach": "general"}, {0, 1, 2}),
                    "platform": ({"reach": "general", "platforms": ("go",)}, {1}),
                    "named": ({"reach": "general", "projects": (three_projects[2].place.root,)}, {2}),
                }[reach]
                target = chosen if action == "supersede" else None
                author = person if action == "add" else person.as_agent()
                added = add_note(store, author, Draft(f"walrus {number}", **fields), replaces=target or "")
                model[added.id] = ["active" if action == "add" else "pending", reached, target]
            elif chosen:
                note, target = find_note(store, person, chosen), model[chosen][2]
                if action == "archive":
                    change_notes(store, person, "archive", [chosen])
                elif action == "undo":
                    undo_decision(store, person, chosen)
                else:
                    (accept if action == "accept" else reject)(store, person, [note])
                was = model[chosen][0]
                model[chosen][0] = {"accept": "active", "reject": "rejected", "undo": "pending"}.get(action, "archived")
                if target and (action == "accept" or (action == "undo" and was == "active")):
                    model[target][0] = "superseded" if action == "accept" else "active"
        except HardwonError:
            pass  # A refusal must change nothing, which the checks below hold it to.
        for at, person in enumerate(three_projects):
            bot = person.as_agent()
            allowed = {note for note, (status, reached, _) in model.items() if status == "active" and at in reached}
            assert {note.id for note in list_notes(store, bot, status=None)} == allowed
            assert {hit.memory.id for hit in search(store, bot, "walrus", budget=9999).hits} == allowed
            assert {note.id for note in similar_notes(store, bot, "walrus")} <= allowed
    for at, person in enumerate(three_projects):
        allowed = {note for note, (status, reached, _) in model.items() if status == "active" and at in reached}
        for note in model:
            assert {link.memory.id for link in link_tree(store, person.as_agent(), note)} <= allowed
            try:
                assert find_memory(store, person.as_agent(), note).id in allowed
            except HardwonError:
                assert note not in allowed
    store.close()


def test_a_commit_is_linked_to_its_patches_and_is_rejected_with_them(store, person, bot):
    sync(store, person.place)
    [commit] = [event for event in list_events(store, bot) if event.kind == "commit"]
    links = link_tree(store, bot, commit.id)
    assert sorted((link.type, link.memory.path) for link in links) == [
        ("includes", "cart.py"),
        ("includes", "test_cart.py"),
    ]
    assert [(link.type, link.memory) for link in link_tree(store, bot, links[0].memory.id)] == [("part of", commit)]
    reject_memory(store, person, commit.id)
    sync(store, person.place, rebuild=True)
    assert list_events(store, bot) == []
    reject_memory(store, person, commit.id, undo=True)
    assert len(list_events(store, bot)) == 3


@pytest.mark.parametrize("name", ["a\0/b", "caf\udce9"])
def test_a_name_that_is_not_text_is_no_crash(store, person, name):
    with pytest.raises(HardwonError, match="no project"):
        add_note(store, person, Draft("Use cents", projects=(name,)))
    assert add_note(store, person, Draft("Use cents", platforms=(name,))).reach == "platform"


def test_a_goal_is_reviewed_like_any_note_but_is_never_suggested(store, person, bot):
    goal = add_note(store, bot, Draft("Ship refunds", kind="goal"))
    accept(store, person, [find_note(store, person, goal.id)])
    assert [note.kind for note in list_notes(store, bot)] == ["goal"]
    with pytest.raises(HardwonError, match=r"lesson, todo\.$"):
        add_note(store, person, Draft("Ship refunds", kind="wish"))
