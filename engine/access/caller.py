"""The read gate: who is asking, and which rows they may see.

Every read puts these conditions in its own query, so that they filter before any ranking or limit.
"""

import os
from dataclasses import dataclass, replace

from hardwon.engine.access.visibility import (
    NO_ROWS,
    AgentVisibility,
    notes_by_parent,
    notes_nearby,
    notes_reaching,
    or_inherited,
)
from hardwon.engine.base.errors import ConfigError, HardwonError
from hardwon.engine.git.place import Place, locate
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.projects.identity import find_project
from hardwon.engine.store.admitted import AdmittedPlace
from hardwon.engine.store.store import Store

_OWN_PROJECT_ONLY = "An agent reads only its own project. Ask the person to run this."


@dataclass(frozen=True, slots=True)
class Caller:
    place: Place
    is_agent: bool
    all_projects: bool = False
    # Among all projects, the archived ones too.
    with_archived: bool = False

    @classmethod
    def at(cls, directory: str, *, is_agent: bool = False) -> "Caller":
        return cls(locate(directory), is_agent)

    @property
    def actor(self) -> str:
        return "agent" if self.is_agent else "person"

    @property
    def has_project(self) -> bool:
        """False in the home folder and at the top, where an editor starts a server that it knows nothing of."""
        nowhere = (os.path.realpath(os.path.expanduser("~")), os.path.abspath(os.sep))
        return bool(self.place.repository) or self.place.root not in nowhere

    def require_person(self, action: str) -> None:
        if self.is_agent:
            raise HardwonError(f"Only the person may {action}. Ask them to run this in their own terminal.")

    def require_own(self, store: Store, project: str) -> None:
        """Refuse an agent that names any project but its own."""
        if self.is_agent and project not in (self.project_name(store), ".", self.place.root):
            raise HardwonError("An agent names only its own project. Ask the person to run this.")

    def in_all_projects(self) -> "Caller":
        """Return this caller, reading every project."""
        if self.is_agent:
            raise HardwonError(_OWN_PROJECT_ONLY)
        return replace(self, all_projects=True)

    def with_widest_scope(self) -> "Caller":
        """Return this caller, reading all that it ever may."""
        return self if self.is_agent else replace(self, all_projects=True, with_archived=True)

    def as_agent(self) -> "Caller":
        """Return an agent in the same place, to see what it would be given."""
        return Caller(self.place, is_agent=True)

    def in_directory(self, store: Store, directory: str) -> "Caller":
        """Return this caller, reading the project of `directory`."""
        moved = replace(self, place=locate(directory))
        own, wanted = self.project(store), moved.project(store)
        # A repository is a project even while nothing is stored for it.
        if self.is_agent and own != wanted and (own is not None or self.place.repository):
            raise HardwonError(_OWN_PROJECT_ONLY)
        return moved

    def project(self, store: Store) -> int | None:
        """Return the caller's project, or None while nothing is stored for it."""
        return find_project(store, self.place) if self.has_project or not self.is_agent else None

    def admit_place(self, store: Store) -> AdmittedPlace:
        """Return the caller's place as the store takes it. It is refused where the policy keeps that folder out."""
        return Gate(store.home, self.place).admit_place()

    def project_name(self, store: Store) -> str:
        """Return what the caller's project is called, or would be."""
        with store.reading() as db:
            return db.execute("SELECT name FROM projects WHERE seq = ?", (self.project(store),)).get or self.place.name

    def visibility(self, store: Store) -> AgentVisibility:
        """Return what an agent here may see. Raises `ConfigError` if the policy cannot be read."""
        return AgentVisibility(store.connection(), Gate(store.home, self.place), self.project(store))

    def visible_events(self, store: Store) -> str:
        """Return the SQL condition for the rows of `events` that this caller may see."""
        return self.visibility(store).events() if self.is_agent else self._in_own_project(store, "events")

    def visible_chains(self, store: Store) -> str:
        """Return the SQL condition for the rows of `chains` that this caller may see."""
        if self.is_agent:
            return self.visibility(store).chains()
        return f"chains.status IS NOT NULL AND {self._in_own_project(store, 'chains')}"

    def visible_session_spans(self, store: Store) -> str:
        """Return the SQL condition for the rows of `session_spans` that this caller may see."""
        if self.is_agent:
            return self.visibility(store).session_spans()
        return self._in_own_project(store, "session_spans")

    def visible_recalls(self, store: Store) -> str:
        """Return the SQL condition for the rows of `recalls` that this caller may see."""
        return self.visibility(store).recalls() if self.is_agent else self._in_own_project(store, "recalls")

    def visible_notes(self, store: Store) -> str:
        """Return the SQL condition for the rows of `notes` that this caller may see."""
        if self.is_agent:
            return self.visibility(store).notes()
        return "1" if self.all_projects else self._or_inherited(store, self.nearby_notes(store))

    def reached_notes(self, store: Store) -> str:
        """Return the SQL condition for the notes whose reach covers this place, whatever their status."""
        return self._or_inherited(store, self._own_notes(store))

    def _or_inherited(self, store: Store, own: str) -> str:
        return or_inherited(own, notes_by_parent(store.connection(), store.home, self.place))

    def _own_notes(self, store: Store) -> str:
        try:
            platforms: list[str] = Gate(store.home, self.place).settings["platforms"]
        except ConfigError:
            platforms = []  # An agent is refused outright by `visibility`; the person can still look.
        return notes_reaching(self.project(store), platforms)

    def nearby_notes(self, store: Store) -> str:
        """Return the SQL condition for the notes that reach this place or were written here, less a parent's."""
        return "1" if self.all_projects else notes_nearby(self.project(store), self._own_notes(store))

    def _in_own_project(self, store: Store, table: str) -> str:
        if self.all_projects:
            with store.reading() as db:
                archived = db.execute("SELECT group_concat(seq) FROM projects WHERE archived").get
            return f"coalesce({table}.project, 0) NOT IN ({archived})" if archived and not self.with_archived else "1"
        project = self.project(store)
        return NO_ROWS if project is None else f"{table}.project = {project:d}"
