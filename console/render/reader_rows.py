"""A line of the reader, and which of its folds are open."""

from dataclasses import dataclass, field, replace

from rich.text import Text

from hardwon.engine.api.records import EventRecord


@dataclass(slots=True, eq=False)
class ReaderRow:
    text: Text
    # What it shows, which is what copying or forgetting it takes. The summary's rows have none.
    events: tuple[EventRecord, ...] = ()
    # The innermost fold that it heads or is in.
    fold: str = ""
    is_open: bool = False
    # Where it leads: `event`, `file`, `commit` or `chain`, and which one.
    link: tuple[str, str] | None = None
    # The cursor passes over it.
    is_spacer: bool = False
    # The number of its passage, and its own within that.
    passage: int = 0
    offset: int = 0

    @property
    def has_match(self) -> bool:
        return any(span.style == "match" for span in self.text.spans)


@dataclass(frozen=True, slots=True)
class Folds:
    all_open: bool = False
    # Whether each one that the person has opened or closed is open.
    chosen: dict[str, bool] = field(default_factory=dict)
    # The events that were gone to, whose folds open to show them.
    revealed: frozenset[str] = frozenset()

    def is_open(self, fold: str, by_default: bool) -> bool:
        return self.chosen.get(fold, by_default or self.all_open)

    def choosing(self, chosen: dict[str, bool]) -> "Folds":
        return replace(self, chosen=self.chosen | chosen)

    def revealing(self, *events: str) -> "Folds":
        """Let the folds that were closed by hand open again, for these events or for a match."""
        still_chosen = {fold: True for fold, is_open in self.chosen.items() if is_open}
        return Folds(self.all_open, still_chosen, self.revealed.union(events))
