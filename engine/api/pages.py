"""Long lists, read a page at a time around a cursor."""

from typing import Protocol, TypeVar

from hardwon.engine.api.handle import Handle, Subject, bound
from hardwon.engine.memories.filters import EVENT_FIELDS, NOTE_FIELDS, Filter, FilterError
from hardwon.engine.memories.pages import (
    FIRST,
    LAST,
    Entry,
    Fold,
    Page,
    Row,
    RowPosition,
    chains_page,
    count_chains,
    count_live,
    count_live_after,
    count_notes,
    has_events,
    has_imports,
    live_page,
    notes_page,
)
from hardwon.engine.memories.records import ChainRecord

__all__ = [
    "EVENT_FIELDS",
    "FIRST",
    "LAST",
    "NOTE_FIELDS",
    "ChainPages",
    "Entry",
    "Filter",
    "FilterError",
    "Fold",
    "LivePages",
    "NotePages",
    "Page",
    "Pages",
    "Row",
    "RowPosition",
]


T = TypeVar("T")


class Pages(Protocol[T]):
    def page(self, wanted: Filter, position: RowPosition, span: int, /) -> Page[T]:
        """Return the rows within `span` of a position."""

    def count(self, wanted: Filter, /) -> tuple[int, int]:
        """Return how many rows match, and how many there are."""


class LivePages(Subject):
    """Commands, edits, recalls and dropped calls, oldest first."""

    page = bound(live_page)
    count = bound(count_live)
    count_after = bound(count_live_after)
    has_events = bound(has_events)
    has_imports = bound(has_imports)


class ChainPages(Subject):
    """With a `fold`, the routine chains are left out."""

    count = bound(count_chains)

    def __init__(self, handle: Handle, fold: Fold | None = None) -> None:
        super().__init__(handle)
        self._fold = fold

    def page(self, wanted: Filter, position: RowPosition, span: int, /) -> Page[ChainRecord]:
        return chains_page(self._store, self._caller, wanted, position, span, self._fold)


class NotePages(Subject):
    page = bound(notes_page)
    count = bound(count_notes)
