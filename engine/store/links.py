"""Writes the links from notes to other memories. A note is superseded for as long as a link says so."""

from collections.abc import Iterable

from hardwon.engine.base.text import to_json
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows


def add_link(db: Database, source: str, kind: str, target: str) -> None:
    db.execute("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", (source, kind, target))


def remove_link(db: Database, source: str | None, kind: str, target: str | None) -> bool:
    """Return whether there was one. A note that it superseded is active again."""
    sql = "DELETE FROM links WHERE source = ? AND type = ? AND target = ? RETURNING 1"
    was_there = bool(rows(db, sql, source, kind, target))
    if was_there and kind == "supersedes":
        db.execute("UPDATE notes SET status = 'active' WHERE id = ? AND status = 'superseded'", (target,))
    return was_there


def supersede(db: Database, replacement: str, target: str) -> None:
    db.execute("UPDATE notes SET status = 'superseded' WHERE id = ?", (target,))
    add_link(db, replacement, "supersedes", target)


def release_superseded(db: Database, replacement: str) -> None:
    """Make active again whatever `replacement` had superseded."""
    for (target,) in rows(db, "SELECT target FROM links WHERE source = ? AND type = 'supersedes'", replacement):
        remove_link(db, replacement, "supersedes", target)


def unlink_replacements(db: Database, note_id: str) -> None:
    """Drop every link that supersedes a note. The caller gives it its new status."""
    db.execute("DELETE FROM links WHERE type = 'supersedes' AND target = ?", (note_id,))


def retarget_links(db: Database, old_id: str, new_id: str) -> None:
    db.execute("UPDATE OR REPLACE links SET target = ? WHERE target = ?", (new_id, old_id))


def move_links(db: Database, old_id: str, new_id: str) -> None:
    """Give a note all the links to and from another, except those between the two."""
    for source, kind, target in rows(db, "DELETE FROM links WHERE ? IN (source, target) RETURNING *", old_id):
        if new_id not in (source, target):
            add_link(db, new_id if source == old_id else source, kind, new_id if target == old_id else target)


def delete_links(db: Database, memory_ids: Iterable[str]) -> None:
    """Drop every link to or from these."""
    listed = to_json(list(memory_ids))
    db.execute(f"DELETE FROM links WHERE source {IN_JSON_LIST} OR target {IN_JSON_LIST}", (listed, listed))
