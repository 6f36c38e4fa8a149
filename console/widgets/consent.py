"""The controls of the forget screen: a word to type, two buttons and a switch; or first, a hidden value."""

from collections.abc import Callable

from rich.text import Text
from textual import events
from textual.strip import Strip

from hardwon.console.context import AppContext
from hardwon.console.render.text import inline
from hardwon.console.widgets.pane import Pane
from hardwon.console.widgets.prompt import Typing

WORD = "forget"
_FIELD_CELLS = 10


class Consent(Pane):
    """Its controls are `field`, `erase`, `mask` and `cancel`. `pressed` hears of a click on one."""

    ALLOW_SELECT = False

    def __init__(self, context: AppContext, pressed: Callable[[], object]) -> None:
        super().__init__(context, classes="-active")
        self.typing = Typing("", lambda _: None)
        self.focused = "cancel"
        self.is_hidden = False
        # None where there is no value to mask.
        self.mask: bool | None = None
        self._pressed = pressed

    @property
    def is_agreed(self) -> bool:
        return not self.is_hidden and self.typing.text.strip().casefold() == WORD

    def reset(self, *, hidden: bool = False) -> None:
        self.typing.clear()
        self.is_hidden, self.focused = hidden, "field" if hidden else "cancel"
        self.styles.height = len(self._rows()) + 2
        self.refresh()

    def press(self, key: str) -> bool:
        """Type into the field from any control, and say whether the key was one of those."""
        if (len(key) > 1 and key != "backspace" and self.focused != "field") or not self.typing.press(key):
            return False
        self.focused = "field"
        self.refresh()
        return True

    def turn(self, step: int) -> None:
        usable = {"cancel": True, "field": True, "erase": self.is_agreed, "mask": len(self._rows()) > 1}
        controls = [name for name, is_usable in usable.items() if is_usable or name == self.focused]
        self.focused = controls[(controls.index(self.focused) + step) % len(controls)]
        self.refresh()

    def _rows(self) -> list[list[tuple[Text, str]]]:
        cancel = self._button("cancel", "Cancel")
        if self.is_hidden:
            return [
                [(Text.assemble(" Value (hidden): ", self._field("*" * len(self.typing.text), 24)), "field"), cancel]
            ]
        field = Text.assemble(f' Type "{WORD}" to confirm: ', self._field(self.typing.text, _FIELD_CELLS))
        verb = "Mask" if self.mask else "Erase"
        erase = self._button("erase", verb, "bad") if self.is_agreed else (Text(f"   ( {verb} )", "muted"), "erase")
        rows = [[(field, "field"), erase, cancel]]
        if self.mask is not None:
            box = (f"[{'x' if self.mask else ' '}]", "tab" if self.focused == "mask" else "key")
            rows.append([(Text.assemble(" ", box, " Mask instead: keep each memory, and blank the value"), "mask")])
        return rows

    def _field(self, typed: str, cells: int) -> Text:
        start = max(0, self.typing.caret - cells + 1)
        shown = inline(typed[start : start + cells])
        field = Text.assemble((shown, "strong"), ("_" * (cells - len(shown)), "muted"))
        if self.focused == "field":
            field.stylize("caret", self.typing.caret - start, self.typing.caret - start + 1)
        return field

    def _button(self, name: str, label: str, style: str = "") -> tuple[Text, str]:
        is_focused = self.focused == name
        return Text.assemble(
            (" > " if is_focused else "   ", "key"), (f"[ {label} ]", "tab" if is_focused else style)
        ), name

    def line(self, y: int) -> Strip:
        parts = [text for row in self._rows()[y : y + 1] for text, _ in row]
        return self.context.theme.strip(Text.assemble(*parts), self.size.width)

    def redraw(self) -> None:
        self.refresh()

    def scroll_lines(self, count: int) -> None:
        """All of it is always in sight."""

    def on_click(self, event: events.Click) -> None:
        event.stop()
        offset, edge = event.get_content_offset(self), 0
        for text, name in self._rows()[offset.y] if offset else ():
            edge += text.cell_len
            if offset and offset.x < edge:
                self.focused = name
                self.refresh()
                if name != "field":
                    self._pressed()
                return
