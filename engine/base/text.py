"""Makes text from any source safe to store and to print."""

import codecs
import json
from collections.abc import Iterable

from hardwon.engine.base.patterns import pattern

# How much of an id is shown.
SHORT_ID = 8
# Stands in stored text for a secret, or for a forgotten value.
MASK = "<redacted>"

_ESCAPES = pattern(
    r"\x1b(?:\[[0-?]{0,64}[ -/]{0,8}[@-~]|[\]PX^_][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)?|[ -/]{0,8}[0-~])"
)
_CONTROLS = pattern(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
# Tag characters spell out text that a model reads and a person cannot see. So can a run of these.
_HIDDEN_RUN = pattern(
    r"[\u200b-\u200d\u2060-\u2064\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]{3,}+"
    # These choose a form of a Chinese character, and mean nothing after any other.
    r"|(?<![\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff])[\U000e0100-\U000e01ef]++"
)
Span = tuple[int, int]


def decode(data: bytes, errors: str = "strict") -> str:
    """Decode a file as editors save it: UTF-8, or UTF-16 with a byte order mark. Raises `ValueError` if strict."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_utf16 else "utf-8-sig", errors)


def plain(text: str) -> str:
    """Return what a terminal would have shown, without escapes, controls, hidden text or half surrogate pairs."""
    if not text.replace("\n", "").replace("\t", "").isprintable():
        text = _without_controls(text)
    return text if text.isascii() else _HIDDEN_RUN.sub("", text)


def _without_controls(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if "\x1b" in text:
        text = _ESCAPES.sub("", text)
    if "\r" in text:
        # A progress bar redraws its line; only the last drawing stays.
        text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    return _CONTROLS.sub("", text)


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def without_middle(text: str, size: int) -> str:
    """Shorten prose, but keep its end. That is where an answer says what remains, and a prompt often asks."""
    gap, end = "\n[…]\n", size // 3
    return text if len(text) <= size else text[: size - end - len(gap)] + gap + text[-end:]


def one_line(text: str, width: int) -> str:
    return shorten(" ".join(text.split()), width)


def counted(number: int, noun: str) -> str:
    """Return "1 failure", "2 failures" or "2 patches"."""
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith(("ch", "x")) else "s")


def listed(names: list[str]) -> str:
    """Return "a", "a and b" or "a, b and c"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def format_counts(counts: dict[str, int]) -> str:
    """Return "1 commit, 2 patches", by kind."""
    return ", ".join(counted(number, kind) for kind, number in sorted(counts.items()))


def format_reasons(counts: dict[str, int]) -> str:
    """Return "policy (3), too long (1)", the commonest first."""
    return ", ".join(f"{reason} ({number:,})" for reason, number in sorted(counts.items(), key=lambda item: -item[1]))


def format_size(size: int) -> str:
    """Return "812 KB", "3.4 MB" or "2.0 GB"."""
    if size < 1 << 20:
        return f"{-(-size // 1024):,} KB"
    return f"{size / (1 << 20):,.1f} MB" if size < 1 << 30 else f"{size / (1 << 30):,.1f} GB"


def blank(text: str, spans: Iterable[Span], replacement: str) -> str:
    """Put `replacement` in place of each span, keeping its line breaks."""
    parts, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            parts += [
                text[done:start],
                replacement if start >= done else "",
                "\n" * text.count("\n", max(start, done), end),
            ]
            done = end
    return "".join(parts) + text[done:]


def to_json(value: object) -> str:
    """Return compact JSON that leaves non-ASCII text as it is, so that a forget can search it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
