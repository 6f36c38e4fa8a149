"""Tells an agent when its edit repeats a dead end of its open problem."""

from __future__ import annotations

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.calls import Origin
from hardwon.engine.base.chains import Chain, ChainError
from hardwon.engine.base.events import Event
from hardwon.engine.chains.queries import chains_with, chains_with_error, waiting_chains
from hardwon.engine.chains.relevance import is_part_of, is_related
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.recall.ledger import Listener
from hardwon.engine.recall.wording import format_repeat
from hardwon.engine.store.database import Database


def recall_repeat(db: Database, event: Event, origin: Origin, gate: Gate) -> str | None:
    waiting = [chain for chain in waiting_chains(db, event) if chain.status] if event.key else []
    unresolved = [error for chain in waiting for error in chain.unresolved_errors if not error.routine]
    if not unresolved:
        return None
    repeat = _failed_before(db, event, unresolved)
    if repeat is None:
        return None
    chain, error, at = repeat
    listener = Listener(db, gate, origin)
    is_shown = AgentVisibility(db, gate, event.project).shows_chain(chain)
    if not (is_shown and listener.has_room) or listener.was_told(chain.id, of_repeat=True):
        return None
    return listener.tell(event, chain.id, format_repeat(chain, error, event, at, gate))


def _failed_before(db: Database, event: Event, unresolved: list[ChainError]) -> tuple[Chain, str, int] | None:
    for chain in chains_with(db, event.project, f"edit:{event.key}"):
        mark = chain.failed_edits[event.key]
        for error in chain.errors:
            # To be made again in the same worktree, an edit must have been taken back, even if no run has shown that.
            is_dead_end = mark in error.taken_back or (
                chain.waiting and chain.worktree == event.worktree and any(last == mark for _, last in error.tried)
            )
            # An edit that led nowhere once may still have been part of another fix.
            histories = chains_with_error(db, event.project, error)
            is_needed = any(
                is_part_of(event.path, event.body, fix) for past, own in histories for fix in past.fixes_of(own)
            )
            is_aimed = is_related(error, event.path, event.body) and any(map(error.is_same, unresolved))
            if is_dead_end and is_aimed and not is_needed:
                return chain, error.text, chain.marks[mark].at
    return None
