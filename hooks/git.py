"""`hardwon-hook git`: its payload is the name of the git hook that calls it."""

import os

from hardwon.engine.api.hooks import handle_git_hook
from hardwon.engine.base.calls import HookResult
from hardwon.engine.base.home import Home
from hardwon.hooks.deadline import Deadline

# Longer than a tool call can spare: a commit is rare, and git may have much to read.
_PRE_COMMIT_SECONDS = 5.0


def serve(home: Home, client: str, deadline: Deadline) -> HookResult:
    hook = "" if os.isatty(0) else os.read(0, 100).decode(errors="replace").strip()
    if hook == "pre-commit":
        deadline.set(_PRE_COMMIT_SECONDS)
    return handle_git_hook(home, hook, os.getcwd())
