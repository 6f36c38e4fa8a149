"""Markdown with a YAML block on top. Whoever wrote the file is not trusted."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

MAX_BLOCK = 64_000
_MAX_DEPTH = 8
# Each alias can double what the block stands for.
_MAX_ALIASES = 6
# This loader builds only strings, lists and tables, so `no`, `1.10` and an id of digits stay as they were typed.
_LOADER = yaml.CBaseLoader
_OPENING = re.compile(r"\s*+(?<![^\n])---[ \t]*\n")
_CLOSING = re.compile(r"(?m)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_NOTHING = ("", "~", "null", "Null", "NULL")


@dataclass(frozen=True, slots=True)
class Document:
    body: str
    # By name, in lower case. Every value is a string, or a list or table of them.
    fields: dict[str, Any] = field(default_factory=dict)
    # Why a leading `---` block was not taken as front matter. It is then part of `body`.
    fault: str = ""

    def text(self, name: str) -> str:
        """Return a field that holds one value, or "" if it is missing or holds several."""
        value = self.fields.get(name)
        return value.strip() if isinstance(value, str) and value not in _NOTHING else ""

    def labels(self, name: str) -> tuple[str, ...]:
        """Return a field that is written as a list, or as one value with commas."""
        value = self.fields.get(name)
        items = value if isinstance(value, list) else self.text(name).split(",")
        return tuple(dict.fromkeys(item.strip() for item in items if isinstance(item, str) and item.strip()))

    def flag(self, name: str) -> bool:
        return self.text(name).lower() in ("true", "yes", "on", "1")


def read_document(text: str) -> Document:
    """Never raises. Line breaks come back as `\\n`, however they were saved."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    opening = _OPENING.match(text)
    if opening is None:
        return Document(text)
    closing = _CLOSING.search(text, opening.end())
    if closing is None:
        return Document(text, fault="its front matter has no closing ---")
    try:
        fields = _load(text[opening.end() : closing.start()])
    except yaml.YAMLError as error:
        # The parser's own message quotes the file.
        mark = getattr(error, "problem_mark", None)
        where = f" at line {opening[0].count(chr(10)) + mark.line + 1}" if mark else ""
        return Document(text, fault=f"its front matter is not YAML{where}")
    except ValueError as error:
        return Document(text, fault=f"its front matter {'is not text' if isinstance(error, UnicodeError) else error}")
    return Document(text[closing.end() :], {name.lower(): value for name, value in fields.items()})


def write_document(fields: Mapping[str, object], body: str) -> str:
    """Each field and each item of a list gets a line of its own, so that git can merge them."""
    block = yaml.dump(dict(fields), Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=MAX_BLOCK)
    return f"---\n{block}---\n{body.rstrip()}\n"


def _load(block: str) -> dict[str, Any]:
    if len(block) > MAX_BLOCK:
        raise ValueError(f"is over {MAX_BLOCK:,} characters")
    depth = aliases = 0
    for event in yaml.parse(block, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > _MAX_DEPTH or aliases > _MAX_ALIASES:
            raise ValueError("is nested too deeply" if depth > _MAX_DEPTH else "has too many aliases")
    fields = yaml.load(block, _LOADER)
    if not isinstance(fields, dict | None):
        raise ValueError("is not a set of fields")
    return fields or {}
