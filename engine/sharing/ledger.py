"""What each note and its file were when they were last compared. A change on either side is measured from that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.engine.store.database import Database, rows


@dataclass(slots=True)
class Entry:
    """A row of `shared_notes`."""

    store: int
    note: str
    is_home: bool = False
    blob: str = ""
    earlier_blobs: str = ""
    their_words: str = ""
    their_status: str = ""
    their_done: bool = False
    revision: int = 0
    status: str = ""
    done: bool = False

    def to_row(self) -> tuple[Any, ...]:
        """In the order of the table's columns, which `stores.sending` uses too."""
        theirs = (self.their_words, self.their_status, self.their_done)
        blobs = (self.blob, self.earlier_blobs)
        return (self.store, self.note, self.is_home, *blobs, *theirs, self.revision, self.status, self.done)

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> "Entry":
        entry = cls(store=row[0], note=row[1], is_home=row[2], blob=row[3], earlier_blobs=row[4])
        entry.their_words, entry.their_status, entry.their_done, entry.revision, entry.status, entry.done = row[5:]
        return entry

    @property
    def is_linked(self) -> bool:
        """Whether the file is known to be this note, and does not merely claim its id."""
        return bool(self.is_home or self.revision)


def entries_of(db: Database, note_id: str) -> dict[int, Entry]:
    """Return a note's entries, by store."""
    return {row[0]: Entry.from_row(row) for row in rows(db, "SELECT * FROM shared_notes WHERE note = ?", note_id)}


def known_blobs(db: Database, store: int) -> dict[str, str]:
    """Return the note of each file that has been read."""
    return dict(rows(db, "SELECT blob, note FROM shared_notes WHERE store = ? AND blob != ''", store))


def save_entries(db: Database, entries: Iterable[Entry]) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO shared_notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", map(Entry.to_row, entries)
    )


def refusals_of(db: Database, store: int) -> list[tuple[str, str, str]]:
    """Return the blob, the note and the reason of each file that was not taken in."""
    return rows(db, "SELECT blob, note, reason FROM refused_files WHERE store = ? ORDER BY note, blob", store)
