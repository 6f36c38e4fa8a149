"""Sessions: each conversation with an agent, what it was asked, what it did and where it stopped."""

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.base.dates import parse_moment
from hardwon.engine.search.session_text import session_summary
from hardwon.engine.search.sessions import RankedSession, rank_sessions
from hardwon.engine.sessions.filters import SessionFilter
from hardwon.engine.sessions.outline import CheckResult
from hardwon.engine.sessions.reading import (
    find_named_session,
    list_sessions,
    load_session,
    resolve_session,
    session_events,
    sessions_by_id,
)
from hardwon.engine.sessions.records import SessionChain, SessionFile, SessionRecord

__all__ = [
    "CheckResult",
    "RankedSession",
    "SessionChain",
    "SessionFile",
    "SessionFilter",
    "SessionRecord",
    "Sessions",
    "parse_moment",
    "session_summary",
]


class Sessions(Subject):
    newest = bound(list_sessions)
    rank = bound(rank_sessions)
    by_id = bound(sessions_by_id)
    find = bound(load_session)
    find_named = bound(find_named_session)
    complete_id = bound(resolve_session)
    events = bound(session_events)
