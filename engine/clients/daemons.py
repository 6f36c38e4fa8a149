"""The clients that run sessions in a shared daemon, whose hooks get its environment and not the terminal's.

A daemon that was started under HARDWON_OFF passes that on to every later session. Nothing shows whether those asked
for it, so they stay off, and the person is warned.
"""

import os
import time

from hardwon.engine.base.home import Home, remove_file, touch_private
from hardwon.engine.clients.registry import CLIENTS, client_facts

# After this long without such a session, the daemon is taken to be gone.
_REPORTED_SECONDS = 7 * 86_400


def remember_daemon(home: Home, client: str, *, is_off: bool) -> None:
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


def clients_with_daemon_off(home: Home) -> list[str]:
    return [client for client in CLIENTS if is_daemon_off(home, client)]


def daemon_warning(client: str) -> tuple[str, str]:
    """Return what is wrong, and its remedy."""
    facts = client_facts(client)
    return (
        f"{facts.title}'s daemon was started with HARDWON_OFF, so no session in it is recorded.",
        f"If you did not mean that, run `{facts.stop_daemon_command}`, which ends its sessions, and start a new one.",
    )


def _file(home: Home, client: str) -> str:
    return home.path("daemons-off", client)
