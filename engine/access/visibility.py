"""What an agent may see, as SQL conditions. Recall, search and every other read apply these."""

from contextlib import suppress
from functools import cached_property

from hardwon.engine.base.chains import Chain
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.home import Home
from hardwon.engine.git.place import Place, superprojects
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.projects.identity import find_worktree
from hardwon.engine.store.database import Database, sql_literal

REJECTED_CHAINS = "SELECT chain FROM rejections CROSS JOIN chain_events USING (event)"
# Given a plain 0, SQLite refuses to plan a query that names its index.
NO_ROWS = "1 = 0"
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


def notes_by_parent(db: Database, home: Home, place: Place) -> list[tuple[Place, str]]:
    """Return each project that has `place` as a submodule, with the SQL condition for the notes that it passes down.

    Its own policy decides which. Its candidates stay with it, as its events do.
    """
    parents = []
    for parent in superprojects(place):
        with suppress(ConfigError):
            its = AgentVisibility(db, Gate(home, parent), find_worktree(db, parent)[0])
            reached = notes_reaching(its.project, its.gate.settings["platforms"])
            allowed = its.allowed_by_policy("notes.content")
            parents.append((parent, f"(notes.status IN ('active', 'superseded') AND {reached} AND {allowed})"))
    return parents


def or_inherited(own: str, parents: list[tuple[Place, str]]) -> str:
    return f"({' OR '.join([own, *(inherited for _, inherited in parents)])})"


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
        return f"notes.status = 'active' AND {or_inherited(self._own_notes(), self.parents)}"

    def root_of_notes(self) -> str:
        """Return SQL for the folder that a note's paths start from, which for an inherited one is its project's."""
        sources = [(self.gate.place, self._own_notes()), *self.parents]
        return f"CASE {' '.join(f'WHEN {notes} THEN {sql_literal(place.root)}' for place, notes in sources)} END"

    def _own_notes(self) -> str:
        return notes_reaching(self.project, self.gate.settings["platforms"])

    @cached_property
    def parents(self) -> list[tuple[Place, str]]:
        return notes_by_parent(self.db, self.gate.home, self.gate.place)

    def allowed_by_policy(self, arguments: str) -> str:
        """Return SQL that calls `Gate.withholds`."""
        gate, db = self.gate, self.db
        if gate.is_place_denied:
            return NO_ROWS
        if not gate.policy.withholds_anything:
            return "1"
        # SQLite refuses to redefine a function while any statement is running.
        name = "withheld_" + digest(gate.place.root, repr(gate.settings))
        if not db.execute("SELECT 1 FROM pragma_function_list WHERE name = ?", (name,)).fetchall():
            db.create_scalar_function(name, lambda *values: gate.withholds(*map(str, values)), deterministic=True)
        return f"NOT {name}({arguments})"

    def _in_own_project(self, table: str) -> str:
        return f"{table}.project = {self.project:d}" if self.project else NO_ROWS
