"""What `setup` and `doctor` ask of anything that can be connected."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from hardwon.hooks.setup.plan import Plan


@dataclass(frozen=True, slots=True)
class Problem:
    detail: str
    remedy: str
    # Whether nothing is captured until it is fixed.
    is_fatal: bool = False
    # Nothing is broken: the client waits for the person's approval.
    is_waiting: bool = False


@dataclass(frozen=True, slots=True)
class Connection:
    """How a target's files stand. Only an event shows that it works."""

    is_registered: bool
    # None where the program asks for no trust.
    is_trusted: bool | None = None
    problems: tuple[Problem, ...] = ()


@dataclass(frozen=True, slots=True)
class Target:
    title: str
    # A `server` is a client that gets only the MCP server.
    kind: Literal["client", "server", "shell", "git"]
    is_installed: Callable[[], bool]
    # Takes whether to undo, and the project's folder, or None for the person's own settings.
    plan: Callable[[bool, str | None], Plan]
    # Takes a project's folder, and writes nothing. Raises `HardwonError` for a file that cannot be read.
    connection: Callable[[str], Connection]
    # What is left for the person to do once the plan is applied.
    next_step: str
    # Whether it can be connected for one project alone.
    has_project: bool = True
