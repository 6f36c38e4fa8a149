"""Stores events, and finds them."""

from hardwon.engine.base.clock import now
from hardwon.engine.base.events import CAPTURED_KINDS, SHELLS, Event
from hardwon.engine.base.text import to_json
from hardwon.engine.store.admitted import AdmittedEvent, AdmittedText
from hardwon.engine.store.database import IN_JSON_LIST, Database
from hardwon.engine.store.event_format import EVENT_COLUMNS, WRITTEN_COLUMNS, event_from_row, event_to_row
from hardwon.engine.store.tombstones import has_tombstone, is_history_forgotten

_INSERT = (
    f"INSERT OR IGNORE INTO events ({', '.join(WRITTEN_COLUMNS)}) VALUES ({', '.join('?' * len(WRITTEN_COLUMNS))})"
)


def insert_event(db: Database, event: AdmittedEvent, *, lasting: bool = False) -> bool:
    """Store an event. Return False if it was stored, forgotten or evicted before.

    A `lasting` event is one that no eviction would have taken.
    """
    if has_tombstone(db, event.id) or (not (event.live or lasting) and was_evicted(db, event)):
        return False
    if event.kind not in CAPTURED_KINDS and is_history_forgotten(db, event):
        return False
    event.recorded_at = now()
    db.execute(_INSERT, event_to_row(event))
    if not db.changes():
        return False
    event.seq = db.last_insert_rowid()
    # Sessions age short-term notes, which opening a terminal should not.
    if event.client not in SHELLS:
        record_session(db, event.project, AdmittedText(event.session), event.at)
    return True


def was_evicted(db: Database, event: Event) -> bool:
    """Whether eviction has passed over this event's time. It may then still be stored, for a chain or a note."""
    if event.kind not in CAPTURED_KINDS:
        return False
    sql = (
        "SELECT EXISTS (SELECT 1 FROM evicted_ids WHERE id = ?) OR EXISTS "
        "(SELECT 1 FROM evicted_spans WHERE project = ? AND client = ? AND ? BETWEEN first_at AND last_at)"
    )
    return bool(db.execute(sql, (event.id, event.project or 0, event.client, event.at)).get)


def record_session(db: Database, project: int, session: AdmittedText, at: int) -> None:
    if session:
        db.execute("INSERT OR IGNORE INTO sessions VALUES (?, ?, ?)", (project, session, at))


def complete_event(db: Database, event: AdmittedEvent) -> bool:
    """Give a stored command the result that it lacks. Return False if none was waiting for it."""
    waiting = find_event(db, event.id)
    if waiting is None or not (waiting.outcome == "unknown" or waiting.exit_code is None):
        return False
    event.seq, event.project, event.worktree = waiting.seq, waiting.project, waiting.worktree
    update_event(db, event)
    # Its words were indexed without the result.
    db.execute("UPDATE progress SET position = min(position, ?) WHERE job = 'words'", (event.seq - 1,))
    return True


def update_event(db: Database, event: AdmittedEvent) -> None:
    columns = ", ".join(f"{name} = ?" for name in WRITTEN_COLUMNS)
    db.execute(f"UPDATE events SET {columns} WHERE seq = ?", (*event_to_row(event), event.seq))


def update_time_and_commit(db: Database, seq: int, event: AdmittedEvent) -> None:
    """Follow an amended or rebased commit. The stored text stays, since the person may have masked part of it."""
    db.execute("UPDATE events SET at = ?, commit_hash = ? WHERE seq = ?", (event.at, event.commit_hash, seq))


def set_recorded_at(db: Database, seq: int, at: int) -> None:
    db.execute("UPDATE events SET recorded_at = ? WHERE seq = ?", (at, seq))


def set_transcript_id(db: Database, live_turn: str, transcript_id: str) -> None:
    """Give a turn that a hook stored the id that its transcript, and every fork of that, would have given it."""
    db.execute("UPDATE events SET call_id = ? WHERE id = ? AND call_id = ''", (transcript_id, live_turn))


def select_events(db: Database, clause: str, *values: str | int) -> list[AdmittedEvent]:
    return [event_from_row(row) for row in db.execute(f"SELECT {EVENT_COLUMNS} FROM events WHERE {clause}", values)]


def find_event(db: Database, event_id: str) -> AdmittedEvent | None:
    return next(iter(select_events(db, "id = ?", event_id)), None)


def load_events(db: Database, seqs: list[int]) -> list[AdmittedEvent]:
    """Return the events that still exist, in time order."""
    if not seqs:
        return []
    return select_events(db, f"seq {IN_JSON_LIST} ORDER BY at, seq", to_json(seqs))


def newest_event_seq(db: Database) -> int:
    seq: int = db.execute("SELECT coalesce(max(seq), 0) FROM events").get
    return seq
