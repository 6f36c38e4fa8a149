"""What our extension for Pi sends to the hook, and what it takes back."""

from typing import Any

from hardwon.engine.base.calls import Call, Compaction, FileRead, Origin, SessionEnd, SessionStart, Stop
from hardwon.engine.clients.fields import folder, path, table, tables, text
from hardwon.engine.clients.pi import tools
from hardwon.engine.clients.replies import fit_to_limit
from hardwon.engine.clients.words import prompts

# The events to pass on, each with the tools that matter.
EVENTS: dict[str, str | None] = {
    "tool_result": f"^({'|'.join((*tools.TOOLS, tools.READ_TOOL))})$",
    "before_agent_start": None,
    "agent_end": None,
    "session_start": None,
    "session_compact": None,
    "session_shutdown": None,
}
# The events from which an extension can return text for the model.
_EVENTS_WITH_REPLY = ("tool_result", "before_agent_start")


def read_payload(payload: dict[str, Any], at: int) -> list[Call]:
    name, event = payload.get("hook_event_name"), table(payload.get("event"))
    directory, transcript = folder("", payload.get("cwd")), path(payload.get("transcript_path"))
    origin = Origin(
        "pi",
        text(payload.get("session_id")),
        at,
        directory,
        call_id=text(event.get("toolCallId")),
        launch=directory,
        # The result of a call that a script made reaches only that script.
        reads_reply=name in _EVENTS_WITH_REPLY and not event.get("parentToolCallId"),
    )
    if event.get("reason") == "reload":
        return []
    if name == "session_start":
        return [SessionStart(origin)]
    if name == "session_compact":
        # The transcript keeps what was compacted, so it can be read as well after as before.
        return [SessionEnd(origin, transcript), Compaction(origin.copy_with(at=at - 1)), SessionStart(origin)]
    if name == "session_shutdown":
        return [SessionEnd(origin, transcript)]
    if name == "agent_end":
        answers = [one for one in tables(event.get("messages"))[-1:] if one.get("role") == "assistant"]
        return [Stop(origin, text(answers[0].get("content")) if answers else "", transcript)]
    if name == "before_agent_start" and event.get("messageType", "user") == "user":
        return prompts(origin, text(event.get("prompt")))
    if name == "tool_result" and event.get("toolName") == tools.READ_TOOL:
        return [FileRead(origin, path(table(event.get("input")).get("path")))]
    if name == "tool_result" and event.get("toolName") in tools.TOOLS:
        return list(filter(None, [tools.finished(origin, table(event.get("input")), event)]))
    return []


def notice(text: str) -> str:
    """The extension knows a notice by its first word."""
    return text


def reply(payload: dict[str, Any], recall: str) -> str:
    """Return what to print. The extension hands it on as it is."""
    return fit_to_limit(recall)
