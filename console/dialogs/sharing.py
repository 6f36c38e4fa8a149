"""The shared stores, and the notes that are held back from them."""

from collections.abc import Iterator
from datetime import datetime

from textual import work

from hardwon.console.actions import Hint
from hardwon.console.dialogs.base import TextDialog
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Block, Divider, Prose, failure_line
from hardwon.console.render.text import abbreviate_home, age, short_id
from hardwon.engine.api.records import to_datetime
from hardwon.engine.api.sharing import Overview, Sharing, StoreState
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import counted

_MAX_LISTED = 500


class SharingDialog(TextDialog):
    NAME = "sharing"
    BINDINGS = bindings("app.sharing")
    COPY_NAME = "the list"

    def on_mount(self) -> None:
        self._show("Sharing", Prose("Screening the notes that wait to leave…", "muted"))
        self._load()

    def drop_forgotten_text(self) -> None:
        self.on_mount()

    def _show(self, title: str, *blocks: Block) -> None:
        lines = (f"{block.lead}{block.text}{block.trail}" for block in blocks if isinstance(block, Prose))
        self.show(title, *blocks, text="\n".join(lines))

    @work(exclusive=True)
    async def _load(self) -> None:
        try:
            found = await self.context.backend.read(Sharing(self.context.handle).overview)
        except HardwonError as error:
            self._show("Sharing", failure_line(error))
            return
        counts = f": {counted(len(found.stores), 'store')}, {len(found.held):,} held" if found.stores else ""
        self._show(f"Sharing{counts}", *_blocks(found, self.context.now()))

    def hints(self) -> list[Hint]:
        return [("move.down", "scroll"), ("find.start", "find"), "copy.text", ("pane.back", "close")]


def _blocks(found: Overview, now: datetime) -> Iterator[Block]:
    if not found.stores:
        yield Prose("No store is declared, so no note leaves this machine.", "strong")
        yield Prose()
        yield Prose("`hardwon share add NAME URL` shares notes through a git repository.")
        yield Prose("`hardwon note publish ID` writes one into this project's repository.")
        return
    for state in found.stores:
        yield from _store_blocks(state, now)
    yield Prose("`hardwon share` pulls and pushes.", "muted")
    yield Divider("Held back")
    for held in found.held[:_MAX_LISTED]:
        glyph, style = ("✗ ", "bad") if held.is_quarantined else ("! ", "warning")
        yield Prose(held.headline, "strong", glyph, style, f"  {short_id(held.id)}, for {held.store}")
        yield from (Prose(reason, "", "  ") for reason in held.reasons)
    if found.held[_MAX_LISTED:]:
        yield Prose(f"and {len(found.held) - _MAX_LISTED:,} more; `hardwon share status` lists all", "muted")
    if found.quarantined:
        yield from (Prose(), Prose("Edit a note to take out what was found, and the next share sends it.", "muted"))
    if not found.held:
        yield Prose("Nothing is held.", "muted")


def _store_blocks(state: StoreState, now: datetime) -> Iterator[Block]:
    shared = state.shared
    glyph, style = ("✗ ", "bad") if shared.failures else ("✓ ", "good")
    yield Prose(state.title, "strong", glyph, style, f"  {abbreviate_home(shared.url)}" if shared.url else "")
    yield Prose(state.terms, "", "  ")
    when = f"; shared {age(to_datetime(shared.shared_at), now)} ago" if shared.shared_at else "; never shared"
    yield Prose(state.tally + (when if shared.name else ""), "", "  ")
    if shared.failures:
        yield Prose(f"failed {counted(shared.failures, 'time')}: {shared.fault}", "bad", "  ")
    for blob, note, reason in state.refused[:20]:
        yield Prose(f"refused {short_id(note or blob)}: {reason}", "warning", "  ")
    if state.refused[20:]:
        yield Prose(f"and {len(state.refused) - 20:,} more files refused", "warning", "  ")
    yield Prose()
