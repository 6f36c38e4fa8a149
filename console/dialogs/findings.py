"""Lists what the stored sessions hold that is worth a look, and goes to the one that is chosen."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from rich.text import Text

from hardwon.console.actions import Hint
from hardwon.console.dialogs.base import Dialog
from hardwon.console.render.blocks import Prose
from hardwon.console.render.findings import finding_groups
from hardwon.console.render.text import fit, inline
from hardwon.console.screen import ConsoleScreen
from hardwon.console.widgets.row_list import RowList
from hardwon.engine.api.past_sessions import Discovery, PastSessions
from hardwon.engine.base.errors import HardwonError

_PROJECT_CELLS = 12


class FindingRow(NamedTuple):
    # The view that shows it.
    view: str
    # None for a heading.
    discovery: Discovery | None
    heading: str = ""
    remark: str = ""


class FindingList(RowList[FindingRow]):
    def is_spacer(self, row: FindingRow) -> bool:
        return row.discovery is None


class FindingsDialog(Dialog[FindingList]):
    def __init__(self, opener: ConsoleScreen, go_to: Callable[[str, Discovery], Awaitable[None]]) -> None:
        super().__init__(opener, FindingList(opener.context, _draw))
        self._go_to = go_to

    async def on_mount(self) -> None:
        self.body.set_title("Found in your sessions")
        try:
            findings = await self.context.backend.read(PastSessions(self.context.handle).findings)
        except HardwonError as error:
            self.body.set_notice(Prose(str(error)))
            return
        rows: list[FindingRow] = []
        for group in finding_groups(findings):
            rows += [FindingRow("", None)] if rows else []
            rows.append(FindingRow(group.view, None, group.title, group.meaning))
            rows += [FindingRow(group.view, discovery) for discovery in group.discoveries]
        self.body.set_notice(Prose("No slip has recurred, no fix was reverted, and no note waits for a review."))
        self.body.set_rows(rows)

    def hints(self) -> list[Hint]:
        return [("pane.open", "go there"), ("move.down", "next"), ("pane.back", "close")]

    def drop_forgotten_text(self) -> None:
        self.close()

    async def action_pane_open(self) -> None:
        row = self.body.current
        self.close()
        if row and row.discovery:
            await self._go_to(row.view, row.discovery)


def _draw(row: FindingRow, width: int) -> Text:
    found = row.discovery
    if found is None:
        return Text.assemble((row.heading, "accent"), "  ", (row.remark, "muted"))
    times = Text(f" {found.sessions:,}x" if found.sessions else "", "muted")
    text = fit(Text(inline(found.text)), width - _PROJECT_CELLS - 1 - times.cell_len)
    return Text.assemble(fit(Text(inline(found.project.name), "muted"), _PROJECT_CELLS), " ", text, times)
