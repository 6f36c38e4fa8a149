"""The person's standing instructions, their repeated corrections, and their changes of mind."""

import pytest

from hardwon.engine.base.clock import now
from hardwon.engine.curator.curate import curate
from hardwon.engine.curator.stances import Stance
from hardwon.engine.memories.notes import find_note, list_notes
from hardwon.engine.notes.review import accept, reject, undo_decision
from tests.support.curating import TALK, noted, say, settings


@pytest.fixture
def proposed(store, person, agent):
    """Says something in a session, and returns the candidates that come of it."""
    settings(store, TALK)

    def after(words, session="first"):
        say(agent.other(session), words)
        return [find_note(store, person, note) for note in curate(store, person).proposed]

    return after


def headlines(notes):
    return [note.headline for note in notes]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (
            "Fix the cart. Always run `make gen` first. Never edit dist/. From now on use pnpm. Don't ever force push.",
            ["Always run `make gen` first", "Never edit dist/", "Use pnpm", "Don't ever force push"],
        ),
        ("Rules:\n- always write docstrings\n2. Never log tokens", ["Always write docstrings", "Never log tokens"]),
        ("always squash merges\nnever log tokens", ["Always squash merges", "Never log tokens"]),
        ("Always squash merges and never commit to main", ["Always squash merges", "Never commit to main"]),
        ("From now on, use pnpm; never commit to main.", ["Use pnpm", "Never commit to main"]),
        ("Fix the cart, but never touch the vendor folder.", ["Never touch the vendor folder"]),
        ("Always indent with tabs, never spaces.", ["Always indent with tabs, never spaces"]),
        ("When the schema changes, always bump the version.", ["When the schema changes, always bump the version"]),
        ("Thanks! Use ruff for formatting from now on.", ["Use ruff for formatting"]),
        ("One more thing: you should never mock the database", ["Never mock the database"]),
        ("Never mind the failing build. Always the same story with CI.", []),
        ("Never seen this error. The helper is defined, but never called anywhere.", []),
        ("The server hangs and never prints a line. It always fails on CI.", []),
        ("The workers start, but never finish their jobs.", []),
        ("Always use pnpm here? Never do that again.", []),
        ("Implement the following plan:\n\nAlways return a list.", []),
    ],
)
def test_every_standing_instruction_is_proposed(proposed, words, expected):
    assert headlines(proposed(words)) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("No, use pnpm, not npm.", "I told you to use pnpm", ["Use pnpm, not npm"]),
        ("Don't mock the database.", "Please stop mocking the database!", ["Stop mocking the database"]),
        ("No, run the tests with make.", "no, use make for the tests instead", ["Use make for the tests instead"]),
        ("No, use pnpm, not npm.", "No, use npm, not pnpm.", []),
        ("Don't mock the database.", "Don't drop the database.", []),
        ("Don't commit the changes yet.", "Don't commit the changes yet.", []),
        ("don't change anything, just explain", "don't change anything, just explain", []),
    ],
)
def test_a_correction_is_proposed_when_a_second_session_has_it(proposed, first, second, expected):
    assert proposed(first) == proposed(first) == []
    notes = proposed(second, "second")
    assert [(note.headline, len(note.evidence)) for note in notes] == [(headline, 2) for headline in expected]


def test_a_third_wording_of_a_correction_adds_nothing(proposed):
    proposed("No, use pnpm, not npm.")
    assert len(proposed("No, use pnpm.", "second")) == 1
    assert proposed("Use pnpm rather than yarn or bun or anything else.", "third") == []


@pytest.mark.parametrize(
    ("earlier", "later", "reverses"),
    [
        ("Always use npm", "Use pnpm, not npm", True),
        ("Always use pnpm", "Use yarn", True),
        ("Use uv, not pip", "Use pip instead of uv", True),
        ("Always use tabs for indentation", "Use spaces for indentation", True),
        ("Never commit to main", "Commit straight to main", True),
        ("Always run the tests before committing", "Don't run the tests before committing", True),
        ("Always wrap lines at 80", "Wrap lines at 120", True),
        ("Always run the tests before committing", "Never commit without running the tests", False),
        ("Always run the tests", "Never skip the tests", False),
        ("Always use pnpm", "Never use npm", False),
        ("Use npm for the docs", "Use pnpm for the app", False),
        ("Never commit to main", "Always branch from main", False),
        ("Never commit secrets", "Always commit the lock file", False),
    ],
)
def test_what_reverses_an_instruction(earlier, later, reverses):
    assert Stance(later).reverses(Stance(earlier)) == reverses


def test_a_reversal_replaces_the_persons_note(store, person, agent, proposed):
    old = noted(store, person, "Use npm, not pnpm")
    agent.clock.now = now()
    [new] = proposed("From now on use pnpm, not npm.")
    assert (new.replaces, headlines(list_notes(store, person.as_agent()))) == (old.id, [old.headline])
    accept(store, person, [new])
    assert find_note(store, person, old.id).status == "superseded"


def test_one_correction_is_enough_to_reverse_an_instruction(proposed):
    [old] = proposed("Always use npm.")
    assert [note.replaces for note in proposed("Actually, use pnpm instead of npm.")] == [old.id]


def test_an_old_session_does_not_replace_a_newer_note(store, person, proposed):
    noted(store, person, "Use npm, not pnpm")
    assert [note.replaces for note in proposed("From now on use pnpm, not npm.")] == [None]


@pytest.mark.parametrize("before", ["waits", "accepted", "rejected", "together"])
def test_a_reversal_replaces_a_candidate_whatever_becomes_of_that(store, person, proposed, queue, before):
    [old] = proposed("Always use npm.")
    [new] = proposed("From now on use pnpm, not npm.", "second")
    assert new.replaces == old.id
    accept(store, person, [old] * (before == "accepted"))
    reject(store, person, [old] * (before == "rejected"))
    accept(store, person, [new, old] if before == "together" else [new])
    assert (headlines(list_notes(store, person.as_agent())), queue()) == ([new.headline], [])
    undo_decision(store, person, new.id)
    assert headlines(list_notes(store, person.as_agent())) == [old.headline] * (before == "accepted")


@pytest.mark.parametrize("is_second_accepted", [False, True])
def test_the_person_can_change_their_mind_back(store, person, proposed, queue, is_second_accepted):
    accept(store, person, proposed("From now on use npm, not pnpm."))
    accept(store, person, proposed("From now on use pnpm, not npm.", "second") * is_second_accepted)
    [last] = proposed("From now on use npm, not pnpm.", "third")
    accept(store, person, [last])
    assert ([note.id for note in list_notes(store, person.as_agent())], queue()) == ([last.id], [])
