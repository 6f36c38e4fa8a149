"""A secret that words give away: "the password is …", SQL's `PASSWORD '…'`, and a directive such as `requirepass …`."""

from collections.abc import Iterator

from hardwon.engine.base.patterns import pattern
from hardwon.engine.privacy.secrets.names import ATTRIBUTES, Name
from hardwon.engine.privacy.secrets.passage import Passage, Span
from hardwon.engine.privacy.secrets.reading import Value, read_value, secret_at
from hardwon.engine.privacy.secrets.values import (
    ANY,
    MIXED,
    RANDOM,
    SENTENCE_WORDS,
    is_plain_word,
    is_secret,
    looks_like_password,
)

# From the name to its value: "password for the staging box is now", "token I made:", "password (".
_DETAIL = r" (?:for|of|on|in|at|from|i|we|you|that|which|used|has|had|should|will|got)(?: [^\s,;]{0,40}[^\s,;.]){0,6}?"
_VERB = r"(?:,? (?:is|was|are|be|been|remains|reads|becomes|ist|es|est|(?P<to>to))(?= |:)| ?[:=](?= ))"
_ADVERBS = r"(?: (?:now|still|just|actually|currently|always|simply|set|changed|reset|rotated|to)){0,4}+"
_LINK = pattern(
    rf"""(?i)[`"'*]{{0,2}}+(?:(?:'?s|(?:{_DETAIL}| \w{{1,30}}+| \([a-z ]{{1,20}}+\))??{_VERB}){_ADVERBS}:? {{1,8}}+"""
    r"|(?: [—–→]| -(?= [^\d])| ->)? \(?)\*{0,2}+"
)
_LATER_COLON = pattern(r"(?:generated|created|set)(?: [^\s:]{1,40}+){0,4}: ")
_ACCOUNT = pattern(r"`?[\w.@+-]{1,60}+`?(?: ?/ ?|:)(?!/)")
_NEXT_WORD = pattern(r"""["']? {1,80}+(?![(\[])""")
_VALUE_FIRST = pattern(r"(?<!\S)(\S{6,200}+) (?:as|is|for) (?:the|my|our|your|its|a|an) (?:[\w-]{1,20} ){0,2}$")
_LOGIN = pattern(
    r"(?i)\b(?:log(?:ged)? ?in|sign(?:ed)? in)\b(?: [\w.-]{1,30}){0,6}?"
    r"(?: with| as| is| are| using|:) `?[\w.@+-]{1,60}+`?(?: ?/ ?|:| and )(?!/)"
)
_SEED_PHRASE = pattern(
    r"(?i:mnemonic|(?:seed|recovery|backup)[ _-]?(?:phrase|words)|wallet seed)(?:[^\n:=]{0,60}?(?:[:=]| is\b))?"
    r"""[\s"'`*|>]{1,20}+((?:(?:\d\d?[.)] )?[a-z]{3,8}+,?\s{1,9}+){11,23}(?:\d\d?[.)] )?[a-z]{3,8}+)(?![\w:=-])"""
)
_CHANGES = ("set", "chang", "rotat", "updat", "default", "switch")
# In "tests pass on python3" and "auth is OAuth2", the word names no secret.
_COMMON_WORDS = ("pass", "auth", "session", "signature", "license", "cookie", "pin", "secrets")
# How adjectives, participles and adverbs end.
_DESCRIBING = tuple(
    "ed ing ble ive ous al ic ant ent ary ory ly ful less ate ure ect en own ere ase ete ue ty ior one side".split()
)
_NOUN_ENDINGS = tuple("ion ions ment ments ance ence ties ers ors ings".split())
_SETTERS = ("set", "setx", "setenv", "env", "-x", "-gx", "-ux", "#define")


def value_in_sentence(passage: Passage, name: Name) -> Span | None:
    before = passage.line_before(name.start)
    if name.text.startswith("-") or before.endswith("/"):
        return None
    if (" as " in before or " is " in before or " for " in before) and (span := _value_first(passage, name, before)):
        return span
    if " " not in passage.text[name.end : name.end + 4]:
        return None
    rest = passage.line_after(name.end)
    if (
        name.threshold != ANY
        and not rest.endswith(":")
        and all(is_plain_word(word.strip(".,'\"")) for word in rest.split())
    ):
        return None
    return _next_word(passage, name, before) or _linked_value(passage, name, before) or _announced(passage, name)


def find_logins(passage: Passage) -> Iterator[Span]:
    """Find the password in "log in with admin / …"."""
    for found in () if passage.is_source else _LOGIN.finditer(passage.text):
        if span := secret_at(passage.text, found.end(), MIXED):
            yield span


def find_seed_phrases(passage: Passage) -> Iterator[Span]:
    """Find a wallet's twelve or more words. Its word list has a few of those that a sentence is full of."""
    for found in _SEED_PHRASE.finditer(passage.text):
        words = set(found[1].split())
        if len(words) > 8 and len(words & SENTENCE_WORDS) < 3 and words.isdisjoint(("the", "and", "are", "for")):
            yield found.span(1)


def _value_first(passage: Passage, name: Name, before: str) -> Span | None:
    """Read "use … as the password"."""
    found = _VALUE_FIRST.search(before, max(0, len(before) - 260)) if _is_noun(name) else None
    if found is None or passage.is_source:
        return None
    word = found[1].strip("`\"'*")
    start = name.start - len(before) + found.start() + found[1].find(word)
    return (start, start + len(word)) if is_secret(word, max(name.threshold, MIXED)) else None


def _next_word(passage: Passage, name: Name, before: str) -> Span | None:
    gap = _NEXT_WORD.match(passage.text, name.end)
    value = read_value(passage.text, gap.end()) if gap else None
    threshold = _threshold_of_next_word(passage, name, value, before) if value else 0
    return value.span_if_secret(threshold) if value and threshold else None


def _threshold_of_next_word(passage: Passage, name: Name, value: Value, before: str) -> int:
    previous = before.split()[-1].lower() if before.strip() else ""
    if name.text.lower() == "password" and value.is_quoted and passage.text[value.start - 1] == "'":
        is_sql = name.text.isupper() or previous in ("with", "encrypted", "login") or "OPTIONS" in before
        return ANY if is_sql else MIXED
    if not passage.line_after(value.after).strip(" ;"):
        is_variable = previous in _SETTERS and name.text.isupper()
        is_setting = name.text == "requirepass" or (passage.is_configuration and name.text.islower())
        is_directive = not previous and (value.is_quoted or is_setting)
        is_netrc = "machine " in before and name.text == "password"
        if is_variable or is_directive or is_netrc or _is_operand(passage, name, value, before):
            return name.threshold
        if name.text == "AUTH" and not passage.is_source:
            return MIXED
    # Parsers quote the token that they met, and Kubernetes the name of a secret.
    if (name.text in ("token", "secret") and value.is_quoted) or (passage.is_source and not value.is_quoted):
        return max(name.threshold, RANDOM)
    return max(name.threshold, MIXED) if _is_noun(name) or (name.text == "pass" and "user" in before) else 0


def _is_operand(passage: Passage, name: Name, value: Value, before: str) -> bool:
    """A command may end in `password WORD`. So may a heading, but there the word is one of English."""
    words = before.split()
    is_command = len(words) > 1 and words[0].isalpha() and words[0].islower() and SENTENCE_WORDS.isdisjoint(words)
    is_coined = len(value.text) > 11 and value.text.isalpha() and not value.text.endswith(_DESCRIBING + _NOUN_ENDINGS)
    return name.text == "password" and is_command and is_coined and value.text.islower() and not passage.is_source


def _linked_value(passage: Passage, name: Name, before: str) -> Span | None:
    link = _LINK.match(passage.text, name.end)
    is_code = passage.is_source and not any(char in before for char in ("#", "//", "* "))
    if link is None or is_code or not _is_noun(name):
        return None
    # "The password policy is …" is about the policy.
    if (topic := link[0].strip().partition(" ")[0]) in ATTRIBUTES and topic != "at":
        return None
    if link["to"] and not any(verb in (before + link[0]).lower() for verb in _CHANGES):
        return None
    skipped = (_ACCOUNT if name.text.lower().startswith("cred") else _LATER_COLON).match(passage.text, link.end())
    value = read_value(passage.text, (skipped or link).end())
    # A value right after the name or its sign has been judged already.
    if value is None or (link[0].strip() in ("", ":", "=") and not skipped):
        return None
    is_stated = name.threshold == ANY and "pass" in name.text.lower() and _is_stated(passage, value, link[0])
    span = value.span_if_secret(ANY if is_stated else max(name.threshold, MIXED))
    return (span[0], span[1] - 2) if span and value.text.endswith("**") else span


def _announced(passage: Passage, name: Name) -> Span | None:
    """Read the one word below a sentence that ends in a colon."""
    if passage.is_source or not passage.line_after(name.end).endswith(":") or not _is_noun(name):
        return None
    at = name.end + len(passage.line_after(name.end))
    for _, (start, line) in zip(range(3), passage.lines_below(at), strict=False):
        word = line.strip()
        if word and not word.startswith("```"):
            is_key = " " not in word and (looks_like_password(word) or is_secret(word, max(name.threshold, RANDOM)))
            return secret_at(passage.text, start + line.index(word), MIXED) if is_key else None
    return None


def _is_stated(passage: Passage, value: Value, link: str) -> bool:
    """After "the password is", a plain word counts if it is quoted, or ends the sentence and describes nothing."""
    if value.is_quoted:
        return link.endswith((" is ", " to "))
    ends_sentence = passage.line_after(value.after)[:2].strip() in ("", ".")
    is_long_word = len(value.text) > 8 and value.text.isalpha() and not value.text.endswith(_DESCRIBING)
    parts = value.text.split("-")
    is_phrase = len(parts) > 2 and not value.text.isupper() and SENTENCE_WORDS.isdisjoint(parts)
    return link.endswith(" is ") and ((ends_sentence and is_long_word) or is_phrase)


def _is_noun(name: Name) -> bool:
    return name.text.lower() not in _COMMON_WORDS and not name.text.endswith("Auth")
