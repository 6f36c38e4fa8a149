"""`hardwon-hook CLIENT`: reads one payload, records it, and prints a recall if there is one.

Whatever happens, it exits 0 within its deadline and writes nothing to stderr, since clients take
either as a reason to disturb the agent.
"""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from typing import NoReturn

from hardwon.engine.base.home import Home, is_switched_off
from hardwon.engine.git.runner import stop_git
from hardwon.engine.store.spool import count_drop

DEADLINE_SECONDS = 2.0
# Each has `serve(home, client)`, which returns why a payload was dropped, if it was.
_SERVERS = {"shell": "shell.capture", "git": "git"}


def main() -> NoReturn:
    # The process ends before its garbage could matter.
    gc.disable()
    try:
        _serve(sys.argv[1] if len(sys.argv) > 1 else "")
    finally:
        # Whatever was raised, and whichever thread is still running.
        os._exit(0)


def _serve(client: str) -> None:
    home = Home.locate()

    def drop(reason: str) -> None:
        if not is_switched_off():
            count_drop(home, client if client.isalpha() else "unknown", reason)

    def give_up(*_: object) -> None:
        try:
            drop("the hook reached its deadline")
            stop_git()
        finally:
            os._exit(0)

    _set_deadline(give_up)
    try:
        module = import_module(f"hardwon.hooks.{_SERVERS.get(client, 'agent')}")
        reason = module.serve(home, client)
    except Exception as error:
        # Only its kind: a message could quote the payload, which has not passed the gate.
        reason = f"unexpected {type(error).__name__}"
    if reason:
        drop(reason)


def _set_deadline(give_up: Callable[..., None]) -> None:
    if sys.platform != "win32" and hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, give_up)
        signal.setitimer(signal.ITIMER_REAL, DEADLINE_SECONDS)
    else:
        threading.Timer(DEADLINE_SECONDS, give_up).start()
