"""Small pieces of a line: safe text, badges, columns, times."""

import os
import re
from datetime import datetime
from typing import Protocol

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from hardwon.console.glyphs import label, style_of
from hardwon.engine.api.records import brief_error
from hardwon.engine.base.text import SHORT_ID
from hardwon.engine.base.text_matching import comparable, needle_of

_LINE_LIMIT = 1000
_SHORTEST_COMMAND = 14
_UNPRINTABLE = (*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A), *range(0xD800, 0xE000))
_REPLACEMENTS = {
    **{code: 0x2400 + code for code in range(0x20) if chr(code) not in "\t\n"},
    **dict.fromkeys(_UNPRINTABLE, 0xFFFD),
}
_FOLDERS = re.compile(r"(?<!\S)[\w.~/-]{3,200}/(?=\w)")
# What a command starts with before it comes to its work.
_SETTING_UP = re.compile(r"^(?:(?:cd|export) \S+ ?(?:&&|;) (?:\\ )?)+")
_AGES = ((86400 * 365, "y"), (86400, "d"), (3600, "h"), (60, "m"), (1, "s"))


def printable(text: str) -> str:
    """Return captured text with its control characters drawn rather than obeyed."""
    if text.isprintable():
        return text
    return text.replace("\r\n", "\n").translate(_REPLACEMENTS).expandtabs(4)


def inline(text: str) -> str:
    """Return the start of captured text, fit for one row."""
    return " ".join(printable(text[:_LINE_LIMIT]).split())


def has_words(text: str, query: str) -> bool:
    """Say whether the text has every word of the query, in either case."""
    words = comparable(text)
    return all(needle_of(word) in words for word in query.split())


def badge(word: str, width: int = 0) -> Text:
    return Text(label(word).ljust(width), style_of(word))


def fit(text: Text, width: int, *, right: bool = False) -> Text:
    """Return a column of exactly `width` cells."""
    if width <= 0:
        return Text()
    column = text.copy()
    column.truncate(width, overflow="ellipsis")
    gap = " " * (width - column.cell_len)
    return Text.assemble(gap, column) if right else Text.assemble(column, gap)


def shorten_middle(text: str, width: int) -> str:
    """Shorten in the middle, since a path's last part says the most."""
    if cell_len(text) <= width or width < 5:
        return text
    head = (width - 1) // 3
    return set_cell_size(text, head) + "…" + set_cell_size(text[::-1], width - head - 1)[::-1]


def command_and_error(command: str, error: str, width: int, *, stresses_error: bool = False) -> Text:
    """Return a command and what its error says. Where both do not fit, the command gives way first."""
    line, said = inline(command), inline(brief_error(error))
    share = width // 4 if stresses_error else width * 2 // 5
    room = max(_SHORTEST_COMMAND, share, width - cell_len(said) - 2) if said else width
    if cell_len(line) > room:
        line = _FOLDERS.sub("…/", _SETTING_UP.sub("", line))
    if not said:
        return Text(line)
    shown = Text(line.ljust(_SHORTEST_COMMAND), "muted") if stresses_error else Text(line)
    shown.truncate(room, overflow="ellipsis")
    return Text.assemble(shown, "  ", (said, "" if stresses_error else "muted"))


def abbreviate_home(path: str) -> str:
    """Return a path with the person's home folder written as `~`."""
    home = os.path.expanduser("~").rstrip(os.sep)
    return "~" + path[len(home) :] if home and path.startswith(home + os.sep) else path


class HasLineCounts(Protocol):
    @property
    def added(self) -> int: ...
    @property
    def removed(self) -> int: ...


def line_counts(*changes: HasLineCounts) -> Text:
    added, removed = sum(c.added for c in changes), sum(c.removed for c in changes)
    return Text.assemble((f"+{added}", "good"), " ", (f"-{removed}", "bad"))


def short_id(identifier: str) -> str:
    return inline(identifier[:SHORT_ID])


def local_time(at: datetime) -> datetime:
    try:
        return at.astimezone()
    except (OverflowError, OSError, ValueError):
        return at


def is_today(at: datetime | None, now: datetime) -> bool:
    return at is not None and local_time(at).date() == local_time(now).date()


def short_time(at: datetime | None, now: datetime) -> str:
    """Return a time in at most 12 cells: the further off it is, the more of its date."""
    if at is None:
        return "undated"
    local = local_time(at)
    if is_today(at, now):
        return f"{local:%H:%M:%S}"
    return f"{local.day} {local:%b} " + (f"{local:%H:%M}" if local.year == local_time(now).year else f"{local:%Y}")


def full_time(at: datetime | None) -> str:
    return "time unknown" if at is None else f"{local_time(at).day} {local_time(at):%B %Y at %H:%M:%S}"


def age(at: datetime, now: datetime) -> str:
    seconds = int((now - at).total_seconds())
    return next((f"{seconds // size}{unit}" for size, unit in _AGES if seconds >= size), "0s")


def duration(milliseconds: int | None) -> str:
    if milliseconds is None:
        return ""
    minutes, seconds = divmod(milliseconds // 1000, 60)
    if minutes >= 60:
        return f"{minutes // 60}h{minutes % 60:02}m"
    return f"{minutes}m{seconds:02}s" if minutes else f"{milliseconds / 1000:.1f}s"
