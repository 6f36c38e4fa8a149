"""Links notes to another memory, or takes such a link away."""

from collections.abc import Sequence

from rich.text import Text
from textual import events, work

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.dialogs.base import Dialog
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Prose
from hardwon.console.render.notes import memory_line, note_row
from hardwon.console.render.text import fit, short_id
from hardwon.console.screen import ConsoleScreen
from hardwon.console.widgets.row_list import RowList
from hardwon.engine.api.details import Details
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.memories import Memories
from hardwon.engine.api.notes import Notes
from hardwon.engine.api.pages import FIRST, NOTE_FIELDS, Filter, NotePages
from hardwon.engine.api.records import Memory, NoteRecord
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import counted, one_line

# The harmless one comes first.
_MEANINGS = {
    "relates": "The two belong together.",
    "evidence": "What you choose is the evidence for it.",
    "blocks": "What you choose has to wait for it.",
    "resolves": "It settles what you choose. A todo becomes done.",
    "supersedes": "Agents get it in place of the note that you choose.",
}
_MAX_LISTED = 200
_SHORTEST_ID = 4


class LinkDialog(Dialog[RowList[Memory]]):
    BINDINGS = bindings("pane.next", "pane.previous")

    def __init__(self, opener: ConsoleScreen, sources: Sequence[NoteRecord]) -> None:
        super().__init__(opener, RowList(opener.context, self._draw))
        self._sources = sources
        self._kind = next(iter(_MEANINGS))
        # The links that all of the sources have, by type and target.
        self._existing: set[tuple[str, str]] = set()
        self._listed_for: str | None = None

    def on_mount(self) -> None:
        self.body.set_title("Link")
        self._update_heading()
        self.status_bar.open_prompt("to", "", "words, or any id", self._search)
        self._search("")

    @work(exclusive=True)
    async def _search(self, _: str) -> None:
        await self._load()

    def on_rows_changed(self) -> None:
        self.refresh_bindings()

    async def _load(self) -> None:
        text = self.status_bar.prompt.value
        try:
            found, self._existing = await self.context.backend.read(
                _read_targets, self.context.handle, self._sources, text
            )
            self.body.set_notice(Prose("No other note matches, and no memory has such an id."))
        except HardwonError as error:
            found = []
            self.body.set_notice(Prose(str(error), "", "! ", "warning"))
        if text == self.status_bar.prompt.value and text != self._listed_for:
            self._listed_for = text
            self.body.set_rows(found)

    def _update_heading(self) -> None:
        kinds = "  ".join(f"[{kind}]" if kind == self._kind else kind for kind in _MEANINGS)
        what = counted(len(self._sources), "note") if self._sources[1:] else one_line(self._sources[0].headline, 130)
        meaning = Prose(_MEANINGS[self._kind], "muted", " " * 6)
        self.body.set_heading(Prose(what, "strong", "From  "), Prose(kinds, "accent", "Type  "), meaning, Prose())

    def _is_linked(self, target: Memory | None) -> bool:
        return target is not None and (self._kind, target.id) in self._existing

    def _draw(self, memory: Memory, width: int) -> Text:
        remark = " linked" if self._is_linked(memory) else ""
        room, everywhere = width - len(remark), self.context.all_projects
        if isinstance(memory, NoteRecord):
            return Text.assemble(note_row(memory, room, self.context.now(), with_project=everywhere), (remark, "good"))
        return Text.assemble(fit(memory_line(memory), room), (remark, "good"))

    def drop_forgotten_text(self) -> None:
        self.close("Something was forgotten, so nothing was linked. Choose again.", "warning")

    def hints(self) -> list[Hint]:
        verb = "unlink" if self._is_linked(self.body.current) else "link"
        return [("pane.next", "type"), ("pane.open", verb), ("pane.back", "cancel")]

    def action_cycle(self, step: int) -> None:
        kinds = list(_MEANINGS)
        self._kind = kinds[(kinds.index(self._kind) + step) % len(kinds)]
        self._update_heading()

    async def before_key(self, event: events.Key | events.Paste) -> None:
        await super().before_key(event)
        acts_on_list = isinstance(event, events.Key) and event.key in ("enter", "up", "down")
        if acts_on_list and self._listed_for != self.status_bar.prompt.value:
            await self._load()

    async def action_pane_open(self) -> None:
        target, backend = self.body.current, self.context.backend
        if target is None:
            raise UnavailableError("There is nothing here to link to.")
        remove = self._is_linked(target)
        ids = [source.id for source in self._sources]
        await backend.write(Notes(backend.handle).link, ids, self._kind, target.id, remove=remove)
        sources = counted(len(ids), "note") if len(ids) > 3 else ", ".join(map(short_id, ids))
        self.close(f"{'Unlinked' if remove else 'Linked'}: {sources} {self._kind} {short_id(target.id)}.")


def _read_targets(
    handle: Handle, sources: Sequence[NoteRecord], text: str
) -> tuple[list[Memory], set[tuple[str, str]]]:
    """Return the memories that match `text`, and the links that all of the sources have."""
    prefix = text.strip().lower()
    found = Memories(handle.with_widest_scope()).with_prefix(prefix) if len(prefix) >= _SHORTEST_ID else []
    page = NotePages(handle).page(Filter.parse(text, NOTE_FIELDS), FIRST, _MAX_LISTED)
    found += [row.record for row in page.rows]
    source_ids = {source.id for source in sources}
    targets = {memory.id: memory for memory in found if memory.id not in source_ids}
    links = [{(link.type, link.memory.id) for link in Details(handle).links(source)} for source in source_ids]
    return list(targets.values()), set.intersection(*links)
