"""What each record of a bundle must look like. Whoever wrote the file is not trusted.

Only `_TEXT` may hold words, and all of those pass the write gate. A field that is not listed here does not travel.
"""

import re
from collections.abc import Callable
from typing import Any

from hardwon.engine.base.drafts import CONFIDENCES, GOAL, NOTE_KINDS, REACHES
from hardwon.engine.base.events import CAPTURED_KINDS
from hardwon.engine.base.text import MASK
from hardwon.engine.notes.manage import LINK_TYPES

Shape = Callable[[Any], object]

_LAST_TIME = 253_402_000_000_000  # The year 9999.


def _like(pattern: str) -> Shape:
    match = re.compile(pattern).fullmatch
    return lambda value: isinstance(value, str) and match(value)


def _among(*choices: str | None) -> Shape:
    return choices.__contains__


def _number(least: int, most: int) -> Shape:
    return lambda value: type(value) is int and least <= value <= most


def _maybe(shape: Shape) -> Shape:
    return lambda value: value is None or shape(value)


def _many(shape: Shape) -> Shape:
    return lambda value: isinstance(value, list) and all(map(shape, value))


def _row(*shapes: Shape) -> Shape:
    return lambda value: (
        isinstance(value, list) and len(value) == len(shapes) and all(s(v) for s, v in zip(shapes, value, strict=True))
    )


def _table(**shapes: Shape) -> Shape:
    return lambda value: isinstance(value, dict) and _misfit(value, shapes) is None


def _misfit(value: dict[str, Any], shapes: dict[str, Shape]) -> str | None:
    if len(value) > len(shapes):
        return "set of fields"
    return next((name for name, shape in shapes.items() if name not in value or not shape(value[name])), None)


_TEXT: Shape = str.__instancecheck__
_FLAG: Shape = bool.__instancecheck__
_ID = _like("[0-9a-f]{16}")
_HASH = _like("[0-9a-f]{0,64}")
_SALT = _like("[0-9a-f]{1,16}")
_WORD = _like("[a-z][a-z -]{0,23}")
_COUNT = _number(0, 1 << 53)
_TIME = _number(0, _LAST_TIME)
_OUTCOME = _among("passed", "failed", "unknown", None)
_PLACE = dict.fromkeys(("root", "repository", "remote"), _TEXT) | {"marks": _like("[0-9a-f -]{0,80}")}
_ERROR = _table(
    key=_ID, outline=_HASH, rule=_HASH, kind=_WORD, text=_TEXT, path=_TEXT, routine=_FLAG, subjects=_many(_HASH)
)

DETAILS: dict[str, Shape] = {
    "steps": _many(_row(_ID, _WORD, _OUTCOME, _TEXT)),
    "failed": _row(_like(r"[0-9a-f]{16}(?:\+[0-9a-f]{16})*"), _WORD, _TEXT),
    "errors": _many(_ERROR),
    "passed": _like("[0-9a-f]{7}(?: [0-9a-f]{7})*"),
    "remark": _TEXT,
    "tree": _HASH,
    "head": _HASH,
    "fixes": lambda value: isinstance(value, dict) and all(map(_ID, value)) and all(map(_FLAG, value.values())),
    "moved": _many(_ID),
    "size": _row(_COUNT, _COUNT),
    "by": _among("person", "third party"),
    "file": _ID,
    "outside": _FLAG,
    "stashed": _FLAG,
    "since": _TIME,
}
EVENT: dict[str, Shape] = {
    "id": _ID,
    "kind": _among(*CAPTURED_KINDS, "commit", "patch", "doc", "thread"),
    "worktree": _COUNT,
    "at": _maybe(_TIME),
    "recorded_at": _TIME,
    "live": _FLAG,
    "client": _WORD,
    "key": _HASH,
    "changes": _number(0, 2),
    "outcome": _OUTCOME,
    "basis": _among("exit", "output", None),
    "exit_code": _maybe(_number(-(1 << 53), 1 << 53)),
    "duration_ms": _maybe(_number(-(1 << 53), 1 << 53)),
    **dict.fromkeys(("session", "agent", "call_id", "branch", "path", "headline", "command"), _TEXT),
    "commit_hash": _like(f"(?:[0-9a-f]|{MASK}){{0,64}}"),
    "body": _TEXT,
    "detail": lambda value: isinstance(value, dict) and all(n in DETAILS and DETAILS[n](v) for n, v in value.items()),
}
CONTENT: dict[str, Shape] = {
    "kind": _among(*NOTE_KINDS, GOAL),
    "reach": _among(*REACHES),
    "claimed_reach": _among(*REACHES),
    "confidence": _among(*CONFIDENCES),
    "headline": _TEXT,
    "body": _TEXT,
    **dict.fromkeys(("tags", "paths", "triggers"), _many(_TEXT)),
}
NOTE: dict[str, Shape] = {
    "id": _ID,
    "author": _WORD,
    "status": _among("active", "pending", "rejected", "archived", "superseded"),
    "created_at": _TIME,
    **dict.fromkeys(("shown_at", "accepted_at", "short_since"), _maybe(_TIME)),
    **dict.fromkeys(("pinned", "done"), _number(0, 1)),
    "replaces": _maybe(_ID),
    "replaces_revision": _maybe(_COUNT),
}
VERSION: dict[str, Shape] = {
    "revision": _number(1, 1 << 31),
    "at": _TIME,
    "author": _WORD,
    "content": _table(**CONTENT),
}
WORK: dict[str, Shape] = {
    "id": _ID,
    "kind": _among("milestone", "item"),
    "milestone": _maybe(_ID),
    "title": _TEXT,
    "author": _WORD,
    "done_at": _maybe(_TIME),
}
USE: dict[str, Shape] = {"how": _WORD, "times": _COUNT, "last_at": _TIME}
# Null stands for the bundle's own project.
_PROJECT = _maybe(_table(salt=_HASH, remote=_TEXT))

_RECORDS: dict[str, dict[str, Shape]] = {
    "project": {"name": _TEXT, "salt": _SALT, **_PLACE, "first_commits": _many(_HASH)},
    "worktree": {"number": _COUNT, "root": _TEXT},
    "rule": {
        "id": _ID,
        "at": _number(0, (1 << 46) - 1),
        "key": _like("[0-9a-f]{64}"),
        "hash": _like("[0-9a-f]{32}"),
        "fingerprint": _like("[0-3]{4,10}"),
        "length": _number(4, 1 << 31),
        "mask": _FLAG,
    },
    "salt": {"salt": _SALT},
    "tombstones": {"ids": _many(_ID)},
    "key": {"hash": _ID, "parts": _many(_TEXT)},
    "event": EVENT | {"rejected": _many(_ID), "lasting": _FLAG},
    "note": NOTE
    | {
        "written_here": _FLAG,
        "projects": _many(_PROJECT),
        "platforms": _many(_TEXT),
        "versions": _many(_table(**VERSION)),
        "links": _many(_row(_among(*LINK_TYPES), _ID)),
        "work": _many(_table(**WORK)),
        "uses": _many(_table(**USE)),
    },
}


def fault_in(record: dict[str, Any]) -> str | None:
    """Return what is wrong with a record, in words that quote none of it."""
    kind = record.get("type")
    if not isinstance(kind, str) or kind not in _RECORDS:
        return "is of no known type"
    misfit = _misfit(record, {"type": _TEXT, **_RECORDS[kind]}) or _contradiction(record)
    return misfit and f"has a bad {misfit}"


def _contradiction(record: dict[str, Any]) -> str | None:
    if record["type"] == "note":
        revisions = [version["revision"] for version in record["versions"]]
        return None if revisions and revisions == sorted(set(revisions)) else "list of versions"
    if record["type"] != "event":
        return None
    detail, kind = record["detail"], record["kind"]
    # The gate looks for a command's words only in a command.
    if kind != "command" and (record["command"] or "steps" in detail or "errors" in detail):
        return "kind"
    lacks_steps = not detail.get("steps") and ("failed" in detail or "passed" in detail)
    return "detail" if lacks_steps or (kind in ("edit", "patch")) != ("size" in detail) else None
