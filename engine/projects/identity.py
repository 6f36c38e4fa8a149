"""Decides which project a place belongs to, and remembers it."""

from __future__ import annotations

import os

from hardwon.engine.base.hashing import digest
from hardwon.engine.git.place import Place, is_within, main_root
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.store import Store

_COLUMNS = "seq, project, root, repository, remote, marks"
_UNPLACED = "(no folder)/"


class _Known:
    """A worktree as it was last seen."""

    def __init__(self, seq: int, project: int, root: str, repository: str, remote: str, marks: str) -> None:
        self.seq = seq
        self.project = project
        self.place = Place(root, repository, remote, marks)

    def shares_mark(self, place: Place) -> bool:
        return not set(self.place.marks.split()).isdisjoint(place.marks.split())

    def could_be(self, place: Place) -> bool:
        """Tell the same repository from an unrelated one that took over its path."""
        if not (self.place.marks and place.marks) or self.shares_mark(place):
            return True
        return bool(place.remote) and place.remote == self.place.remote


def find_project(store: Store, place: Place) -> int | None:
    """Return the project of `place` without writing anything."""
    with store.reading() as db:
        return find_worktree(db, place)[0] or None


def find_worktree(db: Database, place: Place) -> tuple[int, int]:
    """Return the project and worktree of `place`, each 0 where the store does not know it yet."""
    known = _at_root(db, place) or _moved(db, place)
    if known is not None:
        return known.project, known.seq
    relative = _relative_of(db, place) or _awaiting(db, place)
    return relative.project if relative else 0, 0


def settle(db: Database, place: Place) -> tuple[int, int]:
    """Return the project and worktree of `place`, recording whatever is new about it."""
    known = _at_root(db, place)
    if known is None and (known := _moved(db, place)) is not None:
        # Old transcripts still name the former root.
        add_worktree(db, known.project, Place(known.place.root, marks=known.place.marks))
    if known is None:
        relative = _relative_of(db, place)
        if relative is None and (relative := _awaiting(db, place)) is not None:
            db.execute("DELETE FROM worktrees WHERE seq = ?", (relative.seq,))
        project = relative.project if relative else _add_project(db, place.name)
        return project, add_worktree(db, project, place)
    was = known.place
    now = (place.root, place.repository, place.remote, place.marks)
    if place.repository and now != (was.root, was.repository, was.remote, was.marks):
        sql = "UPDATE worktrees SET root = ?, repository = ?, remote = ?, marks = ? WHERE seq = ?"
        db.execute(sql, (*now, known.seq))
    return known.project, known.seq


def borrow(db: Database, project: int, root: str) -> int:
    """Return a worktree for events that the person files under `project`, whatever lives at `root`."""
    sql = "SELECT seq FROM worktrees WHERE root = ? AND project = ? ORDER BY seq DESC LIMIT 1"
    seq: int | None = db.execute(sql, (root, project)).get
    if seq is None:
        sql = "INSERT INTO worktrees (project, root, repository, remote, marks) VALUES (?, ?, NULL, '', '')"
        db.execute(sql, (project, root))
        seq = db.last_insert_rowid()
    return seq


def unplaced(folder: str) -> Place:
    """Stands for a project of which only its folder's name is known. The first new one with that name takes over."""
    return Place(_UNPLACED + folder)


def is_unplaced(place: Place) -> bool:
    return place.root.startswith(_UNPLACED)


def former_root(db: Database, directory: str) -> str | None:
    """Return the root that `directory` had while it still existed, if the store knows one."""
    roots = rows(db, "SELECT root FROM worktrees WHERE repository IS NOT NULL ORDER BY length(root) DESC")
    return next((root for (root,) in roots if is_within(directory, root) and not os.path.exists(root)), None)


def _select(db: Database, condition: str, *values: str) -> list[_Known]:
    sql = f"SELECT {_COLUMNS} FROM worktrees WHERE repository IS NOT NULL AND {condition} ORDER BY seq DESC"
    return [_Known(*row) for row in db.execute(sql, values)]


def _at_root(db: Database, place: Place) -> _Known | None:
    return next((known for known in _select(db, "root = ?", place.root) if known.could_be(place)), None)


def _awaiting(db: Database, place: Place) -> _Known | None:
    return _at_root(db, unplaced(os.path.basename(main_root(place.root))))


def _moved(db: Database, place: Place) -> _Known | None:
    if os.path.dirname(place.repository) != place.root:
        return None
    # Copies of one template share their marks, and only the remote tells which of them this is.
    for known in sorted(_select(db, "marks != '' AND repository != ''"), key=lambda k: k.place.remote != place.remote):
        was = known.place
        is_main = os.path.dirname(was.repository) == was.root
        if is_main and known.shares_mark(place) and not os.path.exists(was.repository):
            return known
    return None


def _relative_of(db: Database, place: Place) -> _Known | None:
    """Find another worktree or clone of the same repository."""
    if not place.repository:
        # Neither may exist any more, so only their paths can relate them.
        main = main_root(place.root)
        return next((k for k in _select(db, "instr(root, ?) = 1", main) if main_root(k.place.root) == main), None)
    for known in _select(db, "repository = ?", place.repository):
        if known.could_be(place):
            return known
    moved = _moved(db, Place(os.path.dirname(place.repository), place.repository, place.remote, place.marks))
    if moved or not place.remote:
        return moved
    # A shared note names a remote on an internal host by its hash.
    hidden = f"{digest(place.remote)}.hidden/"
    return next(iter(_select(db, "(remote = ? OR instr(remote, ?) = 1)", place.remote, hidden)), None)


def _add_project(db: Database, label: str) -> int:
    name, number = label, 1
    while db.execute("SELECT 1 FROM projects WHERE name = ?", (name,)).get:
        number += 1
        name = f"{label}-{number}"
    db.execute("INSERT INTO projects (name, salt) VALUES (?, ?)", (name, os.urandom(8).hex()))
    return db.last_insert_rowid()


def add_worktree(db: Database, project: int, place: Place) -> int:
    sql = "INSERT INTO worktrees (project, root, repository, remote, marks) VALUES (?, ?, ?, ?, ?)"
    db.execute(sql, (project, place.root, place.repository, place.remote, place.marks))
    return db.last_insert_rowid()
