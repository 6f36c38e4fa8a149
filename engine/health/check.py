"""The result of looking at one part of Hardwon."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

State = Literal["ok", "warn", "fail"]
Fact = str | int | bool | datetime | None

# The gravest first.
STATES: tuple[State, ...] = ("fail", "warn", "ok")


@dataclass(frozen=True, slots=True)
class Finding:
    """One sentence about a part. Any that is not `ok` has a remedy."""

    state: State
    detail: str
    remedy: str = ""
    # Nothing is wrong, but the person has a step to take, such as approving a hook.
    is_waiting: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Check:
    name: str
    title: str
    findings: tuple[Finding, ...]
    facts: Mapping[str, Fact] = field(default_factory=dict)
    # Nothing is wrong, but the part is not in use, or could not be looked at.
    is_idle: bool = False

    @property
    def state(self) -> State:
        return min((finding.state for finding in self.findings), key=STATES.index)

    @property
    def step_to_take(self) -> str:
        """Return what it waits for the person to do. It is empty if nothing, or if something fails as well."""
        steps = (finding.remedy for finding in self.findings if finding.is_waiting)
        return "" if self.state == "fail" else next(steps, "")

    @property
    def awaits_approval(self) -> bool:
        return bool(self.step_to_take) and self.facts.get("trusted") is False

    @property
    def word(self) -> str:
        is_all_waiting = all(finding.is_waiting or finding.state == "ok" for finding in self.findings)
        if self.awaits_approval or (self.step_to_take and is_all_waiting):
            return "waiting"
        return "off" if self.is_idle and self.state == "ok" else self.state

    @property
    def is_absent(self) -> bool:
        """Whether it is about a program that this machine lacks, and that has left no trace."""
        return self.word == "off" and self.facts.get("installed") is False

    @property
    def last_event(self) -> datetime | None:
        at = self.facts.get("last_event")
        return at if isinstance(at, datetime) else None

    @property
    def detail(self) -> str:
        return " ".join(finding.detail for finding in self._gravest_first)

    @property
    def remedy(self) -> str:
        return " ".join(dict.fromkeys(finding.remedy for finding in self._gravest_first if finding.remedy))

    @property
    def _gravest_first(self) -> list[Finding]:
        return sorted(self.findings, key=lambda finding: STATES.index(finding.state))


def ok(detail: str, hint: str = "") -> Finding:
    return Finding("ok", detail, hint)


def warn(detail: str, remedy: str) -> Finding:
    return Finding("warn", detail, remedy)


def fail(detail: str, remedy: str) -> Finding:
    return Finding("fail", detail, remedy)


def finding_from_error(
    error: Exception | str, state: State = "fail", remedy: str = "Mend that, and check again."
) -> Finding:
    """An error's message ends in its remedy, where it has more than one sentence."""
    cause, stop, last = str(error).rpartition(". ")
    return Finding(state, f"{cause}.", last) if stop else Finding(state, last, remedy)
