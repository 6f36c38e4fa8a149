"""Finds a value behind URL, backslash, HTML and base64 encodings.

A rule does not hold its value, so it cannot spell the encoded forms. The text is decoded instead.
"""

from binascii import a2b_base64
from collections.abc import Callable, Iterator
from functools import lru_cache

from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.text import Span

Route = tuple[tuple["_Escapes | _Base64", str], ...]

# Enough for JSON in a JSON string in a URL.
MAX_LAYERS = 3
# Bounds the work on a text that is full of every kind of escape. Those with the fewest layers come first.
_MAX_DECODINGS = 48
_HEX = "[0-9a-fA-F]"
_COMMON_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'", "nbsp": " "}
_CONTROL_LETTERS = {"n": "\n", "r": "\r", "t": "\t", "f": "\f", "v": "\v"}


def find_encoded(text: str, find: Callable[[str], list[Span]]) -> list[Span]:
    """Return the spans of `text` in which `find` has a match, as they stand or once decoded."""
    found: set[Span] = set()
    for decoded, route in decodings(text):
        if spans := find(decoded):
            for decoder, source in reversed(route):
                spans = decoder.locate(source, spans)
            found.update(spans)
    return sorted(found)


def decodings(text: str, *, layers: int = MAX_LAYERS) -> Iterator[tuple[str, Route]]:
    """Yield `text`, and each different text that it decodes to.

    One encoding is undone at a time, since a value may itself hold what looks like another's escape.
    """
    seen = {text, ""}
    waiting: list[tuple[str, Route]] = [(text, ())]
    for source, route in waiting:
        yield source, route
        for decoder in _DECODERS if len(route) < layers else ():
            if len(waiting) < _MAX_DECODINGS and (decoded := decoder.decode(source)) not in seen:
                seen.add(decoded)
                waiting.append((decoded, (*route, (decoder, source))))


class _Escapes:
    """An encoding that replaces single characters. Every escape of it holds `sign`."""

    def __init__(self, sign: str, escape: str, unescape: Callable[[str], str]) -> None:
        self._sign = sign
        self._escape = pattern(f"({escape})")
        self._unescape = lru_cache(2000)(unescape)

    def decode(self, text: str) -> str:
        if self._sign not in text:
            return text
        pieces = self._escape.split(text)
        pieces[1::2] = map(self._unescape, pieces[1::2])
        return "".join(pieces)

    def locate(self, text: str, spans: list[Span]) -> list[Span]:
        """Turn spans of `decode(text)` into spans of `text`."""
        starts: list[int] = []
        ends: list[int] = []
        at = 0
        for number, piece in enumerate(self._escape.split(text)):
            if number % 2:
                length = len(self._unescape(piece))
                starts += [at] * length
                ends += [at + len(piece)] * length
            else:
                starts += range(at, at + len(piece))
                ends += range(at + 1, at + len(piece) + 1)
            at += len(piece)
        return [(starts[start], ends[end - 1]) for start, end in spans]


def _escaped_bytes(prefix: str) -> str:
    """Return a pattern for one UTF-8 character whose bytes are each `prefix` and two hex digits, or else one byte."""
    following = f"{prefix}[89abAB]{_HEX}"
    longer = f"[cdCD]{_HEX}{following}|[eE]{_HEX}(?:{following}){{2}}|[fF][0-4](?:{following}){{3}}"
    return f"{prefix}(?:{longer}|{_HEX}{{2}})"


def _from_bytes(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def _from_code_point(number: int) -> str:
    return "\ufffd" if number > 0x10FFFF or 0xD800 <= number <= 0xDFFF else chr(number)


def _from_url(escape: str) -> str:
    if escape == "+":
        return " "
    if escape[1] == "u":
        return _from_code_point(int(escape[2:], 16))
    return _from_bytes(bytes.fromhex(escape.replace("%", "")))


def _from_backslash(escape: str) -> str:
    kind = escape[1]
    if len(escape) == 2:
        return _CONTROL_LETTERS.get(kind, kind)
    if kind == "x":
        return _from_bytes(bytes.fromhex(escape.replace("\\x", "")))
    if kind.isdigit():
        return _from_bytes(bytes(int(digits, 8) for digits in escape.split("\\")[1:]))
    if kind == "U" or "{" in escape:
        return _from_code_point(int(escape[2:].strip("{}"), 16))
    return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", "replace")


def _from_entity(escape: str) -> str:
    name = escape[1:-1]
    if name.startswith("#"):
        return _from_code_point(int(name[2:], 16) if name[1] in "xX" else int(name[1:]))
    if name in _COMMON_ENTITIES:
        return _COMMON_ENTITIES[name]
    from html.entities import html5

    return html5.get(f"{name};", escape)


_BASE64_RUN = pattern(r"([A-Za-z0-9+/_-]{6,})(?:=|%3[dD]){0,2}")
_READABLE = pattern(r"[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f\udc80-\udcff]{2,}")
_STANDARD_ALPHABET = str.maketrans("-_", "+/")
# Any long word decodes to a few readable bytes by chance.
_MIN_READABLE_BYTES = 6


def _texts_in_run(run: str) -> list[tuple[str, Span]]:
    """Return each readable text that a run of base64's letters holds, with its span in the run.

    The encoded part may start anywhere, as it does after the slashes of a path.
    """
    letters, found = run.translate(_STANDARD_ALPHABET), []
    for offset in range(4):
        part = letters[offset:]
        data = a2b_base64(f"{part[:-1] if len(part) % 4 == 1 else part}==")
        least = _MIN_READABLE_BYTES if offset else min(len(data), _MIN_READABLE_BYTES)
        if len(data) < least:
            break
        start = 0
        for text in _READABLE.findall(data.decode("utf-8", "surrogateescape")):
            if len(encoded := text.encode()) >= least:
                start = data.index(encoded, start)
                end = start + len(encoded)
                last_letter = len(run) if end == len(data) else offset + (4 * end + 2) // 3
                found.append((text, (offset + 4 * start // 3, last_letter)))
                start = end
    return found


class _Base64:
    """Standard and URL-safe, padded or not. A match stands for all of the encoded text that it is part of."""

    def __init__(self) -> None:
        self._texts_in = lru_cache(20_000)(_texts_in_run)

    def decode(self, text: str) -> str:
        return "\0".join([decoded for run in _BASE64_RUN.findall(text) for decoded, _ in self._texts_in(run)])

    def locate(self, text: str, spans: list[Span]) -> list[Span]:
        places: list[Span] = []
        for run in _BASE64_RUN.finditer(text):
            for decoded, (start, end) in self._texts_in(run[1]):
                padded_end = run.end() if end == len(run[1]) else run.start() + end
                places += [(run.start() + start, padded_end)] * (len(decoded) + 1)
        return [places[start] for start, _ in spans]


_URL_ESCAPE = f"{_escaped_bytes('%')}|%u{_HEX}{{4}}"
_OCTAL_FOLLOWING = r"\\2[0-7]{2}"
_BACKSLASH_ESCAPES = (
    rf"\\u[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}}",
    rf"\\u{_HEX}{{4}}|\\u\{{{_HEX}{{1,6}}\}}|\\U{_HEX}{{8}}",
    _escaped_bytes(r"\\x"),
    # As git and C write bytes.
    rf"\\3[0-3][0-7]{_OCTAL_FOLLOWING}|\\3[45][0-7](?:{_OCTAL_FOLLOWING}){{2}}|\\36[0-4](?:{_OCTAL_FOLLOWING}){{3}}",
    r"\\[0-3][0-7]{2}|\\[nrtfv -/:-@\[-`{-~]",
)
_DECODERS = (
    _Escapes("\\", "|".join(_BACKSLASH_ESCAPES), _from_backslash),
    _Escapes("%", _URL_ESCAPE, _from_url),
    # A form's encoding, in which a plus is a space.
    _Escapes("+", rf"{_URL_ESCAPE}|\+(?<=\S\+)(?=\S)", _from_url),
    _Escapes("&", rf"&(?:#[0-9]{{1,8}}|#[xX]{_HEX}{{1,8}}|[A-Za-z][A-Za-z0-9]{{1,31}});", _from_entity),
    # The line breaks in a long base64 text.
    _Escapes("\n", r"\n(?<=[A-Za-z0-9+/_-]{40}\n)[ \t]*", lambda _: ""),
    _Base64(),
)
