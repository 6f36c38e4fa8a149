"""What the agent, shell and git hooks call: a payload goes in, and a reply or the reason for a drop comes out.

Each function loads its own part of the engine, since a hook pays for every import on every call.
"""

from hardwon.engine.base.calls import HookResult
from hardwon.engine.base.home import Home, is_switched_off
from hardwon.engine.git.runner import stop_git
from hardwon.engine.store.spool import count_drop

__all__ = ["handle_agent_payload", "handle_git_hook", "handle_shell_payload", "report_drop", "stop_git"]


def handle_agent_payload(home: Home, client: str, data: bytes) -> HookResult:
    from hardwon.engine.capture.agent_hook import capture_agent_payload

    return capture_agent_payload(home, client, data)


def handle_shell_payload(home: Home, data: bytes, sent_at: int) -> HookResult:
    from hardwon.engine.capture.shell_hook import capture_shell_payload

    return capture_shell_payload(home, data, sent_at)


def handle_git_hook(home: Home, hook: str, directory: str) -> HookResult:
    from hardwon.engine.capture.git_hook import answer_git_hook

    return answer_git_hook(home, hook, directory)


def report_drop(home: Home, client: str, reason: str) -> None:
    """Count a dropped payload, for `doctor` to show."""
    if not is_switched_off():
        count_drop(home, client if client.isalpha() else "unknown", reason)
