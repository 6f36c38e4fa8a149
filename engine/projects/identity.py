"""Decides which project a place belongs to, and remembers it."""

import os
from contextlib import suppress

from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.hashing import digest
from hardwon.engine.git.place import Place, is_within, main_root, placeholder_place
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.store.admitted import AdmittedPlace
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.projects import (
    add_worktree,
    delete_worktree,
    insert_project,
    keep_former_root,
    update_worktree,
)
from hardwon.engine.store.store import Store

_COLUMNS = "seq, project, root, repository, remote, marks"


class _KnownWorktree:
    """A worktree as it was last seen."""

    def __init__(self, seq: int, project: int, root: str, repository: str, remote: str, marks: str) -> None:
        self.seq = seq
        self.project = project
        self.place = Place(root, repository, remote, marks)

    def shares_fingerprint(self, place: Place) -> bool:
        return not set(self.place.fingerprints.split()).isdisjoint(place.fingerprints.split())

    def could_be(self, place: Place) -> bool:
        """Tell the same repository from an unrelated one that took over its path."""
        if not (self.place.fingerprints and place.fingerprints) or self.shares_fingerprint(place):
            return True
        return bool(place.remote) and place.remote == self.place.remote


def find_project(store: Store, place: Place) -> int | None:
    """Return the project of `place` without writing anything."""
    with store.reading() as db:
        return find_worktree(db, place)[0] or None


def find_worktree(db: Database, place: Place) -> tuple[int, int]:
    """Return the project and worktree of `place`, each 0 where the store does not know it yet."""
    known = _at_root(db, place) or _moved_worktree(db, place)
    if known is not None:
        return known.project, known.seq
    relative = _related_worktree(db, place) or _placeholder_for(db, place)
    return relative.project if relative else 0, 0


def get_or_create_project(db: Database, place: AdmittedPlace) -> tuple[int, int]:
    """Return the project and worktree of `place`, recording whatever is new about it."""
    known = _at_root(db, place)
    if known is None and (known := _moved_worktree(db, place)) is not None:
        keep_former_root(db, known.seq)
    if known is None:
        relative = _related_worktree(db, place)
        if relative is None and (relative := _placeholder_for(db, place)) is not None:
            delete_worktree(db, relative.seq)
        project = relative.project if relative else insert_project(db, place)
        return project, add_worktree(db, project, place)
    if place.repository and _identity(place) != _identity(known.place):
        update_worktree(db, known.seq, place)
    return known.project, known.seq


def register_place(store: Store, place: Place) -> None:
    """Make a folder known, so that its project can be found by its remote, unless the policy keeps it out."""
    with suppress(ConfigError), store.writing() as db:
        gate = Gate(store.home, place)
        if not gate.is_place_denied:
            get_or_create_project(db, gate.admit_place())


def _identity(place: Place) -> tuple[str, ...]:
    return place.root, place.repository, place.remote, place.fingerprints


def former_root(db: Database, directory: str) -> str | None:
    """Return the root that `directory` had while it still existed, if the store knows one."""
    roots = rows(db, "SELECT root FROM worktrees WHERE repository IS NOT NULL ORDER BY length(root) DESC")
    return next((root for (root,) in roots if is_within(directory, root) and not os.path.exists(root)), None)


def _select(db: Database, condition: str, *values: str) -> list[_KnownWorktree]:
    sql = f"SELECT {_COLUMNS} FROM worktrees WHERE repository IS NOT NULL AND {condition} ORDER BY seq DESC"
    return [_KnownWorktree(*row) for row in db.execute(sql, values)]


def _at_root(db: Database, place: Place) -> _KnownWorktree | None:
    return next((known for known in _select(db, "root = ?", place.root) if known.could_be(place)), None)


def _placeholder_for(db: Database, place: Place) -> _KnownWorktree | None:
    return _at_root(db, placeholder_place(os.path.basename(main_root(place.root))))


def _moved_worktree(db: Database, place: Place) -> _KnownWorktree | None:
    if os.path.dirname(place.repository) != place.root:
        return None
    # Copies of one template share their marks, and only the remote tells which of them this is.
    for known in sorted(_select(db, "marks != '' AND repository != ''"), key=lambda k: k.place.remote != place.remote):
        was = known.place
        is_main = os.path.dirname(was.repository) == was.root
        if is_main and known.shares_fingerprint(place) and not os.path.exists(was.repository):
            return known
    return None


def _related_worktree(db: Database, place: Place) -> _KnownWorktree | None:
    """Find another worktree or clone of the same repository."""
    if not place.repository:
        # Neither may exist any more, so only their paths can relate them.
        main = main_root(place.root)
        return next((k for k in _select(db, "instr(root, ?) = 1", main) if main_root(k.place.root) == main), None)
    for known in _select(db, "repository = ?", place.repository):
        if known.could_be(place):
            return known
    main_worktree = Place(os.path.dirname(place.repository), place.repository, place.remote, place.fingerprints)
    moved = _moved_worktree(db, main_worktree)
    if moved or not place.remote:
        return moved
    # A shared note names a remote on an internal host by its hash.
    hidden = f"{digest(place.remote)}.hidden/"
    return next(iter(_select(db, "(remote = ? OR instr(remote, ?) = 1)", place.remote, hidden)), None)
