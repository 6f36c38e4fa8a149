"""Finds the session that a live one was forked from. No client says so in its payloads."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from hardwon.engine.base.patterns import pattern
from hardwon.engine.clients.fields import parse_object, path, table, text
from hardwon.engine.clients.kimi.folders import indexed_sessions
from hardwon.engine.clients.tails import read_object, read_part

_HEAD_BYTES = 1 << 20
_RECORD_ID = pattern(r'"uuid": ?"([\w-]+)"')


def may_be_fork(client: str, payload: dict[str, Any]) -> bool:
    """Whether this payload is the time to look for a parent."""
    event = payload.get("hook_event_name")
    if client == "claude":
        return event == "SessionStart" and payload.get("source") == "fork"
    # The session's files may not be there at its start.
    return event in ("SessionStart", "UserPromptSubmit", "session_start", "before_agent_start")


def parent_session(client: str, payload: dict[str, Any], is_of_interest: Callable[[str], object]) -> str | None:
    """Return "" if there is no parent of interest, and None if the client's files do not tell yet."""
    transcript = path(payload.get("transcript_path"))
    if client == "claude":
        return _claude_parent(transcript, is_of_interest)
    if client == "kimi":
        session = text(payload.get("session_id"))
        folder = indexed_sessions(session).get(session)
        return text(read_object(os.path.join(folder, "state.json")).get("forkedFrom")) if folder else ""
    header = parse_object(read_part(transcript, _HEAD_BYTES).partition(b"\n")[0])
    return pi_parent(header) if client == "pi" else text(table(header.get("payload")).get("forked_from_id"))


def pi_parent(header: dict[str, Any]) -> str:
    """Pi names the parent's file, which is `TIME_SESSION.jsonl`."""
    return os.path.basename(path(header.get("parentSession"))).removesuffix(".jsonl").partition("_")[2]


def _claude_parent(transcript: str, is_of_interest: Callable[[str], object]) -> str | None:
    """A fork begins with copies of its parent's records, under the same ids, but writes them late."""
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
