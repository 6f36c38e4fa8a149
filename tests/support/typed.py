"""Plays a shell's prompt, without the shell."""

import itertools
import time

from hardwon.engine.capture.typed import record_typed
from hardwon.engine.shell.prompt_payloads import read_payload

_NUMBERS = itertools.count(1)


def payload(repo, command, status, **more):
    """Return the report of a line that has just ended."""
    fields = {"shell": "zsh", "session": "1", "number": next(_NUMBERS), "terminal": "1", "directory": repo.path}
    fields |= {"command": command, "status": status, "ended": time.time(), **more}
    return "".join(f"{name}={value}\0" for name, value in fields.items()).encode(errors="surrogateescape")


def type_line(store, repo, command, status=0, **more):
    record_typed(store, read_payload(payload(repo, command, status, **more), 0))
