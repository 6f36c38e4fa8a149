"""How far each long job has come, kept so that any process can carry it on."""

from __future__ import annotations

from hardwon.engine.store.database import Database
from hardwon.engine.store.store import Store


def position_of(db: Database, job: str) -> int | None:
    position: int | None = db.execute("SELECT position FROM progress WHERE job = ?", (job,)).get
    return position


def set_position(db: Database, job: str, position: int) -> None:
    db.execute("INSERT OR REPLACE INTO progress VALUES (?, ?)", (job, position))


def clear_position(db: Database, job: str) -> bool:
    """Return whether the job had one."""
    return bool(db.execute("DELETE FROM progress WHERE job = ? RETURNING 1", (job,)).get)


def erasures_so_far(db: Database) -> int:
    """Return a number that grows with every forget and scrub, by any process."""
    return position_of(db, "erasures") or 0


def mark_disordered(db: Database, project: int | None) -> None:
    """Have a project's chains derived again. Call it in the transaction that makes that necessary."""
    db.execute("UPDATE projects SET disordered = disordered + 1 WHERE seq = ?", (project,))


def is_purge_owed(store: Store) -> bool:
    with store.reading() as db:
        return position_of(db, "purge") is not None
