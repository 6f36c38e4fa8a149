"""What a forget means for shared notes: it deletes Hardwon's own clones, and names what others still hold."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.locks import job_lock
from hardwon.engine.base.text import counted, to_json
from hardwon.engine.forget.plan import ForgetPlan
from hardwon.engine.forget.selectors import ByCondition, ByCurrentPolicy
from hardwon.engine.privacy.rules import Rules, read_rules
from hardwon.engine.sharing.clone import Clone
from hardwon.engine.sharing.clone_cleanup import drop_partial_objects, drop_unwanted
from hardwon.engine.sharing.clone_search import count_matches_in_clone, file_holds_match
from hardwon.engine.sharing.folder import blob_of, read_folder
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows
from hardwon.engine.store.shared_stores import SharedStore, delete_store, list_stores, update_store
from hardwon.engine.store.store import Store
from hardwon.engine.store.tombstones import add_tombstones

_SEARCH_SECONDS = 120
_MOST_NAMED = 20


@dataclass(frozen=True, slots=True)
class SharedCopy:
    """A shared store that has, or may have, what is forgotten."""

    store: int
    # Both with any match blanked.
    name: str
    url: str
    has_clone: bool
    # Its own name or URL holds the value, so it is no longer declared.
    is_dropped: bool
    # What its history holds, in words; empty if nothing.
    history: str

    @property
    def remote_line(self) -> str:
        return f"{self.name} ({self.url}) {self.history}"


def find_copies(store: Store, plan: ForgetPlan, *, trusts_clones: bool = True) -> tuple[SharedCopy, ...]:
    with store.reading() as db:
        stores = list_stores(db)
        sql = f"SELECT store, count(*) FROM shared_notes WHERE their_status != '' AND note {IN_JSON_LIST} GROUP BY 1"
        notes = dict(rows(db, sql, to_json(list(plan.notes)))) if stores else {}
    find = _finder(store, plan) if stores else None
    copies = (_copy(store, plan, shared, find, notes.get(shared.seq, 0), trusts_clones) for shared in stores)
    return tuple(copy for copy in copies if copy.history or copy.is_dropped)


def _copy(
    store: Store, plan: ForgetPlan, shared: SharedStore, find: Callable[[str], object] | None, notes: int, trusts: bool
) -> SharedCopy:
    clone = Clone(store.home, shared.seq, shared.url, time.monotonic() + _SEARCH_SECONDS)
    found: int | None = 0
    if find and (clone.exists or shared.tip or not trusts):
        found = count_matches_in_clone(clone, find) if clone.exists and trusts else None
    if found:
        history = f"still holds it in {counted(found, 'file version')}"
    elif notes and (found is None or not find):
        history = f"still holds {counted(notes, 'note')} of these"
    else:
        history = "could not be searched, and may hold it" if found is None else ""
    if history and (kept := _still_shared(store, plan, shared)):
        which = " ".join(note[:8] for note in kept) if len(kept) <= _MOST_NAMED else "ID"
        history += f"; other machines keep {counted(len(kept), 'note')} until `hardwon share delete {which}`"
    name, url = map(plan.selector.rename, (shared.name, shared.url))
    return SharedCopy(shared.seq, name, url, clone.exists, (name, url) != (shared.name, shared.url), history)


def _still_shared(store: Store, plan: ForgetPlan, shared: SharedStore) -> list[str]:
    sql = (
        f"SELECT note FROM shared_notes WHERE store = ? AND their_status NOT IN ('', 'deleted') AND note {IN_JSON_LIST}"
    )
    with store.reading() as db:
        return sorted(note for (note,) in rows(db, sql, shared.seq, to_json(list(plan.notes))))


def find_published(store: Store, plan: ForgetPlan) -> tuple[str, ...]:
    """Return the files in repositories' own `.hardwon/notes/` that hold what is forgotten."""
    find, found = _finder(store, plan), []
    with store.reading() as db:
        roots = rows(db, "SELECT DISTINCT root FROM worktrees WHERE repository != ''") if find or plan.notes else []
        blobs = rows(db, f"SELECT blob FROM shared_notes WHERE note {IN_JSON_LIST}", to_json(list(plan.notes)))
    for root in sorted(root for (root,) in roots if os.path.isabs(root)):
        with suppress(HardwonError):
            for path, data in sorted(read_folder(root).items()):
                if file_holds_match(data, find) if find else (blob_of(data),) in blobs:
                    found.append(plan.selector.rename(os.path.join(root, path)))
    return tuple(found)


def _finder(store: Store, plan: ForgetPlan) -> Callable[[str], object] | None:
    """Clones are never gated, so a scrub looks in them only for what was forgotten."""
    if isinstance(plan.selector, ByCurrentPolicy):
        rules = Rules(read_rules(store.home))
        return rules.find if rules else None
    return None if isinstance(plan.selector, ByCondition) else plan.selector.find


@contextmanager
def holding_clones(store: Store, plan: ForgetPlan) -> Iterator[tuple[SharedCopy, ...]]:
    """Yield the copies, and keep any exchange from changing them. Those marked meanwhile are then deleted.

    If an exchange is running, none can be vouched for; it deletes the marked ones itself as it ends.
    """
    with store.reading() as db:
        has_stores = bool(list_stores(db))
    if not has_stores:
        yield ()
        return
    with job_lock(store.home, "share", wait_seconds=store.busy_timeout) as is_ours:
        yield find_copies(store, plan, trusts_clones=is_ours)
        if is_ours:
            drop_unwanted(store)
            drop_partial_objects(store.home)


def mark_copies(db: Database, plan: ForgetPlan, copies: tuple[SharedCopy, ...]) -> None:
    """Call it within the erasure's transaction, so that a killed forget still loses its clones."""
    erased = to_json([note for note, (_, new) in plan.notes.items() if new is None])
    add_tombstones(
        db, (note for (note,) in rows(db, f"SELECT note FROM shared_notes WHERE note {IN_JSON_LIST}", erased))
    )
    for copy in copies:
        if copy.is_dropped:
            delete_store(db, copy.store)
        else:
            update_store(db, copy.store, stained=True)
