"""Copies every row that can still be read into an empty store."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from hardwon.engine.chains.rebuild import rebuild_disordered
from hardwon.engine.recovery.mending import EVIDENCE, mend, reject_again
from hardwon.engine.recovery.pages import Pages, Record, Unreadable
from hardwon.engine.recovery.shapes import Shape, Survey
from hardwon.engine.store.store import Database, Store

# These are derived again. Without its snapshot, a worktree's next run only starts a new comparison.
_DERIVED = ("chain", "words", "trees", "space", "embedded", "unembedded")
JSON_COLUMNS = {"notes": "content", "note_versions": "content", "events": "detail", "proposals": "detail"} | {
    "chains": "state",
    "trees": "snapshot",
    "bookmarks": "position",
    "stores": "sending",
}
_COUNTED = {
    "note": "notes WHERE content ->> 'kind' != 'goal'",
    "goal": "notes WHERE content ->> 'kind' = 'goal'",
    "work item": "work WHERE kind = 'item'",
    "event": "events",
    "rejection": "rejections",
    "tombstone": "tombstones",
}
# What the person would miss, by its table.
_MISSED = {"notes": "notes", "work": "work items", "links": "links", "events": "events"} | {
    name: name for name in ("rejections", "tombstones", "projects")
}


@dataclass(frozen=True, slots=True)
class Salvage:
    counts: dict[str, int]
    # The kinds of which some may be missing.
    incomplete: tuple[str, ...]
    # Notes that wait for review, since their status or their reach was lost.
    to_review: int


def salvage(pages: Pages, store: Store, advance: Callable[[int, int], None]) -> Salvage:
    survey = Survey(pages)
    with store.writing() as db:
        db.execute("".join(f"CREATE TEMP TABLE found_{name} ({columns});" for name, columns in EVIDENCE.items()))
        incomplete = survey.incomplete.copy()
        for number in range(1, pages.count + 1):
            advance(number, pages.count)
            shape = survey.owner(number)
            if shape and (shape.name in EVIDENCE or shape.is_table) and not shape.name.startswith(_DERIVED):
                incomplete |= set() if _copy(db, shape, pages, number) else {shape.name}
        to_review = mend(db, incomplete, store.home.key)
    rebuild_disordered(store)
    if "rejections" in incomplete:
        with store.writing() as db:
            reject_again(db)
    return Salvage(_count(store), tuple(word for table, word in _MISSED.items() if table in incomplete), to_review)


def _count(store: Store) -> dict[str, int]:
    with store.reading() as db:
        return {kind: n for kind, of in _COUNTED.items() if (n := db.execute(f"SELECT count(*) FROM {of}").get)}


def _copy(db: Database, shape: Shape, pages: Pages, number: int) -> bool:
    """Return whether all of the page could be read."""
    found = list(pages.records(number))
    fitting = [_completed(shape, rowid, record) for rowid, record in found if record and shape.fits(rowid, record)]
    sound = [record for record in fitting if Unreadable not in map(type, record)]
    target = f"found_{shape.name}" if shape.name in EVIDENCE else f"{shape.name} ({', '.join(shape.columns)})"
    db.executemany(f"INSERT OR IGNORE INTO {target} VALUES ({', '.join('?' * len(shape.columns))})", sound)
    return len(sound) == len(found)


def _completed(shape: Shape, rowid: int | None, record: Record) -> Record:
    if shape.key is not None:
        record[shape.key] = rowid
    # A long excerpt or diff runs over into pages of its own, and its event is worth keeping without it.
    if shape.name == "events" and isinstance(record[-1], Unreadable):
        record[-1] = ""
    if shape.name in JSON_COLUMNS and isinstance(
        text := record[at := shape.columns.index(JSON_COLUMNS[shape.name])], str
    ):
        try:
            json.loads(text or "{}")
        except ValueError:
            record[at] = Unreadable()
    return record
