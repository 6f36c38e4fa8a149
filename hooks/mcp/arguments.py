"""Checks a call's arguments against its tool's schema, and takes the forms that models really send."""

import ast
import json
from collections.abc import Mapping
from typing import Any

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import one_line
from hardwon.hooks.mcp.tools import Schema, Tool


def read_arguments(tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return each argument in its declared type. One that is null or blank counts as left out."""
    arguments = {}
    for name, value in given.items():
        if name not in tool.properties:
            known = ", ".join(tool.properties) or "none"
            raise HardwonError(f"`{tool.name}` has no argument {one_line(name, 40)!r}. It takes {known}.")
        if value is not None and not (isinstance(value, str) and not value.strip()):
            arguments[name] = _typed(name, tool.properties[name], value)
    for name in tool.required:
        if not arguments.get(name):
            raise HardwonError(f"`{tool.name}` needs `{name}`, and it is missing or empty.")
    return arguments


def _typed(name: str, schema: Schema, value: Any) -> Any:
    read, wanted = _READERS[schema["type"]]
    found = read(value)
    if "enum" in schema:
        found, wanted = found if found in schema["enum"] else None, f"one of {', '.join(schema['enum'])}"
    if found is None:
        raise HardwonError(f"`{name}` must be {wanted}, not {one_line(json.dumps(value, ensure_ascii=False), 60)}.")
    return found


def _string(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def _count(value: Any) -> int | None:
    digits = str(value).strip().removesuffix(".0")
    return int(digits) or None if digits.isdecimal() and len(digits) < 20 else None


def _boolean(value: Any) -> bool | None:
    return {"true": True, "false": False}.get(str(value).lower())


def _strings(value: Any) -> tuple[str, ...] | None:
    if isinstance(value, str):
        value = _spelled_list(value.strip())
    items = value if isinstance(value, list) else [value]
    # An id may be all digits, and so arrive as a number.
    if any(type(item) not in (str, int) for item in items):
        return None
    return tuple(text for item in items if (text := str(item).strip()))


def _spelled_list(text: str) -> Any:
    """Return the list that `text` spells in JSON or Python, or else the text itself, such as `[slug].tsx`."""
    if not (text.startswith("[") and text.endswith("]")):
        return text
    try:
        # The id 1234e567 is no number.
        return json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        try:
            return list(ast.literal_eval(text))
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return text


_READERS = {
    "string": (_string, "a string"),
    "integer": (_count, "a whole number, 1 or more"),
    "boolean": (_boolean, "true or false"),
    "array": (_strings, "a list of strings"),
}
