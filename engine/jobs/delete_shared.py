"""Deletes a note for everyone: its file in each store is emptied, and then it is erased here."""

from collections.abc import Sequence
from dataclasses import replace

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.git.remotes import TIMEOUT_SECONDS
from hardwon.engine.jobs.share import ShareReport, erase_notes, exchange_with_store, sharing_lock
from hardwon.engine.sharing.note_file import NoteFile
from hardwon.engine.sharing.outgoing import OutgoingChange
from hardwon.engine.store.database import rows
from hardwon.engine.store.shared_notes import shared_notes_of
from hardwon.engine.store.shared_stores import SharedStore, list_stores
from hardwon.engine.store.store import Store


def find_shared(store: Store, prefix: str) -> tuple[str, str]:
    """Return the id and headline of a note that a store has, though it may be forgotten here."""
    sql = (
        "SELECT DISTINCT note, content ->> 'headline' FROM shared_notes LEFT JOIN notes ON id = note "
        "WHERE note BETWEEN ?1 AND ?1 || 'g' AND their_status != 'deleted' "
        "AND blob != '' AND store IN (SELECT seq FROM stores WHERE name IS NOT NULL) LIMIT 2"
    )
    with store.reading() as db:
        found = rows(db, sql, prefix.lower()) if prefix.isascii() and prefix.isalnum() else []
    if len(found) > 1:
        raise HardwonError(f"Several shared notes' ids start with {prefix}. Give more of it.")
    if not found:
        raise HardwonError("No store has a note with that id. `hardwon forget --id ID` erases one on this machine.")
    return found[0][0], found[0][1] or "(forgotten here)"


def stores_holding(store: Store, note_ids: Sequence[str]) -> list[SharedStore]:
    with store.reading() as db:
        return [shared for shared in list_stores(db) if _deletions(store, shared, note_ids)]


def delete_everywhere(
    store: Store, caller: Caller, note_ids: Sequence[str], *, timeout: float = TIMEOUT_SECONDS
) -> None:
    """If a store cannot be reached, the notes stay here too, so that the person can try again."""
    caller.require_person("delete a note for everyone")
    report = ShareReport()
    with sharing_lock(store, timeout):
        for shared in stores_holding(store, note_ids):
            exchange_with_store(
                store, shared.seq, lambda current: _deletions(store, current, note_ids), report, timeout
            )
    if report.failed:
        raise HardwonError(" ".join(report.failed.values()))
    erase_notes(store, caller, note_ids)


def _deletions(store: Store, shared: SharedStore, note_ids: Sequence[str]) -> list[OutgoingChange]:
    with store.reading() as db:
        entries = [shared_notes_of(db, note_id).get(shared.seq) for note_id in note_ids]
    return [
        OutgoingChange("delete", "", NoteFile(entry.note, status="deleted"), replace(entry, their_status="deleted"))
        for entry in entries
        if entry and entry.blob and entry.their_status != "deleted"
    ]
