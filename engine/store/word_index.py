"""Keeps the keyword index. Notes enter it as they are written; events when a search needs them, to spare the hook."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hardwon.engine.base.scripts import has_non_ascii_words
from hardwon.engine.base.terms import expand_for_index
from hardwon.engine.base.text import to_json
from hardwon.engine.store.admitted import AdmittedEvent
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows
from hardwon.engine.store.events import select_events
from hardwon.engine.store.progress import clear_position, position_of, set_position
from hardwon.engine.store.store import Store
from hardwon.engine.store.vectors import drop_vectors

# A row's id is an event's number, or a note's number negated.
_INSERT = "INSERT OR REPLACE INTO words (rowid, headline, body) VALUES (?, ?, ?)"
_BATCH = 250
# Long enough for a hook that is waiting for the lock to take it.
_PAUSE_SECONDS = 0.001
_OLD_WORDS = "old words"
_LOOKED_OVER = 2_000
_NOT_ASCII = (
    "SELECT id, c0, c1 FROM words_content WHERE id >= ? AND id < ? "
    "AND length(c0) + length(c1) != octet_length(c0) + octet_length(c1) ORDER BY id"
)

# Each lists the ids of rows that disagree with the data. `words_docsize` has a row for each of `words`.
_IS_GONE = "NOT EXISTS (SELECT 1 FROM events WHERE seq = {0}) AND NOT EXISTS (SELECT 1 FROM notes WHERE seq = -{0})"
STRAY_WORDS = f"SELECT id FROM words_docsize WHERE {_IS_GONE.format('words_docsize.id')}"
STRAY_VECTORS = f"SELECT memory FROM embedded WHERE {_IS_GONE.format('memory')}"
UNINDEXED = (
    "SELECT seq FROM events WHERE seq <= (SELECT position FROM progress WHERE job = 'words') "
    "AND seq NOT IN (SELECT id FROM words_docsize) "
    "UNION ALL SELECT -seq FROM notes WHERE -seq NOT IN (SELECT id FROM words_docsize)"
)


def index_note(db: Database, seq: int, content: dict[str, Any]) -> None:
    _put_note_words(db, seq, content)
    drop_vectors(db, [-seq])


def _put_note_words(db: Database, seq: int, content: dict[str, Any]) -> None:
    headline = " ".join([content["headline"], *content["tags"], *content["triggers"], *content.get("commands", ())])
    db.execute(
        _INSERT, (-seq, expand_for_index(headline), expand_for_index(" ".join([content["body"], *content["paths"]])))
    )


def index_event(db: Database, event: AdmittedEvent) -> None:
    if event.kind in ("edit", "patch"):
        changed = (line[1:] for line in event.body.split("\n") if line[:1] in ("+", "-"))
        headline, body = event.path, "\n".join(changed)
    else:
        headline = " ".join([event.headline or event.command, *(error.text for error in event.run.errors)])
        body = event.body
    db.execute(_INSERT, (event.seq, expand_for_index(headline), expand_for_index(body)))


def unindex(db: Database, seqs: list[int]) -> None:
    """Take deleted events out of the keyword index and the vectors."""
    db.executemany("DELETE FROM words WHERE rowid = ?", [(seq,) for seq in seqs])
    drop_vectors(db, seqs)


def delete_events(db: Database, seqs: list[int]) -> None:
    """Delete events with their words and their vectors."""
    db.execute(f"DELETE FROM events WHERE seq {IN_JSON_LIST}", (to_json(seqs),))
    unindex(db, seqs)


@contextmanager
def unindexing_quickly(db: Database) -> Iterator[None]:
    """Leave deleted words in the index's pages. Only a forget needs them gone, and its purge builds the index anew."""
    db.execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 0)")
    yield
    db.execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 1)")


def index_new_events(store: Store) -> None:
    """Catch up in short batches, so that hooks get their turn."""
    while reindex_some_old_rows(store) or index_some_events(store, _BATCH):
        time.sleep(_PAUSE_SECONDS)


def reindex_some_old_rows(store: Store, *, notes_only: bool = False) -> bool:
    """Index anew a few rows that an earlier version split otherwise, notes first. Return whether it had to look."""
    with store.reading() as db:
        first = position_of(db, _OLD_WORDS)
        if first is None or (notes_only and first >= 0):
            return False
        end = min(first + _LOOKED_OVER, 0) if first < 0 else first + _LOOKED_OVER
        outdated = [rowid for rowid, *texts in rows(db, _NOT_ASCII, first, end) if any(map(has_non_ascii_words, texts))]
    if len(outdated) > _BATCH:
        outdated, end = outdated[:_BATCH], outdated[_BATCH]
    with store.writing() as db:
        if position_of(db, _OLD_WORDS) != first:
            return True  # Another process has done these.
        with unindexing_quickly(db):
            _index_rows(db, outdated)
        following = db.execute("SELECT min(id) FROM words_docsize WHERE id >= ?", (end,)).get
        if following is None:
            clear_position(db, _OLD_WORDS)
        else:
            set_position(db, _OLD_WORDS, following)
    return True


def _index_rows(db: Database, rowids: list[int]) -> None:
    listed = to_json(rowids)
    for seq, content in rows(db, f"SELECT seq, content FROM notes WHERE -seq {IN_JSON_LIST} ORDER BY -seq", listed):
        _put_note_words(db, seq, json.loads(content))
    for event in select_events(db, f"seq {IN_JSON_LIST}", listed):
        index_event(db, event)


def index_some_events(store: Store, most: int) -> bool:
    """Index the oldest events that wait, and return whether there were any."""
    with store.reading() as db:
        if not db.execute("SELECT 1 FROM events WHERE seq > ? LIMIT 1", (last_indexed_event(db),)).get:
            return False
    with store.writing() as db:
        events = select_events(db, "seq > ? ORDER BY seq LIMIT ?", last_indexed_event(db), most)
        for event in events:
            index_event(db, event)
        if events:
            set_position(db, "words", events[-1].seq)
    return True


def repair_index(store: Store) -> None:
    """Make the index agree with the data again, after damage."""
    with store.reading() as db:
        is_sound = rows(db, "PRAGMA quick_check(words)") == [("ok",)]
    if not is_sound:
        with store.writing() as db:
            db.execute("INSERT INTO words (words) VALUES ('rebuild')")
    with store.reading() as db:
        strays = [seq for (seq,) in rows(db, f"{STRAY_WORDS} UNION {STRAY_VECTORS}")]
        lacking = [seq for (seq,) in rows(db, UNINDEXED)]
    with store.writing() as db:
        unindex(db, strays)
    for start in range(0, len(lacking), _BATCH):
        with store.writing() as db:
            _index_rows(db, lacking[start : start + _BATCH])


def last_indexed_event(db: Database) -> int:
    return position_of(db, "words") or 0


def index_in_memory(db: Database, rowids: str) -> Database:
    """Return an index in memory of only these rows, which reads words as the store's does."""
    few = Database(":memory:")
    few.execute("CREATE VIRTUAL TABLE words USING fts5 (headline, body, tokenize = 'porter unicode61', content = '')")
    with few:
        texts = rows(db, f"SELECT id, c0, c1 FROM words_content WHERE id {IN_JSON_LIST} ORDER BY id", rowids)
        few.executemany("INSERT INTO words (rowid, headline, body) VALUES (?, ?, ?)", texts)
    return few
