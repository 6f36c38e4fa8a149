"""Which edits each commit came from. It holds only ids and numbers."""

from hardwon.engine.store.database import Database


def replace_commit_edits(db: Database, commit: str, lines_by_edit: dict[str, int]) -> None:
    db.execute("DELETE FROM commit_edits WHERE commit_event = ?", (commit,))
    # Either may have been forgotten since they were matched.
    sql = "INSERT INTO commit_edits SELECT ?1, ?2, ?3 WHERE (SELECT count(*) FROM events WHERE id IN (?1, ?2)) = 2"
    db.executemany(sql, [(commit, edit, lines) for edit, lines in lines_by_edit.items()])
