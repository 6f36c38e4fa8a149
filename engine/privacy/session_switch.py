"""Takes a session off the record from outside it."""

from hardwon.engine.faults import HardwonError
from hardwon.engine.forget.choosing import by_session
from hardwon.engine.privacy.off_record import OFF, SessionMarks
from hardwon.engine.reads.caller import Caller
from hardwon.engine.store.audit import audit
from hardwon.engine.store.store import Store
from hardwon.engine.text import one_line

# That of a UUID, which every client's ids are or end with.
_WHOLE_ID_LENGTH = 36


def pause_session(store: Store, caller: Caller, prefix: str) -> str:
    """Return the session's whole id. One that no hook has reported must be given whole."""
    caller.require_person("take a session off the record")
    session = by_session(store, prefix).session or ""
    with store.writing() as db:
        is_known = db.execute("SELECT 1 FROM sessions WHERE session = ? LIMIT 1", (session,)).get
        if not is_known and len(session) < _WHOLE_ID_LENGTH:
            raise HardwonError(f"No known session starts with {one_line(prefix, 40)!r}. Give its whole id.")
        SessionMarks(store.home).add(session, OFF)
        audit(db, caller.actor, "pause", caller.project(store))
    return session
