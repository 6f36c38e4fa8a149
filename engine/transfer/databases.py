"""Opens another program's SQLite file without changing it, or leaving anything beside it."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import apsw

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home
from hardwon.engine.store.database import Database

_MAGIC = b"SQLite format 3\0"
_BUSY_MS = 5000


def is_database(path: str) -> bool:
    own = Home.locate().store_file
    # Closing the store's own file here would drop this process's locks on it.
    if os.path.exists(own) and os.path.samefile(own, path):
        return True
    with open(path, "rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


@contextmanager
def read_only(path: str) -> Iterator[Database]:
    """Give one consistent view, with what is still only in its write-ahead log."""
    real = os.path.realpath(path)
    # With no index of its log, no program has it open in WAL mode, and ours can be kept in memory.
    is_idle = not (os.path.exists(f"{real}-shm") or os.path.exists(f"{real}-journal"))
    how = "mode=ro"
    if is_idle:
        lockless = "win32-none" if sys.platform == "win32" else "unix-none"
        how += f"&vfs={lockless}" if os.path.exists(f"{real}-wal") else "&immutable=1"
    try:
        flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
        with closing(apsw.Connection(f"{Path(real).as_uri()}?{how}", flags=flags)) as db:
            db.set_busy_timeout(_BUSY_MS)
            db.execute("PRAGMA locking_mode=EXCLUSIVE;" * is_idle + "PRAGMA trusted_schema=OFF; BEGIN").fetchall()
            yield db
    except (apsw.BusyError, apsw.LockedError) as error:
        raise HardwonError(f"Another program is holding {path}. Stop it, and import again.") from error
    except (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, UnicodeError) as error:
        raise HardwonError(f"{path} is a damaged database, so nothing was imported. Import a sound copy.") from error
    except apsw.Error as error:
        raise HardwonError(f"Cannot read {path} ({error}). Check its permissions, or import a copy.") from error
