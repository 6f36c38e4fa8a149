"""Edits a note, here or in the person's own editor. A refusal leaves what was typed where it is."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static, TextArea

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.dialogs.base import Dialog
from hardwon.console.editors import edit_text
from hardwon.console.keymap import bindings
from hardwon.console.render.text import inline, printable
from hardwon.console.screen import ConsoleScreen
from hardwon.console.theme import ThemeStyles
from hardwon.engine.api.notes import from_form, to_form, when_draft_heard, when_heard
from hardwon.engine.api.records import NoteRecord
from hardwon.engine.api.watching import StoreWatcher
from hardwon.engine.base.drafts import CONFIDENCES, LESSON_PARTS, NOTE_KINDS, REACHES, Draft, section_label
from hardwon.engine.base.errors import HardwonError

_RULE = "---"
_LESSON_LABELS = tuple(f"{section_label(part)}:" for part in LESSON_PARTS)
_ADVICE = {
    "kind": ", ".join(NOTE_KINDS),
    "confidence": ", ".join(CONFIDENCES),
    "reach": ", ".join(REACHES),
    "projects": "names or folders, between commas",
    "platforms": "such as python, between commas",
    "tags": "words, between commas",
    "paths": "files or folders, between commas",
    "triggers": "phrases, between commas",
    "commands": "starts of commands, between commas",
    "evidence": "ids of events, chains or notes, between commas",
}


@dataclass(frozen=True, slots=True)
class Edit:
    # What is being edited. Text that was refused for it comes back when it is next opened.
    subject: str
    title: str
    draft: Draft
    # Returns what to tell the person. It must hold no view, since a forget replaces them all.
    save: Callable[[Draft], Awaitable[str]]
    verb: str = "save"
    # The stored note that the draft is of, if there is one.
    note: NoteRecord | None = None


async def open_editor(opener: ConsoleScreen, edit: Edit, *, outside: bool = False, beside: bool = False) -> None:
    """`outside` goes straight to the person's editor, and `beside` leaves the right of the screen uncovered."""
    sources = await opener.context.backend.read(StoreWatcher(opener.context.handle).source_hashes, edit.subject)
    if edit.subject in opener.context.unsaved:
        sources |= opener.context.edit_sources[edit.subject]
    opener.context.edit_sources[edit.subject] = sources
    dialog = EditorDialog(opener, edit)
    dialog.set_class(beside, "-beside")
    await opener.app.push_screen(dialog)
    if outside:
        await dialog.run_action("editor_outside")
        if not (dialog.is_changed or dialog.status_bar.has_message):
            dialog.close("The text was not changed, so nothing was saved.", "warning")


class NoteArea(TextArea):
    """A note as text: its fields between two rules, one line of headline, then the body."""

    # Bound here, so that one remapped to a key of the text area's own takes its place.
    BINDINGS = [Binding("escape", "screen.pane_back"), *bindings("editor.", target="screen.")]

    def __init__(self, text: str, styles: ThemeStyles) -> None:
        super().__init__(text, highlight_cursor_line=False, classes="panel")
        self.cursor_blink = False
        self._theme_styles = styles

    @property
    def last_field_row(self) -> int:
        """The row of the rule that ends the fields, or -1 if there are none."""
        rules = [row for row, line in enumerate(self.document.lines) if line.rstrip() == _RULE]
        return rules[1] if len(rules) > 1 and rules[0] == 0 else -1

    def get_line(self, line_index: int) -> Text:
        lines, fields_end = self.document.lines, self.last_field_row
        plain = lines[line_index]
        line = Text("\t".join(map(printable, plain.split("\t"))), end="", no_wrap=True)
        if line_index <= fields_end or plain.startswith(_LESSON_LABELS):
            line.stylize(self._theme_styles.style("muted"), 0, plain.find(":") + 1 or len(plain))
        elif not any(earlier.strip() for earlier in lines[fields_end + 1 : line_index]):
            line.stylize(self._theme_styles.style("strong"))
        return line

    def replace_all(self, text: str) -> None:
        """Unlike setting `text`, this can be undone."""
        self.move_cursor(self.replace(text, (0, 0), self.document.end).end_location)


class EditorDialog(Dialog[NoteArea]):
    survives_forget = True

    def __init__(self, opener: ConsoleScreen, edit: Edit) -> None:
        self._edit = edit
        fields, rule, words = to_form(edit.draft).partition(f"\n{_RULE}\n")
        # The border gives the advice of the form's comments, which would fill a small screen.
        lines = fields.split("\n")
        self._comments = "".join(f"{line}\n" for line in lines if line.startswith("#"))
        fields = "\n".join(line for line in lines if not line.startswith("#"))
        super().__init__(opener, NoteArea(fields + rule + words, opener.context.theme))
        self._original = self.body.text
        self._heard = Static(self._when_heard(), id="heard")

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield self._heard

    def _when_heard(self) -> Content:
        note = self._edit.note
        try:
            draft = from_form(self.body.text, self._edit.draft)
        except HardwonError as error:
            return Content(inline(str(error)))
        return Content(inline(f"Agents will hear it {when_heard(note, draft) if note else when_draft_heard(draft)}."))

    def on_text_area_changed(self) -> None:
        self._heard.update(self._when_heard())

    @property
    def is_changed(self) -> bool:
        return self.body.text != self._original

    def on_mount(self) -> None:
        self.body.border_title = Content(inline(self._edit.title))
        self.body.move_cursor((self.body.last_field_row + 1, len(self._edit.draft.headline)))
        if (kept := self.context.unsaved.get(self._edit.subject, self._original)) != self._original:
            self.body.replace_all(kept)
            self.show_message("This is your text that was not saved. Ctrl+z goes back to the stored one.", "told")

    def on_text_area_selection_changed(self) -> None:
        row, _ = self.body.cursor_location
        field = self.body.document[row].partition(":")[0]
        in_fields = row <= self.body.last_field_row
        self.body.border_subtitle = _ADVICE.get(field, "") if in_fields else "one line of headline, then the body"

    def hints(self) -> list[Hint]:
        return [("editor.save", self._edit.verb), ("pane.back", "cancel"), "editor.outside"]

    def drop_forgotten_text(self) -> None:
        # Text that was typed and deleted again may have held it.
        self.body.history.clear()
        if self.context.is_edit_forgotten(self._edit.subject, f"{self._original}\n{self.body.text}"):
            self.context.unsaved.pop(self._edit.subject, None)
            self._original = ""
            self.body.load_text("")
            self.close("Your edit held something that was forgotten. Nothing was saved.", "warning")

    def clicked_outside(self) -> None:
        """A stray click must not cost what was typed."""

    def action_app_quit(self) -> None:
        """Nor must a stray key."""

    def action_interrupt(self) -> None:
        if self.is_changed:
            raise UnavailableError("This text is not saved. Esc cancels it.")
        super().action_interrupt()

    def action_pane_back(self) -> None:
        if self._edit.subject in self.context.unsaved and self.is_changed:
            self.context.unsaved[self._edit.subject] = self.body.text
            self.close("Nothing was saved. Your text comes back if you edit this again before you quit.", "warning")
        else:
            self.context.unsaved.pop(self._edit.subject, None)
            self.close()

    async def action_editor_save(self) -> None:
        text, edit = self.body.text, self._edit
        try:
            message = await edit.save(from_form(text, edit.draft))
        except HardwonError:
            self.context.unsaved[edit.subject] = text
            self.context.keys.discard_waiting()
            raise
        self.context.unsaved.pop(edit.subject, None)
        self.close(message)

    async def action_editor_outside(self) -> None:
        text = self.body.text.replace(f"{_RULE}\n", f"{_RULE}\n{self._comments}", 1)
        edited = self.hand_over_terminal(lambda: edit_text(text))
        if edited != text and edited.strip():
            self.body.replace_all(edited.replace(self._comments, "", 1))
            await self.action_editor_save()
