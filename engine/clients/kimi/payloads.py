"""What Kimi Code sends to a hook, and what it takes back.

No payload says which subagent made a call, so all count as the main agent's.
"""

import os
from typing import Any

from hardwon.engine.base.calls import Call, Compaction, EditCall, Origin, SessionEnd, SessionStart, ShellCall, ToolStart
from hardwon.engine.clients.edits import widen_to_lines
from hardwon.engine.clients.fields import folder, path, table, text
from hardwon.engine.clients.kimi import tools
from hardwon.engine.clients.kimi.folders import agent_folders
from hardwon.engine.clients.replies import fit_to_limit
from hardwon.engine.clients.tails import last_record, read_object
from hardwon.engine.clients.words import prompts

EVENTS: dict[str, str | None] = {
    # Neither the agent's shell nor our server can tell who is calling, so each call is announced.
    "PreToolUse": f"^({tools.SHELL_TOOL}|mcp__hardwon__.*)$",
    "PostToolUse": f"^({'|'.join(tools.TOOLS)})$",
    "PostToolUseFailure": f"^{tools.SHELL_TOOL}$",
    # A background command has ended.
    "Notification": "^task[.]",
    "UserPromptSubmit": None,
    "SessionStart": None,
    "PreCompact": None,
    "PostCompact": None,
    # A headless run ends with this, and has no `SessionEnd`.
    "Stop": None,
    "SessionEnd": None,
}
# A payload has this much of a successful command's output, counted in UTF-16.
_MAX_SHOWN = 2000


def read_payload(payload: dict[str, Any], at: int) -> list[Call]:
    event, tool = payload.get("hook_event_name"), text(payload.get("tool_name"))
    directory = folder("", payload.get("cwd"))
    origin = Origin(
        "kimi",
        text(payload.get("session_id")),
        at,
        directory,
        call_id=text(payload.get("tool_call_id")),
        launch=directory,
        reads_reply=event == "UserPromptSubmit",
    )
    if event == "UserPromptSubmit":
        return prompts(origin, text(payload.get("prompt")))
    if event == "PreToolUse":
        # A subagent's `Stop` reads just like its session's, which this shows to go on.
        return [ToolStart(origin)]
    if event == "SessionStart":
        return [SessionStart(origin)]
    if event == "PostCompact":
        return [Compaction(origin.copy_with(at=at - 1)), SessionStart(origin)]
    if event in ("PreCompact", "Stop", "SessionEnd"):
        return [SessionEnd(origin, is_compaction=event == "PreCompact")]
    if event == "Notification" and payload.get("source_kind") == "background_task":
        state = text(payload.get("notification_type")).removeprefix("task.")
        return [_task_result(origin, os.path.basename(path(payload.get("source_id"))), state)]
    if event not in ("PostToolUse", "PostToolUseFailure") or tool not in tools.TOOLS:
        return []
    arguments, is_error = table(payload.get("tool_input")), event == "PostToolUseFailure"
    result_text = text(table(payload.get("error")).get("message") if is_error else payload.get("tool_output"))
    call = tools.finished(origin, tool, arguments, result_text, is_error=is_error)
    if isinstance(call, EditCall) and tool == "Edit":
        widen_to_lines(call, text(arguments.get("old_string")), text(arguments.get("new_string")))
    elif isinstance(call, ShellCall) and call.status == 0 and _fills_payload(result_text):
        if whole := _whole_output(origin, result_text):
            call.output = whole
            tools.flag_cuts(call)
        else:
            call.is_partial = True
    return [call] if call else []


def notice(text: str) -> str:
    """The client shows the person what a prompt's hook prints."""
    return text


def reply(payload: dict[str, Any], recall: str) -> str:
    """Return what to print. The client pastes it as it is, and only after a prompt."""
    return fit_to_limit(recall)


def _task_result(origin: Origin, task: str, state: str) -> Call:
    """The notification has neither the exit code nor the output, which are in the task's own files."""
    for agent in agent_folders(origin.session):
        if about := read_object(os.path.join(agent, "tasks", f"{task}.json")):
            return tools.task_result(origin, task, state, about.get("exitCode"), agent)
    return tools.task_result(origin, task, state, None, "")


def _fills_payload(output: str) -> bool:
    return len(output.encode("utf-16-le", "replace")) >= 2 * _MAX_SHOWN


def _whole_output(origin: Origin, start: str) -> str:
    """A runner's verdict comes last. The transcript has it, unless this hook has overtaken its writer."""

    def output(record: dict[str, Any]) -> str:
        event = table(record.get("event"))
        return text(table(event.get("result")).get("output")) if event.get("toolCallId") == origin.call_id else ""

    agents = agent_folders(origin.session)
    if not agents:
        return ""
    wire = os.path.join(agents[0], "wire.jsonl")
    return output(last_record(wire, origin.call_id, lambda record: output(record).startswith(start[:-1])))
