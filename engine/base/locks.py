"""A lock for long jobs, which the system lets go of when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager

import apsw

from hardwon.engine.base.home import Home, write_private


@contextmanager
def job_lock(home: Home, name: str, *, wait_seconds: float = 0) -> Iterator[bool]:
    """Yield whether this process got the lock. SQLite's own locking makes it the same on every platform."""
    path = home.path(f"{name}.lock")
    write_private(path, b"", replace=False)
    holder = apsw.Connection(path)
    try:
        holder.set_busy_timeout(int(wait_seconds * 1000))
        try:
            holder.execute("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE").fetchall()
        except apsw.BusyError:
            yield False
        else:
            yield True
    finally:
        holder.close(True)
