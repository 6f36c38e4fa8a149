"""Text being typed. It takes each key at once, so that fast typing can never outrun it."""

import re
from collections.abc import Callable

from rich.cells import cell_len
from rich.text import Text

from hardwon.console.render.text import printable

_LONGEST = 300
_NEXT_WORD = re.compile(r"\s*\S*")


class Typing:
    def __init__(self, text: str, changed: Callable[[str], None]) -> None:
        self.text = text
        self.caret = len(text)
        self._changed = changed

    def insert(self, text: str) -> None:
        self.replace(self.caret, self.caret, text)

    def clear(self) -> None:
        self.replace(0, len(self.text), "")

    def press(self, key: str) -> bool:
        """Edit the caret's line as a shell would, and say whether the key was one of those."""
        text, caret = self.text, self.caret
        start, end = text.rfind("\n", 0, caret) + 1, f"{text}\n".index("\n", caret)
        word = caret - _first_word(text[:caret][::-1])
        moves = {
            "left": caret - 1,
            "right": caret + 1,
            "ctrl+left": word,
            "ctrl+right": caret + _first_word(text[caret:]),
            "home": start,
            "ctrl+a": start,
            "end": end,
            "ctrl+e": end,
        }
        cuts = {
            "backspace": (max(0, caret - 1), caret),
            "delete": (caret, caret + 1),
            "ctrl+w": (word, caret),
            "ctrl+u": (start, caret),
            "ctrl+k": (caret, max(end, caret + 1)),
        }
        if key == "space" or len(key) == 1:
            self.insert(" " if key == "space" else key)
        elif key in moves:
            self.caret = max(0, min(moves[key], len(text)))
        elif key in cuts:
            self.replace(*cuts[key], "")
        else:
            return False
        return True

    def replace(self, start: int, end: int, new: str) -> None:
        before = self.text
        self.text, self.caret = before[:start] + new + before[end:], start + len(new)
        if self.text != before:
            self._changed(self.text)


class Prompt(Typing):
    """One line, in the footer."""

    def __init__(self, label: str, text: str, placeholder: str, changed: Callable[[str], None]) -> None:
        super().__init__(text, changed)
        self.label = label
        self._placeholder = placeholder

    def insert(self, text: str) -> None:
        super().insert(printable(text[:_LONGEST]).replace("\n", " ")[: _LONGEST - len(self.text)])

    def draw(self, width: int) -> Text:
        start = 0
        while cell_len(self.text[start : self.caret]) > max(1, width - len(self.label) - 3):
            start += 1
        typed = Text(self.text[start:] + " ")
        typed.stylize("caret", self.caret - start, self.caret - start + 1)
        return Text.assemble((self.label, "key"), " ", typed, ("" if self.text else self._placeholder, "muted"))


def _first_word(text: str) -> int:
    """Return where it ends."""
    found = _NEXT_WORD.match(text)
    return found.end() if found else 0
