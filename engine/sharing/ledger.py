"""What each note and its file were when they were last compared. A change on either side is measured from that."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from hardwon.engine.store.store import Database, rows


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

    @property
    def is_linked(self) -> bool:
        """Whether the file is known to be this note, and does not merely claim its id."""
        return bool(self.is_home or self.revision)


def entries_of(db: Database, note_id: str) -> dict[int, Entry]:
    """Return a note's entries, by store."""
    return {row[0]: Entry(*row) for row in rows(db, "SELECT * FROM shared_notes WHERE note = ?", note_id)}


def known_blobs(db: Database, store: int) -> dict[str, str]:
    """Return the note of each file that has been read."""
    return dict(rows(db, "SELECT blob, note FROM shared_notes WHERE store = ? AND blob != ''", store))


def save_entries(db: Database, entries: Iterable[Entry]) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO shared_notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", map(astuple, entries)
    )


def refusals_of(db: Database, store: int) -> list[tuple[str, str, str]]:
    """Return the blob, the note and the reason of each file that was not taken in."""
    return rows(db, "SELECT blob, note, reason FROM refused_files WHERE store = ? ORDER BY note, blob", store)
