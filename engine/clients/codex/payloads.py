"""What Codex sends to a hook, and what it takes back.

A command that the sandbox denied leaves the hook no exit code, so it is `unknown` until the transcript is read.
"""

import time
from typing import Any

from hardwon.engine.base.calls import Call, Origin
from hardwon.engine.clients.call_keys import with_call_key
from hardwon.engine.clients.codex import patches, tools
from hardwon.engine.clients.fields import folder, parse_object, path, table, text
from hardwon.engine.clients.replies import as_context, as_notice, fit_to_limit
from hardwon.engine.clients.session_events import read_session_event
from hardwon.engine.clients.tails import last_record, read_part
from hardwon.engine.clients.words import delegations, prompts

EVENTS: dict[str, str | None] = {
    "PostToolUse": "Bash|apply_patch",
    "PreToolUse": "spawn_agent",
    "UserPromptSubmit": None,
    "SessionStart": None,
    "PreCompact": None,
    "Stop": None,
    "SessionEnd": None,
}
# Codex writes its transcript beside the hook's run, so a busy machine can be a moment late with it.
_WAITS_SECONDS = (0.001, 0.002, 0.004, 0.008, 0.015, 0.02, 0.03)


def read_payload(payload: dict[str, Any], at: int) -> list[Call]:
    event, tool = payload.get("hook_event_name"), text(payload.get("tool_name"))
    transcript, arguments = path(payload.get("transcript_path")), table(payload.get("tool_input"))
    origin = Origin(
        "codex",
        text(payload.get("session_id")),
        at,
        folder("", payload.get("cwd")),
        call_id=text(payload.get("tool_use_id")),
        agent=text(payload.get("agent_id")),
        launch=_launch(transcript),
    )
    if signals := read_session_event(origin, payload):
        return signals
    if event == "UserPromptSubmit":
        return prompts(origin, tools.own_request(text(payload.get("prompt"))))
    if event == "PreToolUse" and tool.endswith("spawn_agent"):
        return delegations(origin, text(arguments.get("agent_type")), text(arguments.get("message")))
    command, shown = text(arguments.get("command")), text(payload.get("tool_response"))
    if event != "PostToolUse" or not command.strip() or payload.get("tool_target_is_remote"):
        return []
    if tool == "Bash":
        item = _item(transcript, origin.call_id, "CommandExecution")
        if not item and origin.call_id.startswith(tools.SCRIPTED):
            script = table(last_record(transcript, '"exec"', _is_script).get("payload"))
            origin.key = tools.scripted_key(origin, text(script.get("call_id")), command)
        return [tools.finished_shell(origin if origin.key else with_call_key(origin), command, item, shown)]
    if tool != "apply_patch" or (shown.startswith("Exit code: ") and not shown.startswith("Exit code: 0")):
        return []
    origin.call_id = text(payload.get("parent_tool_use_id")) or origin.call_id
    changes = table(_item(transcript, origin.call_id, "FileChange").get("changes"))
    return patches.from_changes(origin, changes) or patches.from_patch(origin, command)


def notice(text: str) -> str:
    return as_notice(text)


def reply(payload: dict[str, Any], recall: str) -> str:
    return as_context(payload["hook_event_name"], fit_to_limit(recall, lambda part: len(part.encode())))


def _launch(transcript: str) -> str:
    """A payload's directory is that of its call. The transcript's first line has the session's."""
    quoted = read_part(transcript, 4096).partition(b'"cwd":')[2].partition(b'",')[0]
    return path(parse_object(b'{"cwd":' + quoted + b'"}').get("cwd")) if quoted else ""


def _is_script(record: dict[str, Any]) -> bool:
    payload = table(record.get("payload"))
    return (payload.get("type"), payload.get("name")) == ("custom_tool_call", "exec")


def _item(transcript: str, call_id: str, kind: str) -> dict[str, Any]:
    """Return the transcript's account of a call, which alone has its exit code."""

    def is_wanted(record: dict[str, Any]) -> bool:
        item = tools.extract_completed_item(record)
        return item.get("id") == call_id and item.get("type") == kind

    record = last_record(transcript, call_id, is_wanted)
    for wait in _WAITS_SECONDS:
        if record or b'"item_completed"' not in read_part(transcript, 1 << 18, from_end=True):
            break
        time.sleep(wait)
        record = last_record(transcript, call_id, is_wanted)
    return tools.extract_completed_item(record)
