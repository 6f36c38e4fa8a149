"""Reads JSON with comments and trailing commas, and keeps the position of every value."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

SPACE = " \t\r\n"

_GAP = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\]|\\.)*+"|-?[0-9][0-9.eE+-]*|true|false|null')
_DEEPEST = 100


@dataclass(frozen=True, slots=True)
class Node:
    """A value and the span of text that holds it."""

    value: Any
    start: int
    end: int
    items: list["Item"] = field(default_factory=list)

    def item(self, step: str | int) -> "Item | None":
        """Return a member or an element. Of two members with one name the last counts, as in JavaScript."""
        return next((item for item in reversed(self.items) if item.step == step), None)


@dataclass(frozen=True, slots=True)
class Item:
    """A member of an object or an element of an array."""

    step: str | int
    start: int
    node: Node
    comma: int | None


def parse(text: str) -> Node:
    """Return the one value in `text`. Raises `json.JSONDecodeError`."""
    root = _value(text, _skip(text, int(text.startswith("\ufeff"))), 0)
    if (rest := _skip(text, root.end)) < len(text):
        raise json.JSONDecodeError("unexpected text after the end", text, rest)
    return root


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _value(text: str, at: int, depth: int) -> Node:
    if depth > _DEEPEST:
        raise json.JSONDecodeError("nested too deeply", text, at)
    if text.startswith(("{", "["), at):
        return _container(text, at, depth)
    scalar = _SCALAR.match(text, at)
    if scalar is None:
        raise json.JSONDecodeError("expected a value", text, at)
    try:
        return Node(json.loads(scalar[0]), at, scalar.end())
    except ValueError:
        raise json.JSONDecodeError("malformed string or number", text, at) from None


def _container(text: str, start: int, depth: int) -> Node:
    is_object = text[start] == "{"
    closer = "}" if is_object else "]"
    items: list[Item] = []
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        if items and items[-1].comma is None:
            raise json.JSONDecodeError(f"expected ',' or '{closer}'", text, at)
        step, value_at = _name(text, at) if is_object else (len(items), at)
        node = _value(text, value_at, depth + 1)
        after = _skip(text, node.end)
        has_comma = text.startswith(",", after)
        items.append(Item(step, at, node, after if has_comma else None))
        at = _skip(text, after + 1) if has_comma else after
    value = {i.step: i.node.value for i in items} if is_object else [i.node.value for i in items]
    return Node(value, start, at + 1, items)


def _name(text: str, at: int) -> tuple[str, int]:
    if not text.startswith('"', at):
        raise json.JSONDecodeError("expected a name in double quotes, or '}'", text, at)
    name = _value(text, at, 0)
    colon = _skip(text, name.end)
    if not text.startswith(":", colon):
        raise json.JSONDecodeError("expected ':'", text, colon)
    return name.value, _skip(text, colon + 1)
