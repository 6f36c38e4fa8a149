"""`hardwon-hook shell`: records one command that the person typed, and prints nothing.

With a shell's name as a further argument, it prints the code that this shell runs at its prompt.

The shells are told apart by name: an event's `client` is `bash`, `zsh`, `fish` or `pwsh`, as its
setup target is, and so is a drop's. Only a drop whose shell cannot be known, such as that of a broken
payload, is counted under `shell`. A live event shows that a hook works; an imported one does not.
"""

from __future__ import annotations

import os
import signal
import sys
import time
from contextlib import suppress

from hardwon.engine.base.errors import ConfigError, StoreError
from hardwon.engine.base.events import SHELLS
from hardwon.engine.base.home import Home, is_switched_off, make_private_folder
from hardwon.engine.capture.typed import record_typed
from hardwon.engine.clients.markers import agent_marker
from hardwon.engine.privacy.typed_lines import note_heard
from hardwon.engine.shell.prompt_payloads import read_payload
from hardwon.engine.shell.typed import TypedCall
from hardwon.engine.store.spool import count_drop
from hardwon.engine.store.store import Store
from hardwon.hooks.off_record import withhold_changes

_SCRIPTS = {"bash": "prompt.bash", "zsh": "prompt.zsh", "fish": "prompt.fish", "pwsh": "prompt.ps1"}
_MAX_PAYLOAD = 4 << 20
# No prompt waits for this process, so it can outwait a burst of commands or a busy store.
_DEADLINE_SECONDS = 20.0
_PATIENCE_SECONDS = 2.0
_MAX_START_MS = 60_000


def serve(home: Home, client: str) -> str | None:
    """Return why the payload was dropped, if it was and its shell is not known."""
    if sys.argv[2:3] and sys.argv[2] in SHELLS:
        with open(os.path.join(os.path.dirname(__file__), _SCRIPTS[sys.argv[2]]), "rb") as script:
            sys.stdout.buffer.write(script.read())
        sys.stdout.buffer.flush()
        return None
    _leave_terminal()
    sent_at = _sent_at()
    data = sys.stdin.buffer.read(_MAX_PAYLOAD + 1)
    if len(data) > _MAX_PAYLOAD:
        return "a payload over 4 MiB"
    try:
        call = read_payload(data, sent_at)
    except ValueError:
        return "a payload that no shell's hook wrote" if data.strip() else "an empty payload"
    # An agent's own hook has reported what its shell runs.
    if call is not None and not agent_marker(at_terminal=call.at_terminal) and (reason := _record(home, call)):
        count_drop(home, call.origin.client, reason)
    return None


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
    now, made = time.time_ns() // 1_000_000, os.fstat(0).st_mtime_ns // 1_000_000
    return made if made % 1000 and 0 <= now - made < _MAX_START_MS else now


def _record(home: Home, call: TypedCall) -> str | None:
    if is_switched_off():
        make_private_folder(home.data)
        note_heard(home, call)
        withhold_changes(home, [call])
        return None
    can_wait = hasattr(signal, "setitimer")
    if can_wait and sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, _DEADLINE_SECONDS)
    store = Store(home, busy_timeout=_PATIENCE_SECONDS if can_wait else _PATIENCE_SECONDS / 10)
    try:
        record_typed(store, call)
    except ConfigError:
        return "the configuration cannot be read"
    except (StoreError, OSError):
        return "neither the store nor the spool could be written"
    finally:
        store.close()
    return None
