"""Tombstones: the ids of what was forgotten, which no source may bring back under that id or another."""

from collections.abc import Iterable

from hardwon.engine.base.events import CAPTURED_KINDS, Event
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.text import MASK, to_json
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows
from hardwon.engine.store.event_format import EVENT_COLUMNS, event_from_row

# Those that a project's history may have been named by, elsewhere or earlier.
OTHER_SALTS = "SELECT salt FROM bundle_salts WHERE project = ?1 UNION SELECT salt FROM former_salts"
_SALT_PAIRS = f"SELECT own.salt, other.salt FROM projects AS own, ({OTHER_SALTS}) AS other WHERE seq = ?1"
# How many parts of a doc may share one heading.
_MAX_PARTS = 1000


def masked_tombstone_id(event_id: str) -> str:
    """Stands among tombstones for an event that stays, but that its source must not give again unmasked."""
    return digest("masked", event_id)


def commit_id(salt: str, commit_hash: str) -> str:
    return digest("git", salt, commit_hash)


def is_history_forgotten(db: Database, event: Event) -> bool:
    ids = _ids_elsewhere(db, event)
    if not event.is_from_bundle:
        ids += [masked_tombstone_id(known) for known in (event.id, *ids)]
    return _any_has_tombstone(db, ids)


def _any_has_tombstone(db: Database, ids: list[str]) -> bool:
    """The history of a project that was forgotten whole may be read again."""
    sql = f"SELECT 1 FROM tombstones WHERE id {IN_JSON_LIST} AND id NOT IN (SELECT id FROM local_tombstones)"
    return bool(rows(db, sql, to_json(ids)))


def stored_but_forgotten(db: Database) -> set[str]:
    """Return the ids of the events and notes that were here before a bundle brought their tombstones."""
    sql = "SELECT id FROM tombstones JOIN events USING (id) UNION SELECT id FROM tombstones JOIN notes USING (id)"
    found = {memory_id for (memory_id,) in rows(db, sql)}
    renamed = "SELECT project FROM bundle_salts JOIN projects ON seq = project WHERE bundle_salts.salt != projects.salt"
    for row in db.execute(
        f"SELECT {EVENT_COLUMNS} FROM events WHERE project IN ({renamed}) AND kind NOT IN {CAPTURED_KINDS}"
    ):
        event = event_from_row(row)
        ids = _ids_elsewhere(db, event)
        if MASK not in f"{event.path}{event.headline}{event.body}":
            ids += [masked_tombstone_id(known) for known in ids]
        if _any_has_tombstone(db, ids):
            found.add(event.id)
    return found


def _ids_elsewhere(db: Database, event: Event) -> list[str]:
    """Return its ids, and a patch's commit's, on the machines that bundles came from and in former projects."""
    ids = []
    for own_salt, salt in rows(db, _SALT_PAIRS, event.project):
        if salt == own_salt:
            continue
        if event.kind == "commit":
            ids.append(commit_id(salt, event.commit_hash))
        elif event.kind == "patch":
            commit = commit_id(salt, event.commit_hash)
            ids += [commit, digest(commit, event.path)]
        elif event.kind == "doc":
            parts = (part for part in range(1, _MAX_PARTS) if _doc_id(own_salt, event, part) == event.id)
            ids.append(_doc_id(salt, event, next(parts, 1)))
    return ids


def _doc_id(salt: str, doc: Event, part: int) -> str:
    return digest(doc.client, salt, doc.path, doc.headline, str(part))


def has_tombstone(db: Database, event_id: str) -> bool:
    return bool(db.execute("SELECT 1 FROM tombstones WHERE id = ?", (event_id,)).get)


def add_tombstones(db: Database, ids: Iterable[str]) -> None:
    db.execute("INSERT OR IGNORE INTO tombstones SELECT value FROM json_each(?)", (to_json(list(ids)),))


def keep_tombstones_local(db: Database, ids: Iterable[str]) -> None:
    """Keep these out of bundles: a project that was forgotten whole here may live on elsewhere."""
    sql = f"INSERT OR IGNORE INTO local_tombstones SELECT id FROM tombstones WHERE id {IN_JSON_LIST}"
    db.execute(sql, (to_json(list(ids)),))


def add_bundle_salts(db: Database, project: int, salts: Iterable[str]) -> None:
    """These tell which commits and docs another machine's tombstones stand for."""
    db.executemany("INSERT OR IGNORE INTO bundle_salts VALUES (?, ?)", [(project, salt) for salt in salts])
