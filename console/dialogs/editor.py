"""Edits a note, here or in the person's own editor. A refusal leaves what was typed where it is."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.text import Text
from textual import events
from textual.app import SuspendNotSupported

from hardwon.console.actions import UnavailableError
from hardwon.console.cli.editor import edit_text
from hardwon.console.dialogs.base import Dialog
from hardwon.console.widgets.header import Hint
from hardwon.console.widgets.sheet import Sheet
from hardwon.engine.faults import HardwonError
from hardwon.engine.forget.drafts import source_marks
from hardwon.engine.notes.draft import CONFIDENCES, KINDS, LESSON_PARTS, REACHES, Draft, label
from hardwon.engine.notes.form import from_form, to_form

if TYPE_CHECKING:
    from hardwon.console.main_screen import MainScreen

_RULE = "---"
_ADVICE = {
    "kind": ", ".join(KINDS),
    "confidence": ", ".join(CONFIDENCES),
    "reach": ", ".join(REACHES),
    "projects": "names or folders, between commas",
    "platforms": "such as python, between commas",
    "tags": "words, between commas",
    "paths": "files or folders, between commas",
    "triggers": "phrases, between commas",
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


async def open_editor(opener: "MainScreen", edit: Edit, *, outside: bool = False, beside: bool = False) -> None:
    """`outside` goes straight to the person's editor, and `beside` leaves the right of the screen in sight."""
    sources = await opener.context.backend.read(lambda store, _: source_marks(store, edit.subject))
    if edit.subject in opener.context.unsaved:
        sources |= opener.edit_sources[edit.subject]
    opener.edit_sources[edit.subject] = sources
    dialog = EditorDialog(opener, edit)
    dialog.set_class(beside, "-beside")
    await opener.app.push_screen(dialog)
    if outside:
        await dialog.perform("editor.outside")
        if not (dialog.is_changed or dialog.footer.has_message):
            dialog.close("The text was not changed, so nothing was saved.", "warning")


class EditorDialog(Dialog[Sheet]):
    DEFAULT_CSS = """
    EditorDialog.-beside { align: left top; background: transparent; }
    EditorDialog.-beside.-floating > Pane { width: 50%; max-height: 100%; margin: 1 0 0 0; }
    """

    survives_forget = True

    def __init__(self, opener: "MainScreen", edit: Edit) -> None:
        self._main, self._edit = opener, edit
        head, rule, words = to_form(edit.draft).partition(f"\n{_RULE}\n")
        # The border gives the advice of the form's comments, which would fill a small screen.
        lines = head.split("\n")
        self._comments = "".join(f"{line}\n" for line in lines if line.startswith("#"))
        head = "\n".join(line for line in lines if not line.startswith("#")) + rule
        self._form = head + words
        super().__init__(opener, Sheet(opener.context, self._form, len(head + edit.draft.headline), _paint))

    @property
    def is_changed(self) -> bool:
        return self.body.typing.text != self._form

    def on_mount(self) -> None:
        self.body.set_title(self._edit.title)
        if (kept := self.context.unsaved.get(self._edit.subject, self._form)) != self._form:
            self.body.put(kept, whole=True)
            self.footer.say("This is your text that was not saved. Ctrl+z goes back to the stored one.", "told")
        self._advise()

    def on_click(self, event: events.Click) -> None:
        self._advise()

    def _advise(self) -> None:
        typing = self.body.typing
        in_fields = f"\n{_RULE}\n" not in typing.text[: typing.caret]
        field = self.body.caret_line.partition(":")[0]
        self.body.set_status(_ADVICE.get(field, "") if in_fields else "one line of headline, then the body")

    def hints(self) -> list[Hint]:
        return [("editor.save", self._edit.verb), ("pane.back", "cancel"), "editor.outside"]

    async def take(self, key: str) -> None:
        action = self.context.keymap.lookup(key, "")
        if key == "escape":
            await self.perform("pane.back")
        elif action is not None and action.group == "Editor" and len(key) > 1:
            await self.perform(action.id)
        elif key == "ctrl+c" and not self.is_changed:
            await super().take(key)
        elif key == "ctrl+c":
            if not self.copy_selection():
                self.footer.say("This text is not saved. Esc cancels it.", "warning")
        elif self.body.press(key):
            self._advise()

    def paste(self, text: str) -> None:
        self.body.put(text)

    def drop_forgotten_text(self) -> None:
        if self._main.is_edit_erased(self._edit.subject, f"{self._form}\n{self.body.typing.text}"):
            self.context.unsaved.pop(self._edit.subject, None)
            self.close("Your edit held something that was forgotten. Nothing was saved.", "warning")
        else:
            # Text that was typed and deleted again may have held it.
            self.body._earlier.clear()

    def clicked_outside(self) -> None:
        """A stray click must not cost what was typed."""

    def do_pane_back(self) -> None:
        if self._edit.subject in self.context.unsaved and self.is_changed:
            self.context.unsaved[self._edit.subject] = self.body.typing.text
            self.close("Nothing was saved. Your text comes back if you edit this again before you quit.", "warning")
        else:
            self.context.unsaved.pop(self._edit.subject, None)
            self.close()

    async def do_editor_save(self) -> None:
        text, edit = self.body.typing.text, self._edit
        try:
            message = await edit.save(from_form(text, edit.draft))
        except HardwonError:
            self.context.unsaved[edit.subject] = text
            self.context.typeahead.drop()
            raise
        self.context.unsaved.pop(edit.subject, None)
        self.close(message)

    async def do_editor_outside(self) -> None:
        text = self.body.typing.text.replace(f"{_RULE}\n", f"{_RULE}\n{self._comments}", 1)
        try:
            with self.app.suspend():
                # Textual takes the terminal back only if nothing is raised in here.
                try:
                    result: str | HardwonError = edit_text(text)
                except HardwonError as error:
                    result = error
        except SuspendNotSupported:
            raise UnavailableError("This terminal cannot be handed to an editor.") from None
        if isinstance(result, HardwonError):
            raise result
        if result != text and result.strip():
            self.body.put(result.replace(self._comments, "", 1), whole=True)
            await self.do_editor_save()


def _paint(lines: list[str]) -> list[Text]:
    rules = [number for number, line in enumerate(lines) if line.rstrip() == _RULE]
    end = rules[1] if len(rules) > 1 and rules[0] == 0 else -1
    headline = next((number for number, line in enumerate(lines) if number > end and line.strip()), None)
    parts = tuple(f"{label(part)}:" for part in LESSON_PARTS)
    painted = [Text(line) for line in lines]
    for number, line in enumerate(lines):
        if number <= end or line.startswith(parts):
            painted[number].stylize("muted", 0, line.find(":") + 1 or len(line))
        elif number == headline:
            painted[number].stylize("strong")
    return painted
