"""Tells which table or index a page belongs to: by its root where that is known, else by the shape of its rows."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

import apsw

from hardwon.engine.notes.manage import LINK_TYPES
from hardwon.engine.recovery.pages import INDEX_INNER, INDEX_LEAF, TABLE_LEAF, Pages, Record, Unreadable
from hardwon.engine.store.migrations import MIGRATIONS
from hardwon.engine.store.store import Database, rows

_TYPES: dict[str, tuple[type, ...]] = {"INTEGER": (int,), "TEXT": (str,), "ANY": (int, str)}
_ANYTHING = (int, float, str, bytes)
_ROOTS = "SELECT name, rootpage FROM sqlite_schema WHERE rootpage"
_SAMPLE = 20


@dataclass(frozen=True, slots=True)
class Shape:
    """The records of one table or index, with its columns in the order that they are stored."""

    name: str
    is_table: bool
    has_rowid: bool
    columns: tuple[str, ...]
    types: tuple[tuple[type, ...], ...]
    # The column that is the rowid, which a record leaves empty.
    key: int | None = None

    def fits(self, rowid: int | None, record: Record | None) -> bool:
        if record is None or len(record) != len(self.types) or self.has_rowid != (rowid is not None):
            return False
        # Three texts are a link, or its entry in an index.
        if self.name.startswith("links") and record[self.columns.index("type")] not in LINK_TYPES:
            return False
        return all(map(isinstance, record, self.types))


class Survey:
    def __init__(self, pages: Pages) -> None:
        self._pages = pages
        with closing(apsw.Connection(":memory:")) as db:
            db.execute(";".join(MIGRATIONS)).fetchall()
            self.shapes = _shapes(db)
            # A store's roots are where its migrations put them, or where a purge moved them.
            layouts = [dict(rows(db, _ROOTS))]
            db.execute("VACUUM")
            layouts.append(dict(rows(db, _ROOTS)))
        self._owners: dict[int, Shape | None] = {}
        self.incomplete = set(self.shapes)
        for name, root in self._roots(layouts).items():
            tree, is_whole = pages.tree(root)
            self._owners |= dict.fromkeys(tree, self.shapes.get(name))
            self.incomplete -= {name} if is_whole else set()

    def owner(self, number: int) -> Shape | None:
        if number in self._owners:
            return self._owners[number]
        if self._pages.kind(number) not in (TABLE_LEAF, INDEX_LEAF, INDEX_INNER):
            return None
        sample = list(islice(self._pages.records(number), _SAMPLE))
        # A tree that is whole has no stray page.
        votes = Counter(name for row in sample for name in self.incomplete if self.shapes[name].fits(*row))
        best = [name for name, count in votes.items() if count == max(votes.values())]
        # Some tables are not ours to know, such as sqlite-vec's, and have rows as short as these.
        is_telling = len(best) == 1 and (len(self.shapes[best[0]].types) > 2 or best == ["tombstones"])
        return self.shapes[best[0]] if is_telling else None

    def _roots(self, layouts: list[dict[str, int]]) -> dict[str, int]:
        schema, is_whole = self._pages.tree(1)
        stated = {
            name: root
            # Without its first page, the rest of the schema is among the first few hundred.
            for number in (schema if is_whole else range(1, 8 * len(self.shapes)))
            for _, record in self._pages.records(number)
            if record and len(record) == 5 and record[0] in ("table", "index")
            if isinstance(name := record[1], str) and isinstance(root := record[3], int) and root
        }
        if self.shapes.keys() <= stated.keys():
            return stated
        agreement, layout = max(((self._agreement(each, stated), each) for each in layouts), key=lambda pair: pair[0])
        guessed = {name: root for name, root in layout.items() if root not in stated.values() and agreement > 0}
        # After a purge the indexes follow the vectors' tables, where there are any, so each root is checked.
        return {name: root for name, root in guessed.items() if self._holds(name, root) is not False} | stated

    def _agreement(self, layout: dict[str, int], stated: dict[str, int]) -> int:
        verdicts = [
            stated[name] == root if name in stated else self._holds(name, root)
            for name, root in layout.items()
            if self.shapes[name].is_table
        ]
        return verdicts.count(True) - 2 * verdicts.count(False)

    def _holds(self, name: str, root: int) -> bool | None:
        """Whether the tree at `root` has rows of this shape. None if it shows none."""
        found = (row for number in self._pages.tree(root)[0] for row in self._pages.records(number) if row[1])
        sample = list(islice(found, _SAMPLE))
        return any(self.shapes[name].fits(*row) for row in sample) if sample else None


def _shapes(db: Database) -> dict[str, Shape]:
    shapes = {}
    for kind, name, table in rows(db, "SELECT type, name, tbl_name FROM sqlite_schema WHERE rootpage"):
        declared = rows(db, 'SELECT name, type, "notnull", pk FROM pragma_table_info(?)', table)
        types = {
            column: (*_TYPES.get(of, _ANYTHING), Unreadable, *(() if required else (type(None),)))
            for column, of, required, _ in declared
        }
        if indexed := rows(db, "SELECT name FROM pragma_index_xinfo(?)", name):
            columns = tuple(column or "rowid" for (column,) in indexed)
            shapes[name] = Shape(name, kind == "table", False, columns, tuple(types.get(c, (int,)) for c in columns))
            continue
        keys = [(at, of) for at, (_, of, _, place) in enumerate(declared) if place]
        key = keys[0][0] if len(keys) == 1 and keys[0][1] == "INTEGER" else None
        stored = tuple((type(None),) if at == key else each for at, each in enumerate(types.values()))
        shapes[name] = Shape(name, True, True, tuple(types), stored, key)
    return shapes
