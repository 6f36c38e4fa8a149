"""The keyed hashes by which runs, errors and edits are matched."""

from __future__ import annotations

import os

from hardwon.engine.base.calls import EditCall
from hardwon.engine.base.events import CHANGES, Event, RunError
from hardwon.engine.base.hashing import digest
from hardwon.engine.diffs.hunks import count, substance
from hardwon.engine.diffs.make import make_diff
from hardwon.engine.git.place import Place
from hardwon.engine.privacy.gate import MAX_SCANNED
from hardwon.engine.privacy.spans import drop_spans, has_span
from hardwon.engine.shell.reduce import Execution
from hardwon.engine.shell.roles import LOOKS_ONLY
from hardwon.engine.toolchains.model import Error

# An agent's plans and scratch files fix nothing.
_SCRATCH = ("/.claude/", "/tmp/", "/var/folders/")


def diff_of(call: EditCall) -> str:
    if call.before is None or call.after is None:
        return call.diff
    # A span can start and end outside the hunks, where only the whole text shows it.
    if call.diff and not (has_span(call.before) or has_span(call.after)):
        return call.diff
    return make_diff(drop_spans(call.before), drop_spans(call.after))


def describe_edit(event: Event, path: str, diff: str, key: bytes) -> None:
    """Fill in `event` for a change to `path`, which is relative to the root if it lies within it."""
    event.path, event.body = path, diff
    event.change.added, event.change.removed = count(diff)
    changed = substance(diff[:MAX_SCANNED])
    event.key = digest(path, *changed, key=key) if changed else ""
    is_scratch = os.path.isabs(path) and any(part in path for part in _SCRATCH)
    event.changes = 0 if is_scratch else CHANGES


def execution_key(step: Execution, place: Place, key: bytes) -> str:
    return digest(place.relative(step.directory), step.identity, key=key)


def main_step(steps: list[Execution]) -> Execution:
    """Return the step that says where the line ran."""
    return next((step for step in reversed(steps) if step.role not in LOOKS_ONLY), steps[-1])


def hashed_error(error: Error, key: bytes) -> RunError:
    hashed = RunError(
        key=digest("error", error.identity, key=key),
        outline=error.outline and digest("error", error.outline, key=key),
        rule=error.rule and digest("rule", error.rule, key=key),
        kind=error.kind,
        text=error.text,
        path=error.path,
        routine=error.routine,
        subjects=[name_hash(name, key) for name in error.subjects],
    )
    hashed.tool, hashed.files = error.tool, list(error.files)
    hashed.test_name, hashed.test_group = error.test_name, error.test_group
    return hashed


def name_hash(name: str, key: bytes) -> str:
    return digest(name, key=key)[:7]
