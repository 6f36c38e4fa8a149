"""Codex's commands, which hooks and transcripts report alike."""

from typing import Any

from hardwon.engine.base.calls import Origin, ShellCall
from hardwon.engine.base.patterns import pattern
from hardwon.engine.clients.call_keys import call_key
from hardwon.engine.clients.fields import number, status, table, text

# In code mode, the id of a call that a script made.
SCRIPTED = "exec-"
_TIMED_OUT = 124
# Each version has its own words for the middle that it dropped. It always keeps both ends.
_CUT = pattern(
    r"…\d+ (?:tokens|chars) truncated…|\[\.\.\. (?:omitted \d+ of \d+ lines|output truncated to fit \d+ bytes) \.\.\.\]"
    r"|\.\.\. \d+ bytes omitted \.\.\."
)


def extract_completed_item(record: dict[str, Any]) -> dict[str, Any]:
    """Return the command, change or message whose end a record reports. Older records are given its shape."""
    payload = table(record.get("payload"))
    kind = payload.get("type")
    if kind == "exec_command_end":
        return payload | {"type": "CommandExecution", "id": payload.get("call_id")}
    if kind == "patch_apply_end":
        state = "completed" if payload.get("success") else "failed"
        return payload | {"type": "FileChange", "id": payload.get("call_id"), "status": state}
    return table(payload.get("item")) if kind == "item_completed" else {}


def finished_shell(origin: Origin, command: str, item: dict[str, Any], shown: str = "") -> ShellCall:
    """`shown` is what the model was given, which may be only the last chunk of the output."""
    call = ended(origin, command, status(item.get("exit_code")), text(item.get("aggregated_output")) or shown)
    duration = table(item.get("duration"))
    if (seconds := number(duration.get("secs"))) is not None:
        call.duration_ms = number(seconds * 1000 + (number(duration.get("nanos")) or 0) // 1_000_000)
    return call


def ended(origin: Origin, command: str, code: int | None, output: str) -> ShellCall:
    call = ShellCall(origin, command, code, output)
    call.is_middle_cut = ("truncated" in output or "omitted" in output) and _CUT.search(output) is not None
    if code is None:
        call.remark = "no status given"
    elif code == _TIMED_OUT and output.startswith("command timed out"):
        call.remark = "timed out"
    elif code == -1:
        # Codex gives this to a process that it stopped itself, as it does to a server when the session ends.
        call.status, call.remark = None, "stopped"
    return call


def scripted_key(origin: Origin, script: str, command: str) -> str:
    """The id of a command that has no record is in no transcript, which knows it only by its script's."""
    return script and f"{call_key(origin.session, script)}\0{command}"


def own_request(said: str) -> str:
    """An editor's extension puts its open files ahead of the person's words."""
    return said.rpartition("## My request for Codex:")[2]
