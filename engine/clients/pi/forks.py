"""The first line of a fork's transcript names its parent's file."""

import os
from collections.abc import Callable
from typing import Any

from hardwon.engine.clients.fields import path
from hardwon.engine.clients.tails import first_record


def may_be_fork(payload: dict[str, Any]) -> bool:
    # The session's files may not be there at its start.
    return payload.get("hook_event_name") in ("session_start", "before_agent_start")


def parent_session(payload: dict[str, Any], is_of_interest: Callable[[str], object]) -> str | None:
    return parent_named_in(first_record(path(payload.get("transcript_path"))))


def parent_named_in(header: dict[str, Any]) -> str:
    """A transcript's name is `TIME_SESSION.jsonl`."""
    name = os.path.basename(path(header.get("parentSession")))
    return name.removesuffix(".jsonl").partition("_")[2]
