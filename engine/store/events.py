"""An event as it is stored."""

from __future__ import annotations

import time

from hardwon.engine.history.shells import SHELLS
from hardwon.engine.quick import dumps, loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.engine.store.store import Database

CHANGES, MAY_CHANGE = 1, 2
# The kinds that retention applies to. The others mirror a repository, and go when it drops them.
CAPTURED = ("command", "edit", "turn")

_WRITTEN = (
    "id project worktree kind at recorded_at live client session agent call_id branch key changes "
    "outcome basis exit_code duration_ms path commit_hash headline command body"
).split()
_INSERT = f"INSERT OR IGNORE INTO events ({', '.join(_WRITTEN)}, detail) VALUES ({'?, ' * len(_WRITTEN)}?)"
COLUMNS = ", ".join(f"events.{name}" for name in ("seq", *_WRITTEN, "detail"))


def now() -> int:
    return time.time_ns() // 1_000_000


class Event:
    """One row of `events`. The keys of `detail` are:

    steps    [key, role, outcome, text] for each execution that does more than look
    failed   [key, role, text] of the execution to blame; a whole line's key joins its steps' with "+"
    errors   one dictionary for each error, with the fields of `chains.state.Tracked`
    passed   short keyed hashes of the tests, files and packages that the output names as passed
    remark   why the outcome is what it is
    task     where a command that is still in the background writes its output
    tree     equal for two runs if every change to the working tree between them is an event
    head     the commit that was checked out
    fixes    whether each earlier fix of its errors was in the working tree, by the fix's id
    size     an edit's or a patch's numbers of lines added and removed
    by       who said it, where that is not an agent: `person` or `third party`
    file     a keyed hash of a doc's path, which the gate may have masked
    outside  the edit was found in the working tree
    since    it sums every change to its file after this time, the edit tools' too
    carried  it came in a bundle; true if a hook saw it on the machine that it came from

    The column `live` says that a hook of this machine saw it, and the attribute that one did anywhere.
    """

    seq = project = worktree = recorded_at = changes = 0
    live = False
    client = session = agent = call_id = branch = key = path = commit_hash = headline = command = body = ""
    outcome: str | None = None
    basis: str | None = None
    exit_code: int | None = None
    duration_ms: int | None = None

    def __init__(self, event_id: str, kind: str, at: int) -> None:
        self.id = event_id
        self.kind = kind
        self.at = at
        self.detail: dict[str, Any] = {}

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Event:
        event = cls(fields["id"], fields["kind"], fields["at"])
        event.__dict__.update(fields)
        return event

    @classmethod
    def from_row(cls, row: tuple[Any, ...]) -> Event:
        """Read a row that starts with `COLUMNS`."""
        event = cls.from_fields(dict(zip(("seq", *_WRITTEN), row, strict=False)))
        detail = row[len(_WRITTEN) + 1]
        event.detail = loads(detail) if detail else {}
        event.live = event.detail.get("carried", event.live)
        return event

    @property
    def viewer(self) -> str:
        """The agent that saw this happen. A subagent shares its parent's session, but not its context."""
        return f"{self.session}/{self.agent}"

    def sibling(self, event_id: str, kind: str) -> Event:
        """Return a new event of the same moment and session."""
        other = Event(event_id, kind, self.at)
        other.live, other.client, other.branch = self.live, self.client, self.branch
        other.session, other.agent = self.session, self.agent
        return other


def insert_event(db: Database, event: Event, *, lasting: bool = False) -> bool:
    """Store an event that has passed the write gate. Return False if it was stored, forgotten or evicted before.

    A `lasting` event is one that no eviction would have taken.
    """
    if is_buried(db, event.id) or (not (event.live or lasting) and was_evicted(db, event)):
        return False
    if event.kind not in CAPTURED:
        # A hook stores no history, and is spared the import.
        from hardwon.engine.store.tombstones import is_history_forgotten

        if is_history_forgotten(db, event):
            return False
    event.recorded_at = now()
    db.execute(_INSERT, _values(event))
    if not db.changes():
        return False
    event.seq = db.last_insert_rowid()
    # Sessions age short-term notes, which opening a terminal should not.
    if event.client not in SHELLS:
        note_session(db, event.project, event.session, event.at)
    return True


def is_buried(db: Database, event_id: str) -> bool:
    return bool(db.execute("SELECT 1 FROM tombstones WHERE id = ?", (event_id,)).get)


def was_evicted(db: Database, event: Event) -> bool:
    """Whether eviction has passed over this event's time. It may then still be stored, for a chain or a note."""
    if event.kind not in CAPTURED:
        return False
    sql = (
        "SELECT EXISTS (SELECT 1 FROM evicted_ids WHERE id = ?) OR EXISTS "
        "(SELECT 1 FROM evicted_spans WHERE project = ? AND client = ? AND ? BETWEEN first_at AND last_at)"
    )
    return bool(db.execute(sql, (event.id, event.project or 0, event.client, event.at)).get)


def note_session(db: Database, project: int, session: str, at: int) -> None:
    if session:
        db.execute("INSERT OR IGNORE INTO sessions VALUES (?, ?, ?)", (project, session, at))


def complete_event(db: Database, event: Event) -> bool:
    """Give a stored command the result that it lacks. Return False if none was waiting for it."""
    waiting = find_event(db, event.id)
    if waiting is None or not (waiting.outcome == "unknown" or waiting.exit_code is None):
        return False
    event.seq, event.project, event.worktree = waiting.seq, waiting.project, waiting.worktree
    rewrite_stored_event(db, event)
    # Its words were indexed without the result.
    db.execute("UPDATE progress SET position = min(position, ?) WHERE job = 'words'", (event.seq - 1,))
    return True


def rewrite_stored_event(db: Database, event: Event) -> None:
    columns = ", ".join(f"{name} = ?" for name in (*_WRITTEN, "detail"))
    db.execute(f"UPDATE events SET {columns} WHERE seq = ?", (*_values(event), event.seq))


def _values(event: Event) -> tuple[Any, ...]:
    values = [getattr(event, name) for name in _WRITTEN]
    if "carried" in event.detail:
        values[_WRITTEN.index("live")] = False
    return (*values, dumps(event.detail) if event.detail else "")


def select_events(db: Database, clause: str, *values: str | int) -> list[Event]:
    return [Event.from_row(row) for row in db.execute(f"SELECT {COLUMNS} FROM events WHERE {clause}", values)]


def find_event(db: Database, event_id: str) -> Event | None:
    return next(iter(select_events(db, "id = ?", event_id)), None)


def load_events(db: Database, seqs: list[int]) -> list[Event]:
    """Return the events that still exist, in time order."""
    if not seqs:
        return []
    return select_events(db, "seq IN (SELECT value FROM json_each(?)) ORDER BY at, seq", dumps(seqs))
