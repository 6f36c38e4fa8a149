"""A name and its value: variables, flags, headers, query and connection strings, YAML, JSON, TOML and assignments."""

from hardwon.engine.base.patterns import pattern
from hardwon.engine.privacy.secrets.names import Name
from hardwon.engine.privacy.secrets.passage import REACH, Passage, Span
from hardwon.engine.privacy.secrets.reading import Value, read_value, secret_at
from hardwon.engine.privacy.secrets.values import ANY, MIXED, NO_HASH, RANDOM, is_secret

_SIGN = pattern(
    r"""(?:\\{0,7}+["'`]|&quot;|\*\*)?+\]{0,2}+(?P<sign>[ \t]{0,80}+(?:[:?]=|=>|<-|=(?![=~])|:(?!:)|::(?= )|%3[Dd]))"""
    r"""(?:\*\*(?= ))?(?P<gap>[ \t]{0,80}+)"""
)
# What may stand before the first name of a line: indentation, a list's dash, a log's prefix, grep's file and line.
_MARGIN = pattern(r"""(?:\S{1,200}:\d++[:-]|[\w.-]{1,60} ++\|)?[\s\d>+*#|→-]*+(?:export |set |declare -x )?["']?$""")
_FLAG_GAP = pattern(r"""["']?,[ \t]*+(?:\n[ \t]*+)?(?=["'])|[ \t]*+[\\`^]\n[ \t]*+|["']?\n[ \t]*+- |[ \t]""")
# What ends a line whose value is below: a YAML block, a long string or a here-document, or else a mere wrap.
_OPENER = pattern(r"""(?:(?P<block>[|>][+-]?|[br]?(?P<quote>\"\"\"|'{3})\\?|<<[-~]?[A-Z]++)|[(\\])?\s*+$""")
_OLD_VALUE = pattern(r"""(?:"[^"\n]{0,200}+"|\([a-z ]{1,30}+\)|\S{1,200}+) (?:->|=>|→) """)
_ENVIRONMENT_DUMPS = ("env", "printenv", "set")


def value_after_sign(passage: Passage, name: Name) -> Span | None:
    text = passage.text
    if not any(char in text[name.end : name.end + 90] for char in (":", "=", "%3", "<-")):
        return None
    sign = _SIGN.match(text, name.end)
    if sign is None:
        return None
    before, rest = passage.line_before(name.start), passage.line_after(sign.end())
    if before.endswith("${"):
        return _default_of_variable(text, name, sign.end())
    if opener := _OPENER.match(rest):
        return _value_below(passage, name, sign.end(), is_block=bool(opener["block"]), closing=opener["quote"])
    # A plan shows `old -> new`. The old value's turn comes in the next pass.
    old = None if passage.is_source else _OLD_VALUE.match(text, sign.end())
    new = read_value(text, old.end()) if old else None
    if new and (span := new.span_if_secret(name.threshold if new.is_quoted else max(name.threshold, MIXED))):
        return span
    value = read_value(text, sign.end() + rest.startswith(('["', "['")))
    if value is None:
        return None
    is_tight = sign["sign"] == "=" and not sign["gap"]
    starts_line = _MARGIN.match(before) is not None
    if sign["sign"] == ":" and not sign["gap"] and not value.is_quoted and before.endswith(("/", ":", "@")):
        return None  # A step of an address, as in `arn:aws:secretsmanager:…:secret:db-AbC123`.
    threshold = _threshold(passage, name, value, before, is_tight=is_tight, starts_line=starts_line)
    if starts_line and not value.is_quoted and (phrase := _phrase(passage, name, value, is_tight=is_tight)):
        return phrase
    return value.span_if_secret(threshold)


def value_after_flag(passage: Passage, name: Name) -> Span | None:
    """Read `--password VALUE`, on a command line or in a list of arguments."""
    if not name.text.startswith("-") or name.text.endswith("-"):
        return None
    gap = _FLAG_GAP.match(passage.text, name.end)
    value = read_value(passage.text, gap.end()) if gap else None
    if value is None or value.text.startswith("-"):
        return None
    if value.text.startswith("pass:") and not value.is_quoted:
        return secret_at(passage.text, value.start + len("pass:"), ANY)  # OpenSSL's way to give one in place.
    # A help text names the value in capitals, or goes on to explain the flag.
    is_help = not passage.line_before(name.start).strip() or value.text.isupper()
    threshold = RANDOM if name.text == "--key" else name.threshold
    return value.span_if_secret(max(threshold, MIXED) if passage.is_source or is_help else threshold)


def _threshold(passage: Passage, name: Name, value: Value, before: str, *, is_tight: bool, starts_line: bool) -> int:
    """Raise the name's threshold wherever the pair may be a message or code."""
    if name.threshold == NO_HASH and value.is_quoted and '"jwt' in passage.lower[max(0, name.start - 80) : name.start]:
        return ANY  # .NET keeps the key that signs its tokens under "Jwt", "Key".
    if name.threshold == NO_HASH and is_tight and before.endswith(("?", "&")):
        return RANDOM
    follows_words = before[-1:] == " " and before[-2:-1].isalpha()
    if value.is_quoted:
        is_message = follows_words and passage.text[name.end] == ":" and name.text.islower()
        is_label = any(folder in passage.path for folder in ("locale", "i18n", "lang/", "translation"))
        is_word = passage.is_source and value.text.replace("-", "").replace("_", "").isalpha() and len(value.text) < 6
        return max(name.threshold, MIXED) if is_message or is_label or is_word else name.threshold
    is_variable = is_tight and (name.text.isupper() or name.text.startswith("-"))
    if passage.is_source:
        is_in_string = is_variable or (is_tight and before.endswith((";", "?", "&")))
        return max(name.threshold, MIXED if is_in_string else RANDOM)
    after = passage.line_after(value.after).strip()
    if is_tight:
        is_argument = before.endswith(("(", ", ")) or (starts_line and after == ",")
        return max(name.threshold, MIXED) if is_argument and not is_variable else name.threshold
    ends_line = not after or after.startswith("#")
    is_participle = value.text.isalpha() and value.text.endswith(("ed", "ing"))
    return name.threshold if starts_line and ends_line and not is_participle else max(name.threshold, MIXED)


def _phrase(passage: Passage, name: Name, value: Value, *, is_tight: bool) -> Span | None:
    """Read an unquoted value with spaces, where nothing else can share its line."""
    is_dump = passage.command.partition("|")[0].strip().rpartition(" ")[2] in _ENVIRONMENT_DUMPS
    is_phrase = any(word in name.text.lower() for word in ("phrase", "mnemonic"))
    may_have_spaces = is_dump or is_phrase or (passage.is_configuration and not is_tight)
    if name.threshold != ANY or passage.is_source or not may_have_spaces:
        return None
    phrase = passage.line_after(value.start).partition(" #")[0].rstrip()
    is_words = " " in phrase and not any(char in phrase for char in "=\"'({[$!&|")
    return (value.start, value.start + len(phrase)) if is_words and is_secret(phrase, ANY) else None


def _default_of_variable(text: str, name: Name, at: int) -> Span | None:
    """Read `${DB_PASSWORD:-default}`, or Spring's form without the dash."""
    start = at + text.startswith("-", at)
    end = text.find("}", start, start + 200)
    default = text[start:end] if end >= 0 else ""
    is_default = default and "\n" not in default and not default.startswith(("?", "+")) and ":" not in default[:3]
    return (start, end) if is_default and is_secret(default, name.threshold) else None


def _value_below(passage: Passage, name: Name, at: int, *, is_block: bool, closing: str | None) -> Span | None:
    """Read the value on the next line: a block, a long string, a wrapped assignment, or what follows a label."""
    start, line = next(passage.lines_below(at), (0, ""))
    word = line.strip().removeprefix("- ")
    if not word or word.endswith(":"):
        return None
    start += line.index(word)
    if closing and (end := passage.text.find(closing, start, start + 5 * REACH)) > 0:
        body = passage.text[start:end].rstrip()
        return (start, start + len(body)) if is_secret(" ".join(body.split()), name.threshold) else None
    if " " in word:
        is_words = is_block and not passage.is_source and word.replace(" ", "").isalpha()
        return (start, start + len(word)) if is_words and is_secret(word, name.threshold) else None
    if passage.is_source and not is_block and word[0] not in "\"'":
        return None
    return secret_at(passage.text, start, name.threshold if is_block else max(name.threshold, MIXED))
