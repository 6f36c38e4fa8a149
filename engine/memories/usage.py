"""When each note was served to an agent and fetched by one, and when a project was last searched."""

from collections.abc import Iterable
from contextlib import suppress

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import now
from hardwon.engine.base.errors import StoreError
from hardwon.engine.store.database import Database
from hardwon.engine.store.recalls import record_note_uses, record_project_search
from hardwon.engine.store.store import Store

_BUSY_SECONDS = 0.2


class NoteUsage:
    """How often a note was served and fetched, and when last, in milliseconds."""

    def __init__(self, served: int, served_at: int | None, fetched: int, fetched_at: int | None) -> None:
        self.served = served
        self.served_at = served_at
        self.fetched = fetched
        self.fetched_at = fetched_at


def usage_of(db: Database, note_id: str) -> NoteUsage:
    parts = "ifnull(sum(times) FILTER (WHERE how {0} 'fetch'), 0), max(last_at) FILTER (WHERE how {0} 'fetch')"
    sql = f"SELECT {parts.format('!=')}, {parts.format('=')} FROM note_uses JOIN notes ON note = seq WHERE id = ?"
    return NoteUsage(*db.execute(sql, (note_id,)).get)


def record_search(store: Store, caller: Caller, ids: Iterable[str] = ()) -> None:
    """Note that an agent searched, and was served these memories. The person's reading counts for nothing."""
    _record(store, caller, ids, "search")


def record_fetch(store: Store, caller: Caller, ids: Iterable[str]) -> None:
    """Note that an agent read these memories in full."""
    _record(store, caller, ids, "fetch")


def _record(store: Store, caller: Caller, ids: Iterable[str], how: str) -> None:
    """An answer neither waits nor fails for its bookkeeping: the store may be busy, or read-only in a sandbox."""
    if not caller.is_agent:
        return
    project = caller.project(store)
    with store.waiting_at_most(_BUSY_SECONDS), suppress(StoreError), store.writing() as db:
        record_note_uses(db, ids, how, now())
        if project:
            record_project_search(db, project, now())
