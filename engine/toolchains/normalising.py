"""Removes from a message whatever differs between two runs of the same error."""

from __future__ import annotations

import os
import re

from hardwon.engine.base.patterns import pattern

_TEMPORARY = pattern(
    r"(?<![\w.-])(?:(?:/private)?(?:/var/folders|/var/tmp|/tmp)/|[A-Z]:\\[^\s:]{0,80}\\Temp\\)[^\s'\"`:,)\]]*"
)
# A plain number is left alone, since it may be the asserted value.
_VOLATILE = pattern(
    r"(?x)"
    r"  \.(?:[a-z]{1,4}|swift|scala) (?: :\d+ (?:[:-]\d+){0,2} | \(\d+,\d+\) )"
    r"| \b(?:"
    r"    (?<!['\"]) (?:[Ll]ines?|[Cc]olumn|col|char|position|offset) [ ]\d+ (?:[:-]\d+)?"
    r"  | \d+-\d+[ ]lines"
    r"  | [0-9a-fA-F]{8} (?:-[0-9a-fA-F]{4}){3} -[0-9a-fA-F]{12}"
    r"  | (?:\d{4}[-/]\d\d[-/]\d\d[T ])? \d\d[:_]\d\d[:_]\d\d (?:[.,_]\d+)? (?:Z|[ ]?[+-]\d\d:?\d\d)?"
    r"  | 1[6-9]\d{8} (?:\d{3}){0,3} (?:\.\d+)? \b"  # Seconds since 1970, or a finer unit.
    r"  | 0x[0-9a-fA-F]{9,} | (?:at[ ]|addr=|pc=) 0x[0-9a-fA-F]+ | id='\d+'"
    r"  | (?=[0-9]{0,63}[a-f]) (?=[a-f]{0,63}[0-9]) [0-9a-f]{7,64} \b"
    r"  | (?:\d+[hm]){0,2} \d+\.\d+ [ ]? (?:[nµum]?s|secs?|seconds) \b"
    r"  | (?:in|after|took|elapsed:?) [ ] (?:\d+[hm]){0,2} \d+ [ ]? (?:[nµum]?s|secs?|seconds) \b"
    r"  | (?:[Pp]id|PID|[Pp]rocess|goroutine|[Tt]hread) [ =:#-]{1,2} \d+"
    r"  | (?:localhost|\d{1,3}(?:\.\d{1,3}){3}|port) (?:[:= ]|',[ ]) [3-6]\d{4} \b"
    r")"
    r"| (?:\]|::1?): [3-6]\d{4} \b"
)
_DIGIT = pattern(r"\d")
# A dotted name belongs to a library, and is what the rule is about.
_OWN_NAME = pattern(r"`[^`.]*`|\"[^\".]*\"|(?<!\w)'[^'.]*'|\b\d+(?:\.\d+)?\b")


def _temporary(match: re.Match[str]) -> str:
    name = match[0].replace("\\", "/").rpartition("/")[2]
    chosen = "." in name and not name.lstrip(".").startswith(("tmp", "temp")) and not _DIGIT.search(name)
    return f"<tmp>/{name}" if chosen else "<tmp>"


def slashed(path: str) -> str:
    """Return a normal path with forward slashes, so that an error is the same on every platform."""
    return os.path.normpath(path).replace(os.sep, "/")


def as_one_word(root: str) -> str:
    """Readers take a space for the end of a path, so the worktree's root is respelt without any."""
    return root.replace(" ", "%20")


def without_root(text: str, root: str) -> str:
    """Spell paths inside the worktree relative to its root."""
    if len(root) < 2 or root not in text:
        return text
    for spelling in (f"file://{root}", f"/private{root}", root):
        text = text.replace(spelling + "/", "")
    text = text.replace(root + os.sep, "")
    for end in "'\" ":
        text = (text + " ").replace(root + end, "." + end)[:-1]
    return text


def without_volatile(text: str) -> str:
    """Drop positions, durations, times, addresses, process ids, random ports, hashes and temporary paths."""
    if "/tmp/" in text or "/var/folders/" in text or "\\Temp\\" in text:
        text = _TEMPORARY.sub(_temporary, text)
    if _DIGIT.search(text):
        text = _VOLATILE.sub("#", text)
    return " ".join(text.split())


def without_own_names(message: str) -> str:
    """Drop the names and counts that tie a diagnostic's message to one file."""
    return _OWN_NAME.sub("_", message)
