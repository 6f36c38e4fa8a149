"""What each note and its file were when they were last compared. A change on either side is measured from that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.engine.base.text import to_json
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows


@dataclass(slots=True)
class SharedNote:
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
    their_pinned: bool = False
    pinned: bool = False

    def to_row(self) -> tuple[Any, ...]:
        """In the order of the table's columns, which `stores.sending` uses too."""
        theirs = (self.their_words, self.their_status, self.their_done)
        blobs = (self.blob, self.earlier_blobs)
        own, pins = (self.revision, self.status, self.done), (self.their_pinned, self.pinned)
        return (self.store, self.note, self.is_home, *blobs, *theirs, *own, *pins)

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> "SharedNote":
        entry = cls(store=row[0], note=row[1], is_home=row[2], blob=row[3], earlier_blobs=row[4])
        entry.their_words, entry.their_status, entry.their_done, entry.revision, entry.status, entry.done = row[5:11]
        # A push that version 0.1.0 left unsettled has no pins.
        entry.their_pinned, entry.pinned = row[11:] or (False, False)
        return entry

    @property
    def is_linked(self) -> bool:
        """Whether the file is known to be this note, and does not merely claim its id."""
        return bool(self.is_home or self.revision)


def shared_notes_of(db: Database, note_id: str) -> dict[int, SharedNote]:
    """Return a note's entries, by store."""
    return {row[0]: SharedNote.from_row(row) for row in rows(db, "SELECT * FROM shared_notes WHERE note = ?", note_id)}


def known_blobs(db: Database, store: int) -> dict[str, str]:
    """Return the note of each file that has been read."""
    return dict(rows(db, "SELECT blob, note FROM shared_notes WHERE store = ? AND blob != ''", store))


def save_shared_notes(db: Database, entries: Iterable[SharedNote]) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO shared_notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        map(SharedNote.to_row, entries),
    )


def refusals_of(db: Database, store: int) -> list[tuple[str, str, str]]:
    """Return the blob, the note and the reason of each file that was not taken in."""
    return rows(db, "SELECT blob, note, reason FROM refused_files WHERE store = ? ORDER BY note, blob", store)


def replace_refusals(db: Database, store: int, refusals: Iterable[tuple[str, str, str]]) -> None:
    """Each is a blob, its note and a reason, which never quotes the file."""
    db.execute("DELETE FROM refused_files WHERE store = ?", (store,))
    db.executemany("INSERT OR REPLACE INTO refused_files VALUES (?, ?, ?, ?)", [(store, *row) for row in refusals])


def forget_shared_history(db: Database, store: int, present_blobs: Iterable[str]) -> None:
    """For a store whose history was rewritten: a missing file is then no removal, and a different one no edit."""
    sql = f"UPDATE shared_notes SET blob = '', revision = 0 WHERE store = ? AND blob NOT {IN_JSON_LIST}"
    db.execute(sql, (store, to_json(list(present_blobs))))
    db.execute("UPDATE shared_notes SET their_words = '-' WHERE store = ? AND revision = 0", (store,))


def save_shared_edit(db: Database, candidate: str, note_id: str, store: int, role: str) -> None:
    """Say that a candidate is another wording of a shared note."""
    db.execute("INSERT OR REPLACE INTO shared_edits VALUES (?, ?, ?, ?)", (candidate, note_id, store, role))


def mark_edit_applied(db: Database, candidate: str) -> None:
    db.execute("UPDATE shared_edits SET role = 'settled' WHERE candidate = ?", (candidate,))


def delete_shared_edit(db: Database, candidate: str) -> None:
    db.execute("DELETE FROM shared_edits WHERE candidate = ?", (candidate,))
