"""Exchanges notes with the declared stores. The database is the only record, so a clone may be lost at any time."""

import json
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import now
from hardwon.engine.base.errors import HardwonError, StoreError
from hardwon.engine.base.locks import job_lock
from hardwon.engine.base.text import counted, to_json
from hardwon.engine.forget.erase import erase
from hardwon.engine.forget.planning import make_plan
from hardwon.engine.forget.selectors import ByCondition
from hardwon.engine.git.place import Place
from hardwon.engine.git.remotes import TIMEOUT_SECONDS, RemoteError
from hardwon.engine.privacy.rules import Rules, read_rules
from hardwon.engine.projects.identity import register_place
from hardwon.engine.sharing.clone import NOTES, Clone
from hardwon.engine.sharing.clone_cleanup import drop_unwanted
from hardwon.engine.sharing.clone_search import count_matches_in_clone
from hardwon.engine.sharing.edits import apply_accepted_edits, edits_of
from hardwon.engine.sharing.incoming import import_files
from hardwon.engine.sharing.note_file import parse, render
from hardwon.engine.sharing.outgoing import HeldNote, Outbox, OutgoingChange, plan_outbox
from hardwon.engine.sharing.screen import without_secrets
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.shared_notes import (
    SharedNote,
    forget_shared_history,
    refusals_of,
    save_shared_notes,
    shared_notes_of,
)
from hardwon.engine.store.shared_stores import SharedStore, list_stores, store_by_seq, update_store
from hardwon.engine.store.store import Store

# By fault: how many tries it gets in all. No other fault mends itself.
_TRIES = {"busy": 6, "no network": 2, "git failed": 2}
_MAX_AUDITED = 200
# A note that the person accepted from a store they do not trust is only archived when it is deleted there.
_DELETED = """
SELECT note FROM shared_notes AS e JOIN stores ON stores.seq = store JOIN notes ON id = note
WHERE their_status = 'deleted' AND is_home AND name IS NOT NULL AND notes.status != 'active'
    AND e.revision = notes.revision AND (trusted OR accepted_at IS NULL AND author = 'third party')
"""


@dataclass(slots=True)
class ShareReport:
    # `pushed`, `pulled`, `waiting` for review, and `conflicts`.
    counts: Counter[str] = field(default_factory=Counter)
    held: list[HeldNote] = field(default_factory=list)
    # The store, the path and the reason of each file that was not taken in.
    refused: list[tuple[str, str, str]] = field(default_factory=list)
    # By store: a line that says why it could not be reached.
    failed: dict[str, str] = field(default_factory=dict)


def prepare_exchange(store: Store, caller: Caller, *, if_due: bool = False) -> list[SharedStore]:
    """Return the stores to exchange with, once what the person has decided in review is ready to travel."""
    caller.require_person("share notes")
    with store.reading() as db:
        stores = list_stores(db)
    if not (stores or if_due):
        raise HardwonError("No store is declared. `hardwon share add NAME URL` declares one.")
    stores = [shared for shared in stores if not if_due or shared.is_due(now())]
    if stores and caller.place.remote:
        register_place(store, caller.place)
    apply_accepted_edits(store)
    return stores


def exchange(
    store: Store, stores: Sequence[SharedStore], agreed: Outbox | None, *, timeout: float = TIMEOUT_SECONDS
) -> ShareReport:
    """Pull from each store, then push. Only what the person saw in `agreed` leaves; with None, all that may."""
    report = ShareReport()
    shown = {_as_seen(change) for changes in agreed.changes.values() for change in changes} if agreed else None

    def outgoing(shared: SharedStore) -> list[OutgoingChange]:
        outbox = plan_outbox(store)
        report.held = outbox.held
        if outbox.in_sync:
            with store.writing() as db:
                save_shared_notes(db, outbox.in_sync)
        return [change for change in outbox.changes.get(shared.seq, ()) if shown is None or _as_seen(change) in shown]

    report.held = agreed.held if agreed else []
    with sharing_lock(store, timeout):
        for shared in stores:
            exchange_with_store(store, shared.seq, outgoing, report, timeout)
    _erase_deleted(store)
    return report


def _erase_deleted(store: Store) -> None:
    with store.reading() as db:
        deleted = [note_id for (note_id,) in rows(db, _DELETED)]
    if deleted:
        erase_notes(store, Caller(Place(""), is_agent=False), deleted)


@contextmanager
def sharing_lock(store: Store, wait_seconds: float) -> Iterator[None]:
    with job_lock(store.home, "share", wait_seconds=wait_seconds) as is_ours:
        if not is_ours:
            raise HardwonError("Another `hardwon share` is running. Try again when it has finished.")
        try:
            yield
        finally:
            drop_unwanted(store)


def exchange_with_store(
    store: Store, seq: int, outgoing: Callable[[SharedStore], list[OutgoingChange]], report: ShareReport, timeout: float
) -> None:
    """Exchange with one store, under `sharing_lock`. An error of the store's goes into `report`."""
    deadline, tries = time.monotonic() + timeout, 0
    while True:
        with store.reading() as db:
            shared = store_by_seq(db, seq)
        if shared is None:
            return None
        clone, tries = Clone(store.home, seq, shared.url, deadline), tries + 1
        try:
            _pull(store, shared, clone, report)
            _push(store, shared, clone, outgoing(shared), report)
        except StoreError:
            raise
        except HardwonError as error:
            fault = error.fault if isinstance(error, RemoteError) else "cannot be read"
            if fault == "git failed":
                clone.remove()
            # At random, so that machines which collided do not collide again.
            pause = 0.05 * 2**tries * (0.5 + os.urandom(1)[0] / 256)
            if tries < _TRIES.get(fault, 1) and time.monotonic() + pause < deadline:
                time.sleep(pause)
                continue
            report.failed[shared.name] = f"Store {shared.name} at {shared.url}: {error}"
            with store.writing() as db:
                update_store(db, seq, tried_at=now(), failures=shared.failures + 1, fault=fault)
            return None
        with store.writing() as db:
            update_store(db, seq, tried_at=now(), shared_at=now(), failures=0, fault="")
        return clone.tidy()


def _pull(store: Store, shared: SharedStore, clone: Clone, report: ShareReport) -> None:
    is_new = not clone.exists
    clone.fetch()
    tip = shared.tip
    if shared.sending:
        commit, sent = json.loads(shared.sending)
        has_landed = clone.follows(commit)
        tip = commit if has_landed else tip
        with store.writing() as db:
            _record(db, shared.seq, tip, [SharedNote.from_row(row) for row in sent] if has_landed else [])
    is_rewritten = bool(tip) and not clone.follows(tip)
    rules = Rules(read_rules(store.home))
    if (rules and not shared.stained) or is_rewritten:
        since = () if is_new or is_rewritten or not tip else (tip,)
        is_stained = bool(rules) and count_matches_in_clone(clone, rules.find, since=since) != 0
        if is_stained != shared.stained:
            with store.writing() as db:
                update_store(db, shared.seq, stained=is_stained)
    with store.reading() as db:
        if clone.tip == tip and not refusals_of(db, shared.seq):
            return
    if is_rewritten:
        blobs = clone.listing().values()
        with store.writing() as db:
            forget_shared_history(db, shared.seq, blobs)
    arrivals = import_files(store, shared, clone.listing(), clone.read)
    with store.writing() as db:
        update_store(db, shared.seq, tip=clone.tip)
    report.counts += arrivals.counts
    report.refused = [refusal for refusal in report.refused if refusal[0] != shared.name]
    report.refused += [(shared.name, path, reason) for path, reason in sorted(arrivals.refused.items())]


def _push(store: Store, shared: SharedStore, clone: Clone, changes: list[OutgoingChange], report: ShareReport) -> None:
    if not changes:
        return
    with store.reading() as db:
        blobs = {c.file.id: shared_notes_of(db, c.file.id).get(shared.seq, c.entry).blob for c in changes}
    paths = {blob: path for path, blob in clone.listing().items()} if any(blobs.values()) else {}
    theirs = dict(clone.read([blobs[change.file.id] for change in changes if not change.has_words]))
    files: dict[str, str | None] = {}
    entries: dict[str, SharedNote] = {}
    for change in changes:
        file, blob = change.file, blobs[change.file.id]
        path = paths.get(blob, f"{NOTES}{file.id}.md")
        if not change.has_words and change.action not in ("withdraw", "delete"):
            was = parse(theirs[blob] or b"", file.id)
            replacements = (file.superseded_by or was.superseded_by) if file.status == "superseded" else ()
            was = replace(was, draft=without_secrets(was.draft), superseded_by=replacements)
            file = replace(was, status=file.status, done=file.done, pinned=file.pinned)
        files[path], entries[path] = None if change.action == "withdraw" else render(file), change.entry
    actions = Counter(change.action for change in changes)
    subject = ", ".join(f"{action} {counted(number, 'note')}" for action, number in sorted(actions.items()))
    commit, written = clone.commit(files, subject.capitalize())
    sent = [replace(entry, blob=written.get(path, "")) for path, entry in entries.items()]
    with store.writing() as db:
        # If this process dies or the answer is lost, the next pull finds out whether the push landed.
        update_store(db, shared.seq, sending=to_json([commit, [entry.to_row() for entry in sent]]))
    clone.push(commit)
    with store.writing() as db:
        _record(db, shared.seq, commit, sent)
    report.counts["pushed"] += len(sent)


def _record(db: Database, seq: int, tip: str, sent: list[SharedNote]) -> None:
    save_shared_notes(db, sent)
    update_store(db, seq, tip=tip, sending=None)
    if sent:
        audit(db, "person", "push", None, [entry.note for entry in sent[:_MAX_AUDITED]])


def _as_seen(change: OutgoingChange) -> tuple[int, str, int, bool]:
    return change.entry.store, change.file.id, change.entry.revision if change.has_words else 0, change.has_words


def erase_notes(store: Store, caller: Caller, note_ids: Sequence[str]) -> None:
    with store.reading() as db:
        others = [found for note_id in note_ids for found in edits_of(db, note_id)]
    erase(store, caller, make_plan(store, caller, ByCondition(ids=(*note_ids, *others))), accept_changes=True)
