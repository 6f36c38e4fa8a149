"""Starts the product's real processes, and finds those that are still running."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.agent import Agent
from tests.support.isolation import BIN

# Read on import, before a test's environment replaces the real one.
ROUNDS = int(os.environ.get("HARDWON_FAULT_ROUNDS", "1"))
SEED = os.environ.get("HARDWON_FAULT_SEED", "0")
needs_proc = pytest.mark.skipif(not os.path.exists("/proc/self/stat"), reason="processes are listed through /proc")


def command(program, *arguments, **faults):
    start = [sys.executable, "-P", Path(__file__).with_name("launch.py"), json.dumps(faults), program]
    return [*(start if faults else [BIN / program]), *map(str, arguments)]


def hardwon(repo, *arguments, **faults):
    line = command("hardwon", *arguments, **faults)
    return subprocess.run(line, cwd=repo.path, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=120)


def answer(repo, *arguments, **faults):
    done = hardwon(repo, *arguments, "--json", **faults)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


class ShiftedAgent(Agent):
    """Reports through the real hook, on a clock that is `shift` seconds off."""

    shift = 0

    def send(self, **fields):
        sent = {"session_id": self.session, "cwd": str(self.repo.path), "tool_use_id": f"toolu_{os.urandom(12).hex()}"}
        line = command("hardwon-hook", "claude", shift=self.shift)
        done = subprocess.run(line, input=json.dumps(sent | fields), capture_output=True, text=True, timeout=30)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] if done.stdout else None


def until(is_so, seconds=60):
    give_up = time.monotonic() + seconds
    while not (found := is_so()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.02)
    return found


def running_in(folder):
    """Return, by id, the command of each process whose arguments or working directory lie in `folder`."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        try:
            line = (process / "cmdline").read_bytes().replace(b"\0", b" ").decode(errors="replace")
            if line and int(process.name) != os.getpid() and str(folder) in f"{line} {os.readlink(process / 'cwd')}":
                found[int(process.name)] = line
        except OSError:
            continue
    return found


def all_end(folder, seconds=60):
    give_up = time.monotonic() + seconds
    # A listing can fall between a parent's exit and its child's first moment, so it takes two.
    while (left := running_in(folder) or time.sleep(0.05) or running_in(folder)) and time.monotonic() < give_up:
        time.sleep(0.05)
    assert left == {}
