"""Runs git for its output, within a deadline and without importing `subprocess`."""

from __future__ import annotations

import os
import select
import sys
import time

# A hook must not take the index lock from under the agent, nor start a file watcher.
_OPTIONS = (
    "--no-optional-locks",
    "--literal-pathspecs",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "core.quotepath=off",
)
# Whoever started us may have pointed these at another repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_DIFF_OPTS")
_MAX_OUTPUT = 2 << 20
_SIGKILL = 9
_running: set[int] = set()


def stop_git() -> None:
    """For a process that is about to exit in the middle of its work. Each git leads a group that would outlive it."""
    if sys.platform != "win32":
        for pid in _running:
            os.killpg(pid, _SIGKILL)


def run_git(root: str, *arguments: str, deadline: float | None = None) -> str | None:
    """Return what git prints, or None if it fails, prints too much or outlasts `deadline`.

    The deadline is on the clock of `time.monotonic`, and is two seconds away unless given.
    """
    deadline = deadline or time.monotonic() + 2
    command = ["git", "-C", root, *_OPTIONS, *arguments]
    environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
    try:
        run = _spawn if hasattr(os, "posix_spawnp") else _run_portably
        output = run(command, environment, deadline)
    except (OSError, ValueError):
        return None
    return None if output is None else output.decode("utf-8", "replace")


def _spawn(command: list[str], environment: dict[str, str], deadline: float) -> bytes | None:
    if sys.platform == "win32":
        raise OSError("Windows has no posix_spawn")
    reader, writer = os.pipe()
    with open(reader, "rb", buffering=0) as pipe:
        actions = [
            (os.POSIX_SPAWN_DUP2, writer, 1),
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
        ]
        try:
            pid = os.posix_spawnp("git", command, environment, file_actions=actions, setpgroup=0)
        finally:
            os.close(writer)
        _running.add(pid)
        output = bytearray()
        ended = False
        try:
            while not ended and len(output) <= _MAX_OUTPUT:
                if not select.select([pipe], [], [], max(0, deadline - time.monotonic()))[0]:
                    break
                chunk = pipe.read(1 << 16)
                output += chunk
                ended = not chunk
        finally:
            if not ended:
                os.killpg(pid, _SIGKILL)
            _running.discard(pid)
            status = os.waitpid(pid, 0)[1]
    return bytes(output) if ended and status == 0 else None


def _run_portably(command: list[str], environment: dict[str, str], deadline: float) -> bytes | None:
    import subprocess

    try:
        done = subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=max(0, deadline - time.monotonic()),
            check=True,
        )
    except subprocess.SubprocessError:
        return None
    return done.stdout if len(done.stdout) <= _MAX_OUTPUT else None
