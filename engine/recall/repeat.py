"""Tells an agent when its edit repeats one that already failed, or was reverted, for its open problem."""

from __future__ import annotations

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.calls import Origin
from hardwon.engine.base.chains import Chain, ChainError
from hardwon.engine.base.events import Event
from hardwon.engine.chains.queries import chains_with, waiting_chains
from hardwon.engine.diffs.hunks import substance
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.recall.framing import RecallMessage
from hardwon.engine.recall.ledger import Listener
from hardwon.engine.recall.wording import format_repeat
from hardwon.engine.store.database import Database


def recall_repeat(db: Database, event: Event, origin: Origin, gate: Gate) -> str | None:
    waiting = [chain for chain in waiting_chains(db, event) if chain.status] if event.key else []
    standing = [error for chain in waiting for error in chain.unresolved_errors if not error.routine]
    if not standing:
        return None
    repeat = _failed_before(db, event, standing) or _reverted_before(event, waiting)
    if repeat is None:
        return None
    chain, error, at, was_reverted = repeat
    listener = Listener(db, gate, origin)
    is_shown = AgentVisibility(db, gate, event.project).shows_chain(chain)
    if not (is_shown and listener.has_room) or listener.was_told(chain.id, of_repeat=True):
        return None
    summary, text = format_repeat(chain, error, event, at, gate, was_reverted=was_reverted)
    return listener.tell(event, chain.id, RecallMessage("repeat", summary, text, []))


def _failed_before(db: Database, event: Event, standing: list[ChainError]) -> tuple[Chain, str, int, bool] | None:
    for chain in chains_with(db, event.project, f"edit:{event.key}"):
        mark = chain.failed_edits[event.key]
        for error in chain.errors:
            fix = chain.fix_of(error)
            # An edit that was not enough alone may still have been part of the fix.
            is_needed = fix is not None and _is_part_of(event, fix.files)
            outlived = any(last == mark for _, last in error.tried)
            if outlived and not is_needed and any(map(error.is_same, standing)):
                return chain, error.text, chain.marks[mark].at, False
    return None


def _reverted_before(event: Event, waiting: list[Chain]) -> tuple[Chain, str, int, bool] | None:
    for chain in waiting:
        for error in chain.unresolved_errors:
            fix = chain.fix_of(error)
            if fix is not None and chain.status == "reverted" and _is_part_of(event, fix.files):
                undone = [mark.at for mark in chain.marks if mark.role == "undone"]
                return chain, error.text, undone[-1] if undone else chain.last_at, True
    return None


def _is_part_of(edit: Event, files: dict[str, str]) -> bool:
    changed = set(substance(edit.body))
    return bool(changed) and changed <= set(substance(files.get(edit.path, "")))
