"""The list of checks, the gravest first. Each takes its place as it finishes."""

from typing import TYPE_CHECKING

from hardwon.console.context import AppContext
from hardwon.console.render.health import check_row, check_text
from hardwon.console.widgets.row_list import RowList

if TYPE_CHECKING:
    from hardwon.engine.health.check import Check

_ORDER = ("fail", "warn", "ok", "off")


class CheckList(RowList["Check"]):
    search_verb = "filter"
    search_example = "fail, warn, or any word"

    def __init__(self, context: AppContext, *, classes: str = "") -> None:
        super().__init__(context, lambda check, width: check_row(check, width, context.now()), classes=classes)
        self.found: dict[str, Check] = {}

    def add(self, check: "Check") -> None:
        self.found[check.name] = check
        self.search(self.search_text)

    def search(self, text: str) -> None:
        self.search_text, words = text, text.casefold().split()
        wanted = (c for c in self.found.values() if all(word in check_text(c).casefold() for word in words))
        rows = sorted((c for c in wanted if words or not c.is_absent), key=lambda check: _ORDER.index(check.word))
        # At the top, the cursor stays with the gravest.
        held = self.current.name if self.current and self.cursor else ""
        self.set_rows(rows, next((at for at, row in enumerate(rows) if row.name == held), 0), self.top)
