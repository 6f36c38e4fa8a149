"""Makes hunks of the ways in which clients describe an edit."""

from hardwon.engine.diffs.hunks import parse, render
from hardwon.engine.diffs.make import make_diff


def hunks_of_diff(diff: str) -> str:
    """Return the hunks of a unified diff, or nothing if it is none."""
    return render([hunk for hunk in parse(diff) if hunk.lines])


def hunks_of_replacements(pairs: list[tuple[str, str]]) -> str:
    """Return hunks for old and new texts whose place in the file is not known."""
    return "".join(make_diff(old, new, start=0) for old, new in pairs)
