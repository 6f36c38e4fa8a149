"""Stores a project's own history: gated, in short batches, and replacing what its source has changed."""

import json
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

from hardwon.engine.base.events import Event
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.shared_paths import is_published_note
from hardwon.engine.base.tally import Tally
from hardwon.engine.git.place import Place
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.privacy.policy import Policy
from hardwon.engine.privacy.rules import rules_stamp
from hardwon.engine.privacy.secret_files import holds_secrets
from hardwon.engine.projects.identity import find_worktree, settle
from hardwon.engine.store.database import AMONG, Database, rows
from hardwon.engine.store.events import insert_event, is_buried
from hardwon.engine.store.store import Store
from hardwon.engine.store.word_index import unindex
from hardwon.engine.worktree.reading import added_lines

_BATCH = 1000


class Writer:
    """Serves one source of one place. With `again`, the source is read from its start."""

    def __init__(self, store: Store, place: Place, source: str, tally: Tally, *, dry_run: bool, again: bool) -> None:
        self.store = store
        self.place = place
        self.source = source
        self.tally = tally
        self.dry_run = dry_run
        self.again = again
        self.gate = Gate(store.home, place)
        unwanted = self.gate.settings["sources.exclude"]
        self._unwanted = Policy(self.gate.settings | {"privacy.deny_paths": unwanted}, place.root)
        self.why_not = lru_cache(20_000)(self._why_not)
        self._events: dict[str, Event] = {}
        self._dropped: list[str] = []
        self._statements: list[tuple[str, tuple[str | int, ...]]] = []

    @cached_property
    def _home(self) -> tuple[int, int]:
        with self.store.reading() as db:
            found = find_worktree(db, self.place)
        if found[1] or self.dry_run:
            return found
        with self.store.writing() as db:
            return settle(db, self.place)

    @property
    def project(self) -> int:
        return self._home[0]

    @cached_property
    def _salt(self) -> str:
        project = self.project
        with self.store.reading() as db:
            return db.execute("SELECT salt FROM projects WHERE seq = ?", (project,)).get or ""

    def id_of(self, *parts: str) -> str:
        """Forks share commits, and each project needs its own events for them."""
        return digest(self.source, self._salt, *parts)

    def veil(self, *parts: str) -> str:
        """Return a keyed hash, which lets bookkeeping recognise what has not passed the gate."""
        return digest(*parts, key=self.store.home.key)

    def _why_not(self, path: str) -> str | None:
        # Shared notes are read as notes, which wait for review.
        if self._unwanted.denies(path) or is_published_note(path):
            return "excluded"
        return "policy" if holds_secrets(path) or (self.gate.policy.bars_paths and self.gate.bars(path)) else None

    def bookmark(self) -> Any:
        """Return what the last run of this source left, or None."""
        with self.store.reading() as db:
            position = db.execute("SELECT position FROM bookmarks WHERE source = ?", (self.id_of(),)).get
        return None if position is None or self.again else json.loads(position)

    def leave_bookmark(self, position: object) -> None:
        self.note("INSERT OR REPLACE INTO bookmarks VALUES (?, ?)", self.id_of(), json.dumps(position))
        self.flush()

    def put(self, event: Event) -> bool:
        """Queue an event, to take the place of any with its id. Return whether the gate admits it."""
        event.client, event.key = self.source, event.key or self.veil(event.headline, event.body)
        if event.kind == "patch" and self.gate.withheld and not self.dry_run:
            # What is committed is the repository's own history.
            withheld = self.gate.withheld
            withheld.release(withheld.among(map(withheld.fingerprint, added_lines(event.body)), event.path))
        if not self.gate.admit(event):
            self.tally.skipped["policy"] += 1
            return False
        self._events[event.id] = event
        return True

    def drop(self, ids: Iterable[str]) -> None:
        self._dropped += ids

    def note(self, sql: str, *values: str | int) -> None:
        """Queue bookkeeping, which is written in one transaction with the events before it."""
        self._statements.append((sql, values))

    def flush_if_full(self) -> None:
        if len(self._events) + len(self._statements) >= _BATCH:
            self.flush()

    def flush(self) -> None:
        if not (self._events or self._dropped or self._statements):
            return
        project, worktree = self._home
        with self.store.reading() if self.dry_run else self.store.writing() as db:
            if self.gate.stamp != rules_stamp(self.store.home):
                # A value was forgotten while these waited.
                self.gate = Gate(self.store.home, self.place)
                self._events = {event.id: event for event in self._events.values() if self.gate.screen(event)}
            sql = f"SELECT seq, kind FROM events WHERE id {AMONG}"
            for seq, kind in rows(db, sql, json.dumps(self._dropped)):
                self.tally.dropped[kind] += 1
                self._delete(db, seq)
            for event in self._events.values():
                event.project, event.worktree = project, worktree
                self._store(db, event)
            for sql, values in () if self.dry_run else self._statements:
                db.execute(sql, values)
        self._events, self._dropped, self._statements = {}, [], []

    def _store(self, db: Database, event: Event) -> None:
        seq, key = db.execute("SELECT seq, key FROM events WHERE id = ?", (event.id,)).get or (None, None)
        if key == event.key:
            # Its text stays as it is, since the person may have masked part of it.
            if not self.dry_run:
                sql = "UPDATE events SET at = ?, commit_hash = ? WHERE seq = ?"
                db.execute(sql, (event.at, event.commit_hash, seq))
            return
        if seq is not None:
            self._delete(db, seq)
        if not is_buried(db, event.id) if self.dry_run else insert_event(db, event):
            self.tally.added[event.kind] += 1
        else:
            self.tally.skipped["forgotten"] += 1
        if seq is not None and not self.dry_run:
            db.execute("UPDATE rejections SET event = ? WHERE memory = ?", (event.seq, event.id))

    def _delete(self, db: Database, seq: int) -> None:
        if not self.dry_run:
            unindex(db, [seq])
            db.execute("DELETE FROM events WHERE seq = ?", (seq,))
