"""Reads fields of JSON that another program wrote, whatever shape they turn out to have."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def tables(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text(value: object) -> str:
    """Return a string, or the text of a list of content blocks."""
    if isinstance(value, str):
        return value
    return "\n".join(block["text"] for block in tables(value) if isinstance(block.get("text"), str))


def path(value: object) -> str:
    """Return a string that the file system and the store can both take as a path."""
    return text(value)[:4096].replace("\0", "").encode("utf-8", "replace").decode()


def number(value: object) -> int | None:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return int(value) if is_number and 0 <= value < 1 << 53 else None  # type: ignore[call-overload,operator]
