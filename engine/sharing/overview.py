"""The state of sharing, as `share status` and the console show it. It asks no remote."""

from dataclasses import dataclass, replace

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.home import PUBLISHED_NOTES_FOLDER
from hardwon.engine.base.text import counted
from hardwon.engine.sharing.outgoing import HeldNote, plan_outbox
from hardwon.engine.sharing.remotes import ProjectsByRemote
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.shared_notes import refusals_of
from hardwon.engine.store.shared_stores import SharedStore, list_stores, repository_store_of
from hardwon.engine.store.store import Store

_NOTES = "SELECT count(*) FROM shared_notes WHERE store = ? AND blob != '' AND their_status != 'deleted'"
_WAITING = """
SELECT count(*) FROM notes WHERE status = 'pending' AND id IN (
    SELECT note FROM shared_notes WHERE store = ?1 AND is_home UNION SELECT candidate FROM shared_edits WHERE store = ?1
)
"""
_CHANGED = """
SELECT count(*) FROM shared_notes AS e JOIN notes ON id = note
WHERE store = ? AND blob != '' AND accepted_at AND notes.status IN ('active', 'archived', 'superseded')
    AND (e.revision != notes.revision OR notes.status NOT IN (e.status, their_status) OR notes.done != e.done
        OR notes.pinned != e.pinned)
"""
_ORIGIN = """
SELECT role, name FROM shared_edits LEFT JOIN stores ON seq = store WHERE candidate = ?1 AND seq IS NOT NULL
UNION ALL SELECT 'new', name FROM shared_notes JOIN stores ON seq = store WHERE note = ?1 AND is_home
"""
_SENTENCES = {
    "new": "It came from {}.",
    "theirs": "It was edited in {}. Rejecting keeps the note as you have it.",
    "rival": "It was edited in {} while you edited it too. Accepting takes theirs; rejecting keeps yours.",
    "ours": "This is your edit, and another reached {} first. Accepting puts yours in its place.",
}


@dataclass(frozen=True, slots=True)
class StoreState:
    shared: SharedStore
    # The remotes of the only projects that it takes, if it is limited to some.
    projects: tuple[str, ...]
    notes: int
    to_send: int
    in_review: int
    # Git's name for the content of each file that was not taken in, its note if it names one, and the reason.
    refused: tuple[tuple[str, str, str], ...]

    @property
    def title(self) -> str:
        return self.shared.name or f"this repository's {PUBLISHED_NOTES_FOLDER}/"

    @property
    def terms(self) -> str:
        shared = self.shared
        standing = "personal" if shared.personal else "trusted" if shared.trusted else "arrivals wait for review"
        only = f" (only {', '.join(self.projects)})" if self.projects else ""
        return f"carries {', '.join(reach + only * (reach == 'project') for reach in shared.accepts)}; {standing}"

    @property
    def tally(self) -> str:
        unsent = "to send" if self.shared.name else "changed since published"
        return f"{counted(self.notes, 'note')}, {self.to_send:,} {unsent}, {self.in_review:,} in review"


@dataclass(frozen=True, slots=True)
class Overview:
    # The declared stores, and then this project's repository if it has had any notes.
    stores: tuple[StoreState, ...]
    # An agent gets only names and counts, since the rest may tell of any project.
    held: tuple[HeldNote, ...]
    quarantined: int


def overview(store: Store, caller: Caller) -> Overview:
    with store.reading() as db:
        outbox, projects = plan_outbox(store), ProjectsByRemote(db)
        states = [_state(db, s, projects, len(outbox.changes.get(s.seq, ()))) for s in list_stores(db)]
        if own := repository_store_of(db, caller.project(store)):
            states.append(_state(db, own, projects, db.execute(_CHANGED, (own.seq,)).get))
    quarantined = sum(held.is_quarantined for held in outbox.held)
    if caller.is_agent:
        states = [replace(state, shared=state.shared.without_url(), projects=(), refused=()) for state in states]
    return Overview(tuple(states), () if caller.is_agent else tuple(outbox.held), quarantined)


def _state(db: Database, shared: SharedStore, projects: ProjectsByRemote, to_send: int) -> StoreState:
    remotes = tuple(projects.remote_of(projects.by_hash(hashed) or 0) or hashed for hashed in shared.only_projects)
    notes, waiting = (db.execute(sql, (shared.seq,)).get for sql in (_NOTES, _WAITING))
    return StoreState(shared, remotes, notes, to_send, waiting, tuple(refusals_of(db, shared.seq)))


def origin_of(store: Store, note_id: str) -> str:
    """Return a sentence or two, or "" for a note that no store has had a part in."""
    with store.reading() as db:
        role, name = next(iter(rows(db, _ORIGIN, note_id)), ("", None))
    source = f"the store {name}" if name else f"the repository's {PUBLISHED_NOTES_FOLDER}/"
    return _SENTENCES.get(role, "").format(source)
