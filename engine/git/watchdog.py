"""Ends a process group when its work is given up, or when this process dies in any way."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator

# Asked first, git removes its lock files. Left in a remote that is a folder, they would refuse every later push.
_WATCH = 'read -r _ || { kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"; }'
_GRACE_SECONDS = 1


@contextlib.contextmanager
def killed_on_exit(process: "subprocess.Popen[bytes]") -> Iterator[None]:
    """`process` leads a session of its own. A shell watches a pipe, which the system closes if we are killed."""
    watcher = None
    try:
        if sys.platform != "win32":
            command, quiet = ["/bin/sh", "-c", _WATCH, "sh", str(process.pid)], subprocess.DEVNULL
            with contextlib.suppress(OSError):
                watcher = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
                )
        yield
    finally:
        if process.returncode is None:
            _stop(process)
        if watcher:
            watcher.communicate(b"\n")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            # Its pipes close when the last of its children has gone.
            process.communicate(timeout=_GRACE_SECONDS)
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
