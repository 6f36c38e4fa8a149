"""What an agent may see, as SQL conditions. Recall, search and every other read apply these."""

from hardwon.engine.base.chains import Chain
from hardwon.engine.base.hashing import digest
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.store.database import Database, sql_literal

REJECTED_CHAINS = "SELECT chain FROM rejections CROSS JOIN chain_events USING (event)"
# A chain that took another's resolution shares its rejection.
CHAIN_IS_REJECTED = (
    f"(EXISTS (SELECT 1 FROM rejections) AND (chains.id IN ({REJECTED_CHAINS}) "
    f"OR coalesce(chains.state ->> 'heir_of', '') IN ({REJECTED_CHAINS})))"
)
EVENT_IS_REJECTED = "(events.id IN (SELECT memory FROM rejections))"


def notes_reaching(project: int | None, platforms: list[str]) -> str:
    """Return the SQL condition for the notes whose reach covers a project, whatever their status."""
    scopes = ", ".join([str(project or 0), *(sql_literal(name.casefold()) for name in platforms)])
    scoped = f"EXISTS (SELECT 1 FROM note_scopes WHERE note = notes.seq AND scope IN ({scopes}))"
    return f"(notes.reach = 'general' OR {scoped})"


def notes_nearby(project: int | None, reached: str) -> str:
    """Return the SQL condition for the notes that were written in a project, or meet the one for reaching it."""
    return f"(notes.project IS {project or 0:d} OR {reached})"


class AgentVisibility:
    """What an agent at the gate's place may see. Each method returns an SQL condition for the table of its name."""

    def __init__(self, db: Database, gate: Gate, project: int | None) -> None:
        self.db = db
        self.gate = gate
        self.project = project or 0

    def events(self) -> str:
        text = "concat_ws(' ', events.path, events.headline, events.command, events.detail, events.body)"
        allowed = self.allowed_by_policy(f"{text}, events.path, events.command")
        return f"{self._in_own_project('events')} AND NOT {EVENT_IS_REJECTED} AND {allowed}"

    def chains(self) -> str:
        allowed = self.allowed_by_policy("chains.state")
        if allowed not in ("0", "1"):
            parts = (
                "chain_events AS link CROSS JOIN events AS part ON part.seq = link.event WHERE link.chain = chains.id"
            )
            sound = self.allowed_by_policy("'', part.path, part.command")
            allowed += f" AND NOT EXISTS (SELECT 1 FROM {parts} AND NOT ({sound}))"
        return (
            f"chains.status IS NOT NULL AND {self._in_own_project('chains')} AND NOT {CHAIN_IS_REJECTED} AND {allowed}"
        )

    def session_spans(self) -> str:
        return f"{self._in_own_project('session_spans')} AND {self.allowed_by_policy('session_spans.branch')}"

    def shows_chain(self, chain: Chain) -> bool:
        return bool(self.db.execute(f"SELECT 1 FROM chains WHERE id = ? AND +({self.chains()})", (chain.id,)).get)

    def recalls(self) -> str:
        """Only those of a chain: a brief quotes many memories, any of which may since have been withheld."""
        sound = f"recalls.chain IS NOT NULL AND recalls.chain NOT IN ({REJECTED_CHAINS})"
        return f"{self._in_own_project('recalls')} AND {sound} AND {self.allowed_by_policy('recalls.text')}"

    def notes(self) -> str:
        return f"{self.notes_before_policy()} AND {self.allowed_by_policy('notes.content')}"

    def notes_before_policy(self) -> str:
        """The cheap part of `notes`, for narrowing down the rows that the whole of it is then asked of."""
        return f"notes.status = 'active' AND {notes_reaching(self.project, self.gate.settings['platforms'])}"

    def allowed_by_policy(self, arguments: str) -> str:
        """Return SQL that calls `Gate.withholds`."""
        gate, db = self.gate, self.db
        if gate.is_place_denied:
            return "0"
        if not gate.policy.withholds_anything:
            return "1"
        # SQLite refuses to redefine a function while any statement is running.
        name = "withheld_" + digest(gate.place.root, repr(gate.settings))
        if not db.execute("SELECT 1 FROM pragma_function_list WHERE name = ?", (name,)).fetchall():
            db.create_scalar_function(name, lambda *values: gate.withholds(*map(str, values)), deterministic=True)
        return f"NOT {name}({arguments})"

    def _in_own_project(self, table: str) -> str:
        return f"{table}.project = {self.project:d}" if self.project else "0"
