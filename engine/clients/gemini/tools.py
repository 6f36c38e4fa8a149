"""Gemini CLI's tool calls and results, which hooks and transcripts report alike."""

import os
import signal
from itertools import takewhile
from typing import Any

from hardwon.engine.base.calls import EditCall, Origin, ShellCall
from hardwon.engine.clients.edits import hunks_of_diff, hunks_of_replacements
from hardwon.engine.clients.fields import folder, path, status, table, tables, text

SHELL_TOOL = "run_shell_command"
READ_TOOL = "read_file"
TOOLS = (SHELL_TOOL, "replace", "write_file")
# What opens the summary that a compaction leaves.
SUMMARY = "<state_snapshot>"
# The lines that may follow a command's output, from the last back.
_TRAILER = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")
_UNFINISHED = {
    "Command was automatically cancelled": "timed out",
    "Command was cancelled by user": "interrupted",
    "Command moved to background": "in the background",
    "Command is running in background": "in the background",
}
_BY_SIGNAL = 128
# The client always keeps the end of an output. These open a result that it cut, or stand where it dropped a part.
_CUT_OPENINGS = ("Output too large", "Tool output was too large", "<tool_output_masked>")
_CUT_NOTICES = (" characters omitted] ...", "... [CONTENT TRUNCATED] ...", "[GEMINI_CLI_WARNING: Output truncated")


def finished(
    origin: Origin, tool: str, arguments: dict[str, Any], result_text: str, display: object, *, is_error: bool
) -> tuple[ShellCall | EditCall | None, str]:
    """Return the call, or None if it never ran, and what tells it from others of its moment.

    `result_text` is what the model was given, and `display` what the person saw.
    """
    if tool == SHELL_TOOL:
        shell_call, content = _shell(origin, arguments, _unwrapped(result_text), _screen(display), is_error)
        if shell_call:
            has_notice = any(notice in shell_call.output for notice in _CUT_NOTICES)
            shell_call.is_middle_cut = has_notice or result_text.startswith(_CUT_OPENINGS)
        return shell_call, content
    result = table(display)
    file = path(result.get("filePath") or arguments.get("file_path"))
    if is_error or not file:
        return None, ""
    old, new = text(arguments.get("old_string")), text(arguments.get("new_string") or arguments.get("content"))
    call = EditCall(
        origin, file, diff=hunks_of_diff(text(result.get("fileDiff"))) or hunks_of_replacements([(old, new)])
    )
    if isinstance(result.get("originalContent"), str) and isinstance(result.get("newContent"), str):
        call.before, call.after = result["originalContent"], result["newContent"]
    return call, "\0".join((os.path.basename(file), old, new))


def is_summary(message: dict[str, Any]) -> bool:
    """Whether a compaction left this message, and not a person who speaks of one."""
    said = text(message.get("content")).lstrip()
    return message.get("type") == "user" and said.startswith("<") and SUMMARY in said and "<hook_context>" not in said


def words_of(message: dict[str, Any]) -> str:
    """Return what a message of a transcript says, without the model's thoughts."""
    parts = message.get("displayContent") or message.get("content")
    return parts if isinstance(parts, str) else text([part for part in tables(parts) if not part.get("thought")])


def own_request(said: str) -> str:
    """The client appends the files that a prompt names with `@`."""
    return said.partition("--- Content from referenced files ---")[0]


def _shell(
    origin: Origin, arguments: dict[str, Any], result_text: str, screen: str, is_error: bool
) -> tuple[ShellCall | None, str]:
    command = text(arguments.get("command"))
    origin.directory = folder(origin.directory, arguments.get("dir_path") or arguments.get("directory"))
    call = ShellCall(origin, command, None, screen)
    call.remark = next((remark for start, remark in _UNFINISHED.items() if result_text.startswith(start)), "")
    if not command.strip():
        return None, command
    if call.remark:
        return call, command
    # Older versions always give the whole trailer, so no output can pass for it.
    body, trailer = _split(result_text, "" if result_text.startswith("Command: ") else screen)
    if not (trailer or body.startswith("Output: ")):
        # Refused, or summarised by another model.
        call.remark = "no status given"
        was_refused = is_error or result_text.startswith("Command rejected")
        return (None if was_refused else call), command
    call.status = status(trailer.get("Exit Code", "0"))
    if (killer := trailer.get("Signal", "0")) not in ("0", "(none)"):
        number = status(killer) or int(signal.Signals.__members__.get(killer, 0))
        call.status, call.remark = call.status or _BY_SIGNAL + number, f"killed by signal {killer[:12]}"
    elif arguments.get("is_background") is True and not call.status:
        # Older versions report the status of the shell that started it.
        call.status, call.remark = None, "in the background"
    elif is_error and not call.status:
        call.status = None
    call.output = _output(body, command) if body.startswith(("Output: ", "Command: ")) else screen or body
    return call, f"{command}\0{call.status}\0{trailer.get(_TRAILER[0])}"


def _unwrapped(result_text: str) -> str:
    """Return a result without its envelope, nor what hooks added to it."""
    if result_text.endswith("</hook_context>"):
        result_text = result_text.rpartition("\n\n<hook_context>")[0] or result_text
    if result_text.startswith("Output too large"):
        result_text = result_text.partition("\n")[2]
    if result_text.startswith("<untrusted_context"):
        result_text = result_text.partition("\n")[2]
    return result_text.rpartition("\n</untrusted_context>")[0] or result_text


def _screen(display: object) -> str:
    """In a terminal, the client keeps rows of coloured pieces."""
    if isinstance(display, list):
        return "\n".join("".join(text(piece.get("text")) for piece in tables(row)).rstrip() for row in display)
    return text(display)


def _split(result_text: str, screen: str) -> tuple[str, dict[str, str]]:
    """Part the output from its trailer. A command can print such lines too, but those are also on the screen."""
    body, trailer = result_text.rstrip(), {}
    for name in _TRAILER:
        rest, _, line = body.rpartition("\n")
        if line.startswith(f"{name}: ") and _repeats(body, line) > _repeats(
            screen.removesuffix(result_text).rstrip(), line
        ):
            body, trailer[name] = rest, line[len(name) + 2 :]
    return body, trailer


def _repeats(output: str, line: str) -> int:
    """Return how many of the last lines are `line`."""
    last_lines = reversed(output.removeprefix("Output: ").rsplit("\n", 100))
    return len(list(takewhile(lambda other: other.rstrip() == line.rstrip(), last_lines)))


def _output(body: str, command: str) -> str:
    if body.startswith("Command: "):
        # Older versions name every field, and the oldest keep the two streams apart.
        body = body.removeprefix(f"Command: {command}").partition("\nDirectory: ")[2].partition("\n")[2]
        body = body.rpartition("\nError: ")[0] or body
        if body.startswith("Stdout: "):
            streams = body.removeprefix("Stdout: ").split("\nStderr: ", 1)
            return "\n".join(stream for stream in streams if stream != "(empty)")
    output = body.removeprefix("Output: ")
    return "" if output == "(empty)" else output
