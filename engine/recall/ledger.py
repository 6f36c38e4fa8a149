"""The ledger of recalls, which is also what limits them."""

from __future__ import annotations

from hardwon.engine.base.calls import Origin
from hardwon.engine.base.durations import MINUTE
from hardwon.engine.base.events import Event
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.json_text import to_json
from hardwon.engine.recall.framing import Told
from hardwon.engine.store.database import AMONG, Database

MAX_RECALLS = 5
# Claude Code reports a compaction again just after the report that was answered, and so does its transcript.
_ECHO_MS = MINUTE


def note_compaction(db: Database, origin: Origin, *, is_answered: bool = False) -> None:
    """`is_answered` where the reply to this very report can carry the brief."""
    echo = "SELECT 1 FROM listeners WHERE id = ? AND compacted AND ? - briefed_at < ?"
    if is_answered or origin.agent or not db.execute(echo, (_id_of(origin), origin.at, _ECHO_MS)).get:
        db.execute(
            "INSERT INTO compactions VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET at = max(at, excluded.at)",
            (origin.session, origin.agent, origin.at),
        )


def _id_of(origin: Origin) -> str:
    return digest("listener", origin.session)


class Listener:
    """One agent, since its last compaction. Tell it things under the write lock, so that hooks take turns."""

    def __init__(self, db: Database, origin: Origin) -> None:
        self._db = db
        self.origin = origin
        who = (origin.session, origin.agent)
        self.since: int = db.execute("SELECT at FROM compactions WHERE session = ? AND agent = ?", who).get or 0
        sql = "SELECT chain, reason FROM recalls WHERE session = ? AND agent = ? AND at > ? AND chain IS NOT NULL"
        self._told = db.execute(sql, (*who, self.since)).fetchall()

    @property
    def has_room(self) -> bool:
        return len(self._told) < MAX_RECALLS

    def saw(self, viewer: str, at: int) -> bool:
        """Whether this agent was there, and still remembers."""
        return viewer == f"{self.origin.session}/{self.origin.agent}" and at > self.since

    def was_told(self, chain: str, *, of_repeat: bool = False) -> bool:
        return any(told == chain and (reason == "repeat") == of_repeat for told, reason in self._told)

    def heard_of(self) -> set[str]:
        """Return the ids of what briefs and prompts have quoted to this agent."""
        sql = (
            "SELECT memory FROM recalls JOIN recall_quotes ON recall = seq WHERE session = ? AND agent = ? AND at >= ?"
        )
        return {memory for (memory,) in self._db.execute(sql, (self.origin.session, self.origin.agent, self.since))}

    @property
    def briefed_at(self) -> int | None:
        """0 while the first brief is owed, and None for a session whose start was never seen."""
        at: int | None = self._db.execute("SELECT briefed_at FROM listeners WHERE id = ?", (_id_of(self.origin),)).get
        return at

    @property
    def needs_brief(self) -> bool:
        return not self.origin.agent and (self.briefed_at or -1) < self.since

    def owe_brief(self) -> None:
        self._db.execute("INSERT OR IGNORE INTO listeners VALUES (?, 0, 0)", (_id_of(self.origin),))

    def note_briefed(self, *, compacted: bool) -> None:
        values = (_id_of(self.origin), max(self.origin.at, self.since), compacted)
        self._db.execute("INSERT OR REPLACE INTO listeners VALUES (?, ?, ?)", values)

    def tell(self, event: Event, chain: str, reason: str, summary: str, text: str) -> str | None:
        """Enter a recall of a chain. Return its text, unless it has to wait for the session's next prompt."""
        seq = self._enter(digest("recall", event.id), event.project, event.seq, chain, reason, summary, text)
        if self.origin.hears:
            return text
        if seq:
            self._db.execute("INSERT INTO held_recalls VALUES (?)", (seq,))
        return None

    def give(self, project: int, told: Told) -> str:
        """Enter a recall that follows no event, and return its text."""
        origin = self.origin
        name = digest("recall", origin.session, origin.agent, str(origin.at), told.reason, *told.quoted)
        if seq := self._enter(name, project, None, None, told.reason, told.summary, told.text):
            self._db.executemany("INSERT OR IGNORE INTO recall_quotes VALUES (?, ?)", [(seq, m) for m in told.quoted])
        return told.text

    def _enter(self, name: str, project: int, event: int | None, chain: str | None, *words: str) -> int | None:
        seq: int | None = self._db.execute(
            "INSERT OR IGNORE INTO recalls (id, project, at, session, agent, event, chain, reason, summary, text) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING seq",
            (name, project, self.origin.at, self.origin.session, self.origin.agent, event, chain, *words),
        ).get
        return seq


def recalls_quoting(db: Database, memories: set[str]) -> set[str]:
    """Return the ids of the briefs and other recalls that hold words of these notes, chains or events."""
    sql = f"SELECT id FROM recall_quotes JOIN recalls ON recall = seq WHERE memory {AMONG}"
    return {recall for (recall,) in db.execute(sql, (to_json(list(memories)),))}
