"""Reads what a shell's prompt reports: `name=value` fields, each ended by a NUL.

shell, session, number   which shell, which of its processes, and a count of that one's commands if it keeps one
command, directory       the line as typed, and where it began
status, stages           its exit status, and those of its last pipeline, separated by spaces
started, ended           seconds since 1970, where the shell has a clock
duration                 milliseconds, where it has only a stopwatch
terminal                 not empty if the shell reads from a terminal

bash has no `command`; see `bash_entries`.
"""

from __future__ import annotations

import os

from hardwon.engine.base.calls import Origin
from hardwon.engine.base.clock import DAY
from hardwon.engine.base.events import SHELLS
from hardwon.engine.base.hashing import digest
from hardwon.engine.shell.history.bash_entries import entry_that_ran
from hardwon.engine.shell.typed import TypedCall

_LONGEST_MS = 366 * DAY


def read_payload(data: bytes, sent_at: int) -> TypedCall | None:
    """Return None where there is nothing to record. Raises `ValueError` for anything but a payload."""
    parts = data.removeprefix(b"\xef\xbb\xbf").decode("utf-8", "replace").split("\0")[:-1]
    fields = {name: value for name, _, value in (part.partition("=") for part in parts)}
    shell, directory, status = fields.get("shell"), fields.get("directory", ""), int(fields.get("status", ""))
    if shell not in SHELLS or abs(status) >= 1 << 32:
        raise ValueError
    command, started = fields.get("command", ""), _moment(fields.get("started", ""))
    ended = _moment(fields.get("ended", "")) or sent_at
    if shell == "bash":
        command, stamp = entry_that_ran(fields)
        # A stamp has only whole seconds, so the duration has too.
        started = started or (stamp and stamp + ended % 1000)
    # A shell that was started in a deleted folder does not know where it is.
    if not command.strip() or command.startswith(" ") or not os.path.isabs(directory):
        return None
    duration = int(fields["duration"]) if fields.get("duration") else ended - started if started else -1
    session = digest(shell, fields.get("session", ""))
    call_id = f"{session}-{int(fields.get('number') or ended)}"
    origin = Origin(shell, session, ended, directory, call_id=call_id, reads_reply=False)
    stages = [int(word) for word in fields.get("stages", "").split()]
    duration_ms = duration if 0 <= duration < _LONGEST_MS else None
    return TypedCall(origin, command.rstrip(), status, stages, duration_ms, bool(fields.get("terminal")))


def _moment(seconds: str) -> int:
    """Return milliseconds, or 0. bash writes the decimal mark of its locale."""
    whole, _, fraction = seconds.replace(",", ".").partition(".")
    return int(whole[:11] + fraction[:3].ljust(3, "0")) if whole else 0
