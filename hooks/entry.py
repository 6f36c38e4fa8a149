"""`hardwon-hook CLIENT`: reads one payload, records it, and prints a recall if there is one.

Whatever happens, it exits 0 within its deadline and writes nothing to stderr, since clients take
either as a reason to disturb the agent.
"""

from __future__ import annotations

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

DEADLINE_SECONDS = 2.0
# Each has `serve(home, client)`, which returns why a payload was dropped, if it was.
_SERVERS = {"shell": "shell.capture", "git": "git"}


def main() -> NoReturn:
    gc.disable()  # Nothing lives long enough to be worth collecting.
    try:
        _serve(sys.argv[1] if len(sys.argv) > 1 else "")
    finally:
        # Skipping the interpreter's clean-up saves a tenth of the run.
        os._exit(0)


def _serve(client: str) -> None:
    from hardwon.engine import quick

    quick.use_bundle()
    from hardwon.engine.home import Home, is_switched_off

    home = Home.locate()

    def drop(reason: str) -> None:
        from hardwon.engine.store.spool import count_drop

        if not is_switched_off():
            count_drop(home, client if client.isalpha() else "unknown", reason)

    def give_up(*_: object) -> None:
        try:
            drop("the hook reached its deadline")
            if git := sys.modules.get("hardwon.engine.projects.git"):
                git.stop_git()
        finally:
            os._exit(0)

    _set_deadline(give_up)
    try:
        module = __import__(f"hardwon.hooks.{_SERVERS.get(client, 'agent')}", fromlist=["serve"])
        reason = module.serve(home, client)
    except Exception as error:
        # Only its kind: a message could quote the payload, which has not passed the gate.
        reason = f"unexpected {type(error).__name__}"
    if reason:
        drop(reason)
    quick.save_bundle()


def _set_deadline(give_up: Callable[..., None]) -> None:
    from hardwon.engine.quick import signal

    if sys.platform != "win32" and hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, give_up)
        signal.setitimer(signal.ITIMER_REAL, DEADLINE_SECONDS)
    else:
        import threading

        threading.Timer(DEADLINE_SECONDS, give_up).start()
