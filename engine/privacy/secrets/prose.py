"""A secret that words give away: "the password is …", SQL's `PASSWORD '…'`, and a directive such as `requirepass …`."""

from __future__ import annotations

from hardwon.engine.privacy.secrets.names import Name
from hardwon.engine.privacy.secrets.passage import Passage, Span
from hardwon.engine.privacy.secrets.reading import Value, read_value
from hardwon.engine.privacy.secrets.values import ANY, MIXED, RANDOM, is_secret
from hardwon.engine.quick import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_DETAIL = (
    r"(?: (?:for|of|on|in|at|from|i|we|you|that|which|used|has|had|should|will|got)(?: [^\s,;]{0,40}[^\s,;.]){0,6}?)"
)
_VERB = r"(?:,? (?:is|was|are|be|been|remains|reads|becomes|ist|es|est|(?P<to>to))(?= |:)| ?[:=](?= ))"
# From the name to its value: "password for the staging box is now", "token I made:", "password (".
_LINK = pattern(
    rf"""(?i)[`"'*]{{0,2}}+(?:(?:'s|(?:{_DETAIL}| \w++| \([^()\n]{{1,40}}+\))??{_VERB})"""
    r"(?: (?:now|still|just|actually|currently|always|simply|set|changed|reset|rotated|to))*+:? ++"
    r"|(?: [-—–→]| ->)? \(?)\*{0,2}+"
)
_NEXT_WORD = pattern(r"""["']? ++""")
_VALUE_FIRST = pattern(r"(?<!\S)(\S{6,200}+) (?:as|is|for) (?:the|my|our|your|its|a|an) (?:[\w-]{1,20} ){0,2}$")
_LOGIN = pattern(
    r"(?i)\b(?:log(?:ged)? ?in|sign(?:ed)? in|cred(?:ential)?s)\b(?: [\w.-]{1,30}){0,6}?"
    r"(?: with| as| is| are| using|:) `?[\w.@+-]{1,60}+`?(?: ?/ ?|:| and )(?!/)"
)
_ACCOUNT = pattern(r"`?[\w.@+-]{1,60}+`?(?: ?/ ?|:)(?!/)")
_CHANGES = ("set", "chang", "rotat", "updat", "default", "switch")
_COMMON_WORDS = ("pass", "auth", "session", "signature", "license", "cookie", "pin", "secrets")
_SETTERS = ("set", "setx", "setenv", "env", "-x", "-gx", "-ux", "#define")


def value_in_sentence(passage: Passage, name: Name) -> Span | None:
    text, before = passage.text, passage.line_before(name.start)
    if name.text.startswith("-") or before.endswith("/"):
        return None
    if (" as " in before or " is " in before or " for " in before) and (span := _value_first(passage, name, before)):
        return span
    if " " not in text[name.end : name.end + 3]:
        return None
    return _next_word(passage, name, before) or _linked_value(passage, name, before)


def find_logins(passage: Passage) -> Iterator[Span]:
    """Find the password in "log in with admin / …"."""
    for found in () if passage.is_source else _LOGIN.finditer(passage.text):
        value = read_value(passage.text, found.end())
        if value and (span := value.span_if_secret(MIXED)):
            yield span


def _next_word(passage: Passage, name: Name, before: str) -> Span | None:
    gap = _NEXT_WORD.match(passage.text, name.end)
    value = read_value(passage.text, gap.end()) if gap else None
    bar = _bar_of_next_word(passage, name, value, before) if value else 0
    return value.span_if_secret(bar) if value and bar else None


def _linked_value(passage: Passage, name: Name, before: str) -> Span | None:
    text = passage.text
    link = _LINK.match(text, name.end)
    if (
        link is None
        or link[0].strip() in (":", "=")
        or (passage.is_source and not any(mark in before for mark in ("#", "//", "* ")))
    ):
        return None
    if link["to"] and not any(verb in (before + link[0]).lower() for verb in _CHANGES):
        return None
    account = _ACCOUNT.match(text, link.end()) if name.text.lower().startswith("cred") else None
    value = read_value(text, (account or link).end())
    if value is None or not _is_noun(name):
        return None
    # Quotes mark even a plain word as the password, when nothing but "is" leads to them.
    is_told = value.is_quoted and name.bar == ANY and "pass" in name.text.lower() and link[0].strip() in ("is", "to")
    if span := value.span_if_secret(ANY if is_told else max(name.bar, MIXED)):
        return span[0], span[1] - (2 if value.text.endswith("**") else 0)
    return None


def _is_noun(name: Name) -> bool:
    """In "tests pass on python3" and "auth is OAuth2", the word names no secret."""
    return name.text.lower() not in _COMMON_WORDS and not name.text.endswith("Auth")


def _bar_of_next_word(passage: Passage, name: Name, value: Value, before: str) -> int:
    previous = before.split()[-1].lower() if before.strip() else ""
    is_sql = value.is_quoted and name.text in ("PASSWORD", "password") and passage.text[value.start - 1] == "'"
    if is_sql and (name.text.isupper() or previous in ("with", "encrypted", "login")):
        return ANY
    ends_line = not passage.line_after(value.after).strip(" ;")
    if ends_line and previous in _SETTERS and name.text.isupper():
        return name.bar
    if ends_line and (name.text == "requirepass" or ("machine " in before and name.text == "password")):
        return ANY
    is_directive = ends_line and not previous and not passage.is_source
    if _is_noun(name) or (is_directive and name.text == "AUTH") or (name.text == "pass" and "user" in before):
        return max(name.bar, MIXED if value.is_quoted or not passage.is_source else RANDOM)
    return 0


def _value_first(passage: Passage, name: Name, before: str) -> Span | None:
    """Read "use … as the password"."""
    found = _VALUE_FIRST.search(before, max(0, len(before) - 260)) if _is_noun(name) else None
    if found is None or passage.is_source:
        return None
    word = found[1].strip("`\"'*")
    start = name.start - len(before) + found.start() + found[1].find(word)
    return (start, start + len(word)) if is_secret(word, max(name.bar, MIXED)) else None
