"""Stands in for a changed line whose text may not be kept, by the start of its keyed fingerprint.

So a change keeps its shape, and can still be looked for in a file.
"""

from __future__ import annotations

from collections.abc import Mapping

from hardwon.engine.diffs.hunks import CUT, is_cut, parse, render
from hardwon.engine.diffs.make import group

NOT_KEPT = "[not kept: "


def placeholder(fingerprint: str) -> str:
    return f"{NOT_KEPT}{fingerprint[:6]}]"


def replace_lines(diff: str, texts: Mapping[str, str]) -> str:
    """Replace the lines that `texts` has. A context line that would become a placeholder is left out."""
    hunks = []
    for hunk in parse(diff):
        # An empty side is numbered by the line before it.
        is_numbered = bool(hunk.old_start or hunk.new_start)
        old, new = hunk.old_start + (not hunk.before), hunk.new_start + (not hunk.after)
        stretch: list[str] = []
        for line in [*(line[0] + texts.get(line[1:], line[1:]) for line in hunk.lines), " " + NOT_KEPT]:
            if not line.startswith(" " + NOT_KEPT):
                stretch.append(line)
                continue
            hunks += group(stretch, old, new if is_numbered else 0)
            old += sum(kept[0] != "+" for kept in stretch) + 1
            new += sum(kept[0] != "-" for kept in stretch) + 1
            stretch = []
    return render(hunks) + (CUT + "\n" if is_cut(diff) else "")
