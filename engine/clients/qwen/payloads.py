"""What Qwen Code sends to a hook, and what it takes back.

A headless run reports no end, so the curator does not take its session up at once. A background command is completed
only from the transcript, and so gets no recall.
"""

from typing import Any

from hardwon.engine.base.calls import Call, FileRead, Origin, ShellCall
from hardwon.engine.clients.fields import folder, number, path, table, text
from hardwon.engine.clients.gemini import payloads as gemini
from hardwon.engine.clients.gemini.tools import own_request
from hardwon.engine.clients.qwen import tools
from hardwon.engine.clients.session_events import read_session_event
from hardwon.engine.clients.words import delegations, prompts

EVENTS: dict[str, str | None] = {
    "PostToolUse": f"^({'|'.join((*tools.TOOLS, tools.READ_TOOL, tools.AGENT_TOOL))})$",
    "PostToolUseFailure": f"^{tools.SHELL_TOOL}$",
    # It also fires, with an empty prompt, whenever the model is given a tool's result.
    "UserPromptSubmit": None,
    "SessionStart": None,
    "PreCompact": None,
    "Stop": None,
    "SessionEnd": None,
}
# It takes the same replies as Gemini CLI, and escapes them alike.
notice, reply = gemini.notice, gemini.reply


def read_payload(payload: dict[str, Any], at: int) -> list[Call]:
    event, tool, directory = payload.get("hook_event_name"), payload.get("tool_name"), folder("", payload.get("cwd"))
    origin = Origin(
        "qwen",
        text(payload.get("session_id")),
        at,
        directory,
        # Its `tool_use_id` is made up for the hook, and is in no transcript.
        call_id=text(payload.get("tool_call_id")),
        agent=text(payload.get("agent_id")),
        launch=directory,
    )
    if event == "UserPromptSubmit":
        return prompts(origin, own_request(text(payload.get("prompt"))))
    if event not in ("PostToolUse", "PostToolUseFailure"):
        # What a session's start is told is not kept for a resume, and what a prompt is told is.
        return read_session_event(origin.copy_with(reads_reply=False), payload)
    arguments, result = table(payload.get("tool_input")), table(payload.get("tool_response"))
    if tool == tools.READ_TOOL:
        return [FileRead(origin, path(arguments.get("file_path")))]
    if tool == tools.AGENT_TOOL:
        return delegations(origin, *(text(arguments.get(name)) for name in ("subagent_type", "description", "prompt")))
    if tool not in tools.TOOLS:
        return []
    is_error = event == "PostToolUseFailure"
    result_text = text(payload.get("error") if is_error else result.get("llmContent"))
    call = tools.finished(origin, tool, arguments, result_text, result.get("returnDisplay"), is_error=is_error)
    if isinstance(call, ShellCall):
        call.duration_ms = number(payload.get("duration_ms"))
    return [call] if call else []
