"""How far the curator has come, under keyed hashes."""

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.hashing import digest
from hardwon.engine.memories.waiting_proposals import CURATOR
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.store.proposals import save_curator_position
from hardwon.engine.store.store import Store

# It grows with every event, session and change to a note, so a sync that found nothing has nothing to look over.
_CHANGES = """
SELECT (SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = 'events') + (SELECT ifnull(max(seq), 0) FROM audit)
    + (SELECT ifnull(max(started_at), 0) FROM sessions)
"""


class CuratorProgress:
    """Works for one project, which it reads as an agent does."""

    def __init__(self, store: Store, caller: Caller) -> None:
        self.store = store
        self.agent = caller.as_agent()
        self.project = self.agent.project(store) or 0
        self.gate = Gate(store.home, caller.place)
        self.settings = self.gate.settings

    def mark(self, *parts: str) -> str:
        return digest(CURATOR, *parts, key=self.store.home.key)

    def position(self, mark: str) -> int:
        with self.store.reading() as db:
            position: int = db.execute("SELECT position FROM curated WHERE mark = ?", (mark,)).get or 0
        return position

    def advance(self, mark: str, position: int = 1, note: str | None = None) -> None:
        with self.store.writing() as db:
            save_curator_position(db, mark, position, note)

    def consolidation(self) -> tuple[str, int]:
        """Return the mark of the project's consolidation, and the position that one made now would reach."""
        with self.store.reading() as db:
            return self.mark("consolidated", str(self.project)), db.execute(_CHANGES).get

    def is_consolidation_due(self) -> bool:
        """Whether one that nobody asked for could have anything to do. A local model may have questions left."""
        if not (self.project and self.settings["curator.background"]):
            return False
        mark, changes = self.consolidation()
        return self.settings["models.chat"].startswith("ollama:") or self.position(mark) < changes
