"""Kimi Code's tool calls and results, which hooks and transcripts report alike."""

import os
from typing import Any

from hardwon.engine.base.calls import BackgroundResult, EditCall, Origin, ShellCall
from hardwon.engine.clients.call_keys import with_call_key
from hardwon.engine.clients.edits import hunks_of_replacements
from hardwon.engine.clients.fields import folder, path, status, text
from hardwon.engine.clients.tails import has_unread_middle, read_ends

SHELL_TOOL = "Bash"
TOOLS = (SHELL_TOOL, "Edit", "Write")
_FAILED = "Command failed with exit code: "
_STOPPED = {"Command killed by timeout": "timed out", "Interrupted by user": "interrupted"}
# How far from the end the client's own last word may be, ahead of its advice on a long output.
_ENDING = 1500
# Stands for the rest of a line that was too long, or for the rest of the output.
_CUT = "[...truncated]"
_CUT_NOTICE = "Output is truncated to fit in the message."
_VERDICTS = ("Command executed successfully.", _FAILED, *_STOPPED, _CUT_NOTICE)
# Opens a result of which the model was shown only the start.
_PREVIEW = "Tool output exceeded "


def finished(
    origin: Origin, tool: str, arguments: dict[str, Any], result_text: str, *, is_error: bool
) -> ShellCall | EditCall | None:
    """Return None for a call that never ran, such as one that the person denied."""
    if tool == SHELL_TOOL:
        return _shell(origin, arguments, result_text, is_error)
    file = path(arguments.get("path"))
    if is_error or not file:
        return None
    new = text(arguments.get("new_string") or arguments.get("content"))
    diff = hunks_of_replacements([(text(arguments.get("old_string")), new)])
    return EditCall(with_call_key(origin, os.path.basename(file), new), os.path.expanduser(file), diff=diff)


def task_result(origin: Origin, task: str, state: str, code: object, agent_folder: str) -> BackgroundResult:
    """Return the end of the command that went to the background as `task`."""
    result = BackgroundResult(origin.copy_with(key=_task_key(origin, task)), 0 if state == "completed" else None)
    if state == "failed":
        result.status, result.has_failed = status(code), True
    if agent_folder:
        log = os.path.join(agent_folder, "tasks", os.path.basename(task), "output.log")
        result.output, result.is_middle_cut = read_ends(log), has_unread_middle(log)
    return result


def flag_cuts(call: ShellCall) -> None:
    """Note what the client left out of the call's output, which must still end with the client's own words."""
    is_cut = _CUT_NOTICE in call.output[-_ENDING:]
    _, cut, after_last_cut = call.output.rpartition(_CUT)
    rest = after_last_cut.strip()
    has_end = bool(cut and rest) and not rest.startswith(_VERDICTS)
    call.is_middle_cut = is_cut and has_end
    call.is_partial = (is_cut and not has_end) or call.output.startswith(_PREVIEW)


def _shell(origin: Origin, arguments: dict[str, Any], result_text: str, is_error: bool) -> ShellCall | None:
    command = text(arguments.get("command"))
    if not command.strip():
        return None
    origin.directory = folder(origin.directory, arguments.get("cwd"))
    call = ShellCall(with_call_key(origin, command), command, 0, result_text)
    flag_cuts(call)
    if is_error:
        return _failed(call)
    if result_text.startswith("task_id: ") and "\nautomatic_notification: " in result_text:
        # Its end is reported under the task's id, not the call's.
        origin.key = _task_key(origin, result_text.partition("\n")[0].removeprefix("task_id: "))
        was_moved = not arguments.get("run_in_background") and "\ndetached_by_user: " not in result_text
        call.status, call.output, call.task = None, "", ""
        call.remark = "timed out; in the background" if was_moved else "in the background"
    elif result_text == "Command executed successfully.":
        call.output = ""
    return call


def _failed(call: ShellCall) -> ShellCall | None:
    result_text = call.output
    start = result_text.rfind(_FAILED, max(0, len(result_text) - _ENDING))
    if start >= 0:
        call.status = status(result_text[start + len(_FAILED) :].partition(".")[0])
        call.output = result_text[:start].removeprefix(f"Process exited with code {call.status}\n")
        call.remark = "killed by a signal" if call.status == -1 else ""
        return call
    call.status = None
    call.remark = next((remark for words, remark in _STOPPED.items() if words in result_text[-_ENDING:]), "")
    return call if call.remark else None


def _task_key(origin: Origin, task: str) -> str:
    return f"{origin.session}\0{task}"
