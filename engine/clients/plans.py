"""Writes a client's todo list as Markdown."""

from typing import Any

from hardwon.engine.clients.fields import text

# Each client has its own name for an item's words.
_WORDS = ("content", "subject", "step", "title", "description")
_DONE = ("completed", "done")
_DROPPED = ("cancelled", "deleted")
_REMARKS = {"in_progress": " (in progress)", "blocked": " (blocked)"}


def is_finished(item: dict[str, Any]) -> bool:
    return item.get("status") in (*_DONE, *_DROPPED)


def checklist(items: list[dict[str, Any]]) -> str:
    lines = []
    for item in items:
        words, status = next(filter(None, (text(item.get(name)) for name in _WORDS)), ""), text(item.get("status"))
        if words and status not in _DROPPED:
            mark = "x" if status in _DONE else " "
            lines.append(f"- [{mark}] {' '.join(words.split())}{_REMARKS.get(status, '')}")
    return "\n".join(lines)
