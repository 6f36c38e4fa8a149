"""The state of sharing, as `share status` and the console show it. It asks no remote."""

from dataclasses import dataclass, replace

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.shared_paths import FOLDER
from hardwon.engine.base.text import counted
from hardwon.engine.sharing.naming import Projects
from hardwon.engine.sharing.outgoing import Held, plan_outbox
from hardwon.engine.store.database import Database
from hardwon.engine.store.shared_notes import refusals_of
from hardwon.engine.store.shared_stores import SharedStore, list_stores, repository_of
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
    AND (e.revision != notes.revision OR notes.status NOT IN (e.status, their_status) OR notes.done != e.done)
"""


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
        return self.shared.name or f"this repository's {FOLDER}/"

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
    held: tuple[Held, ...]
    quarantined: int


def overview(store: Store, caller: Caller) -> Overview:
    with store.reading() as db:
        outbox, projects = plan_outbox(store), Projects(db)
        states = [_state(db, s, projects, len(outbox.changes.get(s.seq, ()))) for s in list_stores(db)]
        if own := repository_of(db, caller.project(store)):
            states.append(_state(db, own, projects, db.execute(_CHANGED, (own.seq,)).get))
    quarantined = sum(held.is_quarantined for held in outbox.held)
    if caller.is_agent:
        states = [replace(state, shared=state.shared.without_url(), projects=(), refused=()) for state in states]
    return Overview(tuple(states), () if caller.is_agent else tuple(outbox.held), quarantined)


def _state(db: Database, shared: SharedStore, projects: Projects, to_send: int) -> StoreState:
    remotes = tuple(projects.remote_of(projects.marked(mark) or 0) or mark for mark in shared.only_projects)
    notes, waiting = (db.execute(sql, (shared.seq,)).get for sql in (_NOTES, _WAITING))
    return StoreState(shared, remotes, notes, to_send, waiting, tuple(refusals_of(db, shared.seq)))
