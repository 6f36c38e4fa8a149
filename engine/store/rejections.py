"""Writes the person's rejections of events and chains. Each rests on an event, and so outlives a rebuild of chains."""

from collections.abc import Iterable

from hardwon.engine.base.text import to_json
from hardwon.engine.store.database import IN_JSON_LIST, Database

# A patch repeats its commit's subject, so it shares the commit's fate.
_WITH_PATCHES = (
    "FROM events WHERE id = ?1 OR kind = 'patch' AND (project, commit_hash) = "
    "(SELECT project, commit_hash FROM events WHERE id = ?1 AND kind = 'commit')"
)


def reject_event(db: Database, event_id: str) -> None:
    db.execute(f"INSERT OR REPLACE INTO rejections SELECT id, seq {_WITH_PATCHES}", (event_id,))


def unreject_event(db: Database, event_id: str) -> None:
    db.execute(f"DELETE FROM rejections WHERE memory IN (SELECT id {_WITH_PATCHES})", (event_id,))


def reject_chain(db: Database, chain_id: str) -> None:
    first_failure = "SELECT json_extract(state, '$.marks[0].seq') FROM chains WHERE id = ?1"
    db.execute(f"INSERT OR REPLACE INTO rejections VALUES (?1, ({first_failure}))", (chain_id,))


def unreject_chain(db: Database, chain_id: str) -> None:
    """That lifts the rejections of its events too, and those of a chain whose resolution it took."""
    db.execute(
        "DELETE FROM rejections WHERE event IN (SELECT event FROM chain_events "
        "WHERE chain IN (?1, (SELECT state ->> 'heir_of' FROM chains WHERE id = ?1)))",
        (chain_id,),
    )


def add_rejections(db: Database, memory_ids: Iterable[str], event: int) -> None:
    db.executemany("INSERT OR IGNORE INTO rejections VALUES (?, ?)", [(memory, event) for memory in memory_ids])


def move_rejection(db: Database, old_id: str, new_id: str, event: int | None = None) -> None:
    """Pass a rejection on to the memory that takes another's place. Only a chain needs `event` to be named."""
    own_event = "coalesce(?3, (SELECT seq FROM events WHERE id = ?2))"
    sql = f"UPDATE OR REPLACE rejections SET memory = ?2, event = {own_event} WHERE memory = ?1"
    db.execute(sql, (old_id, new_id, event))


def delete_rejections(db: Database, events: Iterable[int]) -> None:
    db.execute(f"DELETE FROM rejections WHERE event {IN_JSON_LIST}", (to_json(list(events)),))
