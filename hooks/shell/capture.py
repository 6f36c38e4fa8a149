"""`hardwon-hook shell`: records one command that the person typed, and prints nothing.

With a shell's name as a further argument, it prints the code that this shell runs at its prompt.
"""

import os
import signal
import sys
import time
from contextlib import suppress

from hardwon.engine.api.hooks import handle_shell_payload
from hardwon.engine.base.calls import HookResult
from hardwon.engine.base.home import Home
from hardwon.hooks.deadline import Deadline

_SCRIPTS = {"bash": "prompt.bash", "zsh": "prompt.zsh", "fish": "prompt.fish", "pwsh": "prompt.ps1"}
_MAX_PAYLOAD = 4 << 20
# No prompt waits for this process, so it can outwait a burst of commands or a busy store.
_DEADLINE_SECONDS = 20.0
_MAX_START_MS = 60_000


def serve(home: Home, client: str, deadline: Deadline) -> HookResult:
    if sys.argv[2:] and sys.argv[2] in _SCRIPTS:
        with open(os.path.join(os.path.dirname(__file__), _SCRIPTS[sys.argv[2]]), encoding="utf-8") as script:
            return HookResult(script.read().removesuffix("\n"))
    _leave_terminal()
    sent_at = _sent_at()
    data = sys.stdin.buffer.read(_MAX_PAYLOAD + 1)
    if len(data) > _MAX_PAYLOAD:
        return HookResult(drop_reason="a payload over 4 MiB")
    deadline.set(_DEADLINE_SECONDS)
    return handle_shell_payload(home, data, sent_at)


def _leave_terminal() -> None:
    """Outlive the shell's exit, and a Ctrl-C that is meant for its next command."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        # It leads a group of its own already.
        with suppress(OSError):
            os.setsid()


def _sent_at() -> int:
    """A pipe is as old as its payload, however long this process took to start. Not every shell has a clock."""
    current, made = time.time_ns() // 1_000_000, os.fstat(0).st_mtime_ns // 1_000_000
    has_milliseconds = made % 1000 != 0
    return made if has_milliseconds and 0 <= current - made < _MAX_START_MS else current
