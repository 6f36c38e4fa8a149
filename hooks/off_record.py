"""Decides whether a payload's session is off the record, and what follows from that."""

from __future__ import annotations

from typing import Any

from hardwon.engine.base.calls import Call, Prompt, SessionStart
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.home import Home, is_switched_off
from hardwon.engine.clients import daemons
from hardwon.engine.clients.forks import may_be_fork, parent_session
from hardwon.engine.clients.words import asks_off_record
from hardwon.engine.privacy.off_record import NO_IMPORT, OFF, UNKNOWN_PARENT, SessionMarks
from hardwon.engine.store.store import Store
from hardwon.engine.worktree.unobserved import follow_off_the_record

_PATIENCE_SECONDS = 0.2
# Pi's extension shows the person a reply that begins with this word.
_LEAD = "Hardwon:"
CONFIRMATION = f"{_LEAD} this session is off the record. Nothing more of it is stored, and nothing is recalled."


def why_off(home: Home, client: str, payload: dict[str, Any], calls: list[Call]) -> str | None:
    """Return the mark that keeps these calls out, or None if they are to be recorded."""
    marks, session = SessionMarks(home), calls[0].origin.session
    if marks.has(session, OFF) or _is_asked(calls):
        return OFF
    inherited = _inherit(marks, client, payload, session) if marks.exist() else None
    if inherited != OFF and is_switched_off():
        return NO_IMPORT
    return inherited


def notice(home: Home, client: str, payload: dict[str, Any], calls: list[Call], mark: str | None) -> str:
    """Return what to tell the person: when they ask, and whenever a session starts off the record unasked."""
    is_start = any(isinstance(call, SessionStart) for call in calls)
    if mark == OFF:
        is_new = not SessionMarks(home).has(calls[0].origin.session, OFF)
        # Kimi Code shows nothing but the reply to a prompt, so it could not be told at a start.
        is_only_chance = client == "kimi" and isinstance(calls[0], Prompt)
        return CONFIRMATION if is_start or is_new or is_only_chance or _is_asked(calls) else ""
    if not is_start:
        return ""
    if (mark == NO_IMPORT or daemons.is_daemon_off(home, client)) and daemons.runs_in_daemon(client, payload):
        daemons.note_daemon(home, client, is_off=mark == NO_IMPORT)
        if mark == NO_IMPORT:
            return " ".join((_LEAD, *daemons.daemon_warning(client)))
    return ""


def withhold_changes(home: Home, calls: list[Call]) -> None:
    """Keep what these calls wrote in the working tree out of the edits that are recorded later."""
    store = Store(home, busy_timeout=_PATIENCE_SECONDS)
    try:
        for call in calls:
            follow_off_the_record(store, call)
    except ConfigError:
        pass  # Nothing is captured there either.
    finally:
        store.close()


def _is_asked(calls: list[Call]) -> bool:
    return any(isinstance(call, Prompt) and asks_off_record(call.text) for call in calls)


def _inherit(marks: SessionMarks, client: str, payload: dict[str, Any], session: str) -> str | None:
    """A fork knows all that its parent said, so it takes its parent's mark."""
    if not (may_be_fork(client, payload) or marks.has(session, UNKNOWN_PARENT)):
        return None
    parent = parent_session(client, payload, marks.strongest)
    if parent is None:
        return UNKNOWN_PARENT
    mark = marks.strongest(parent)
    if mark == NO_IMPORT:
        marks.add(session, NO_IMPORT)
    if mark == OFF:
        return OFF
    marks.remove(session, UNKNOWN_PARENT)
    return None
