"""The glyph and word of each status, shared by the console and the plain-text commands."""

import os
import sys

from hardwon.engine.api.records import EventRecord

# word: (glyph, its ASCII stand-in, the theme style that colours it)
GLYPHS = {
    "pass": ("✓", "+", "good"),
    "resolved": ("✓", "+", "good"),
    "restored": ("✓", "+", "good"),
    "fix": ("✓", "+", "good"),
    "active": ("✓", "+", "good"),
    "done": ("✓", "+", "good"),
    "to do": ("◦", "o", "muted"),
    "claimed": ("»", ">", "told"),
    "pending": ("?", "?", "warning"),
    "rejected": ("✗", "x", "bad"),
    "superseded": ("~", "~", "muted"),
    "archived": ("·", ".", "muted"),
    "fail": ("✗", "x", "bad"),
    "open": ("◦", "o", "bad"),
    "stale": ("~", "~", "warning"),
    "reverted": ("↶", "<", "warning"),
    "undone": ("↶", "<", "warning"),
    "flaky": ("±", "%", "warning"),
    "abandoned": ("⊘", "/", "muted"),
    "sound": ("✓", "+", "good"),
    "weak": ("~", "~", "warning"),
    "retired": ("·", ".", "muted"),
    "ok": ("✓", "+", "good"),
    "warn": ("!", "!", "warning"),
    "waiting": ("◦", "o", "warning"),
    "gap": ("!", "!", "warning"),
    "edit": ("✎", "e", "edit"),
    "untried": ("✎", "e", "edit"),
    "told": ("»", ">", "told"),
    # A command whose outcome is not known.
    "ran": ("·", ".", "muted"),
}
_OUTCOMES = {"passed": "pass", "failed": "fail"}


def label(word: str, *, ascii_only: bool = False) -> str:
    """Return a status with its glyph, as in "✓ resolved"."""
    glyph, substitute, _ = GLYPHS.get(word, GLYPHS["ran"])
    return f"{substitute if ascii_only else glyph} {word}"


def style_of(word: str) -> str:
    """Return the name of the theme style for a status."""
    return GLYPHS.get(word, GLYPHS["ran"])[2]


def event_word(event: EventRecord) -> str:
    """Return `pass`, `fail` or `ran` for a command, and the kind of any other event."""
    return _OUTCOMES.get(event.outcome or "", "ran") if event.kind == "command" else event.kind


def needs_ascii() -> bool:
    """Say whether the terminal may be unable to draw the glyphs."""
    if os.environ.get("TERM") in ("linux", "vt100", "vt220"):
        return True
    # Python writes UTF-8 even under the C locale, so its own encoding does not show this.
    chosen = os.environ.get("LC_ALL") or os.environ.get("LC_CTYPE")
    coerced = chosen == "C.UTF-8" and sys.flags.utf8_mode and not os.environ.get("LC_ALL")
    if (os.environ.get("LANG") if coerced else chosen) in ("C", "POSIX"):
        return True
    return "utf" not in (getattr(sys.__stdout__, "encoding", None) or "utf-8").lower()
