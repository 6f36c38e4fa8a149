"""Has SQLite read a damaged store, in a scratch copy whose schema is replaced for each reading.

A schema of one table can name any page as its root. So SQLite can read a table whose schema is lost, and each
leaf of a tree whose inner pages are.
"""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import apsw

from hardwon.engine.store.database import rows

# Hardwon never changes SQLite's default, so a lost header hides nothing.
PAGE = 4096
_HEADER = 100
_TABLE_LEAF = b"\x0d"
# More than any table has. SQLite gives null for the columns that a row lacks.
WIDTH = 40
_ANY_TABLE = f"({', '.join(f'c{number}' for number in range(WIDTH))})"
_UNREADABLE = (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, apsw.TooBigError, UnicodeDecodeError, MemoryError)

Row = tuple[Any, ...]


class DamagedPageError(Exception):
    """The rest of a tree cannot be read from this end."""


class ScratchDatabase:
    """Takes over the file at `path`, with any WAL beside it."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._template = apsw.Connection(":memory:")
        self._template.execute(f"PRAGMA page_size={PAGE}; CREATE TABLE t (c); PRAGMA writable_schema=ON").fetchall()
        self._write_start(self._first_page("(c)", 2)[:_HEADER])
        os.truncate(path, -(-os.path.getsize(path) // PAGE) * PAGE)
        # By name: each table's root. Some or all are missing where the schema is damaged.
        self.roots: dict[str, int] = {}
        with contextlib.closing(apsw.Connection(path)) as db, contextlib.suppress(*_UNREADABLE):
            db.execute("PRAGMA writable_schema=ON; PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            for name, root in db.execute("SELECT name, rootpage FROM sqlite_schema WHERE type = 'table'"):
                self.roots[name] = root
        self.pages = os.path.getsize(path) // PAGE

    def close(self) -> None:
        self._template.close()

    def tree(self, root: int, definition: str, order: str) -> Iterator[Row]:
        """Yield the rows under `root`, as those of a table with this definition. Raises `DamagedPageError`."""
        try:
            with self._opened(definition, root) as db:
                yield from db.execute(f"SELECT * FROM t ORDER BY {order}")
        except _UNREADABLE as error:
            raise DamagedPageError from error

    def leaves(self) -> Iterator[int]:
        """Yield every page that starts as a leaf of a table with rowids does."""
        with open(self._path, "rb", buffering=0) as file:
            for number in range(2, self.pages + 1):
                file.seek((number - 1) * PAGE)
                if file.read(1) == _TABLE_LEAF:
                    yield number

    def leaf(self, page: int) -> list[Row]:
        """Return a leaf's rows, each as its rowid and `WIDTH` values. A row ends where it can no longer be read."""
        try:
            with self._opened(_ANY_TABLE, page) as db:
                try:
                    return db.execute("SELECT rowid, * FROM t").fetchall()
                except _UNREADABLE:
                    return [_readable_part(db, rowid) for (rowid,) in rows(db, "SELECT rowid FROM t")]
        except _UNREADABLE:
            return []

    @contextlib.contextmanager
    def _opened(self, definition: str, root: int) -> Iterator[apsw.Connection]:
        self._write_start(self._first_page(definition, root))
        with contextlib.closing(apsw.Connection(self._path, flags=apsw.SQLITE_OPEN_READONLY)) as db:
            db.execute("PRAGMA cell_size_check=ON")
            yield db

    def _first_page(self, definition: str, root: int) -> bytes:
        sql = "UPDATE sqlite_schema SET sql = ?, rootpage = ?"
        self._template.execute(sql, (f"CREATE TABLE t {definition}", root))
        page = bytearray(self._template.serialize("main")[:PAGE])
        # With no count of pages in the header, SQLite goes by the file's size.
        page[28:32] = bytes(4)
        return bytes(page)

    def _write_start(self, data: bytes) -> None:
        with open(self._path, "r+b") as file:
            file.write(data)


def _readable_part(db: apsw.Connection, rowid: int) -> Row:
    values = [rowid]
    with contextlib.suppress(*_UNREADABLE):
        for number in range(WIDTH):
            values.append(db.execute(f"SELECT c{number} FROM t WHERE rowid = ?", (rowid,)).get)
    return (*values, *[None] * (WIDTH + 1 - len(values)))
