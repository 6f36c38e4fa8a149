"""The notes in a repository's own `.hardwon/notes/`, which a sync reads from the working tree."""

from functools import cache

from hardwon.engine.base.errors import HardwonError, StoreError
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.home import PUBLISHED_NOTES_FOLDER
from hardwon.engine.base.tally import Tally
from hardwon.engine.git.place import Place
from hardwon.engine.git.plumbing import head_of, output
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.projects.identity import find_project, get_or_create_project
from hardwon.engine.sharing.edits import apply_accepted_edits
from hardwon.engine.sharing.folder import MAX_FILE, blob_of, read_folder
from hardwon.engine.sharing.incoming import import_files
from hardwon.engine.store.shared_notes import known_blobs, refusals_of, shared_notes_of
from hardwon.engine.store.shared_stores import get_or_create_repository_store, repository_store_of, update_store
from hardwon.engine.store.store import Store


def read_repository(store: Store, place: Place, tally: Tally, *, dry_run: bool = False) -> None:
    """An error in the folder is tallied, so that the sync goes on."""
    try:
        if place.repository and not Gate(store.home, place).is_off:
            _read(store, place, tally, dry_run)
    except StoreError:
        raise
    except HardwonError as error:
        tally.failed[PUBLISHED_NOTES_FOLDER] = str(error)


def _read(store: Store, place: Place, tally: Tally, dry_run: bool) -> None:
    files = read_folder(place.root)
    listing = {path: blob_of(data) for path, data in files.items()}
    with store.reading() as db:
        source = repository_store_of(db, find_project(store, place))
        known = known_blobs(db, source.seq) if source else {}
        has_refusals = bool(source and refusals_of(db, source.seq))
    if dry_run:
        tally.added += {"note": len(set(listing.values()) - known.keys())}
        return
    if known:
        apply_accepted_edits(store)
    if set(listing.values()) == known.keys() and not has_refusals:
        return
    head = head_of(place.root)
    state = digest(head, *sorted(listing.values()))
    if source and source.tip == state and not has_refusals:
        return
    with store.writing() as db:
        shared = get_or_create_repository_store(db, get_or_create_project(db, Gate(store.home, place).admit_place())[0])

    @cache
    def history() -> str:
        commits = output(place.root, "rev-list", head, "--", PUBLISHED_NOTES_FOLDER).split() if head else []
        options = ("--stdin", "-r", "-m", "--root", "--no-renames", "--", PUBLISHED_NOTES_FOLDER)
        return output(place.root, "diff-tree", *options, given=commits) if commits else ""

    def is_stale(note_id: str, blob: str) -> bool:
        """A branch that never had the known version has neither removed it nor gone back on it."""
        with store.reading() as db:
            entry = shared_notes_of(db, note_id).get(shared.seq)
        if entry is None or not entry.blob or (blob and blob[:12] not in entry.earlier_blobs):
            return False
        return entry.blob not in history()

    contents = {listing[path]: data if len(data) <= MAX_FILE else None for path, data in files.items()}
    arrivals = import_files(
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
