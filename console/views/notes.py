"""Notes: every note of any status, to read, write, link and tidy."""

import sys
from collections.abc import Sequence

from rich.text import Text

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.dialogs.link import LinkDialog
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Document, Prose
from hardwon.console.render.memories import read_document
from hardwon.console.render.notes import note_markdown, note_row, note_text
from hardwon.console.render.text import short_id
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.views.base import View
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.paged_list import PagedList
from hardwon.engine.api.memories import Memories
from hardwon.engine.api.notes import Notes, draft_of
from hardwon.engine.api.pages import FIRST, NOTE_FIELDS, NotePages, Row, RowPosition
from hardwon.engine.api.records import NoteRecord
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.text import counted

_CONFIRMATIONS = {
    "archive": "Archived {}.",
    "restore": "Restored {}.",
    "promote": "Made {} long-term.",
    "demote": "Made {} short-term.",
    "pin": "Pinned {}.",
    "unpin": "Unpinned {}.",
    "done": "Marked {} as done.",
    "reopen": "Reopened {}.",
    "reject": "Rejected {}.",
}


class NotesView(View):
    NAME = "notes"
    NOTHING_TO_OPEN = "There is no note to open."
    BINDINGS = bindings("notes.")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.notes = PagedList(context, self._draw, NotePages, fields=NOTE_FIELDS)
        self.notes.search_example = "word  status:active  kind:todo  tag:db"
        self.detail = DocumentPane(context)
        self.panes = [self.notes, self.detail]
        self._detail_loader = ThrottledWorker(self, self._load_detail)

    def _draw(self, row: Row[NoteRecord], width: int) -> Text:
        return note_row(row.record, width, self.context.now(), with_project=self.context.all_projects)

    def reload(self) -> None:
        self.notes.reload()
        self._detail_loader.request()

    def on_rows_changed(self) -> None:
        self._detail_loader.request()

    async def _load_detail(self) -> None:
        row = self.notes.current
        if row is None:
            self.detail.show(Document())
        else:
            await self.detail.show_when_read(self.backend.read(read_document, self.handle, row.record.id))

    def update_labels(self) -> None:
        key = self.keymap.key
        advice = f"Press {key('notes.add')} to write one. What an agent proposes waits in Review."
        when_empty = (Prose("No notes yet.", "strong"), Prose(), Prose(advice, "muted"))
        self.notes.update_labels("Notes", self.notes.position_text, when_empty)

    def hints(self) -> list[Hint]:
        if self.notes.marks:
            many = ("archive", "restore", "reject", "pin", "promote", "demote", "done", "link")
            return [("pane.back", "unmark"), *(f"notes.{name}" for name in many), "forget.rows"]
        if not (self.notes.rows or self.notes.search_text):
            return ["notes.add", "app.quit"]
        # The filter would be the first hint to go on a small screen, and it matters more than most.
        first, *rest = super().hints()
        return [first, *sorted(rest, key=lambda hint: hint != ("find.start", "filter"))]

    def own_hints(self) -> list[Hint]:
        if self.notes.current is None:
            return []
        is_served = self.notes.current.record.status in ("active", "pending")
        pin = ("notes.pin", "unpin" if self.notes.current.record.pinned else "pin")
        mark: list[Hint] = [("rows.mark", "mark")] if self.active is self.notes else []
        return ["notes.add", pin, "notes.edit", *mark, "notes.archive" if is_served else "notes.restore", "notes.link"]

    async def _selected(self, *, only_current: bool = False) -> list[NoteRecord]:
        """Return the marked notes, else the one under the cursor, as they are now."""
        await self.notes.wait_until_loaded()
        marked = [] if only_current else sorted(self.notes.marks.values(), key=lambda position: position.key)
        spots = marked or ([self.notes.current.position] if self.notes.current else [])
        notes = await self.backend.read(Notes(self.handle).with_ids, [position.id for position in spots])
        if not notes:
            raise UnavailableError("No note is selected.")
        return notes

    async def copy(self, *, markdown: bool) -> tuple[str, str]:
        notes = await self._selected(only_current=self.active is self.detail)
        return "\n".join(map(note_markdown if markdown else note_text, notes)), _name(notes)

    async def action_change(self, action: str) -> None:
        notes = await self._selected()
        if action == "pin" and all(note.pinned for note in notes):
            action = "unpin"
        elif action == "done" and all(note.done for note in notes):
            action = "reopen"
        elif action == "reject" and all(note.status == "rejected" for note in notes):
            action = "restore"
        ids = [note.id for note in notes]
        if action == "reject":
            await self.backend.write(Memories(self.handle).reject_all, ids)
        else:
            await self.backend.write(Notes(self.handle).change, action, ids)
        if self.notes.marks:
            self.notes.clear()
        self.reload()
        await self.notes.wait_until_loaded()
        self.screen.show_message(_CONFIRMATIONS[action].format(_name(notes)))

    async def action_notes_mark_all(self) -> None:
        page = await self.backend.read(NotePages(self.handle).page, self.notes.filter, FIRST, sys.maxsize)
        self.notes.marks = {row.position.id: row.position for row in page.rows}
        self.notes.refresh()
        self.update_labels()

    async def action_notes_add(self) -> None:
        from hardwon.console.dialogs.editor import Edit, open_editor

        screen = self.screen

        async def save(draft: Draft) -> str:
            added = await screen.context.backend.write(Notes(screen.context.handle).add, draft)
            notes = screen.query_one(NotesView).notes
            notes.search("")
            await notes.go_to(RowPosition(added.id))
            pin = screen.context.keymap.key("notes.pin")
            return f"Added note {short_id(added.id)}. Press {pin} to pin it, and every session is told."

        # In the home folder there is no project for it to reach.
        blank = Draft("", kind="finding", reach="project" if self.handle.has_project else "general", confidence="high")
        await open_editor(
            self.screen, Edit("new note", "New note: a rule, or anything else that agents should know", blank, save)
        )

    async def action_notes_edit(self, outside: bool = False) -> None:
        from hardwon.console.dialogs.editor import Edit, open_editor

        [note] = await self._selected(only_current=True)
        backend = self.backend

        async def save(draft: Draft) -> str:
            saved = await backend.write(Notes(backend.handle).edit, note.id, draft, revision=note.revision)
            return "Nothing changed." if saved.revision == note.revision else f"Saved as version {saved.revision}."

        edit = Edit(note.id, f"Edit note {short_id(note.id)}", draft_of(note), save, note=note)
        await open_editor(self.screen, edit, outside=outside)

    async def action_notes_link(self) -> None:
        await self.app.push_screen(LinkDialog(self.screen, await self._selected()))


def _name(notes: Sequence[NoteRecord]) -> str:
    return counted(len(notes), "note") if notes[1:] else f"note {short_id(notes[0].id)}"
