"""Takes in what has changed among a store's files. It works in short batches, and can be killed between any two."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.hashing import digest
from hardwon.engine.sharing.folder import MAX_FILE, MAX_FILES
from hardwon.engine.sharing.merging import NoteMerger
from hardwon.engine.sharing.note_file import NoteFile, RefusedError, id_in_name, parse
from hardwon.engine.store.shared_notes import known_blobs, replace_refusals
from hardwon.engine.store.shared_stores import SharedStore
from hardwon.engine.store.store import Store

_BATCH = 100

# Gives the content of each blob, or None for one that is too large.
Read = Callable[[Sequence[str]], Iterable[tuple[str, bytes | None]]]


@dataclass(slots=True)
class ImportedFiles:
    counts: Counter[str] = field(default_factory=Counter)
    # By path: why a file was not taken in.
    refused: dict[str, str] = field(default_factory=dict)


def import_files(
    store: Store,
    source: SharedStore,
    listing: Mapping[str, str],
    read: Read,
    *,
    salt: str = "",
    is_stale: Callable[[str, str], bool] = lambda note_id, blob: False,
) -> ImportedFiles:
    """`listing` has each file's blob by path. A file with no id gets one from `salt` and its path.

    `is_stale` tells a blob, or the lack of one, that is older than what is known of its note.
    """
    if len(listing) > MAX_FILES:
        raise HardwonError(f"it has over {MAX_FILES:,} notes. Split it into several stores.")
    with store.reading() as db:
        known = known_blobs(db, source.seq)
    result, refusals = ImportedFiles(), list[tuple[str, str, str]]()
    paths = {blob: path for path, blob in sorted(listing.items(), reverse=True) if blob not in known}

    def refuse(blob: str, note_id: str, reason: object) -> None:
        result.refused[paths[blob]] = str(reason)
        refusals.append((blob, note_id, str(reason)))

    present = {known[blob] for blob in listing.values() if blob in known}
    parsed = []
    for blob, data in read(list(paths)):
        named = id_in_name(paths[blob]) or digest(salt, paths[blob])
        try:
            if data is None:
                raise RefusedError(f"it is over {MAX_FILE // 1000} kB")
            parsed.append((blob, parse(data, named)))
        except RefusedError as error:
            refuse(blob, named, error)
    files: dict[str, tuple[str, NoteFile]] = {}
    # Of two files with one id, every machine must take the same: the one that is named for it.
    for blob, file in sorted(parsed, key=lambda pair: (id_in_name(paths[pair[0]]) != pair[1].id, paths[pair[0]])):
        if file.id in files or (file.id in present and id_in_name(paths[blob]) != file.id):
            refuse(blob, "", "it has the id of another file")
        else:
            files[file.id] = (blob, file)
    gone = set(known.values()) - present - files.keys() - {note_id for _, note_id, _ in refusals}
    # A replacement must be here before the note that it supersedes.
    ordered = sorted(files.values(), key=lambda pair: _order(pair[1]))
    work: list[tuple[str, NoteFile]] = [*ordered, *(("", NoteFile(note_id)) for note_id in sorted(gone))]
    work = [(blob, file) for blob, file in work if not is_stale(file.id, blob)]
    for start in range(0, len(work), _BATCH):
        with store.writing() as db:
            merger = NoteMerger(db, store.home, source, result.counts)
            for blob, file in work[start : start + _BATCH]:
                try:
                    if blob:
                        merger.merge_file(file, blob)
                    else:
                        merger.remove_file(file.id)
                except RefusedError as error:
                    refuse(blob, file.id, error)
    with store.writing() as db:
        replace_refusals(db, source.seq, refusals)
    return result


def _order(file: NoteFile) -> tuple[bool, int]:
    is_superseded, created = file.status == "superseded", file.created_at or 0
    return is_superseded, -created if is_superseded else created
