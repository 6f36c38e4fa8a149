"""Recognises a commit, patch, doc or thread that a project already has under another id."""

from hardwon.engine.base.events import CAPTURED_KINDS, Event
from hardwon.engine.base.hashing import digest
from hardwon.engine.store.database import Database


class HistoryDuplicates:
    """Each project names its history in its own way, so two that read one repository share no id."""

    def __init__(self, db: Database, project: int) -> None:
        columns = "id, kind, commit_hash, path, headline, body"
        sql = f"SELECT {columns} FROM events WHERE project = ? AND kind NOT IN {CAPTURED_KINDS}"
        self._ids: dict[str, str] = {_fingerprint(*fields): event for event, *fields in db.execute(sql, (project,))}

    def of(self, event: Event) -> str | None:
        """Return the id of the project's own copy."""
        return self._ids.get(_fingerprint(event.kind, event.commit_hash, event.path, event.headline, event.body))


def _fingerprint(kind: str, commit: str, path: str, headline: str, body: str) -> str:
    return digest(kind, commit, path) if commit else digest(kind, path, headline, body)
