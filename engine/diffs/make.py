"""Finds the lines that differ between two texts, in bounded time. `difflib` is neither bounded nor light."""

from __future__ import annotations

from hardwon.engine.diffs.hunks import Hunk, render

CONTEXT = 3
# Past this many differing lines, the middle of a text counts as rewritten.
_MAX_DISTANCE = 300


def split_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def make_diff(before: str, after: str, *, start: int = 1) -> str:
    """Return the hunks that turn `before`, which begins at line `start`, into `after`."""
    return render(group(compare(split_lines(before), split_lines(after)), start, start))


def compare(old: list[str], new: list[str]) -> list[str]:
    """Return every line of both, marked as kept, removed or added."""
    shorter = min(len(old), len(new))
    head = 0
    while head < shorter and old[head] == new[head]:
        head += 1
    tail = 0
    while tail < shorter - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    lost, gained = old[head : len(old) - tail], new[head : len(new) - tail]
    marked = [" " + line for line in old[:head]]
    x = y = 0
    for next_x, next_y in [*_common(lost, gained), (len(lost), len(gained))]:
        marked += ["-" + line for line in lost[x:next_x]]
        marked += ["+" + line for line in gained[y:next_y]]
        marked += [" " + line for line in lost[next_x : next_x + 1]]
        x, y = next_x + 1, next_y + 1
    return marked + [" " + line for line in old[len(old) - tail :]]


def _common(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Return the positions of a longest common subsequence, by Myers's search."""
    if set(old).isdisjoint(new):
        return []
    # By diagonal: the furthest position in `old`, and the matching runs that led there.
    reach: dict[int, tuple[int, tuple[object, ...]]] = {1: (0, ())}
    for distance in range(_MAX_DISTANCE):
        for k in range(-distance, distance + 1, 2):
            if k == -distance or (k != distance and reach[k - 1][0] < reach[k + 1][0]):
                x, trail = reach[k + 1]
            else:
                x, trail = reach[k - 1][0] + 1, reach[k - 1][1]
            first = x
            while x < len(old) and x - k < len(new) and old[x] == new[x - k]:
                x += 1
            reach[k] = (x, (trail, range(first, x), k) if x > first else trail)
            if x >= len(old) and x - k >= len(new):
                return _unwind(reach[k][1])
    return []


def _unwind(trail: object) -> list[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []
    while isinstance(trail, tuple) and trail:
        trail, run, k = trail
        pairs += [(x, x - k) for x in reversed(run)]
    return pairs[::-1]


def group(marked: list[str], old_start: int, new_start: int) -> list[Hunk]:
    """Keep the changed lines of `marked`, with their context. A start of 0 stays unknown."""
    spans: list[list[int]] = []
    for index, line in enumerate(marked):
        if line[0] == " ":
            continue
        if spans and index - CONTEXT <= spans[-1][1]:
            spans[-1][1] = index + CONTEXT + 1
        else:
            spans.append([max(0, index - CONTEXT), index + CONTEXT + 1])
    hunks = []
    old, new, done = old_start, new_start, 0
    for first, last in spans:
        old += sum(line[0] != "+" for line in marked[done:first])
        new += sum(line[0] != "-" for line in marked[done:first])
        done = first
        hunk = Hunk(0, 0, marked[first:last])
        if new_start:
            # An empty side is numbered by the line before it.
            hunk.old_start, hunk.new_start = old - (not hunk.before), new - (not hunk.after)
        hunks.append(hunk)
    return hunks
