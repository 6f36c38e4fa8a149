"""The read gate: who is asking, and which rows they may see."""

import os
import sys
from dataclasses import dataclass, replace

from hardwon.engine.faults import HardwonError
from hardwon.engine.projects.identity import find_project
from hardwon.engine.projects.place import Place, locate
from hardwon.engine.store.store import Store

_OWN_PROJECT_ONLY = "An agent reads only its own project. Ask the person to run this."
_MARKERS = (
    "AI_AGENT",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_SESSION_ID",
    "GEMINI_CLI",
    "PI_CODING_AGENT",
)


def agent_marker() -> str | None:
    """Return the variable that shows an agent to be running this process, if one is set."""
    # Editors also set CLAUDECODE in the person's own terminal.
    if os.environ.get("CLAUDECODE") and not (sys.stdin and sys.stdin.isatty()):
        return "CLAUDECODE"
    return next((name for name in _MARKERS if os.environ.get(name)), None)


@dataclass(frozen=True, slots=True)
class Caller:
    """Every read names one, and puts its conditions in the query itself."""

    place: Place
    is_agent: bool
    all_projects: bool = False

    @classmethod
    def at(cls, directory: str, *, is_agent: bool = False) -> "Caller":
        return cls(locate(directory), is_agent)

    def everywhere(self) -> "Caller":
        """Return this caller, reading every project."""
        if self.is_agent:
            raise HardwonError(_OWN_PROJECT_ONLY)
        return replace(self, all_projects=True)

    def elsewhere(self, store: Store, directory: str) -> "Caller":
        """Return this caller, reading the project of `directory`."""
        moved = replace(self, place=locate(directory))
        if self.is_agent and self.project(store) not in (None, moved.project(store)):
            raise HardwonError(_OWN_PROJECT_ONLY)
        return moved

    def project(self, store: Store) -> int | None:
        """Return the caller's project, or None while nothing is stored for it."""
        return find_project(store, self.place)

    def events(self, store: Store) -> str:
        """Return the SQL condition for the rows of `events` that this caller may see."""
        return self._own(store, "events")

    def chains(self, store: Store) -> str:
        """Return the SQL condition for the rows of `chains` that this caller may see."""
        return f"chains.status IS NOT NULL AND {self._own(store, 'chains')}"

    def recalls(self, store: Store) -> str:
        """Return the SQL condition for the rows of `recalls` that this caller may see."""
        return self._own(store, "recalls")

    def _own(self, store: Store, table: str) -> str:
        if self.all_projects:
            return "1"
        project = self.project(store)
        return "0" if project is None else f"{table}.project = {project:d}"
