"""Pauses and resumes capture and recall, for the machine or for one project."""

from typing import Any

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import now
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import write_private
from hardwon.engine.base.text import one_line, to_json
from hardwon.engine.memories.lookup import find_session
from hardwon.engine.privacy.off_record import OFF, SessionFlags
from hardwon.engine.privacy.pauses import pauses_file, pauses_of, periods, project_hashes, read_pauses, ticks
from hardwon.engine.store.audit import audit
from hardwon.engine.store.store import Store
from hardwon.engine.worktree.unobserved import end_pause

# That of a UUID, which every client's ids are or end with.
_WHOLE_ID_LENGTH = 36


def pause(store: Store, caller: Caller, *, project_only: bool) -> None:
    caller.require_person("pause capture")
    traits = project_hashes(store.home, caller.place) if project_only else None
    with store.writing() as db:
        lasting = [pause for pause in pauses_of(store.home, caller.place) if pause["to"] is None]
        if any((pause["traits"] is None) == (traits is None) for pause in lasting):
            return
        _save(store, [*read_pauses(store.home), {"from": now(), "to": None, "traits": traits, "ticks": ticks()}])
        audit(db, caller.actor, "pause", caller.project(store) if project_only else None)


def resume(store: Store, caller: Caller, *, project_only: bool) -> None:
    """End this project's pause and, unless `project_only`, the machine's."""
    caller.require_person("resume capture")
    with store.writing() as db:
        ending = [
            pause
            for pause in pauses_of(store.home, caller.place)
            if pause["to"] is None and not (project_only and pause["traits"] is None)
        ]
        if ending:
            covered = [
                {"from": start, "to": end, "traits": pause["traits"]}
                for pause in ending
                for start, end in periods(pause, now())
            ]
            _save(store, [pause for pause in read_pauses(store.home) if pause not in ending] + covered)
        for ended in ending:
            audit(db, caller.actor, "resume", caller.project(store) if ended["traits"] else None)
    if ending:
        project = (caller.project(store) or 0) if all(ended["traits"] for ended in ending) else None
        end_pause(store, caller.place.root, project, min(period["from"] for period in covered))


def _save(store: Store, pauses: list[dict[str, Any]]) -> None:
    write_private(pauses_file(store.home), to_json({"pauses": pauses}).encode())


def pause_session(store: Store, caller: Caller, prefix: str) -> str:
    """Return the session's whole id. One that no hook has reported must be given whole."""
    caller.require_person("take a session off the record")
    session = find_session(store, prefix)
    with store.writing() as db:
        is_known = db.execute("SELECT 1 FROM sessions WHERE session = ? LIMIT 1", (session,)).get
        if not is_known and len(session) < _WHOLE_ID_LENGTH:
            raise HardwonError(f"No known session starts with {one_line(prefix, 40)!r}. Give its whole id.")
        SessionFlags(store.home).add(session, OFF)
        audit(db, caller.actor, "pause", caller.project(store))
    return session
