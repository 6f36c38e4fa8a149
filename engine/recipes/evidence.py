"""Keeps which events each recipe rests on. Its words are drawn from those again, so they go wherever the events go."""

from __future__ import annotations

from hardwon.engine.base.clock import MINUTE, now
from hardwon.engine.base.events import Event
from hardwon.engine.base.hashing import digest
from hardwon.engine.recipes.advice import Advice
from hardwon.engine.recipes.learning import learn_from
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.events import newest_event_seq, select_events
from hardwon.engine.store.recipes import RecipeEvidence, add_recipe_evidence, delete_recipe_evidence
from hardwon.engine.store.sources import read_bookmark, save_bookmark
from hardwon.engine.store.store import Store

_BOOKMARK = digest("recipes")
# A slip is mended within a few calls, or not at all.
_FOLLOW_UP_MS = 15 * MINUTE
_MOST_FOLLOWING = 24
# The most events that a hook catches up with. A sync does the rest.
_HOOK_BACKLOG = 2_000
_MOST_AT_A_FAILURE = 3
_BATCH = 5_000
IS_SLIP = "+kind = 'command' AND (outcome = 'failed' OR body != '')"
_UNLEARNT = (
    f"seq > ? AND seq <= ? AND {IS_SLIP} AND +session != '' AND +worktree AND +at "
    "AND NOT EXISTS (SELECT 1 FROM recipe_evidence WHERE failure = id)"
)


def recipe_id(advice: Advice, project: int, key: bytes) -> str:
    return digest("recipe", "" if advice.is_about_machine else str(project), *advice.subject, key=key)


def program_key(word: str, key: bytes) -> str:
    return digest("program", word, key=key)


def learn_recent(db: Database, key: bytes, at: int) -> None:
    """For a session's start, within its transaction. `at` is the time of its call."""
    done, newest = read_bookmark(db, _BOOKMARK) or 0, newest_event_seq(db)
    if 0 < newest - done <= _HOOK_BACKLOG:
        _save(db, *_learn(db, key, done, newest, at))


def learn_before(db: Database, key: bytes, failure: Event, program: str) -> None:
    """For a failure's hook: learn only from the last few failures of the same program, however many there are."""
    after = max(read_bookmark(db, _BOOKMARK) or 0, failure.seq - _HOOK_BACKLOG)
    clause = f"{_UNLEARNT} AND instr(command, ?) ORDER BY seq DESC LIMIT {_MOST_AT_A_FAILURE}"
    earlier = select_events(db, clause, after, failure.seq - 1, program)
    add_recipe_evidence(db, filter(None, (_evidence_of(db, key, one) for one in earlier)))


def learn_recipes(store: Store, *, again: bool = False) -> None:
    """Learn from all that was stored since the last time."""
    if again:
        with store.writing() as db:
            delete_recipe_evidence(db)
    with store.reading() as db:
        done, newest = 0 if again else read_bookmark(db, _BOOKMARK) or 0, newest_event_seq(db)
    settled = newest
    for start in range(done, newest, _BATCH):
        end = min(start + _BATCH, newest)
        with store.reading() as db:
            found, reached = _learn(db, store.home.key, start, end, now())
        settled = min(settled, reached) if reached < end else settled
        if found or min(settled, end) > done:
            with store.writing() as db:
                _save(db, found, min(settled, end))


def _learn(db: Database, key: bytes, after: int, until: int, at: int) -> tuple[list[RecipeEvidence], int]:
    """Return the new evidence, and the last event before any failure that may yet be mended."""
    found, reached = [], until
    for failure in select_events(db, f"{_UNLEARNT} ORDER BY seq", after, until):
        if evidence := _evidence_of(db, key, failure):
            found.append(evidence)
        elif 0 <= at - failure.at < _FOLLOW_UP_MS:
            reached = min(reached, failure.seq - 1)
    return found, reached


def _evidence_of(db: Database, key: bytes, failure: Event) -> RecipeEvidence | None:
    finding = learn_from(failure, _what_followed(db, failure), root_of(db, failure))
    if finding is None:
        return None
    advice = finding.advice
    return RecipeEvidence(
        failure=failure.id,
        project=failure.project,
        recipe=recipe_id(advice, failure.project, key),
        variant=digest(advice.command, key=key),
        program=program_key(advice.slip.head[0], key),
        is_about_machine=advice.is_about_machine and not failure.is_from_bundle,
        followers=" ".join(event.id for event in finding.evidence[1:]),
    )


def _what_followed(db: Database, failure: Event) -> list[Event]:
    clause = (
        "project = ? AND kind IN ('command', 'edit') AND at BETWEEN ? AND ? AND (at, seq) > (?, ?) AND +worktree = ? "
        f"AND (changes OR (session = ? AND agent = ?)) ORDER BY at, seq LIMIT {_MOST_FOLLOWING}"
    )
    when = (failure.at, failure.at + _FOLLOW_UP_MS, failure.at, failure.seq)
    return list(select_events(db, clause, failure.project, *when, failure.worktree, failure.session, failure.agent))


def root_of(db: Database, event: Event) -> str:
    return next((root for (root,) in rows(db, "SELECT root FROM worktrees WHERE seq = ?", event.worktree)), "/")


def _save(db: Database, found: list[RecipeEvidence], reached: int) -> None:
    add_recipe_evidence(db, found)
    if reached != read_bookmark(db, _BOOKMARK):
        save_bookmark(db, _BOOKMARK, reached)
