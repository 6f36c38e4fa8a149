"""Keeps vectors in sqlite-vec, a byte for each dimension, and finds the nearest.

A vector's rowid is an event's number, or a note's number negated. Each project is a partition, and notes share one.
"""

from array import array
from collections.abc import Iterable, Sequence

from hardwon.engine.models.extension import BLOCK_SIZE, has_extension
from hardwon.engine.quick import dumps
from hardwon.engine.store.progress import clear_position, position_of
from hardwon.engine.store.store import AMONG, Database, Store, rows

NOTES_PARTITION = 0
IS_EMBEDDED = "(events.kind IN ('commit', 'doc', 'turn', 'thread') OR events.outcome = 'failed')"
NOTE_LACKS_VECTOR = "-notes.seq NOT IN (SELECT memory FROM embedded)"

_MAX_K = 4096  # sqlite-vec refuses more.
# Up to this many blocks, sqlite-vec is quick enough to spare the import of numpy.
_FEW_BLOCKS = 32


def nearest(
    store: Store, space: str, vector: Sequence[float], table: str, condition: str, k: int, project: int | None = None
) -> list[tuple[int, float]]:
    """Return (seq, cosine) for the `k` nearest rows of `events` or `notes` that meet `condition`, nearest first.

    `project` confines events to one project, which is much faster than saying so in `condition` alone.
    """
    with store.reading() as db:
        if k <= 0 or not _holds(db, space):
            return []
        query, k = _packed(vector), min(k, _MAX_K)
        if table == "notes":
            allowed = f"rowid IN (SELECT -seq FROM notes WHERE {condition})"
            return _scan(db, query, k, f"project = {NOTES_PARTITION} AND {allowed}")
        scope = _partitions(table, project)
        if db.execute(f"SELECT count(*) FROM vectors_chunks WHERE partition00 {scope}").get <= _FEW_BLOCKS:
            # Most conditions pass most rows, and then testing the nearest few costs far less than testing all.
            asked = min(2 * k, _MAX_K)
            found = _scan(db, query, asked, f"project {scope}")
            passed = _passing(db, found, condition)
            if len(passed) >= k or len(found) < asked:
                return passed[:k]
        return _sweep(db, query, k, scope, condition)


def similarities(
    store: Store, space: str, vector: Sequence[float], table: str, seqs: Iterable[int]
) -> dict[int, float]:
    """Return the cosine of each of these rows that has a vector."""
    with store.reading() as db:
        if not _holds(db, space):
            return {}
        query, sign = _packed(vector), -1 if table == "notes" else 1
        sql = "SELECT ?1, 1 - vec_distance_cosine(vec_int8(vector), vec_int8(?2)) FROM vectors WHERE rowid = ?3"
        return dict(row for seq in seqs for row in rows(db, sql, seq, query, sign * seq))


def count_vectors(store: Store, space: str, table: str, project: int | None) -> int:
    with store.reading() as db:
        if not _holds(db, space):
            return 0
        # A block has one bit for each vector, which is far quicker to count than the rows.
        blocks = db.execute(f"SELECT validity FROM vectors_chunks WHERE partition00 {_partitions(table, project)}")
        return sum(int.from_bytes(bits).bit_count() for (bits,) in blocks)


def drop_vectors(db: Database, rowids: Iterable[int]) -> None:
    """Erase the vectors of memories that changed or went. Those that still exist are embedded again."""
    if stored_space(db) is None:
        return
    listed = dumps(list(rowids))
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
        db.execute(sql, (rowid, partition, _packed(vector)))


def _partitions(table: str, project: int | None) -> str:
    if table == "notes":
        return f"= {NOTES_PARTITION}"
    return f"!= {NOTES_PARTITION}" if project is None else f"= {project:d}"


def _holds(db: Database, space: str) -> bool:
    return stored_space(db) == space and has_extension(db)


def _clear_ledger(db: Database) -> None:
    db.execute("DELETE FROM space; DELETE FROM embedded; DELETE FROM unembedded")
    clear_position(db, "vectors")


def _packed(vector: Sequence[float]) -> bytes:
    # A cosine ignores length, so each vector is stretched to use the whole byte.
    scale = 127 / max(map(abs, vector))
    return array("b", [round(value * scale) for value in vector]).tobytes()


def _scan(db: Database, query: bytes, k: int, scope: str) -> list[tuple[int, float]]:
    sql = f"SELECT rowid, distance FROM vectors WHERE vector MATCH vec_int8(?) AND k = {k:d} AND {scope}"
    return [(abs(rowid), 1 - distance) for rowid, distance in rows(db, f"{sql} ORDER BY distance", query)]


def _sweep(db: Database, query: bytes, k: int, scope: str, condition: str) -> list[tuple[int, float]]:
    from hardwon.engine.models.sweep import Sweep

    sweep = Sweep(db, query, f"partition00 {scope}")
    for asked in (3 * k, 16 * k, 128 * k):
        found = sweep.best(asked)
        passed = _passing(db, found, condition)
        if len(passed) >= k or len(found) < asked:
            return passed[:k]
    sweep.keep([seq for (seq,) in rows(db, f"SELECT seq FROM events WHERE {IS_EMBEDDED} AND ({condition})")])
    return sweep.best(k)


def _passing(db: Database, found: list[tuple[int, float]], condition: str) -> list[tuple[int, float]]:
    sql = f"SELECT seq FROM events NOT INDEXED WHERE seq {AMONG} AND +({condition})"
    passed = {seq for (seq,) in rows(db, sql, dumps([seq for seq, _ in found]))}
    return [pair for pair in found if pair[0] in passed]
