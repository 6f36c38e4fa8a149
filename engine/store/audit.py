"""The audit log: who changed what, and when. It holds ids, and never any content."""

from collections.abc import Iterable

from hardwon.engine.base.clock import now
from hardwon.engine.store.database import Database


def audit(db: Database, actor: str, action: str, project: int | None, ids: Iterable[str] = ()) -> None:
    """`actor` is `person`, `agent`, or `hardwon` for what happens unasked."""
    sql = "INSERT INTO audit (at, actor, action, project, ids) VALUES (?, ?, ?, ?, ?)"
    db.execute(sql, (now(), actor, action, project, " ".join(ids)))
