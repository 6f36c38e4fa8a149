"""`hardwon-hook CLIENT`: reads one payload, records it, and prints a recall if there is one.

Whatever happens, it exits 0 within its deadline and writes nothing to stderr, since clients take
either as a reason to disturb the agent.
"""

import gc
import os
import sys
from importlib import import_module
from typing import NoReturn

from hardwon.engine.api.hooks import report_drop, stop_git
from hardwon.engine.base.calls import HookResult
from hardwon.engine.base.home import Home
from hardwon.hooks.deadline import Deadline

DEADLINE_SECONDS = 2.0
# Each module has a `serve`. Any other name is that of an agent's client.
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

    def give_up(*_: object) -> None:
        try:
            report_drop(home, client, "the hook reached its deadline")
            stop_git()
        finally:
            os._exit(0)

    deadline = Deadline(give_up)
    deadline.set(DEADLINE_SECONDS)
    try:
        module = import_module(f"hardwon.hooks.{_SERVERS.get(client, 'agent')}")
        result: HookResult = module.serve(home, client, deadline)
        if result.reply:
            sys.stdout.buffer.write(result.reply.encode() + b"\n")
            sys.stdout.buffer.flush()
    except Exception as error:
        # Only its kind: a message could quote the payload, which has not passed the gate.
        result = HookResult(drop_reason=f"unexpected {type(error).__name__}")
    if result.drop_reason:
        report_drop(home, result.client or client, result.drop_reason)
