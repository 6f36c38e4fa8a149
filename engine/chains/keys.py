"""The keyed hashes by which runs and errors are matched."""

from __future__ import annotations

from hardwon.engine.base.events import RunError
from hardwon.engine.base.hashing import digest
from hardwon.engine.git.place import Place
from hardwon.engine.shell.outcome import LOOKS_ONLY
from hardwon.engine.shell.reduce import Execution
from hardwon.engine.toolchains.model import Error


def execution_key(step: Execution, place: Place, key: bytes) -> str:
    return digest(place.relative(step.directory), step.identity, key=key)


def main_step(steps: list[Execution]) -> Execution:
    """Return the step that says where the line ran."""
    return next((step for step in reversed(steps) if step.role not in LOOKS_ONLY), steps[-1])


def hashed_error(error: Error, key: bytes) -> RunError:
    return RunError(
        key=digest("error", error.identity, key=key),
        outline=error.outline and digest("error", error.outline, key=key),
        rule=error.rule and digest("rule", error.rule, key=key),
        kind=error.kind,
        text=error.text,
        path=error.path,
        routine=error.routine,
        subjects=[name_hash(name, key) for name in error.subjects],
    )


def name_hash(name: str, key: bytes) -> str:
    return digest(name, key=key)[:7]
