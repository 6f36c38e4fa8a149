"""Tells the sessions that run in Claude Code's daemon."""

import os
from typing import Any


def runs_in_daemon(payload: dict[str, Any]) -> bool:
    return bool(os.environ.get("CLAUDE_JOB_DIR"))
