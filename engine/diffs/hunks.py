"""The stored form of a change to one file: unified hunks with no file header."""

from __future__ import annotations

from functools import lru_cache

CUT = "\\ the rest was cut"
MAX_LINE = 400
_MAX_HEADER = 50
# git cuts the line in a header at 80 bytes, and then trims it.
_CUT_HEADING = 76


class Hunk:
    """Lines that start with " ", "-" or "+". A start of 0 with old lines means that it is not known."""

    __slots__ = ("lines", "new_start", "old_start")

    def __init__(self, old_start: int, new_start: int, lines: list[str]) -> None:
        self.old_start = old_start
        self.new_start = new_start
        self.lines = lines

    @property
    def before(self) -> list[str]:
        return [line[1:] for line in self.lines if line[0] != "+"]

    @property
    def after(self) -> list[str]:
        return [line[1:] for line in self.lines if line[0] != "-"]


def parse(diff: str) -> list[Hunk]:
    hunks: list[Hunk] = []
    for line in diff.split("\n"):
        if line.startswith("@@ -"):
            hunks.append(Hunk(*_starts(line), []))
        elif hunks and line[:1] in (" ", "-", "+"):
            hunks[-1].lines.append(line)
    return hunks


def _starts(header: str) -> tuple[int, int]:
    try:
        old, new = (int(span[1:].partition(",")[0]) for span in header[:_MAX_HEADER].split(" ")[1:3])
    except ValueError:
        return 0, 0
    return old, new


def unmark(line: str) -> tuple[str, str]:
    """Split a line into the diff's own mark and the text that it quotes. git quotes a line in a header too."""
    if line[:1] in " +-":
        return line[:1], line[1:]
    numbers, is_closed, heading = line.partition(" @@")
    if is_closed and len(numbers) <= _MAX_HEADER and not numbers.strip("@ -+,0123456789"):
        # Half a secret no longer looks like one.
        return numbers + is_closed, heading if len(heading.encode(errors="replace")) < _CUT_HEADING else ""
    return (line, "") if line == CUT else ("", line)


def render(hunks: list[Hunk]) -> str:
    parts = []
    for hunk in hunks:
        parts.append(f"@@ -{hunk.old_start},{len(hunk.before)} +{hunk.new_start},{len(hunk.after)} @@")
        parts.extend(hunk.lines)
    return "\n".join(parts) + "\n" if parts else ""


def invert(diff: str) -> str:
    """Return the change that undoes `diff`."""
    hunks = []
    for hunk in parse(diff):
        lines: list[str] = []
        removed: list[str] = []
        for line in hunk.lines:
            if line[0] == "-":
                removed.append("+" + line[1:])
            elif line[0] == "+":
                lines.append("-" + line[1:])
            else:
                lines += [*removed, line]
                removed = []
        hunks.append(Hunk(hunk.new_start, hunk.old_start, lines + removed))
    return render(hunks)


def count(diff: str) -> tuple[int, int]:
    """Return the numbers of lines added and removed."""
    return diff.count("\n+"), diff.count("\n-")


def is_cut(diff: str) -> bool:
    return diff.endswith(CUT + "\n")


def bound(diff: str, size: int) -> str:
    """Cut long lines, then the whole to about `size` characters, leaving hunks that still parse."""
    lines = diff.split("\n")
    if max(map(len, lines)) > MAX_LINE:
        diff = "\n".join(line if len(line) <= MAX_LINE else line[: MAX_LINE - 1] + "…" for line in lines)
    if len(diff) <= size:
        return diff
    return render([hunk for hunk in parse(diff[: diff.rfind("\n", 0, size)]) if hunk.lines]) + CUT + "\n"


def _fold(line: str) -> str:
    """Return a line as it is compared: formatters realign lines, and some clients turn tabs into spaces."""
    words = " ".join(line.split())[:200]
    return line[: len(line) - len(line.lstrip())].replace("\t", "  ") + words if words else ""


fold = lru_cache(20_000)(_fold)


def substance(diff: str) -> list[str]:
    """Return what a change adds and removes, whatever its place, order and blank lines."""
    balance: dict[str, int] = {}
    for line in diff.split("\n"):
        if line[:1] in ("+", "-") and (folded := fold(line[1:])):
            balance[folded] = balance.get(folded, 0) + (1 if line[0] == "+" else -1)
    return sorted(f"{number:+}{line}" for line, number in balance.items() if number)
