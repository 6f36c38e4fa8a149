"""Keeps vectors in sqlite-vec, a byte for each dimension.

A vector's rowid is an event's number, or a note's number negated. Each project is a partition, and notes share one.
"""

from array import array
from collections.abc import Iterable, Sequence

from hardwon.engine.base.json_text import to_json
from hardwon.engine.store.database import AMONG, Database, rows
from hardwon.engine.store.progress import clear_position, position_of, set_position
from hardwon.engine.store.vector_extension import BLOCK_SIZE, has_extension

NOTES_PARTITION = 0
IS_EMBEDDED = "(events.kind IN ('commit', 'doc', 'turn', 'thread') OR events.outcome = 'failed')"
NOTE_LACKS_VECTOR = "-notes.seq NOT IN (SELECT memory FROM embedded)"


def drop_vectors(db: Database, rowids: Iterable[int]) -> None:
    """Erase the vectors of memories that changed or went. Those that still exist are embedded again."""
    if stored_space(db) is None:
        return
    listed = to_json(list(rowids))
    held = rows(db, f"DELETE FROM embedded WHERE memory {AMONG} RETURNING memory", listed)
    db.execute(f"DELETE FROM unembedded WHERE event {AMONG}", (listed,))
    db.execute(
        f"INSERT INTO unembedded SELECT seq, project, at FROM events WHERE seq {AMONG} AND {IS_EMBEDDED}", (listed,)
    )
    if not held:
        return
    if has_extension(db):
        db.executemany("DELETE FROM vectors WHERE rowid = ?", held)
    else:
        # One vector cannot be picked out without the extension, so all go, and are made again where it loads.
        for (name,) in rows(db, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'vectors_*'"):
            db.execute(f"DELETE FROM {name}")
        _clear_ledger(db)


def stored_space(db: Database) -> str | None:
    space: str | None = db.execute("SELECT name FROM space").get
    return space


def queued_to(db: Database) -> int:
    """Return the last event that has been considered for the queue."""
    return position_of(db, "vectors") or 0


def queue_events(db: Database, last_seq: int) -> None:
    """Queue for embedding the events that are worth it, from where the queue ended up to this one."""
    worthy = f"SELECT seq, project, at FROM events WHERE seq > ? AND seq <= ? AND {IS_EMBEDDED}"
    db.execute(f"INSERT OR IGNORE INTO unembedded {worthy}", (queued_to(db), last_seq))
    set_position(db, "vectors", last_seq)


def enter_space(db: Database, space: str, dimension: int) -> None:
    """Drop the vectors of any other model."""
    if not has_extension(db) or stored_space(db) == space:
        return
    db.execute("DROP TABLE IF EXISTS vectors")
    _clear_ledger(db)
    db.execute(
        "CREATE VIRTUAL TABLE vectors USING vec0 "
        f"(project INTEGER PARTITION KEY, vector int8[{dimension:d}] distance_metric=cosine, chunk_size={BLOCK_SIZE})"
    )
    db.execute("INSERT INTO space VALUES (?)", (space,))


def put_vector(db: Database, rowid: int, partition: int, vector: Sequence[float] | None) -> None:
    """Record that a memory has had its turn. None is for a text that the model cannot take."""
    db.execute("DELETE FROM unembedded WHERE event = ?", (rowid,))
    is_first = rows(db, "INSERT OR IGNORE INTO embedded VALUES (?) RETURNING memory", rowid)
    if is_first and vector is not None and has_extension(db):
        sql = "INSERT INTO vectors (rowid, project, vector) VALUES (?, ?, vec_int8(?))"
        db.execute(sql, (rowid, partition, packed(vector)))


def _clear_ledger(db: Database) -> None:
    db.execute("DELETE FROM space; DELETE FROM embedded; DELETE FROM unembedded")
    clear_position(db, "vectors")


def packed(vector: Sequence[float]) -> bytes:
    # A cosine ignores length, so each vector is stretched to use the whole byte.
    scale = 127 / max(map(abs, vector))
    return array("b", [round(value * scale) for value in vector]).tobytes()
