"""The notes in a repository's own `.hardwon/notes/`, which a sync reads from the working tree."""

from functools import cache

from hardwon.engine.base.errors import HardwonError, StoreError
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.shared_paths import FOLDER
from hardwon.engine.base.tally import Tally
from hardwon.engine.git.place import Place
from hardwon.engine.git.plumbing import head_of, output
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.projects.identity import find_project, settle
from hardwon.engine.sharing.arrivals import take_in
from hardwon.engine.sharing.edits import settle_edits
from hardwon.engine.sharing.folder import MAX_FILE, blob_of, read_folder
from hardwon.engine.store.shared_notes import entries_of, known_blobs, refusals_of
from hardwon.engine.store.shared_stores import repository_of, settle_repository, update_store
from hardwon.engine.store.store import Store


def read_repository(store: Store, place: Place, tally: Tally, *, dry_run: bool = False) -> None:
    """A fault of the folder's is tallied, so that the sync goes on."""
    try:
        if place.repository and not Gate(store.home, place).is_off:
            _read(store, place, tally, dry_run)
    except StoreError:
        raise
    except HardwonError as error:
        tally.failed[FOLDER] = str(error)


def _read(store: Store, place: Place, tally: Tally, dry_run: bool) -> None:
    files = read_folder(place.root)
    listing = {path: blob_of(data) for path, data in files.items()}
    with store.reading() as db:
        source = repository_of(db, find_project(store, place))
        known = known_blobs(db, source.seq) if source else {}
        has_refusals = bool(source and refusals_of(db, source.seq))
    if dry_run:
        tally.added += {"note": len(set(listing.values()) - known.keys())}
        return
    if known:
        settle_edits(store)
    if set(listing.values()) == known.keys() and not has_refusals:
        return
    head = head_of(place.root)
    state = digest(head, *sorted(listing.values()))
    if source and source.tip == state and not has_refusals:
        return
    with store.writing() as db:
        shared = settle_repository(db, settle(db, Gate(store.home, place).admit_place())[0])

    @cache
    def history() -> str:
        commits = output(place.root, "rev-list", head, "--", FOLDER).split() if head else []
        options = ("--stdin", "-r", "-m", "--root", "--no-renames", "--", FOLDER)
        return output(place.root, "diff-tree", *options, given=commits) if commits else ""

    def is_stale(note_id: str, blob: str) -> bool:
        """A branch that never had the known version has neither removed it nor gone back on it."""
        with store.reading() as db:
            entry = entries_of(db, note_id).get(shared.seq)
        if entry is None or not entry.blob or (blob and blob[:12] not in entry.earlier_blobs):
            return False
        return entry.blob not in history()

    contents = {listing[path]: data if len(data) <= MAX_FILE else None for path, data in files.items()}
    arrivals = take_in(
        store,
        shared,
        listing,
        lambda blobs: ((blob, contents[blob]) for blob in blobs),
        salt=place.remote or place.repository,
        is_stale=is_stale,
    )
    with store.writing() as db:
        update_store(db, shared.seq, tip=state)
    tally.added += {"note": arrivals.counts["pulled"]}
    tally.skipped.update(f"refused note: {reason}" for reason in arrivals.refused.values())
