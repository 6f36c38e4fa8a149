"""What `hardwon setup` can connect."""

from collections.abc import Callable
from dataclasses import dataclass

from hardwon.hooks.setup import claude
from hardwon.hooks.setup.plan import Plan


@dataclass(frozen=True, slots=True)
class Target:
    title: str
    is_installed: Callable[[], bool]
    # Takes whether to undo, and the project's folder, or None for the person's own settings.
    plan: Callable[[bool, str | None], Plan]
    # What is left for the person to do once the plan is applied.
    next_step: str


TARGETS = {
    "claude": Target("Claude Code", claude.is_installed, claude.plan_claude, "Start a new session to use it."),
}
