"""Narrows sessions, events and chains by time, client, session, branch and file."""

from dataclasses import dataclass
from datetime import datetime

from hardwon.engine.sessions.ownership import belongs_to, owner_sql
from hardwon.engine.store.database import sql_literal


@dataclass(frozen=True, slots=True)
class SessionFilter:
    """What is None or empty narrows nothing. Each method returns an SQL condition for the table of its name."""

    since: datetime | None = None
    # The first moment that is left out.
    until: datetime | None = None
    client: str = ""
    # A whole id, as `resolve_session` gives it.
    session: str = ""
    branch: str = ""
    # A file or a folder that was edited, from the project's root.
    path: str = ""

    def __bool__(self) -> bool:
        return self != SessionFilter()

    def events(self) -> str:
        conditions = self._when_and_who("events", "at", "at")
        if self.path:
            conditions.append(self._is_at_path("events"))
        return " AND ".join(conditions)

    def chains(self) -> str:
        """A chain passes if any of its runs and changes does."""
        if not self:
            return "1"
        parts = "chain_events CROSS JOIN events ON events.seq = chain_events.event WHERE chain_events.chain = chains.id"
        return f"EXISTS (SELECT 1 FROM {parts} AND {self.events()})"

    def session_spans(self) -> str:
        """A session passes if any of its spans does."""
        conditions = self._when_and_who("session_spans", "started_at", "ended_at")
        its_events = (
            "SELECT 1 FROM events AS own INDEXED BY events_by_session WHERE own.session = session_spans.session"
        )
        if self.since and self.until:
            # One that was resumed a week later was not at work on the days between.
            period = f"own.at >= {_stored(self.since)} AND own.at < {_stored(self.until)}"
            conditions.append(f"EXISTS ({its_events} AND {period})")
        if self.path:
            is_edit = "own.kind = 'edit' AND own.project = session_spans.project"
            conditions.append(f"EXISTS ({its_events} AND {is_edit} AND {self._is_at_path('own')})")
        return " AND ".join(conditions)

    def candidates(self, visible_spans: str) -> str | None:
        """Return a query for the ids of at least the sessions that pass, if an index can answer one."""
        if self.session:
            return f"SELECT {sql_literal(self.session)}"
        if self.path:
            edits = "events INDEXED BY edits_by_path WHERE kind = 'edit' AND project IN (SELECT seq FROM projects)"
            return f"SELECT {owner_sql()} FROM {edits} AND {self._is_at_path('events')}"
        if self.branch:
            return f"SELECT owner FROM session_spans WHERE {visible_spans} AND branch = {sql_literal(self.branch)}"
        return None

    def _when_and_who(self, table: str, start: str, end: str) -> list[str]:
        conditions = ["1"]
        if self.since:
            conditions.append(f"{table}.{end} >= {_stored(self.since)}")
        if self.until:
            conditions.append(f"{table}.{start} < {_stored(self.until)}")
        if self.client:
            conditions.append(f"{table}.client = {sql_literal(self.client)}")
        if self.session:
            conditions.append(belongs_to(self.session, f"{table}.session"))
        if self.branch:
            conditions.append(f"{table}.branch = {sql_literal(self.branch)}")
        return conditions

    def _is_at_path(self, table: str) -> str:
        """A range, so that an index serves. `0` is the character after `/`."""
        path = self.path.rstrip("/")
        itself, start, end = map(sql_literal, (path, f"{path}/", f"{path}0"))
        in_range = f"{table}.path >= {itself} AND {table}.path < {end}"
        return f"({in_range} AND ({table}.path = {itself} OR {table}.path >= {start}))"


NO_FILTER = SessionFilter()


def _stored(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)
