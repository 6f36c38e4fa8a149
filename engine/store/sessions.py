"""Records which session a fork belongs to. Triggers write the rest of what is kept about sessions."""

from hardwon.engine.store.admitted import AdmittedText
from hardwon.engine.store.database import Database


def record_fork(db: Database, fork: AdmittedText, parent: AdmittedText) -> None:
    """Make `fork`, and any fork of it, count as the session that `parent` counts as. Its first parent stays."""
    owner = db.execute("SELECT owner FROM session_forks WHERE session = ?", (parent,)).get or parent
    if not (fork and parent) or owner == fork:
        return
    db.execute("INSERT OR IGNORE INTO session_forks VALUES (?, ?)", (fork, owner))
    if db.changes():
        for table in ("session_forks", "session_spans"):
            db.execute(f"UPDATE {table} SET owner = ? WHERE owner = ?", (owner, fork))
