"""Finds the rows that belong to a project from the schema itself, so that no new table can be missed."""

from hardwon.engine.sharing.stores import delete_store, repository_of
from hardwon.engine.store.database import Database, rows


def tables_with(db: Database, column: str) -> list[str]:
    """The vectors' table is left out: only its extension can open it."""
    sql = (
        "SELECT own.name FROM sqlite_schema AS own WHERE type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL%' "
        "ORDER BY own.name"
    )
    holds = "SELECT 1 FROM pragma_table_info(?) WHERE name = ?"
    return [table for (table,) in rows(db, sql) if rows(db, holds, table, column)]


def move_rows(db: Database, source: int, target: int) -> None:
    """Where both projects have a row with one key, the target's stays."""
    if repository_of(db, target):
        _drop_repository(db, source)
    for table in tables_with(db, "project"):
        db.execute(f"UPDATE OR IGNORE {table} SET project = ? WHERE project = ?", (target, source))
    db.execute("UPDATE OR IGNORE note_scopes SET scope = ? WHERE scope = ?", (target, source))
    drop_rows(db, source)


def drop_rows(db: Database, project: int) -> None:
    """Remove a project whose memories have been erased or moved. Notes that reach further stay, and the audit."""
    _drop_repository(db, project)
    for table in tables_with(db, "worktree"):
        own = "SELECT seq FROM worktrees WHERE project = ?"
        db.execute(f"DELETE FROM {table} WHERE worktree IN ({own})", (project,))
    for table in tables_with(db, "project"):
        change = f"UPDATE {table} SET project = NULL" if table in ("notes", "audit") else f"DELETE FROM {table}"
        db.execute(f"{change} WHERE project = ?", (project,))
    db.execute("DELETE FROM note_scopes WHERE scope = ?", (project,))
    db.execute("DELETE FROM projects WHERE seq = ?", (project,))


def _drop_repository(db: Database, project: int) -> None:
    """Drop what is known of the notes that were published in a project's repository. Its files stay."""
    if shared := repository_of(db, project):
        delete_store(db, shared.seq)
