"""Loads sqlite-vec into a connection, the first time that it needs vectors."""

import os
from importlib.util import find_spec

import apsw

from hardwon.engine.store.database import Database

# Vectors in each block of a store. A project takes a whole block at once.
BLOCK_SIZE = 256
# Mapping the file speeds a scan. Windows cannot shrink a mapped file, which a purge must do.
_MAPPED_BYTES = 0 if os.name == "nt" else 1 << 31


def has_extension(db: Database) -> bool:
    """Load it if need be, and return whether that worked."""
    return not _load(db)


def why_no_extension() -> str:
    db = apsw.Connection(":memory:")
    try:
        cause = _load(db)
    finally:
        db.close()
    return cause and f"sqlite-vec cannot be loaded here ({cause}), so search goes by keyword. Reinstall Hardwon."


def _load(db: Database) -> str:
    try:
        db.execute("SELECT vec_version()").fetchall()
    except apsw.SQLError:
        pass
    else:
        return ""
    # Importing the package would import numpy.
    package = find_spec("sqlite_vec")
    if package is None or package.origin is None:
        return "it is not installed"
    try:
        db.enable_load_extension(True)
        try:
            db.load_extension(os.path.join(os.path.dirname(package.origin), "vec0"))
        finally:
            db.enable_load_extension(False)
    # A build of SQLite that cannot load extensions lacks these methods.
    except (apsw.Error, AttributeError) as error:
        return " ".join(str(error).split())
    db.pragma("mmap_size", _MAPPED_BYTES)
    return ""
