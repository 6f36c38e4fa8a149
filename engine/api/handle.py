"""The one object that a front end holds, and how each subject's methods are made from it."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from typing import Concatenate, ParamSpec, Self, TypeVar

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import StoreError
from hardwon.engine.base.home import Home
from hardwon.engine.memories.projects import list_projects
from hardwon.engine.store.store import Store

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Handle:
    """The store, as one caller sees it. The file is opened by the first call that needs it, once for each thread."""

    _store: Store
    _caller: Caller

    @classmethod
    def open(cls, home: Home, directory: str, *, is_agent: bool = False) -> Self:
        """Return a handle for the person, or for an agent, who works in `directory`."""
        return cls(Store(home), Caller.at(directory, is_agent=is_agent))

    def close(self) -> None:
        """Close the calling thread's connection."""
        self._store.close()

    @property
    def home(self) -> Home:
        return self._store.home

    @property
    def is_agent(self) -> bool:
        return self._caller.is_agent

    @property
    def all_projects(self) -> bool:
        return self._caller.all_projects

    @property
    def has_project(self) -> bool:
        return self._caller.has_project

    @property
    def is_in_git(self) -> bool:
        return bool(self._caller.place.repository)

    @property
    def root(self) -> str:
        """The top of the caller's working tree."""
        return self._caller.place.root

    @property
    def name(self) -> str:
        """The name of the caller's folder, or of its project after `with_project_name`. It reads no store."""
        return self._caller.place.name

    def project_name(self) -> str:
        return self._caller.project_name(self._store)

    def projects_to_suggest(self) -> list[str]:
        """Return the names of the person's projects, if nothing is stored for the one that they are in."""
        if self._caller.project(self._store) is not None:
            return []
        return [project.name for project in list_projects(self._store, self._caller) if not project.archived]

    def with_project_name(self) -> Self:
        place = copy(self._caller.place)
        with suppress(StoreError):  # The reads that follow say what is wrong.
            place.alias = self.project_name()
        return replace(self, _caller=replace(self._caller, place=place))

    def in_directory(self, directory: str) -> Self:
        """Read the project of `directory`. An agent is refused unless that is its own."""
        return replace(self, _caller=self._caller.in_directory(self._store, directory))

    def in_all_projects(self) -> Self:
        """Read every project. An agent is refused."""
        return replace(self, _caller=self._caller.in_all_projects())

    def in_own_project(self) -> Self:
        return replace(self, _caller=replace(self._caller, all_projects=False))

    def with_widest_scope(self) -> Self:
        """Read all that this caller ever may."""
        return replace(self, _caller=self._caller.with_widest_scope())


class Subject:
    """The operations on one subject, for a handle's caller. It is cheap to make: `Notes(handle).add(draft)`."""

    def __init__(self, handle: Handle) -> None:
        self._store = handle._store
        self._caller = handle._caller


def bound(function: Callable[Concatenate[Store, Caller, P], T]) -> Callable[Concatenate[Subject, P], T]:
    """Make a subject's method from an engine function whose first arguments are the store and the caller."""

    def method(self: Subject, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return function(self._store, self._caller, *args, **kwargs)

    return method


def bound_to_store(function: Callable[Concatenate[Store, P], T]) -> Callable[Concatenate[Subject, P], T]:
    """The same for a function that takes no caller."""

    def method(self: Subject, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return function(self._store, *args, **kwargs)

    return method
