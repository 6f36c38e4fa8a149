"""Reads the audit log."""

from dataclasses import dataclass
from datetime import datetime

from hardwon.engine.access.caller import Caller
from hardwon.engine.memories.records import to_datetime
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store


@dataclass(frozen=True, slots=True)
class AuditEntry:
    at: datetime
    actor: str
    action: str
    project: str | None
    ids: tuple[str, ...]


def list_audit(store: Store, caller: Caller, *, limit: int = 0) -> list[AuditEntry]:
    """Return the newest entries first: this project's, and those of the whole machine. An agent gets no ids."""
    with store.reading() as db:
        found = rows(
            db,
            "SELECT at, actor, action, name, ids FROM audit LEFT JOIN projects ON projects.seq = project "
            "WHERE ?1 OR project IS NULL OR project = ?2 ORDER BY audit.seq DESC LIMIT ?3",
            *(caller.all_projects, caller.project(store), limit or -1),
        )
    return [
        AuditEntry(to_datetime(at), actor, action, project, () if caller.is_agent else tuple(ids.split()))
        for at, actor, action, project, ids in found
    ]
