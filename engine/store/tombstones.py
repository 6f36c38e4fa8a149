"""Recognises a commit, patch or doc that was forgotten under another id, or masked by an expression."""

from hardwon.engine.base.events import CAPTURED, Event
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.json_text import to_json
from hardwon.engine.privacy.secrets.values import MASK
from hardwon.engine.store.database import AMONG, Database, rows
from hardwon.engine.store.event_format import COLUMNS, event_from_row

# Those that a project's history may have been named by, elsewhere or earlier.
OTHER_SALTS = "SELECT salt FROM bundle_salts WHERE project = ?1 UNION SELECT salt FROM former_salts"
_SALT_PAIRS = f"SELECT own.salt, other.salt FROM projects AS own, ({OTHER_SALTS}) AS other WHERE seq = ?1"
# How many parts of a doc may share one heading.
_MAX_PARTS = 1000


def masked_mark(event_id: str) -> str:
    """Stands among tombstones for an event that stays, but that its source must not give again unmasked."""
    return digest("masked", event_id)


def commit_id(salt: str, commit_hash: str) -> str:
    return digest("git", salt, commit_hash)


def is_history_forgotten(db: Database, event: Event) -> bool:
    ids = _ids_elsewhere(db, event)
    if not event.is_carried:
        ids += [masked_mark(known) for known in (event.id, *ids)]
    return _any_buried(db, ids)


def _any_buried(db: Database, ids: list[str]) -> bool:
    """The history of a project that was forgotten whole may be read again."""
    sql = f"SELECT 1 FROM tombstones WHERE id {AMONG} AND id NOT IN (SELECT id FROM local_tombstones)"
    return bool(rows(db, sql, to_json(ids)))


def stored_but_forgotten(db: Database) -> set[str]:
    """Return the ids of the events and notes that were here before a bundle brought their tombstones."""
    sql = "SELECT id FROM tombstones JOIN events USING (id) UNION SELECT id FROM tombstones JOIN notes USING (id)"
    found = {buried for (buried,) in rows(db, sql)}
    renamed = "SELECT project FROM bundle_salts JOIN projects ON seq = project WHERE bundle_salts.salt != projects.salt"
    for row in db.execute(f"SELECT {COLUMNS} FROM events WHERE project IN ({renamed}) AND kind NOT IN {CAPTURED}"):
        event = event_from_row(row)
        ids = _ids_elsewhere(db, event)
        if MASK not in f"{event.path}{event.headline}{event.body}":
            ids += [masked_mark(known) for known in ids]
        if _any_buried(db, ids):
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
