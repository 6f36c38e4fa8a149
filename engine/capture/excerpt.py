"""Chooses which lines of a failure's output to keep."""

from hardwon.engine.base.text import shorten
from hardwon.engine.privacy.gate import MAX_EXCERPT

_MAX_LINE = 300
_GAP = "[… {} lines]"
_GAP_SIZE = 20


def excerpt(output: str, error_lines: list[int]) -> str:
    """Keep the errors, the runner's last words and the start, then more and more around each."""
    if len(output) <= MAX_EXCERPT:
        return output.strip("\n")
    lines = output.rstrip().split("\n")
    anchors = [*error_lines, len(lines) - 1, 0]
    wanted = (at + way * reach for reach in range(200) for at in anchors for way in (1, -1))
    kept: dict[int, str] = {}
    room = MAX_EXCERPT
    for index in wanted:
        if index in kept or not 0 <= index < len(lines):
            continue
        line = shorten(lines[index], _MAX_LINE)
        room -= len(line) + 1 + (0 if index - 1 in kept or index + 1 in kept else _GAP_SIZE)
        if room < _GAP_SIZE:
            break
        kept[index] = line
    parts, previous = [], -1
    for index in sorted(kept):
        if index > previous + 1:
            parts.append(_GAP.format(index - previous - 1))
        parts.append(kept[index])
        previous = index
    return "\n".join(parts)
