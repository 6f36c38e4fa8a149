"""Writes goals' milestones and items, and their leases."""

from hardwon.engine.store.admitted import AdmittedText
from hardwon.engine.store.database import Database

_NO_LEASE = "lease = NULL, holder = NULL, leased_until = NULL"


def insert_work(
    db: Database,
    work_id: str,
    goal_id: str,
    kind: str,
    milestone: str | None,
    title: AdmittedText,
    author: str,
    done_at: int | None = None,
) -> None:
    """One that is already stored stays as it is."""
    db.execute(
        "INSERT OR IGNORE INTO work (id, kind, milestone, title, author, done_at, goal) "
        "SELECT ?, ?, ?, ?, ?, ?, seq FROM notes WHERE id = ?",
        (work_id, kind, milestone, title, author, done_at, goal_id),
    )


def set_work_item_title(db: Database, work_id: str, title: AdmittedText, author: str | None = None) -> None:
    db.execute("UPDATE work SET title = ?, author = coalesce(?, author) WHERE id = ?", (title, author, work_id))


def set_work_done(db: Database, work_id: str, at: int | None) -> None:
    db.execute(f"UPDATE work SET done_at = ?, {_NO_LEASE} WHERE id = ?", (at, work_id))


def save_lease(db: Database, work_id: str, lease: str, holder: str, until: int) -> None:
    """`holder` is `person`, or a keyed hash of an agent's session."""
    db.execute("UPDATE work SET lease = ?, holder = ?, leased_until = ? WHERE id = ?", (lease, holder, until, work_id))


def clear_lease(db: Database, work_id: str) -> None:
    db.execute(f"UPDATE work SET {_NO_LEASE} WHERE id = ?", (work_id,))


def delete_work(db: Database, work_id: str) -> None:
    db.execute("DELETE FROM work WHERE id = ?", (work_id,))
    db.execute("UPDATE work SET milestone = NULL WHERE milestone = ?", (work_id,))
