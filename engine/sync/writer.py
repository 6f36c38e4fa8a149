"""Stores a project's own history: gated, in short batches, and replacing what its source has changed."""

import json
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Any, Concatenate, ParamSpec

from hardwon.engine.base.events import Event
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.home import is_published_note
from hardwon.engine.base.tally import Tally
from hardwon.engine.git.place import Place
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.privacy.policy import Policy
from hardwon.engine.privacy.secret_files import holds_secrets
from hardwon.engine.projects.identity import find_worktree, get_or_create_project
from hardwon.engine.store.admitted import AdmittedEvent
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows
from hardwon.engine.store.events import insert_event, update_time_and_commit
from hardwon.engine.store.projects import salt_of
from hardwon.engine.store.rejections import move_rejection
from hardwon.engine.store.sources import read_bookmark, save_bookmark
from hardwon.engine.store.store import Store
from hardwon.engine.store.tombstones import has_tombstone
from hardwon.engine.store.word_index import delete_events
from hardwon.engine.worktree.reading import added_lines

_BATCH = 1000
P = ParamSpec("P")


class HistoryWriter:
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
        self.skip_reason = lru_cache(20_000)(self._skip_reason)
        self._events: dict[str, AdmittedEvent] = {}
        self._dropped: list[str] = []
        self._bookkeeping: list[Callable[[Database], None]] = []

    @cached_property
    def _project_and_worktree(self) -> tuple[int, int]:
        with self.store.reading() as db:
            found = find_worktree(db, self.place)
        if found[1] or self.dry_run:
            return found
        with self.store.writing() as db:
            return get_or_create_project(db, self.gate.admit_place())

    @property
    def project(self) -> int:
        return self._project_and_worktree[0]

    @cached_property
    def _salt(self) -> str:
        project = self.project
        with self.store.reading() as db:
            return salt_of(db, project)

    def id_of(self, *parts: str) -> str:
        """Forks share commits, and each project needs its own events for them."""
        return digest(self.source, self._salt, *parts)

    def keyed_hash(self, *parts: str) -> str:
        """Return a keyed hash, which lets bookkeeping recognise what has not passed the gate."""
        return digest(*parts, key=self.store.home.key)

    def _skip_reason(self, path: str) -> str | None:
        # Shared notes are read as notes, which wait for review.
        if self._unwanted.denies(path) or is_published_note(path):
            return "excluded"
        return (
            "policy"
            if holds_secrets(path) or (self.gate.policy.denies_any_path and self.gate.is_path_denied(path))
            else None
        )

    def bookmark(self) -> Any:
        """Return what the last run of this source left, or None."""
        with self.store.reading() as db:
            return None if self.again else read_bookmark(db, self.id_of())

    def save_position(self, position: object) -> None:
        self.defer(save_bookmark, self.id_of(), position)
        self.flush()

    def put(self, event: Event) -> bool:
        """Queue an event, to take the place of any with its id. Return whether the gate admits it."""
        event.client, event.key = self.source, event.key or self.keyed_hash(event.headline, event.body)
        if event.kind == "patch" and self.gate.withheld and not self.dry_run:
            # What is committed is the repository's own history.
            withheld = self.gate.withheld
            withheld.release(withheld.withheld_among(map(withheld.fingerprint, added_lines(event.body)), event.path))
        admitted = self.gate.admit(event)
        if admitted is None:
            self.tally.skipped["policy"] += 1
            return False
        self._events[event.id] = admitted
        return True

    def drop(self, ids: Iterable[str]) -> None:
        self._dropped += ids

    def defer(self, write: Callable[Concatenate[Database, P], None], *args: P.args, **kwargs: P.kwargs) -> None:
        """Queue bookkeeping, which is written in one transaction with the events before it."""
        self._bookkeeping.append(lambda db: write(db, *args, **kwargs))

    def flush_if_full(self) -> None:
        if len(self._events) + len(self._bookkeeping) >= _BATCH:
            self.flush()

    def flush(self) -> None:
        if not (self._events or self._dropped or self._bookkeeping):
            return
        project, worktree = self._project_and_worktree
        with self.store.reading() if self.dry_run else self.store.writing() as db:
            if self.gate.is_outdated:
                # A value was forgotten while these waited.
                self.gate = Gate(self.store.home, self.place)
                self._events = {event.id: event for event in self._events.values() if self.gate.readmit(event)}
            dropped = dict(rows(db, f"SELECT seq, kind FROM events WHERE id {IN_JSON_LIST}", json.dumps(self._dropped)))
            self.tally.dropped.update(dropped.values())
            if dropped and not self.dry_run:
                delete_events(db, list(dropped))
            for event in self._events.values():
                event.project, event.worktree = project, worktree
                self._store(db, event)
            for write in () if self.dry_run else self._bookkeeping:
                write(db)
        self._events, self._dropped, self._bookkeeping = {}, [], []

    def _store(self, db: Database, event: AdmittedEvent) -> None:
        seq, key = db.execute("SELECT seq, key FROM events WHERE id = ?", (event.id,)).get or (None, None)
        if seq is not None and key == event.key:
            if not self.dry_run:
                update_time_and_commit(db, seq, event)
            return
        if self.dry_run:
            is_stored = not has_tombstone(db, event.id)
        elif seq is None:
            is_stored = insert_event(db, event)
        else:
            delete_events(db, [seq])
            is_stored = insert_event(db, event)
            move_rejection(db, event.id, event.id, event.seq)
        if is_stored:
            self.tally.added[event.kind] += 1
        else:
            self.tally.skipped["forgotten"] += 1
