"""Takes the withheld lines of the working tree out of a failure that quotes them."""

import os

from hardwon.engine.base.events import Event
from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.text import MASK
from hardwon.engine.diffs.placeholders import placeholder
from hardwon.engine.git.place import Place, read_file
from hardwon.engine.privacy.mentions import words_of
from hardwon.engine.privacy.quotations import quoted_texts
from hardwon.engine.store.withheld_lines import UNREAD, WithheldLines, is_worth_withholding

_MAX_FILES = 20
# A string's or a comment's text. What else a line of code holds is not what someone keeps to themselves.
_FREE_TEXT = pattern(r"""'[^'\n]*+'|"[^"\n]*+"|(?:#|//|--|/\*).*+""")
_PROSE_SUFFIXES = (".md", ".txt", ".rst", ".csv", ".tsv", "")
_WORD = pattern(r"[^\W_]{4,}+|[^\x00-\x7f]{2,}+")


def withhold_from_failure(withheld: WithheldLines, place: Place, event: Event) -> None:
    """Replace the lines of its output that quote a withheld one, and mask its words where a tool rewrote it."""
    as_of = None if event.live else event.at
    lines = event.body.split("\n")
    quoted = [
        {withheld.fingerprint(text) for text in quoted_texts(line) if is_worth_withholding(text)} for line in lines
    ]
    files = _named_files(place, event)
    # `tail` may have cut off the name of the file that is quoted.
    listed: set[str] = set()
    for path in files or [""]:
        listed |= withheld.withheld_among(set().union(*quoted), path, as_of=as_of, only_there=bool(files))
    for at, fingerprints in enumerate(quoted):
        if found := listed & fingerprints:
            indent = len(lines[at]) - len(lines[at].lstrip())
            lines[at] = lines[at][:indent] + placeholder(min(found))
    words = {word for path in files for word in _private_words(withheld, place, path, as_of)}

    def masked(text: str) -> str:
        return _WORD.sub(lambda word: MASK if word[0] in words else word[0], text) if words else text

    event.body = masked("\n".join(lines))
    for error in event.run.errors:
        error.text = masked(error.text)


def _named_files(place: Place, event: Event) -> list[str]:
    text = f"{event.command}\n{event.body}".replace(place.root + os.sep, "/")
    names = dict.fromkeys(word.removeprefix("a/").lstrip("/") for word in words_of(text) if "." in word)
    paths = dict.fromkeys(os.path.normpath(os.path.join(folder, name)) for name in names for folder in (event.path, ""))
    return [path for path in paths if os.path.isfile(os.path.join(place.root, path))][:_MAX_FILES]


def _private_words(withheld: WithheldLines, place: Place, path: str, as_of: int | None) -> set[str]:
    """Return the words that a file has only in its withheld lines."""
    if not (in_file := withheld.in_file(path)):
        return set()
    lines = {line: withheld.fingerprint(line) for line in (read_file(os.path.join(place.root, path)) or "").split("\n")}
    is_unread = withheld.fingerprint(UNREAD) in in_file
    listed = set(lines.values()) if is_unread else withheld.withheld_among(lines.values(), path, as_of=as_of)
    hidden = "\n".join(line for line, fingerprint in lines.items() if fingerprint in listed)
    shown = "\n".join(line for line, fingerprint in lines.items() if fingerprint not in listed)
    free_text = hidden if os.path.splitext(path)[1] in _PROSE_SUFFIXES else "\n".join(_FREE_TEXT.findall(hidden))
    return set(_WORD.findall(free_text)) - set(_WORD.findall(f"{shown} {path} {MASK} {placeholder('')}"))
