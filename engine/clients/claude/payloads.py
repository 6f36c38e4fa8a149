"""What Claude Code sends to a hook, and what it takes back."""

from __future__ import annotations

import os

from hardwon.engine.clients.claude import tools
from hardwon.engine.clients.fields import number, path, table, text
from hardwon.engine.quick import dumps
from hardwon.engine.sources.calls import Compaction, Origin, SessionStart

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.engine.sources.calls import Call, ShellCall


def read_payload(payload: dict[str, Any], at: int) -> list[Call]:
    """Return the calls that a payload reports; none for an event that says nothing of any."""
    origin = Origin(
        "claude",
        text(payload.get("session_id")),
        at,
        os.path.abspath(path(payload.get("cwd"))),
        call_id=text(payload.get("tool_use_id")),
        agent=text(payload.get("agent_id")),
        launch=path(os.environ.get("CLAUDE_PROJECT_DIR")),
    )
    event, tool = payload.get("hook_event_name"), payload.get("tool_name")
    arguments = table(payload.get("tool_input"))
    if event == "UserPromptSubmit":
        return [*tools.background_results(origin, text(payload.get("prompt")))]
    if event == "PostCompact" or (event == "SessionStart" and payload.get("source") in ("compact", "clear")):
        return [Compaction(origin)]
    if event == "SessionStart" and payload.get("source") in ("startup", "resume", "fork"):
        return [SessionStart(origin)]
    if event == "PostToolUse" and tool in tools.EDIT_TOOLS:
        edit = tools.finished_edit(origin, arguments, payload.get("tool_response"))
        return [edit] if edit else []
    if tool != tools.SHELL_TOOL or not text(arguments.get("command")).strip():
        return []
    call: ShellCall | None = None
    if event == "PostToolUse":
        call = tools.finished_shell(origin, arguments, payload.get("tool_response"))
    elif event == "PostToolUseFailure":
        error = "Interrupted" if payload.get("is_interrupt") else text(payload.get("error"))
        call = tools.failed_shell(origin, arguments, error)
    if call is None:
        return []
    call.duration_ms = number(payload.get("duration_ms"))
    return [call]


def reply(payload: dict[str, Any], recall: str) -> str:
    """Return what to print so that `recall` reaches the model."""
    return dumps({"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], "additionalContext": recall}})
