"""The clients that run sessions in a shared daemon, whose hooks get its environment and not the terminal's.

A daemon that was started under HARDWON_OFF passes that on to every later session. Nothing shows whether those asked
for it, so they stay off, and the person is told.
"""

from __future__ import annotations

import os
import time
from typing import Any

from hardwon.engine.base.home import Home, remove_file, touch_private
from hardwon.engine.clients.fields import parse_object, path, table
from hardwon.engine.clients.registry import TITLES
from hardwon.engine.clients.tails import read_part

STOP_COMMANDS = {"claude": "claude daemon stop --any", "codex": "codex app-server daemon stop"}
# After this long without such a session, the daemon is taken to be gone.
_REPORTED_SECONDS = 7 * 86_400
_HEAD_BYTES = 1 << 18


def runs_in_daemon(client: str, payload: dict[str, Any]) -> bool:
    if client == "claude":
        return bool(os.environ.get("CLAUDE_JOB_DIR"))
    if client != "codex":
        return False
    header = parse_object(read_part(path(payload.get("transcript_path")), _HEAD_BYTES).partition(b"\n")[0])
    meta = table(header.get("payload"))
    # The daemon files a terminal's session under the source that it gives an editor's.
    return (meta.get("originator"), meta.get("source")) == ("codex-tui", "vscode")


def note_daemon(home: Home, client: str, *, is_off: bool) -> None:
    """Keep whether the daemon that started the client's latest session has HARDWON_OFF set."""
    if is_off:
        touch_private(_file(home, client))
    else:
        remove_file(_file(home, client))


def is_daemon_off(home: Home, client: str) -> bool:
    try:
        return time.time() - os.path.getmtime(_file(home, client)) < _REPORTED_SECONDS
    except OSError:
        return False


def daemon_warning(client: str) -> tuple[str, str]:
    """Return what is wrong, and its remedy."""
    return (
        f"{TITLES[client]}'s daemon was started with HARDWON_OFF, so no session in it is recorded.",
        f"If you did not mean that, run `{STOP_COMMANDS[client]}`, which ends its sessions, and start a new one.",
    )


def _file(home: Home, client: str) -> str:
    return home.path("daemons-off", client)
