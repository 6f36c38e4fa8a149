"""The ledger of recalls, which is also what limits them."""

from __future__ import annotations

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.calls import Origin
from hardwon.engine.base.clock import MINUTE
from hardwon.engine.base.events import Event
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.text import to_json
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.recall.framing import RecallMessage
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows
from hardwon.engine.store.recalls import (
    add_listener,
    add_quotes,
    delete_recall,
    hold_recall,
    insert_recall,
    release_recall,
    save_briefing,
    save_compaction,
)

MAX_RECALLS = 5
# Claude Code reports a compaction again just after the report that was answered, and so does its transcript.
_ECHO_MS = MINUTE
_HELD = "FROM recalls WHERE session = ? AND seq IN held_recalls"


class Listener:
    """One agent, since its last compaction. Tell it things under the write lock, so that hooks take turns."""

    def __init__(self, db: Database, gate: Gate, origin: Origin) -> None:
        self._db = db
        self._gate = gate
        self.origin = origin
        self.session, self.agent = gate.clean_id(origin.session), gate.clean_id(origin.agent)
        self._id = digest("listener", self.session)
        who = (self.session, self.agent)
        self.since: int = db.execute("SELECT at FROM compactions WHERE session = ? AND agent = ?", who).get or 0
        sql = "SELECT chain, reason FROM recalls WHERE session = ? AND agent = ? AND at > ? AND chain IS NOT NULL"
        self._told = db.execute(sql, (*who, self.since)).fetchall()

    @property
    def has_room(self) -> bool:
        return len(self._told) < MAX_RECALLS

    def saw(self, observer: str, at: int) -> bool:
        """Whether this agent was there, and still remembers."""
        return observer == f"{self.session}/{self.agent}" and at > self.since

    def was_told(self, chain: str, *, of_repeat: bool = False) -> bool:
        return any(told == chain and (reason == "repeat") == of_repeat for told, reason in self._told)

    def quoted_ids(self, reason: str = "") -> set[str]:
        """Return the ids of what has been quoted to this agent; with `reason`, only by such recalls."""
        quotes = "recalls JOIN recall_quotes ON recall = seq"
        sql = f"SELECT memory FROM {quotes} WHERE session = ? AND agent = ? AND at >= ? AND ? IN ('', reason)"
        return {memory for (memory,) in self._db.execute(sql, (self.session, self.agent, self.since, reason))}

    @property
    def briefed_at(self) -> int | None:
        """0 while the first brief is due, and None for a session whose start was never seen."""
        at: int | None = self._db.execute("SELECT briefed_at FROM listeners WHERE id = ?", (self._id,)).get
        return at

    @property
    def needs_brief(self) -> bool:
        return not self.agent and (self.briefed_at or -1) < self.since

    def mark_brief_due(self) -> None:
        add_listener(self._db, self._id)

    def record_brief(self, *, compacted: bool) -> None:
        save_briefing(self._db, self._id, max(self.origin.at, self.since), followed_compaction=compacted)

    def record_compaction(self, *, is_answered: bool = False) -> None:
        """`is_answered` where the reply to this very report can carry the brief."""
        echo = "SELECT 1 FROM listeners WHERE id = ? AND compacted AND ? - briefed_at < ?"
        if is_answered or self.agent or not rows(self._db, echo, self._id, self.origin.at, _ECHO_MS):
            save_compaction(self._db, self.session, self.agent, self.origin.at)

    def tell(self, event: Event, chain: str | None, message: RecallMessage) -> str | None:
        """Record a recall that follows an event. Return its text, unless it must wait for the next prompt."""
        seq, text = self._record(digest("recall", event.id), event.project, message, event.seq, chain)
        if self.origin.reads_reply:
            return text
        if seq:
            hold_recall(self._db, seq)
        return None

    def give(self, project: int, message: RecallMessage, after: Event | None = None) -> str:
        """Record a recall that is never held back, and return its text."""
        recall_id = digest("recall", self.session, self.agent, str(self.origin.at), message.reason, *message.quoted)
        return self._record(recall_id, project, message, after.seq if after else None)[1]

    def _record(
        self, recall_id: str, project: int, message: RecallMessage, event: int | None = None, chain: str | None = None
    ) -> tuple[int | None, str]:
        text = self._gate.clean_recall(message.text)
        seq = insert_recall(
            self._db,
            recall_id,
            project=project,
            at=self.origin.at,
            session=self.session,
            agent=self.agent,
            event=event,
            chain=chain,
            reason=message.reason,
            summary=self._gate.clean(message.summary),
            text=text,
        )
        if seq:
            add_quotes(self._db, seq, message.quoted)
        return seq, text


def recalls_quoting(db: Database, memories: set[str]) -> set[str]:
    """Return the ids of the briefs and other recalls that hold words of these notes, chains or events."""
    sql = f"SELECT id FROM recall_quotes JOIN recalls ON recall = seq WHERE memory {IN_JSON_LIST}"
    return {recall for (recall,) in db.execute(sql, (to_json(list(memories)),))}


def has_held(db: Database, session: str) -> bool:
    return bool(db.execute(f"SELECT 1 {_HELD} LIMIT 1", (session,)).get)


def release_held(visibility: AgentVisibility, session: str) -> list[str]:
    """Return their texts, oldest first. One that may no longer be told never was, so it leaves the ledger."""
    db, texts = visibility.db, {}
    sql = f"SELECT seq, id, project, chain, reason = 'repeat', text {_HELD} ORDER BY seq LIMIT {MAX_RECALLS}"
    for seq, recall_id, project, chain, is_repeat, text in rows(db, sql, session):
        # A session that starts above several repositories meets failures in any of them.
        its = AgentVisibility(db, visibility.gate, project)
        is_sound = db.execute(f"SELECT 1 FROM recalls WHERE seq = ? AND {its.recalls()}", (seq,)).get
        if is_sound and (chain, is_repeat) not in texts:
            texts[chain, is_repeat] = text
            release_recall(db, seq)
        else:
            delete_recall(db, recall_id)
    return list(texts.values())
