"""Commits through real git hooks."""

import os
import subprocess

from hardwon.hooks.setup.git import plan_git
from hardwon.hooks.setup.plan import apply_plan
from tests.support.cart import BROKEN, FIXED, solve

UNDOES = "cart.py undoes the fix"


def set_up(repo, undo=False):
    plan = plan_git(undo, str(repo.path))
    apply_plan(plan)
    return plan


def undo_a_fix(agent):
    """Leave the working tree with a committed fix taken out."""
    solve(agent)
    agent.repo.git("add", "-A")
    agent.repo.git("-c", "core.hooksPath=/dev/null", "commit", "-qm", "Use the price")
    agent.repo.write("cart.py", agent.repo.read("cart.py").replace(FIXED, BROKEN))


def commit(repo, *arguments, settings=()):
    """Return git's status, and all that it and its hooks printed."""
    command = ["git", *settings, "commit", "-qm", "Change it", *arguments]
    done = subprocess.run(command, cwd=repo.path, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    return done.returncode, done.stdout + done.stderr


def picture(*folders, without=("objects", "logs", "refs")):
    """Return each file's mode with its content or its link."""
    found = {}
    for folder in folders:
        for parent, inner, names in os.walk(folder):
            inner[:] = [name for name in inner if name not in without]
            for path in (os.path.join(parent, name) for name in (*inner, *names)):
                is_file = os.path.isfile(path) and not os.path.islink(path)
                # Another process reads it: closing the store's file here would drop this one's locks on it.
                content = _checksum(path) if is_file else os.path.islink(path) and os.readlink(path)
                found[path] = (os.lstat(path).st_mode, content)
    return found


def _checksum(path):
    if ".db" in os.path.basename(path):
        return "shared memory" if path.endswith("-shm") else subprocess.check_output(["cksum", path])
    with open(path, "rb") as file:
        return file.read()
