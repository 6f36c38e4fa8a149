"""The state file in a fork's folder names its parent."""

import os
from collections.abc import Callable
from typing import Any

from hardwon.engine.clients.fields import text
from hardwon.engine.clients.kimi.folders import indexed_sessions
from hardwon.engine.clients.tails import read_object


def may_be_fork(payload: dict[str, Any]) -> bool:
    # The session's files may not be there at its start.
    return payload.get("hook_event_name") in ("SessionStart", "UserPromptSubmit")


def parent_session(payload: dict[str, Any], is_of_interest: Callable[[str], object]) -> str | None:
    session = text(payload.get("session_id"))
    folder = indexed_sessions(session).get(session)
    return text(read_object(os.path.join(folder, "state.json")).get("forkedFrom")) if folder else ""
