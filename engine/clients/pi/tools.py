"""Pi's tool calls and results, which its extension and its transcripts report alike."""

from __future__ import annotations

import os
from typing import Any

from hardwon.engine.base.calls import EditCall, Origin, ShellCall
from hardwon.engine.clients.edits import replaced, unified
from hardwon.engine.clients.fields import milliseconds, number, path, status, table, tables, text
from hardwon.engine.clients.identity import by_call
from hardwon.engine.diffs.hunks import Hunk, render

SHELL_TOOL = "bash"
TOOLS = (SHELL_TOOL, "edit", "write")
_EXITED = "Command exited with code "
_STOPPED = {"Command timed out after": "timed out", "Command aborted": "interrupted", "Command terminated": "stopped"}
# Older versions open a failure with these words, and do not mark it as an error.
_UNMARKED = "Command failed\n\n"
# Pi keeps the end of a long output, and says so below it.
_CUT_NOTICES = ("\n[Showing lines ", "\n[Showing last ")


def finished(origin: Origin, arguments: dict[str, Any], result: dict[str, Any]) -> ShellCall | EditCall | None:
    """Return None for a call that never ran, such as one that an extension blocked."""
    # Later blocks are what extensions added.
    told = text(tables(result.get("content"))[:1] or result.get("content"))
    if result.get("toolName") == SHELL_TOOL:
        return _shell(origin, text(arguments.get("command")), told, result)
    file = os.path.expanduser(path(arguments.get("path") or arguments.get("file_path")).removeprefix("@"))
    if result.get("isError") or told.startswith("Error: ") or not file:
        return None
    details = table(result.get("details"))
    if result.get("toolName") == "write":
        pairs = [("", text(arguments.get("content")))]
    else:
        edits = tables(arguments.get("edits")) or [arguments]
        pairs = [(text(edit.get("oldText")), text(edit.get("newText"))) for edit in edits]
    diff = unified(text(details.get("patch"))) or _numbered(text(details.get("diff"))) or replaced(pairs)
    return EditCall(by_call(origin, os.path.basename(file), diff), file, diff=diff)


def _shell(origin: Origin, command: str, told: str, result: dict[str, Any]) -> ShellCall | None:
    if not command.strip():
        return None
    exact = table(result.get("structuredContent"))
    call = ShellCall(by_call(origin, command), command, status(exact.get("exit_code")), text(exact.get("output")))
    call.duration_ms = number(result.get("durationMs")) or milliseconds(exact.get("wall_time_seconds"))
    if call.status is not None:
        call.is_middle_cut = bool(exact.get("truncated"))
        return call
    truncation = table(table(result.get("details")).get("truncation"))
    call.is_middle_cut = bool(truncation.get("truncated")) or any(notice in told[-1000:] for notice in _CUT_NOTICES)
    output, _, last = told.rstrip().rpartition("\n")
    has_ending = last.startswith((_EXITED, *_STOPPED))
    if not (result.get("isError") or (has_ending and told.startswith(_UNMARKED))):
        call.status, output = 0, told
    elif not has_ending:
        return None
    else:
        call.status, output = status(last.removeprefix(_EXITED)), output.removeprefix(_UNMARKED).rstrip()
        call.remark = next((remark for words, remark in _STOPPED.items() if last.startswith(words)), "")
    call.output = "" if output == "(no output)" else output
    return call


def _numbered(diff: str) -> str:
    """Read the diff that Pi shows, in which a mark and a line's number come first, and dots stand for a gap."""
    hunks: list[Hunk] = []
    grown, is_gap = 0, True
    for line in diff.split("\n"):
        digits, _, content = line[1:].lstrip().partition(" ")
        if line[:1] not in (" ", "+", "-") or not (start := status(digits)):
            is_gap = True
            continue
        if is_gap:
            # An added line has its new number, and the others their old one.
            old = max(1, start - grown if line[0] == "+" else start)
            hunks.append(Hunk(old, max(1, old + grown), []))
        hunks[-1].lines.append(line[0] + content)
        grown, is_gap = grown + (line[0] == "+") - (line[0] == "-"), False
    return render([hunk for hunk in hunks if any(line[0] != " " for line in hunk.lines)])
