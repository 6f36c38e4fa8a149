"""Judges whether a hook that should run is in fact reporting."""

from hardwon.engine.health.capture import Capture, Traffic
from hardwon.engine.health.check import Finding, ok, warn

_FIRST_EVENTS = {
    "client": "Start a new session, and have it run a command.",
    "shell": "Open a new shell, and run a command.",
    "git": "Make a commit.",
}


def judge_standing(kind: str, traffic: Traffic, capture: Capture) -> list[Finding]:
    """Files can only show that a hook should run. "Working" takes an event, and nothing amiss since."""
    if not capture.is_on:
        return [ok("Registered.")]
    if traffic.last_at is None:
        return [warn("Registered, but no event has arrived yet.", _FIRST_EVENTS[kind])]
    if traffic.has_missed:
        return [warn("Registered, but its hook did not report its latest commands.", _FIRST_EVENTS[kind])]
    is_amiss = traffic.backlog or (traffic.drops and traffic.drops[-1].at > traffic.last_at)
    return [] if is_amiss else [ok("Working.")]
