"""The bottom row. It shows the last result, else what is being typed, else hints for the keys."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.screen import Screen
from textual.timer import Timer
from textual.widgets import Footer, Input, Static
from textual.widgets._footer import FooterKey

from hardwon.console.actions import ACTIONS_BY_ID, Hint
from hardwon.console.context import AppContext
from hardwon.console.render.text import inline, printable

_MESSAGE_SECONDS = 8
_MESSAGE_GLYPHS = {"good": "✓ ", "warning": "! ", "bad": "✗ "}
_MAX_PROMPT_LENGTH = 300
# With this few hints left, the palette's goes before another of them does.
_MIN_HINTS = 4


class Prompt(Input, inherit_bindings=False):
    """It inherits no scrolling keys, so that those move through the list."""

    BINDINGS = [*Input.BINDINGS, Binding("escape", "screen.perform('pane.back')")]

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        self.replace(event.text, *self.selection)
        # Textual does not scroll to the cursor after an input's first change.
        self.mutate_reactive(Input.selection)

    def replace(self, text: str, start: int, end: int) -> None:
        room = max(0, _MAX_PROMPT_LENGTH - len(self.value) + abs(end - start))
        super().replace(printable(text[:room]).replace("\n", " ")[:room], start, end)


class _KeyHint(NamedTuple):
    event_key: str
    shown_key: str
    word: str

    @property
    def width(self) -> int:
        return cell_len(f" {self.shown_key} {self.word} " if self.word else f" {self.shown_key}")


class HintFooter(Footer):
    """Textual's footer with the hints that suit the moment, in their order, and only those that fit whole.

    Its keys are relabelled rather than mounted anew, since the hints change with each row under the cursor.
    """

    def __init__(self, context: AppContext, hints: Callable[[], Sequence[Hint]], always: Sequence[Hint]) -> None:
        super().__init__()
        self.context = context
        self._hints, self._always = hints, always
        self._shown: object = None

    def bindings_changed(self, screen: Screen[object]) -> None:
        left, right, gap = self._fit()
        if (left, right, gap) == self._shown:
            return
        self._shown, hints = (left, right, gap), left + right
        self.mount_all(FooterKey("", "", "", "") for _ in range(len(hints) - len(self.children)))
        self.styles.width = _width(hints) + gap
        for index, key in enumerate(self.query(FooterKey)):
            key.display = index < len(hints)
            key.styles.margin = (0, 0, 0, gap if index == len(left) else 0)
            if index < len(hints) and (key.key, key.key_display, key.description) != hints[index]:
                key.key, key.key_display, key.description = hints[index]
                key.styles.width = hints[index].width
                key.refresh()

    def _fit(self) -> tuple[list[_KeyHint], list[_KeyHint], int]:
        """Return the hints for the left and for the right, and the cells between them."""
        bar, width = self.query_ancestor(StatusBar), self.app.size.width
        if bar.has_message:
            return [], self._with_keys(self._always[:1]), 0
        left, right = self._with_keys(self._hints()), self._with_keys(self._always)
        if bar.is_prompting:
            return left, [], 0
        # The last go first, but the first on the right never does.
        while _width(left + right) > width and (left or len(right) > 1):
            (right if len(right) > 1 and len(left) <= _MIN_HINTS else left).pop()
        return left, right, max(0, width - _width(left + right))

    def _with_keys(self, hints: Sequence[Hint]) -> list[_KeyHint]:
        keymap = self.context.keymap
        worded = ((hint, ACTIONS_BY_ID[hint].hint) if isinstance(hint, str) else hint for hint in hints)
        return [
            _KeyHint(keymap.event_keys(action)[0], keymap.key(action), word)
            for action, word in worded
            if keymap.keys(action)
        ]


class StatusBar(HorizontalGroup):
    """The hints in `always` keep to the right edge."""

    def __init__(self, context: AppContext, hints: Callable[[], Sequence[Hint]], always: Sequence[Hint]) -> None:
        super().__init__()
        self.context = context
        self.prompt = Prompt(select_on_focus=False, compact=True)
        self.prompt.cursor_blink = False
        self.has_message = self.is_prompting = False
        self._label, self._message = Static(id="prompt-label", markup=False), Static(id="message", markup=False)
        self._footer = HintFooter(context, hints, always)
        self._on_change: Callable[[str], object] | None = None
        self._expiry: Timer | None = None

    def compose(self) -> ComposeResult:
        yield from (self._message, self._label, self.prompt, self._footer)

    def on_mount(self) -> None:
        self._arrange()

    def on_resize(self) -> None:
        self.refresh_bindings()

    def show_message(self, message: str, style: str) -> None:
        """Show a result until the next key. Good news also goes by itself."""
        self.clear_message()
        self.has_message = True
        self._message.update(Text(_MESSAGE_GLYPHS.get(style, "") + inline(message), self.context.theme.style(style)))
        if style == "good":
            self._expiry = self.set_timer(_MESSAGE_SECONDS, self.clear_message)
        self._arrange()

    def clear_message(self) -> None:
        if self._expiry is not None:
            self._expiry.stop()
        if self.has_message:
            self.has_message, self._expiry = False, None
            self._message.update("")
            self._arrange()

    def open_prompt(
        self, label: str, text: str, placeholder: str, on_change: Callable[[str], object] | None = None
    ) -> None:
        """Enter then asks for the action `pane.open`, and escape for `pane.back`."""
        self.is_prompting, self._on_change = True, on_change
        self._label.update(label)
        with self.prevent(Input.Changed):
            self.prompt.value, self.prompt.placeholder, self.prompt.cursor_position = text, placeholder, len(text)
        self._arrange()

    def close_prompt(self) -> None:
        self.is_prompting, self._on_change = False, None
        with self.prevent(Input.Changed):
            self.prompt.clear()
        self._arrange()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        if self._on_change is not None:
            self._on_change(event.value)

    def _arrange(self) -> None:
        self._message.display = self.has_message
        self._label.display = self.prompt.display = self.is_prompting and not self.has_message
        self._footer.bindings_changed(self.screen)


def _width(hints: list[_KeyHint]) -> int:
    return sum(hint.width for hint in hints)
