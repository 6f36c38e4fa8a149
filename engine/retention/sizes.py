"""How much of the store's file each project takes.

SQLite cannot say which pages a row has, so a size is reckoned from the row's text. It then holds still while
the index catches up or pages are freed, and a preview can be exact.
"""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from hardwon.engine.base.events import CAPTURED_KINDS
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.store import Store

MB = 1 << 20

# Searchable text is stored twice and indexed, pages are not quite full, and a row has several index entries.
EVENT_BYTES = (
    "(280 + octet_length(detail) * 12 / 10 + "
    "(octet_length(command) + octet_length(headline) + octet_length(path) + octet_length(body)) * 27 / 10)"
)
CHAIN_BYTES = "(300 + octet_length(state) * 12 / 10)"
_NOTE_BYTES = "(400 + octet_length(content) * (revision + 3))"
_PAGE_ROWS = 20_000


@dataclass(slots=True)
class ProjectSize:
    counts: Counter[str] = field(default_factory=Counter)
    # Bytes of the commands, edits and turns with their chains, which is what the cap applies to.
    captured: int = 0
    # Bytes of the commits, docs, threads and notes.
    other: int = 0

    @property
    def size(self) -> int:
        return self.captured + self.other


def read_sizes(store: Store) -> dict[int, ProjectSize]:
    """Return each project's usage; under 0, that of no project. It reads every row."""
    usage: dict[int, ProjectSize] = {}
    with store.reading() as db:
        found = rows(db, f"SELECT project, 'note', sum(status = 'active'), sum({_NOTE_BYTES}) FROM notes GROUP BY 1")
        for table, kind, counted, size in (
            ("events", "kind", "1", EVENT_BYTES),
            ("chains", "'chain'", "status", CHAIN_BYTES),
        ):
            # SQLite groups by sorting in memory, so it is given a stretch at a time, and no row's text.
            stretch = (
                f"SELECT rowid AS number, project, {kind} AS kind, {counted} AS counted, {size} AS size "
                f"FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {_PAGE_ROWS}"
            )
            sql, done = (
                f"SELECT project, kind, count(counted), sum(size), max(number) FROM ({stretch}) GROUP BY 1, 2",
                0,
            )
            while groups := rows(db, sql, done):
                found += [group[:-1] for group in groups]
                done = max(group[-1] for group in groups)
    for project, kind, count, size in found:
        own = usage.setdefault(project or 0, ProjectSize())
        own.counts += Counter({kind: count})
        if kind in (*CAPTURED_KINDS, "chain"):
            own.captured += size
        else:
            own.other += size
    return usage


def used_bytes(db: Database) -> int:
    return int((db.pragma("page_count") - db.pragma("freelist_count")) * db.pragma("page_size"))


def file_bytes(store: Store) -> int:
    """Return the size of the store's file with its write-ahead log."""
    total = 0
    for ending in ("", "-wal"):
        with suppress(OSError):
            total += os.path.getsize(store.home.store_file + ending)
    return total


def free_bytes(store: Store) -> int:
    """Return what rewriting the file would give back."""
    with store.reading() as db:
        return max(0, file_bytes(store) - used_bytes(db))
