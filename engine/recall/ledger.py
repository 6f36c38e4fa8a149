"""The ledger of recalls, which is also what limits them."""

from __future__ import annotations

from hardwon.engine.chains.table import REJECTED_CHAINS
from hardwon.engine.quick import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.engine.chains.state import Chain
    from hardwon.engine.sources.calls import Origin
    from hardwon.engine.store.events import Event
    from hardwon.engine.store.store import Database

MAX_RECALLS = 5


def note_compaction(db: Database, origin: Origin) -> None:
    db.execute(
        "INSERT INTO compactions VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET at = max(at, excluded.at)",
        (origin.session, origin.agent, origin.at),
    )


class Listener:
    """One agent, since its last compaction. Use it under the write lock, so that hooks take turns."""

    def __init__(self, db: Database, origin: Origin) -> None:
        self._db = db
        self._origin = origin
        who = (origin.session, origin.agent)
        self._since: int = db.execute("SELECT at FROM compactions WHERE session = ? AND agent = ?", who).get or 0
        sql = "SELECT chain, reason FROM recalls WHERE session = ? AND agent = ? AND at > ?"
        self._told = db.execute(sql, (*who, self._since)).fetchall()
        self._rejected = {chain for (chain,) in db.execute(REJECTED_CHAINS)}

    def may_hear(self, chain: Chain) -> bool:
        """Whether the person has rejected neither the chain nor anything that it rests on."""
        return chain.id not in self._rejected and chain.heir_of not in self._rejected

    @property
    def has_room(self) -> bool:
        return len(self._told) < MAX_RECALLS

    def saw(self, viewer: str, at: int) -> bool:
        """Whether this agent was there, and still remembers."""
        return viewer == f"{self._origin.session}/{self._origin.agent}" and at > self._since

    def was_told(self, chain: str, *, of_repeat: bool = False) -> bool:
        return any(told == chain and (reason == "repeat") == of_repeat for told, reason in self._told)

    def tell(self, event: Event, chain: str, reason: str, summary: str, text: str) -> str:
        origin = self._origin
        who = (origin.session, origin.agent)
        self._db.execute(
            "INSERT OR IGNORE INTO recalls (id, project, at, session, agent, event, chain, reason, summary, "
            "text) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                digest("recall", event.id),
                event.project,
                origin.at,
                *who,
                event.seq,
                chain,
                reason,
                summary,
                text,
            ),
        )
        return text
