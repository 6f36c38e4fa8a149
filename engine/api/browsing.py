"""Sessions as the console pages through them. It loads no search, so the first frame can use it."""

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.memories.events import events_by_id
from hardwon.engine.sessions.browsing import (
    AT_WORK,
    Passage,
    SessionEnding,
    find_in_session,
    is_any_at_work,
    last_at_work,
    session_endings,
    session_passages,
)
from hardwon.engine.sessions.reading import session_events, sessions_by_id
from hardwon.engine.sessions.records import SessionRecord

__all__ = ["AT_WORK", "Passage", "SessionEnding", "SessionPages", "SessionRecord"]


class SessionPages(Subject):
    endings = bound(session_endings)
    last_at_work = bound(last_at_work)
    is_any_at_work = bound(is_any_at_work)
    records = bound(sessions_by_id)
    passages = bound(session_passages)
    events = bound(events_by_id)
    all_events = bound(session_events)
    find = bound(find_in_session)
