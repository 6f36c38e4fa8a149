"""The first line of a fork's transcript names its parent."""

from collections.abc import Callable
from typing import Any

from hardwon.engine.clients.fields import path, table, text
from hardwon.engine.clients.tails import first_record


def may_be_fork(payload: dict[str, Any]) -> bool:
    # The session's files may not be there at its start.
    return payload.get("hook_event_name") in ("SessionStart", "UserPromptSubmit")


def parent_session(payload: dict[str, Any], is_of_interest: Callable[[str], object]) -> str | None:
    header = first_record(path(payload.get("transcript_path")))
    return text(table(header.get("payload")).get("forked_from_id"))
