"""What recent commands show without any slip: the usual way to test, lint, build and run, and the rules that fail."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from typing import NamedTuple

from hardwon.engine.base.hashing import digest
from hardwon.engine.base.patterns import pattern
from hardwon.engine.recipes.cookbook import RECENT_COMMANDS
from hardwon.engine.recipes.safety import may_suggest
from hardwon.engine.shell.checks import read_check
from hardwon.engine.shell.roles import CHECKS
from hardwon.engine.store.database import Database, rows

PURPOSES = (*CHECKS, "run")
_STARTS_THE_PROJECT = pattern(
    r"(?:\S+=\S+ )*\w+ (?:--filter \S+ )?(?:run )?(?:dev|start|serve)(?::\w+)?$|(?:go|cargo) run(?: \.\S*)?$"
)
_MOST_READ = 60
_FEWEST_FAILING_SESSIONS = 3
_RULE_NAME = pattern(r"[\w@/.-]{2,40}(?= )")


class Habit(NamedTuple):
    id: str
    purpose: str
    command: str
    directory: str
    # The package of a monorepo that it is for, or its directory.
    part: str
    sessions: int
    last_passed: int
    event: str
    is_rejected: bool


class FailingRule(NamedTuple):
    name: str
    sessions: int
    event: str


def _recent(project: int, visible: str, condition: str, columns: str) -> str:
    latest = (
        f"SELECT seq FROM events INDEXED BY activity WHERE project = {project:d} AND kind IN ('command', 'edit') "
        f"ORDER BY at DESC LIMIT {RECENT_COMMANDS}"
    )
    return f"SELECT {columns} FROM events WHERE seq IN ({latest}) AND {condition} AND +({visible}) ORDER BY at DESC"


def usual_commands(db: Database, key: bytes, project: int, visible: str) -> list[Habit]:
    """Return, for each purpose and part of the project, the whole run that passed in the most sessions."""
    sessions: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    latest: dict[tuple[str, str, str], tuple[int, str]] = {}
    sql = _recent(
        project, visible, "+kind = 'command' AND detail != ''", "id, at, session, path, detail ->> 'steps', command"
    )
    for event, at, session, directory, steps, line in rows(db, sql):
        for _, role, outcome, text in json.loads(steps or "[]"):
            # A server has no outcome while it runs, and a step before a `cd` ran somewhere else.
            has_worked = outcome == "passed" or (role == "run" and outcome != "failed")
            if role in PURPOSES and has_worked and "cd " not in line.partition(text)[2]:
                sessions[role, directory, text].add(session)
                latest.setdefault((role, directory, text), (at, event))
    rejected = {memory for (memory,) in rows(db, "SELECT memory FROM rejections WHERE event = 0")}
    best: dict[tuple[str, str, str], Habit] = {}
    for found in sorted(sessions, key=lambda found: -len(sessions[found]))[:_MOST_READ]:
        role, directory, text = found
        if (part := _part_covered(role, directory, text)) is not None:
            own_id = digest("habit", str(project), directory, text, key=key)
            habit = Habit(own_id, role, text, directory, part, len(sessions[found]), *latest[found], own_id in rejected)
            # One that was rejected leaves its place to the next.
            best.setdefault((role, part, own_id if habit.is_rejected else ""), habit)
    # The same command in a subfolder is only one that was run from there.
    at_root = {habit.command for habit in best.values() if not habit.directory}
    habits = [habit for habit in best.values() if not (habit.directory and habit.command in at_root)]
    return sorted(habits, key=lambda habit: (habit.part != "", PURPOSES.index(habit.purpose), -habit.sessions))


def _part_covered(role: str, directory: str, text: str) -> str | None:
    """Return None for a command that picks out some tests or files, or that may not be suggested."""
    if os.path.isabs(directory) or not may_suggest(text):
        return None
    if role == "run":
        return directory if _STARTS_THE_PROJECT.match(text) else None
    check = read_check(text, directory)
    packages = {value.removeprefix("workspace ") for value in check.narrowing if value.startswith("workspace ")}
    has_folders_only = all(target in (directory, "src", "tests", "test") for target in check.targets)
    if check.name_filters or check.mends or len(check.narrowing) > len(packages) or not has_folders_only:
        return None
    return " ".join(sorted(packages)) or check.directory


def failing_rules(db: Database, project: int, visible: str) -> list[FailingRule]:
    """Return the lint rules that the most sessions broke, apart from slips such as an unused name."""
    sessions: dict[str, set[str]] = defaultdict(set)
    latest: dict[str, str] = {}
    sql = _recent(project, visible, "outcome = 'failed' AND detail != ''", "id, session, detail ->> 'errors'")
    for event, session, errors in rows(db, sql):
        for error in json.loads(errors or "[]"):
            name = _RULE_NAME.match(error["text"].removeprefix(f"{error['path']}: "))
            if name and error["rule"] and not error["routine"]:
                sessions[name[0]].add(session)
                latest.setdefault(name[0], event)
    rules = [FailingRule(name, len(found), latest[name]) for name, found in sessions.items()]
    return sorted(
        (rule for rule in rules if rule.sessions >= _FEWEST_FAILING_SESSIONS), key=lambda rule: -rule.sessions
    )
