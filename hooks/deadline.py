"""Ends a hook that takes too long."""

import signal
import sys
import threading
from collections.abc import Callable


class Deadline:
    def __init__(self, give_up: Callable[..., None]) -> None:
        self._give_up = give_up
        self._timer: threading.Timer | None = None

    def set(self, seconds: float) -> None:
        """Give up after `seconds` from now, whatever was set before."""
        # Only a signal can interrupt work that holds the interpreter's lock, but Windows has no such timer.
        if sys.platform != "win32" and hasattr(signal, "setitimer"):
            signal.signal(signal.SIGALRM, self._give_up)
            signal.setitimer(signal.ITIMER_REAL, seconds)
            return
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(seconds, self._give_up)
        self._timer.start()
