"""Adds entries to TOML text and takes them out again, leaving every other byte where it was.

tomlkit reads and words each statement. The text is spliced here, since a document that tomlkit writes back regroups
scattered `[[tables]]` and loses the comments that follow a removed table.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import tomlkit

_TOKEN = re.compile(
    r'(?s)"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.)*+"?'
    r"|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*+|[][{}=\n]"
)
_LAST_NEWLINE = re.compile(r"\r?\n\Z")


@dataclass(frozen=True, slots=True)
class _Statement:
    """A header, a key with its value, a comment or a blank line. The last two have no route."""

    text: str
    route: tuple[str, ...] = ()
    is_header: bool = False


def add_entry(text: str, section: str, name: str | None, entry: dict[str, Any]) -> str:
    """Add `entry` to the top-level `section`: under `name` in a table, or to an array if there is no name."""
    newline = "\r\n" if "\r\n" in text else "\n"
    statements = list(_statements(text))
    if inline := _written_inline(statements, section):
        key, bracket, rest = inline.text.partition("[" if name is None else "{")
        value = _inline(entry).as_string()
        comma = "," if tomlkit.parse(inline.text)[section] else ""
        added = f"{newline}  {value}," if name is None else f" {name} = {value}{comma}"
        return "".join(key + bracket + added + rest if s is inline else s.text for s in statements)
    header = f"[[{section}]]" if name is None else f"[{section}.{name}]"
    pairs = [f"{key} = {_inline(value).as_string()}" for key, value in _inline(entry).items()]
    table = newline.join([header, *pairs])
    # A text that ends without a newline goes on doing so, which tells the removal how it was.
    if text and not text.endswith("\n"):
        return text + newline * 2 + table
    return text + (newline if text else "") + table + newline


def remove_entries(text: str, section: str, name: str | None, is_ours: Callable[[Any], bool]) -> str:
    """Remove the entry `name` of a table, or each entry of an array that `is_ours`. Comments stay."""
    statements = list(_statements(text))
    if inline := _written_inline(statements, section):
        rest = _without_items(inline.text, section, name, is_ours)
        return "".join(rest if s is inline else s.text for s in statements)
    if name is None:
        verdicts = iter([is_ours(entry) for entry in tomlkit.parse(text).unwrap().get(section, [])])
    kept: list[str] = []
    is_inside = is_dropped = False
    for statement in statements:
        if name is not None:
            is_inside = statement.route[:2] == (section, name)
        elif statement.is_header and statement.route == (section,):
            is_inside = next(verdicts)
        is_dropped = is_inside and statement.route[:1] == (section,)
        if not is_dropped:
            kept.append(statement.text)
        elif statement.is_header and kept and not kept[-1].strip():
            kept.pop()
    rest = "".join(kept)
    return _LAST_NEWLINE.sub("", rest) if is_dropped and not text.endswith("\n") else rest


def _statements(text: str) -> Iterator[_Statement]:
    table: tuple[str, ...] = ()
    for chunk in _chunks(text):
        values = tomlkit.parse(chunk).unwrap()
        if chunk.lstrip().startswith("["):
            table = _route(values)
            yield _Statement(chunk, table, is_header=True)
        else:
            yield _Statement(chunk, table + _key(chunk) if values else ())


def _chunks(text: str) -> Iterator[str]:
    """Split valid TOML at each line break that is in no string, array or inline table."""
    start = depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if token[0] == "\n" and not depth:
            yield text[start : token.end()]
            start = token.end()
    if text[start:]:
        yield text[start:]


def _route(values: Any) -> tuple[str, ...]:
    """Return the keys that lead down a document with one branch."""
    if not (isinstance(values, dict) and values):
        return ()
    ((key, inner),) = values.items()
    return (key, *_route(inner))


def _key(pair: str) -> tuple[str, ...]:
    sign = next(token for token in _TOKEN.finditer(pair) if token[0] == "=")
    return _route(tomlkit.parse(f"{pair[: sign.end()]} 0").unwrap())


def _written_inline(statements: list[_Statement], section: str) -> _Statement | None:
    """Find `section = […]` or `section = {…}`, to which no header may add."""
    return next((s for s in statements if s.route == (section,) and not s.is_header), None)


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update({key: _inline(part) for key, part in value.items()})
    return table


def _without_items(pair: str, section: str, name: str | None, is_ours: Callable[[Any], bool]) -> str:
    items: Any = tomlkit.parse(pair)[section]
    label = "" if name is None else rf"""["']?{name}["']?\s*=\s*"""
    for item in [items[name]] if name else [item for item in items if is_ours(item.unwrap())]:
        whole = rf"(?<!\s)\s*{label}{re.escape(item.as_string())}"
        # With the comma after it, else the one before it, else alone.
        for pattern in (rf"{whole}\s*,", rf",{whole}", whole):
            pair, count = re.subn(pattern, "", pair, count=1)
            if count:
                break
    return pair
