"""One line being typed. It takes each key at once, so that fast typing can never outrun it."""

import re
from collections.abc import Callable

from rich.cells import cell_len
from rich.text import Text

from hardwon.console.draw.words import visible

_LONGEST = 300
_LAST_WORD = re.compile(r"\S*\s*$")


class Prompt:
    def __init__(self, label: str, text: str, placeholder: str, changed: Callable[[str], None]) -> None:
        self.label = label
        self.text = text
        self._placeholder = placeholder
        self._changed = changed
        self._caret = len(text)

    def insert(self, text: str) -> None:
        typed = visible(text[:_LONGEST]).replace("\n", " ")[: _LONGEST - len(self.text)]
        self._replace(self._caret, self._caret, typed)

    def clear(self) -> None:
        self._replace(0, len(self.text), "")

    def press(self, key: str) -> bool:
        """Edit as a shell would, and say whether the key was one of those."""
        caret, end = self._caret, len(self.text)
        moves = {"left": caret - 1, "right": caret + 1, "home": 0, "ctrl+a": 0, "end": end, "ctrl+e": end}
        cuts = {
            "backspace": (max(0, caret - 1), caret),
            "delete": (caret, caret + 1),
            "ctrl+w": (len(_LAST_WORD.sub("", self.text[:caret], count=1)), caret),
            "ctrl+u": (0, caret),
            "ctrl+k": (caret, end),
        }
        if key == "space" or len(key) == 1:
            self.insert(" " if key == "space" else key)
        elif key in moves:
            self._caret = max(0, min(moves[key], end))
        elif key in cuts:
            self._replace(*cuts[key], "")
        else:
            return False
        return True

    def _replace(self, start: int, end: int, new: str) -> None:
        before = self.text
        self.text, self._caret = before[:start] + new + before[end:], start + len(new)
        if self.text != before:
            self._changed(self.text)

    def draw(self, width: int) -> Text:
        start = 0
        while cell_len(self.text[start : self._caret]) > max(1, width - len(self.label) - 3):
            start += 1
        typed = Text(self.text[start:] + " ")
        typed.stylize("caret", self._caret - start, self._caret - start + 1)
        return Text.assemble((self.label, "key"), " ", typed, ("" if self.text else self._placeholder, "muted"))
