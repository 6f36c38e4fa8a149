"""Fills an empty store with every row that SQLite can still read, and then from the second copy."""

from collections.abc import Callable
from dataclasses import dataclass

from hardwon.engine.base.home import Home
from hardwon.engine.store.copy_file import COPIED_TABLES
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.salvage.from_copy import NO_COPY, RestoredCopy, restore_copy
from hardwon.engine.store.salvage.pages import DamagedPageError, Row, ScratchDatabase
from hardwon.engine.store.salvage.repair import repair_rows
from hardwon.engine.store.salvage.tables import Table, describe_table
from hardwon.engine.store.store import Store

OnProgress = Callable[[int, int], None]

# These are derived again. Without its snapshot, a worktree's next run only starts a new comparison.
_DERIVED = ("chain", "words", "trees", "space", "embedded", "unembedded", "session_spans")
# The new store has its own of these, so the damaged one's are read into `found_NAME`.
_BOOKKEEPING = ("copy_log", "copy_state", "sqlite_sequence")
# A row with fewer columns than this could be any table's.
_MIN_IDENTIFYING_COLUMNS = 5
_COUNTED = {
    "note": "notes WHERE content ->> 'kind' != 'goal'",
    "goal": "notes WHERE content ->> 'kind' = 'goal'",
    "work item": "work WHERE kind = 'item'",
    "event": "events",
    "rejection": "rejections",
    "tombstone": "tombstones",
}
# What the person would miss, by its table.
_MISSED = {"notes": "notes", "work": "work items"} | {
    name: name for name in ("links", "events", "rejections", "tombstones", "projects")
}


@dataclass(frozen=True, slots=True)
class Salvage:
    counts: dict[str, int]
    # The kinds of which some may be missing.
    incomplete: tuple[str, ...]
    # Notes that wait for review, since their status or their reach was lost.
    to_review: int
    copy: RestoredCopy = NO_COPY


def salvage(scratch: ScratchDatabase, home: Home, draft: Store, advance: OnProgress) -> Salvage:
    with draft.writing() as db:
        damaged = _read_tables(scratch, db, advance)
        copy = restore_copy(home, db, damaged)
        if copy.is_whole:
            damaged -= COPIED_TABLES.keys()
        to_review = repair_rows(db, damaged, draft.home.key)
    return Salvage(_count(draft), tuple(word for table, word in _MISSED.items() if table in damaged), to_review, copy)


def _count(store: Store) -> dict[str, int]:
    with store.reading() as db:
        return {kind: n for kind, of in _COUNTED.items() if (n := db.execute(f"SELECT count(*) FROM {of}").get)}


def _read_tables(scratch: ScratchDatabase, db: Database, advance: OnProgress) -> set[str]:
    """Return the names of those that could not be read whole."""
    names = [name for (name,) in rows(db, "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage")]
    tables = [describe_table(db, name) for name in names if not name.startswith(_DERIVED)]
    for name in _BOOKKEEPING:
        db.execute(f"CREATE TEMP TABLE found_{name} AS SELECT * FROM {name} LIMIT 0")
    roots = scratch.roots
    if any(table.name not in roots for table in tables):
        roots = _roots_in_leaves(scratch, advance) | roots
    damaged = [table for table in tables if not _read_tree(scratch, db, table, roots.get(table.name))]
    if strays := [table for table in damaged if not table.sorted_by and len(table.columns) >= _MIN_IDENTIFYING_COLUMNS]:
        for page in scratch.leaves():
            advance(page, scratch.pages)
            for found in scratch.leaf(page):
                for table in strays:
                    if row := table.from_leaf(found):
                        _insert(db, table, row)
    return {table.name for table in damaged}


def _roots_in_leaves(scratch: ScratchDatabase, advance: OnProgress) -> dict[str, int]:
    """The schema is a table too, and its leaves outlive the first page."""
    roots = {}
    for page in scratch.leaves():
        advance(page, scratch.pages)
        for _, kind, name, _, root, *_ in scratch.leaf(page):
            if kind == "table" and isinstance(root, int):
                roots[name] = root
    return roots


def _read_tree(scratch: ScratchDatabase, db: Database, table: Table, root: int | None) -> bool:
    """Return whether it was whole. What lies past a bad page is read from the other end."""
    is_whole = True
    for direction in ("ASC", "DESC") if isinstance(root, int) else ():
        try:
            for row in scratch.tree(root or 0, table.definition, table.order(direction)):
                if table.fits(row):
                    _insert(db, table, row)
                else:
                    is_whole = False
            return is_whole
        except DamagedPageError:
            is_whole = False
    return False


def _insert(db: Database, table: Table, row: Row) -> None:
    target = f"found_{table.name}" if table.name in _BOOKKEEPING else table.name
    db.execute(f"INSERT OR IGNORE INTO {target} VALUES ({', '.join('?' * len(row))})", row)
