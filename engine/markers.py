"""Tells from the environment whether an agent is running this process."""

from __future__ import annotations

import os
import sys

_MARKERS = (
    "AI_AGENT",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_SESSION_ID",
    "CODEX_TOOL_CALL_ID",
    "CODEX_CI",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "GEMINI_CLI",
    "GEMINI_CLI_IN_SHELL",
    "PI_CODING_AGENT",
    "PI_SESSION_ID",
)
_SESSIONS = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "PI_SESSION_ID")


def agent_session() -> str:
    """Return the id of the agent's session, or "" where its client does not give one."""
    return next(filter(None, map(os.environ.get, _SESSIONS)), "")


def agent_marker(*, at_terminal: bool | None = None) -> str | None:
    """Return the variable that shows an agent, if one is set. `at_terminal` stands in for this process's stdin."""
    if at_terminal is None:
        at_terminal = bool(sys.stdin and sys.stdin.isatty())
    # Editors also set CLAUDECODE in the person's own terminal.
    if os.environ.get("CLAUDECODE") and not at_terminal:
        return "CLAUDECODE"
    return next((name for name in _MARKERS if os.environ.get(name)), None)
