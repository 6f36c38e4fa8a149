"""Records one call as it happens: stores it, moves its chains on, and says what to recall."""

from __future__ import annotations

import os
from contextlib import suppress

from hardwon.engine.base.calls import BackgroundResult, Call, Signal
from hardwon.engine.base.errors import ConfigError, StoreError
from hardwon.engine.base.events import CHANGES
from hardwon.engine.capture.background_commands import completion
from hardwon.engine.capture.entries import Scribe
from hardwon.engine.capture.job_starter import start_bounds_job
from hardwon.engine.capture.ordering import keep_order
from hardwon.engine.chains.advance import advance
from hardwon.engine.privacy.gate import is_still_admitted
from hardwon.engine.projects.identity import settle
from hardwon.engine.store.chains import mark_disordered
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.entry import SPOOL_FAULTS, Entry, read_spooled_entry, spool_entry
from hardwon.engine.store.events import complete_event, insert_event
from hardwon.engine.store.snapshots import save_snapshot
from hardwon.engine.store.spool import count_drop, spooled
from hardwon.engine.store.store import Store

_SPOOL_BATCH = 50
# A shell has no session whose start would have the bounds looked at.
_EVENTS_PER_BOUNDS_JOB = 200


class Recorder:
    def __init__(self, store: Store) -> None:
        self.store = store

    def record(self, call: Call) -> str | None:
        """Return what the agent should be told, if anything. What the store cannot take now is spooled."""
        scribe = Scribe(self.store.home, self.store)
        if isinstance(call, Signal):
            from hardwon.engine.capture.sessions import answer

            return answer(self.store, scribe, call)
        # Entries must reach the store in order, so this one may not overtake the spool.
        is_clear = _collect_batch(self.store)
        entry = completion(self.store, scribe, call) if isinstance(call, BackgroundResult) else scribe.entry(call)
        if entry is None:
            return None
        try:
            if entry.event.live and not entry.completes:
                keep_order(self.store, entry.event)
            self._inspect(entry, scribe)
            if is_clear:
                told = self._store(entry, scribe, call)
                if entry.event.seq and not entry.event.seq % _EVENTS_PER_BOUNDS_JOB:
                    start_bounds_job(self.store.home, entry.place)
                return told
        except StoreError:
            pass
        entry.name_passes()
        if is_still_admitted(self.store.home, entry):
            spool_entry(self.store.home, entry)
        return None

    def _inspect(self, entry: Entry, scribe: Scribe) -> None:
        """Look at the working tree where that can matter. It runs git, so it holds no lock."""
        event = entry.event
        if not event.live or entry.completes or not event.run.steps:
            return
        from hardwon.engine.capture.tree_checks import inspect_tree

        inspect_tree(self.store, entry, scribe.gate(entry.place))

    def _store(self, entry: Entry, scribe: Scribe, call: Call) -> str | None:
        event = entry.event
        with self.store.writing() as db:
            if not (is_still_admitted(self.store.home, entry) and store_entry(db, entry)):
                return None
            scribe.gate(entry.place).withheld.release(entry.rewritten)
            if event.run.failed_step:
                from hardwon.engine.recall.failure import recall_failure

                return recall_failure(db, event, call.origin, scribe.gate(entry.place))
            if event.kind == "edit" and event.changes == CHANGES:
                from hardwon.engine.recall.repeat import recall_repeat

                return recall_repeat(db, event, call.origin, scribe.gate(entry.place))
        return None


def store_entry(db: Database, entry: Entry) -> bool:
    """Store an entry and move its chains on. Return False if its event was stored before."""
    if entry.completes:
        is_new = complete_event(db, entry.event)
    else:
        project, worktree = settle(db, entry.place)
        if entry.snapshot is not None:
            save_snapshot(db, worktree, entry.snapshot)
        for event in (*entry.found, entry.event):
            event.project, event.worktree = project, worktree
        for event in entry.found:
            if insert_event(db, event):
                advance(db, event)
        is_new = insert_event(db, entry.event)
    if is_new:
        advance(db, entry.event)
    return is_new


def collect_spool(store: Store) -> None:
    """Store what hooks had to spool, and derive again the chains that late arrivals have outdated."""
    from hardwon.engine.chains.rebuild import rebuild_disordered

    waiting = len(spooled(store.home))
    for _ in range(0, waiting, _SPOOL_BATCH):
        before = spooled(store.home)[:1]
        if _collect_batch(store) or spooled(store.home)[:1] == before:
            break
    # The next caller tries again, and the reads that follow report a broken store.
    with suppress(StoreError):
        rebuild_disordered(store)


def _collect_batch(store: Store) -> bool:
    """Return whether the spool is now empty."""
    paths = spooled(store.home)
    if not paths:
        return True
    try:
        with store.writing() as db:
            for path in paths[:_SPOOL_BATCH]:
                _collect(store, db, path)
    except StoreError:
        return False
    for path in paths[:_SPOOL_BATCH]:
        # Another process collected it too, and its ids made that harmless.
        with suppress(OSError):
            os.unlink(path)
    return len(paths) <= _SPOOL_BATCH


def _collect(store: Store, db: Database, path: str) -> None:
    try:
        entry = read_spooled_entry(path)
    except FileNotFoundError:
        return
    except SPOOL_FAULTS:
        count_drop(store.home, "spool", "a damaged spool file")
        return
    event = entry.event
    try:
        is_admitted = is_still_admitted(store.home, entry)
    except ConfigError:
        count_drop(store.home, event.client, "the configuration cannot be read")
        return
    later = "SELECT 1 FROM events WHERE project = ? AND at > ? LIMIT 1"
    if is_admitted and store_entry(db, entry) and rows(db, later, event.project, event.at):
        mark_disordered(db, event.project)
