"""Which files are notes, and those in a repository's `.hardwon/notes/`."""

import hashlib
import os
import stat

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import PUBLISHED_NOTES_FOLDER
from hardwon.engine.git.place import Place
from hardwon.engine.projects.identity import find_project
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store

MAX_FILE = 128_000
MAX_FILES = 50_000


def is_note_path(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return name.endswith(".md") and name != "readme.md" and not name.startswith(".")


def blob_of(data: bytes) -> str:
    """Return git's name for a file's content, whichever line ends it was checked out with."""

    data = data.replace(b"\r\n", b"\n")
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def has_or_had_notes(store: Store, place: Place) -> bool:
    with store.reading() as db:
        had = rows(db, "SELECT 1 FROM stores WHERE project = ?", find_project(store, place))
    return bool(had) or os.path.lexists(os.path.join(place.root, PUBLISHED_NOTES_FOLDER))


def is_linked(root: str) -> bool:
    """A repository may point its folder anywhere, to have us read or write there."""
    folder = os.path.join(root, PUBLISHED_NOTES_FOLDER)
    return os.path.islink(folder) or os.path.islink(os.path.dirname(folder))


def read_folder(root: str) -> dict[str, bytes]:
    """Return the start of each note's file, by its path from the root. No link is followed."""
    files: dict[str, bytes] = {}
    for parent, _, names in () if is_linked(root) else os.walk(os.path.join(root, PUBLISHED_NOTES_FOLDER)):
        for path in (os.path.join(parent, name) for name in names if is_note_path(name)):
            try:
                if len(files) <= MAX_FILES and stat.S_ISREG(os.lstat(path).st_mode):
                    with open(path, "rb") as file:
                        files[os.path.relpath(path, root).replace(os.sep, "/")] = file.read(MAX_FILE + 1)
            except FileNotFoundError:
                continue
            except OSError as error:
                raise HardwonError(f"Cannot read {path} ({error.strerror}). Check its permissions.") from error
    return files
