"""Validates a call's arguments with pydantic, and takes the forms that models really send."""

import ast
import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import one_line
from hardwon.hooks.mcp.tools import Schema, Tool


def read_arguments(tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return each argument in its declared type. One that is null or blank counts as left out."""
    present = {name: value for name, value in given.items() if name not in tool.properties or not _is_blank(value)}
    try:
        return _model_of(tool).model_validate(present).model_dump(exclude_unset=True)
    except ValidationError as error:
        # A misspelt name is also a missing one, and the misspelling is the one to report.
        first = min(error.errors(), key=lambda problem: problem["type"] == "missing")
        name = str(first["loc"][0]) if first["loc"] else ""
        raise HardwonError(_explain(tool, name, first["type"], given.get(name))) from None


def _explain(tool: Tool, name: str, problem: str, value: Any) -> str:
    if name not in tool.properties:
        return f"`{tool.name}` has no argument {one_line(name, 40)!r}. It takes {', '.join(tool.properties) or 'none'}."
    if problem in ("missing", "too_short"):
        return f"`{tool.name}` needs `{name}`, and it is missing or empty."
    _, expected = _type_of(tool.properties[name])
    return f"`{name}` must be {expected}, not {one_line(json.dumps(value, ensure_ascii=False), 60)}."


def _model_of(tool: Tool) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for name, schema in tool.properties.items():
        annotation, _ = _type_of(schema)
        fields[name] = (annotation, Field(min_length=1) if name in tool.required else None)
    return create_model(tool.name, __config__=ConfigDict(extra="forbid"), **fields)


def _type_of(schema: Schema) -> tuple[Any, str]:
    """Return a property's Python type, and how an error message describes it."""
    if choices := schema.get("enum"):
        return Literal[tuple(choices)], f"one of {', '.join(choices)}"
    return _TYPES[schema["type"]]


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, str):
        value = _parse_list(value.strip())
    items = value if isinstance(value, list) else [value]
    # An id may be all digits, and so arrive as a number.
    items = [str(item).strip() if type(item) in (str, int) else item for item in items]
    return [item for item in items if item != ""]


def _parse_list(text: str) -> Any:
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


# A number is read from its text, since pydantic would take `true` for 1.
_TYPES = {
    "string": (str, "a string"),
    "integer": (Annotated[int, Field(ge=1, lt=10**19), BeforeValidator(str)], "a whole number, 1 or more"),
    "boolean": (bool, "true or false"),
    "array": (Annotated[tuple[str, ...], BeforeValidator(_as_list)], "a list of strings"),
}
