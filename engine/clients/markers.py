"""Tells whether an agent is running this process, from its own environment and streams."""

from __future__ import annotations

import os
import sys

from hardwon.engine.base.home import Home
from hardwon.engine.clients.kimi.shell import is_its_command

# Not CURSOR_TRACE_ID, OPENCODE_CLIENT or REPL_ID, which the person's own terminal has too.
_MARKERS = (
    "AI_AGENT",
    "AMP_CURRENT_THREAD_ID",
    "ANTIGRAVITY_AGENT",
    "AUGMENT_AGENT",
    "CLAUDE_CODE_SESSION_ID",
    "CLINE_ACTIVE",
    "CODEX_THREAD_ID",
    "CODEX_SESSION_ID",
    "CODEX_TOOL_CALL_ID",
    "CODEX_CI",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "COPILOT_AGENT",
    "COPILOT_AGENT_SESSION_ID",
    "COPILOT_CLI",
    "CRUSH",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "GEMINI_CLI_IN_SHELL",
    "GOOSE_TERMINAL",
    "OPENCODE",
    "PI_CODING_AGENT",
    "PI_SESSION_ID",
    "QWEN_CODE",
)
# Build servers use the variable AGENT too, so only these values count.
_AGENT_NAMES = ("amp", "crush", "goose")
_SESSIONS = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "PI_SESSION_ID")


def agent_session() -> str:
    """Return the id of the agent's session, or "" where its client does not give one."""
    return next(filter(None, map(os.environ.get, _SESSIONS)), "")


def agent_marker(*, at_terminal: bool | None = None, subcommand: str = "") -> str | None:
    """Return what shows an agent, if anything does.

    `at_terminal` stands in for this process's stdin. `subcommand` is the one of `hardwon` that is being run.
    """
    if at_terminal is None:
        at_terminal = bool(sys.stdin and sys.stdin.isatty())
    # Editors also set CLAUDECODE in the person's own terminal.
    if os.environ.get("CLAUDECODE") and not at_terminal:
        return "CLAUDECODE"
    if os.environ.get("AGENT") in _AGENT_NAMES:
        return "AGENT"
    if marker := next((name for name in _MARKERS if os.environ.get(name)), None):
        return marker
    if at_terminal or any(stream and stream.isatty() for stream in (sys.stdout, sys.stderr)):
        return None
    return "Kimi Code's shell" if is_its_command(Home.locate(), subcommand) else None
