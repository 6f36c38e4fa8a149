"""A fork begins with copies of its parent's records, under the same ids, but Claude Code writes them late."""

import os
from collections.abc import Callable
from typing import Any

from hardwon.engine.base.patterns import pattern
from hardwon.engine.clients.fields import path
from hardwon.engine.clients.tails import read_part

_HEAD_BYTES = 1 << 20
_RECORD_ID = pattern(r'"uuid": ?"([\w-]+)"')


def may_be_fork(payload: dict[str, Any]) -> bool:
    return payload.get("hook_event_name") == "SessionStart" and payload.get("source") == "fork"


def parent_session(payload: dict[str, Any], is_of_interest: Callable[[str], object]) -> str | None:
    transcript = path(payload.get("transcript_path"))
    head = read_part(transcript, _HEAD_BYTES)
    first = _RECORD_ID.search(head.decode("utf-8", "replace"))
    if first is None:
        return None if len(head) < _HEAD_BYTES else ""
    projects = os.path.dirname(os.path.dirname(transcript))
    for project in os.scandir(projects):
        for file in os.scandir(project.path) if project.is_dir() else ():
            session = file.name.removesuffix(".jsonl")
            if file.path != transcript and is_of_interest(session) and _holds(file.path, first[1].encode()):
                return session
    return ""


def _holds(file: str, wanted: bytes) -> bool:
    if not os.path.isfile(file):
        return False
    with open(file, "rb") as lines:
        return any(wanted in line for line in lines)
