"""Keeps what is being forgotten from coming back out of the files that still hold it."""

import os
from collections.abc import Iterator

from hardwon.engine.base.clock import HOUR
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.events import Event
from hardwon.engine.base.home import Home
from hardwon.engine.forget.plan import ForgetPlan
from hardwon.engine.forget.selectors import ByCondition, ByExpression
from hardwon.engine.git.place import locate, read_file
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.withheld_lines import WithheldLines
from hardwon.engine.worktree.observed import ObservedFiles
from hardwon.engine.worktree.reading import added_lines
from hardwon.engine.worktree.unobserved import COMMAND_SECONDS, uncommitted_lines, withhold_unstored

# Lines from further back have been committed or thrown away.
_RECENT_CHANGES = 2_000


def worktree_roots(db: Database) -> dict[int, str]:
    return dict(rows(db, "SELECT seq, root FROM worktrees"))


def withhold_erased_lines(home: Home, db: Database, plan: ForgetPlan, roots: dict[int, str]) -> None:
    """Call it after the erasure. A value needs none of this, since it has a rule; a match may be too short for one."""
    by_worktree: dict[int, list[Event]] = {}
    for event, _ in plan.events.values():
        by_worktree.setdefault(event.worktree, []).append(event)
    for worktree, events in by_worktree.items():
        if worktree not in roots:
            continue
        place = locate(roots[worktree])
        try:
            gate = Gate(home, place) if os.path.isdir(roots[worktree]) else None
        except ConfigError:
            gate = None  # Its policy may deny any of its files, so none is read.
        withheld = WithheldLines(home, place)
        if isinstance(plan.selector, ByExpression):
            texts = _texts(gate, events)
            withheld.add_files(((path, _matching_lines(plan.selector, text)) for path, text in texts), 0)
        elif isinstance(plan.selector, ByCondition):
            _withhold_changes(withheld, gate, db, events)


def _withhold_changes(withheld: WithheldLines, gate: Gate | None, db: Database, events: list[Event]) -> None:
    changes = [event for event in events if event.at and (event.changes or event.kind == "edit")]
    changes = sorted(changes, key=lambda event: event.at)[-_RECENT_CHANGES:]
    if not changes:
        return
    # An event is dated by its end.
    since = min(event.at - (event.duration_ms or 0) for event in changes) - HOUR
    withheld.add_files(((event.path, added_lines(event.body)) for event in changes if event.kind == "edit"), since)
    if gate is not None:
        # What a command wrote, and what an edit showed around its change, is known only from the files.
        observed = ObservedFiles(db, changes[0].project, changes[0].worktree, [])
        withhold_unstored(gate, observed, since, COMMAND_SECONDS, set())


def _texts(gate: Gate | None, events: list[Event]) -> Iterator[tuple[str, str]]:
    """Yield by path what was stored, and the files themselves, since a stored line may have been cut or redacted."""
    for event in events:
        is_diff = event.kind in ("edit", "patch")
        yield event.path, "\n".join(line[1:] for line in event.body.split("\n")) if is_diff else event.body
    if gate is not None:
        for path in {event.path for event in events if event.kind != "command"}:
            yield path, read_file(os.path.join(gate.place.root, path)) or ""
        for path, lines in uncommitted_lines(gate, 0, COMMAND_SECONDS):
            yield path, "\n".join(lines or ())


def _matching_lines(expression: ByExpression, text: str) -> Iterator[str]:
    done = 0
    for start, end in expression.find(text):
        if end > done:
            first = text.rfind("\n", 0, start) + 1
            done = line_end if (line_end := text.find("\n", end - 1)) >= 0 else len(text)
            yield from text[first:done].split("\n")
