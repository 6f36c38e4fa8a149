"""The last resort, for forms that no finder knows: what clearly looks like a secret, close to a word about one."""

from collections.abc import Iterator

from hardwon.engine.base.patterns import pattern
from hardwon.engine.privacy.secrets.passage import Passage, Span
from hardwon.engine.privacy.secrets.values import MIXED, NO_HASH, is_expression, is_secret, looks_like_password

_BEFORE = 80
_AFTER = 120
_QUOTES = ('"', "'", "`")
_CANDIDATE = pattern(r"""(?<![^\s"'`=:,(\[>])[A-Za-z\d][\w!@#$%^&*+/.-]{7,200}+={0,2}+(?![^\s"'`,;:)\]\\<|])""")
# A value under one of these names is what the name says.
_OTHER_LABEL = pattern(
    r"(?i)(?:ids?|name|user|login|sha\d{0,3}|h1|hash|digest|sum|etag|print|version|commit|ref|host|ssid|public|pub"
    r"|public ?_?key|page_?token|next_?token|cursor|state|nonce|class|type|kind|database|db|accessor|test|job|run)"
    r"""\\?["']?(?: ?[:=] ?| ++)\\?["'`]?$"""
)


def find_near(passage: Passage, places: list[int], *, takes_keys: bool) -> Iterator[Span]:
    """Look around each place, on its line. With `takes_keys`, a long random word counts as well as a password."""
    done = 0
    for at in places:
        before = passage.line_before(at)[-_BEFORE:].rpartition("&&")[2]
        after = passage.line_after(at).partition("&&")[0]
        end = at + len(after if len(after) <= _AFTER else after[: after.find(" ", _AFTER) + 1])
        start, done = max(done, at - len(before)), max(done, end)
        if not any(map(str.isdigit, passage.text[start:end])):
            continue
        for found in _CANDIDATE.finditer(passage.text, start, end):
            word = found[0].rstrip(".")
            is_literal = passage.text[found.start() - 1] in "\"'`" and passage.text.startswith(_QUOTES, found.end())
            if (is_literal or not passage.is_source) and _is_clearly_secret(word, takes_keys=takes_keys):
                label = passage.line_before(found.start())[-24:]
                if not _OTHER_LABEL.search(label):
                    yield found.start(), found.start() + len(word)


def _is_clearly_secret(word: str, *, takes_keys: bool) -> bool:
    if not (is_secret(word, MIXED) and any(map(str.isdigit, word))) or is_expression(word):
        return False
    # Ids are random too, but have a prefix or come in parts.
    is_whole = len(word) >= 16 and (word.isalnum() or word.endswith("=")) and not word.isupper()
    return looks_like_password(word) or (takes_keys and is_whole and is_secret(word, NO_HASH))
