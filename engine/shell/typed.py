"""A command that the person typed, and how it ended. A prompt sees statuses, and never output.

PowerShell keeps no status for the earlier programs of a pipe, so `pytest | tail` is `unknown` there.
"""

from __future__ import annotations

from collections.abc import Callable

from hardwon.engine.base.calls import Origin, ShellCall
from hardwon.engine.shell.outcome import Outcome, decide_outcome
from hardwon.engine.shell.parse import TooTangledError, parse_line
from hardwon.engine.shell.reduce import Execution
from hardwon.engine.shell.roles import LOOKS_ONLY
from hardwon.engine.toolchains.model import Reading

# Ctrl-C; a reader that left, as `head` does; Ctrl-Z on macOS and on Linux; Ctrl-C on Windows.
_CUT_SHORT = (130, 141, 146, 148, -1073741510)


class TypedCall(ShellCall):
    def __init__(
        self, origin: Origin, command: str, status: int, stages: list[int], duration_ms: int | None, at_terminal: bool
    ) -> None:
        remark = "interrupted" if status in _CUT_SHORT else ""
        super().__init__(origin, command, status, duration_ms=duration_ms, remark=remark)
        # The status of each program in the last pipeline that ran.
        self.stages = stages
        self.at_terminal = at_terminal


def decide_typed_outcome(call: TypedCall, steps: list[Execution], read: Callable[[bool], Reading]) -> Outcome:
    """Decide by statuses alone. The lack of output says nothing here, as it would of an agent's call."""
    unhidden = ["unknown" if step.hidden else "passed" for step in steps]
    own = _status_behind_filters(call, steps[-1])
    if (call.status if own is None else own) in _CUT_SHORT:
        return Outcome("unknown", None, ["unknown"] * len(steps))
    if own is not None:
        result = "failed" if own else "passed"
        return Outcome(result, "exit", [*unhidden[:-1], result], len(steps) - 1 if own else None)
    outcome = decide_outcome(steps, call.status, "", read, benign=False)
    if outcome.basis == "output":
        return Outcome("unknown", None, unhidden)
    if outcome.outcome == "failed" and all(step.hidden for step in steps[:-1]):
        # Only the last step of `a; b` gives the line its status.
        return Outcome("failed", "exit", [*unhidden[:-1], "failed"], len(steps) - 1)
    if outcome.outcome == "passed":
        outcome.steps = unhidden
    return outcome


def _status_behind_filters(call: TypedCall, step: Execution) -> int | None:
    """Return what `pytest` itself returned, where the line ends in `pytest | tail`."""
    if not step.filters or step.role in LOOKS_ONLY:
        return None
    try:
        last = parse_line(call.command)[-1]
    except TooTangledError:
        return None
    words = [command.words for command in last.commands]
    ran = last.then != "&" and len(words) == len(call.stages)
    behind = -len(step.filters) - 1
    return call.stages[behind] if ran and words[behind:] == [step.words, *step.filters] else None
