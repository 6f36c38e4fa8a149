"""Drafts candidates from sessions. Each event is read once, however often its session is resumed or ended."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import DAY, MINUTE, now
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import one_line, to_json
from hardwon.engine.curator.chat_model import exclusive_chat_model
from hardwon.engine.curator.lessons import propose_lessons
from hardwon.engine.curator.proposer import CuratorReport, Proposer
from hardwon.engine.curator.remarks import Remarks
from hardwon.engine.curator.sessions import Session, events_of, list_sessions
from hardwon.engine.curator.summaries import summarise
from hardwon.engine.curator.topics import Topic, read_topics
from hardwon.engine.store.database import IN_JSON_LIST, rows
from hardwon.engine.store.store import Store

IDLE_MS = 30 * MINUTE
# After a session or a sync, the curator leaves older history alone.
RECENT_MS = 7 * DAY
_STARTS = f"SELECT session, started_at FROM sessions WHERE project = ? AND session {IN_JSON_LIST}"


def curate(store: Store, caller: Caller, session: str = "") -> CuratorReport:
    """Curate what is new in every session of the caller's project, or in those whose id starts with `session`."""
    proposer = Proposer(store, caller)
    chosen = [found for found in list_sessions(proposer, 0) if found.id.startswith(session)]
    if session and not chosen:
        raise HardwonError(
            f"This project has no session {one_line(session, 40)!r}. `hardwon log --json` has their ids."
        )
    return _curate(proposer, chosen)


def curate_finished(store: Store, caller: Caller, ended: str = "") -> CuratorReport:
    """Curate the session that has `ended` or is being compacted, and recent ones that have fallen silent."""
    proposer, moment = Proposer(store, caller), now()
    if not proposer.settings["curator.background"]:
        return proposer.report
    ended = proposer.gate.clean_id(ended)
    recent = list_sessions(proposer, moment - RECENT_MS)
    due = [found for found in recent if found.id == ended or found.last_at < moment - IDLE_MS]
    # A session that began before the window is still read from its start.
    with store.reading() as db:
        starts = dict(rows(db, _STARTS, proposer.project, to_json([found.id for found in due])))
    return _curate(
        proposer, [replace(s, first_at=min(s.first_at, starts.get(s.id, s.first_at))) for s in due], unasked=True
    )


def curate_history(store: Store, caller: Caller) -> None:
    """Curate all that an import has brought, by rules alone: a model would take hours over it, or cost money."""
    proposer = Proposer(store, caller)
    if proposer.settings["curator.background"]:
        topics, remarks = cache(lambda: read_topics(store, proposer.agent)), Remarks(proposer)
        with proposer.reporting():
            for session in list_sessions(proposer, 0):
                _by_rules(proposer, session, topics, remarks)


def _curate(proposer: Proposer, sessions: list[Session], *, unasked: bool = False) -> CuratorReport:
    topics = cache(lambda: read_topics(proposer.store, proposer.agent))
    curated, remarks = set(), Remarks(proposer)
    with proposer.reporting():
        for session in sessions:
            if _by_rules(proposer, session, topics, remarks):
                curated.add(session.id)
        with exclusive_chat_model(proposer, unasked=unasked) as model:
            for session in reversed(sessions):
                if model and summarise(proposer, model, session):
                    curated.add(session.id)
    proposer.report.sessions = len(curated)
    return proposer.report


def _by_rules(proposer: Proposer, session: Session, topics: Callable[[], list[Topic]], remarks: Remarks) -> bool:
    mark = proposer.mark("session", str(proposer.project), session.id)
    done = proposer.position(mark)
    if done >= session.newest:
        return False
    events = events_of(proposer, session, done)
    sql = f"SELECT DISTINCT chain FROM chain_events WHERE event {IN_JSON_LIST}"
    with proposer.store.reading() as db:
        chains = {chain for (chain,) in rows(db, sql, to_json([event.seq for event in events]))}
    if chains:
        propose_lessons(proposer, topics(), chains)
    edited = {event.path for event in events if event.kind == "edit"}
    for turn in (event for event in events if event.kind == "turn" and not event.agent):
        remarks.propose(turn, edited)
    proposer.advance(mark, session.newest)
    return True
