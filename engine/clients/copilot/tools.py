"""Copilot CLI's tool calls and results, which hooks and transcripts report alike.

An output over 20 KB is in a temporary file. Once that is gone, an import has only its first 500 characters.
"""

import os

from hardwon.engine.base.calls import BackgroundResult, Call, EditCall, Origin, ShellCall
from hardwon.engine.base.patterns import pattern
from hardwon.engine.clients.codex.patches import BEGIN, from_patch
from hardwon.engine.clients.edits import hunks_of_diff, hunks_of_replacements, widen_to_lines
from hardwon.engine.clients.fields import instant, path, status, table, text
from hardwon.engine.clients.tails import has_unread_middle, read_ends

# A hook is given Claude Code's name for a tool, where there is one.
SHELL_TOOLS = ("Bash", "bash", "powershell")
EDIT_TOOLS = ("Edit", "Write", "edit", "create", "apply_patch", "str_replace_editor")
# Each gives all the output of a command that went to the background.
OUTPUT_TOOLS = ("read_bash", "read_powershell")
READ_TOOL = "Read"
AGENT_TOOL = "Agent"

# The last line of a result. Older versions say only `exited with`, and call a shell's id `sessionId`.
_ENDED = pattern(r"<(?:(?:detached command with )?shellId: (?P<shell>.+) completed|exited) with exit code (-?\d+)>")
_RUNNING = pattern(r"<command (?:started in .*)?with (?:shell|session)Id: ([^\s>]+)(?:>| (?:is|moved) .*)")
_SAVED = pattern(r"Output too large to read at once \(.*\)\. Saved to: (.*-copilot-tool-output-[\w-]+\.txt)\n")


def hook_key(session: str, stamp: object, arguments: object) -> str:
    """A hook is told no call's id. But the transcript has each hook's input, with its time, and a fork keeps that."""
    subject = text(table(arguments).get("path") or table(arguments).get("command"))
    return f"{session}\0{instant(stamp)}\0{subject[:100]}"


def finished_shell(origin: Origin, command: str, result: str) -> ShellCall:
    output, _, last = result.rpartition("\n")
    if ended := _ENDED.fullmatch(last):
        call = ShellCall(origin, command, status(ended[2]))
    elif running_shell(result):
        return ShellCall(origin, command, None, output, remark="in the background", task="")
    else:
        call, output = ShellCall(origin, command, None, remark="no status given"), result
    call.output, call.is_middle_cut, call.is_partial = _whole_output(output)
    return call


def running_shell(result: str) -> str:
    """Return the id of the shell in which the command goes on, if it does."""
    running = _RUNNING.fullmatch(result.rpartition("\n")[2])
    return running[1] if running else ""


def ended_shell(result: str) -> str:
    """Return the id of the shell whose command has ended, if one has."""
    ended = _ENDED.fullmatch(result.rpartition("\n")[2])
    return (ended and ended["shell"]) or ""


def background_result(origin: Origin, result: str) -> BackgroundResult:
    """`origin` has the key of the call that started the command."""
    call = finished_shell(origin, "", result)
    ending = BackgroundResult(origin, call.status)
    # A start with no end shows nothing of how the run went.
    ending.output, ending.is_middle_cut = None if call.is_partial else call.output, call.is_middle_cut
    return ending


def finished_edits(origin: Origin, arguments: object, shown_diff: str = "") -> list[Call]:
    """Only a transcript has `shown_diff`."""
    fields = table(arguments)
    if BEGIN in (patch := text(fields.get("input") or fields.get("patch")) if fields else text(arguments)):
        return from_patch(origin, patch)
    file = os.path.expanduser(path(fields.get("path")))
    if not file or fields.get("command") == "view":
        return []
    old, new = text(fields.get("old_str")), text(fields.get("new_str") or fields.get("file_text"))
    call = EditCall(origin, file, diff=hunks_of_diff(shown_diff) or hunks_of_replacements([(old, new)]))
    if origin.live and old:
        widen_to_lines(call, old, new)
    return [call]


def _whole_output(output: str) -> tuple[str, bool, bool]:
    """Return it, whether its middle is missing, and whether its end is."""
    # A long one is in a file for as long as the client runs.
    saved = _SAVED.match(output)
    if saved is None:
        return output, False, False
    if (whole := read_ends(saved[1])) is not None:
        return whole, has_unread_middle(saved[1]), False
    return output.partition(" chars):\n")[2], False, True
