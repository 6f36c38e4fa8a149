"""What a sound row of each table looks like, which also tells whose a stray leaf is."""

import json
from dataclasses import dataclass

from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.salvage.pages import Row

JSON_COLUMNS = {
    "notes": "content",
    "note_versions": "content",
    "events": "detail",
    "proposals": "detail",
    "chains": "state",
    "trees": "snapshot",
    "bookmarks": "position",
    "stores": "sending",
}
_TYPES = {"INTEGER": (int,), "TEXT": (str,)}


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    columns: tuple[str, ...]
    # The Python types that each column may hold.
    types: tuple[tuple[type, ...], ...]
    # The columns of its primary key, where it is stored in that order and has no rowids.
    sorted_by: tuple[str, ...]
    # The column that is its rowid.
    rowid: str | None

    @property
    def definition(self) -> str:
        """Without its indexes, which may be damaged too."""
        columns = ", ".join(f"{name} INTEGER PRIMARY KEY" if name == self.rowid else name for name in self.columns)
        if self.sorted_by:
            return f"({columns}, PRIMARY KEY ({', '.join(self.sorted_by)})) WITHOUT ROWID"
        return f"({columns})"

    def order(self, direction: str) -> str:
        return ", ".join(f"{column} {direction}" for column in self.sorted_by or ("rowid",))

    def fits(self, row: Row) -> bool:
        if not all(map(isinstance, row, self.types)):
            return False
        # No stored text has a NUL, but a page that was wiped is full of them.
        if any(isinstance(value, str) and "\0" in value for value in row):
            return False
        try:
            if self.name in JSON_COLUMNS:
                json.loads(row[self.columns.index(JSON_COLUMNS[self.name])] or "{}")
        except ValueError:
            return False
        return True

    def from_leaf(self, found: Row) -> Row | None:
        """Return a row of a stray leaf as this table's, if it can be."""
        rowid, *values = found
        values, beyond = values[: len(self.columns)], values[len(self.columns) :]
        if beyond.count(None) < len(beyond):
            return None
        if self.rowid:
            at = self.columns.index(self.rowid)
            if values[at] is not None:
                return None
            values[at] = rowid
        # A long excerpt or diff runs over into pages of its own, and its event is worth keeping without it.
        if self.name == "events" and (values[-1] is None or "\0" in str(values[-1])):
            values[-1] = ""
        return tuple(values) if self.fits(tuple(values)) else None


def describe_table(db: Database, name: str) -> Table:
    columns = rows(db, 'SELECT name, upper(type), "notnull", pk FROM pragma_table_info(?)', name)
    key = [(column, kind) for column, kind, _, place in sorted(columns, key=lambda column: column[3]) if place]
    has_rowids = not db.execute("SELECT wr FROM pragma_table_list(?)", (name,)).get
    types = tuple(
        _TYPES.get(kind, (int, str)) + (() if is_required or place else (type(None),))
        for _, kind, is_required, place in columns
    )
    return Table(
        name=name,
        columns=tuple(column for column, *_ in columns),
        types=types,
        sorted_by=() if has_rowids else tuple(column for column, _ in key),
        rowid=key[0][0] if has_rowids and [kind for _, kind in key] == ["INTEGER"] else None,
    )
