"""Reads a project's sessions, and what happened in one."""

from collections.abc import Sequence
from dataclasses import dataclass

from hardwon.engine.base.events import Event
from hardwon.engine.curator.proposer import Proposer
from hardwon.engine.store.database import rows
from hardwon.engine.store.events import select_events

# A session that is longer is curated by its end.
_MOST_EVENTS = 5_000


@dataclass(frozen=True, slots=True)
class Session:
    id: str
    first_at: int
    last_at: int
    # The number of its newest event, which a resumed session moves on.
    newest: int


def list_sessions(proposer: Proposer, since: int) -> list[Session]:
    """Return what the project's sessions have done since then, the one that ended first coming first."""
    sql = (
        "SELECT session, min(at), max(at), max(seq) FROM events WHERE project = ? AND at >= ? AND session != '' "
        "AND kind IN ('command', 'edit', 'turn') GROUP BY session ORDER BY 3"
    )
    with proposer.store.reading() as db:
        return [Session(*row) for row in rows(db, sql, proposer.project, since)]


def events_of(proposer: Proposer, session: Session, after: int) -> Sequence[Event]:
    """Return its events after the one numbered `after`. Words that were kept earlier count only while that is on."""
    kinds = "'command', 'edit'" + ", 'turn'" * proposer.settings["sources.conversations"]
    clause = (
        f"at BETWEEN ? AND ? AND session = ? AND +seq BETWEEN ? AND ? AND +kind IN ({kinds}) "
        "AND NOT (kind = 'turn' AND instr(detail, '\"role\":')) "
        f"AND {proposer.agent.visible_events(proposer.store)} ORDER BY at DESC, seq DESC LIMIT {_MOST_EVENTS}"
    )
    with proposer.store.reading() as db:
        return select_events(db, clause, session.first_at, session.last_at, session.id, after + 1, session.newest)[::-1]
