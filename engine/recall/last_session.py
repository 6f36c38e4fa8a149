"""Chooses the session that a new one carries on from, and says from its events what it did."""

from __future__ import annotations

import json
import os

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.clock import DAY, format_elapsed
from hardwon.engine.base.text import counted
from hardwon.engine.projects.identity import find_worktree
from hardwon.engine.recall.framing import RecallLine, clip, redact_for_recall
from hardwon.engine.sessions.outline import (
    IS_PROJECT_EDIT,
    IS_RUN_OR_EDIT,
    SessionOutline,
    latest_sessions,
    outline_session,
)
from hardwon.engine.sessions.ownership import events_of
from hardwon.engine.store.database import rows

_MOST_FILES = 3
_MOST_COMMANDS = 50
_SHORT_FOLDER = 8


class PastSession:
    """What an agent may know of one session."""

    def __init__(self, visibility: AgentVisibility, outline: SessionOutline) -> None:
        self._visibility = visibility
        self.span, self.words, self.checks = outline
        self._events = events_of(self.span.id, visibility.events())
        self._edits = self._edited_files()
        self._run = self._last_check() or (None if self._edits else self._last_command())

    @property
    def has_worked(self) -> bool:
        """Whether it edited a file, made a plan, or ran more than git and a look."""
        return bool(self._edits or self._run or self.words.plan)

    def line(self, at: int, branch: str) -> RecallLine:
        """`branch` is the listener's."""
        text = f"Last session, {format_elapsed(at - self.span.ended_at)}"
        if self.span.branch:
            is_elsewhere = branch not in ("", self.span.branch)
            text += f" on {'another branch, ' if is_elsewhere else ''}{self._quote(self.span.branch, 50)}"
        parts = [part for part in (self._edits, self._run) if part is not None]
        if parts:
            text += f"{self._age_of_work(at)}: " + "; ".join(part.text for part in parts)
        # A forget of the session must find this line, even if it quotes nothing.
        latest = self._visibility.db.execute(f"SELECT id FROM {self._events} ORDER BY at DESC LIMIT 1").get
        return RecallLine(f"{text}.", [latest, *(memory for part in parts for memory in part.quoted)])

    def _age_of_work(self, at: int) -> str:
        """An old session that was reopened for a question has done nothing new."""
        sql = f"SELECT max(at) FROM {self._events} AND {IS_RUN_OR_EDIT}"
        worked_at = self._visibility.db.execute(sql).get
        return f", with work from {format_elapsed(at - worked_at)}" if self.span.ended_at - worked_at > DAY else ""

    def _edited_files(self) -> RecallLine | None:
        """Name the few files that it edited most often."""
        sql = f"SELECT path, group_concat(id, ' ') FROM {self._events} AND {IS_PROJECT_EDIT} GROUP BY path"
        files = rows(self._visibility.db, f"{sql} ORDER BY count(*) DESC, max(at) DESC")
        if not files:
            return None
        named = dict(files[:_MOST_FILES])
        folder = _shared_folder(list(named))
        text = "edited " + ", ".join(self._quote(path.removeprefix(folder), 90) for path in named)
        if folder:
            text += f" in {self._quote(folder, 90)}"
        if len(files) > len(named):
            text += f" and {counted(len(files) - len(named), 'more file')}"
        return RecallLine(text, " ".join(named.values()).split())

    def _last_check(self) -> RecallLine | None:
        """Tell of a failure, or else of its tests. A check from before the final edit says least."""
        if not self.checks:
            return None
        check = min(self.checks, key=lambda one: (one.was_edited_since, one.outcome != "failed", one.role != "test"))
        caveat = ", before its final edit" if check.was_edited_since else ""
        return RecallLine(f"`{self._quote(check.command, 80)}` last {check.outcome}{caveat}", [check.event])

    def _last_command(self) -> RecallLine | None:
        sql = f"SELECT id, detail ->> 'steps' FROM {self._events} AND kind = 'command' AND detail != ''"
        for event, steps in rows(self._visibility.db, f"{sql} ORDER BY at DESC LIMIT {_MOST_COMMANDS}"):
            for _, role, _, command in reversed(json.loads(steps or "[]")):
                if role != "vcs":
                    return RecallLine(f"last ran `{self._quote(command, 80)}`", [event])
        return None

    def _quote(self, text: str, size: int) -> str:
        return clip(redact_for_recall(text, self._visibility.gate), size)


def find_last_session(visibility: AgentVisibility, current_session: str, branch: str) -> PastSession | None:
    """Return the last session of this branch, else of this worktree, else of the project."""
    worktree = find_worktree(visibility.db, visibility.gate.place)[1]
    scopes: list[tuple[str | None, int]] = [(branch, 0)] if branch else []
    scopes += [(None, worktree), (None, 0)] if worktree else [(None, 0)]
    for on_branch, in_worktree in scopes:
        # One that only answered a question must not hide the work before it.
        asked = None
        for session in latest_sessions(visibility, branch=on_branch, worktree=in_worktree, excluding=current_session):
            if outline := outline_session(visibility, session):
                past = PastSession(visibility, outline)
                if past.has_worked:
                    return past
                asked = asked or (past if past.words.request else None)
        if asked:
            return asked
    return None


def _shared_folder(paths: list[str]) -> str:
    """Return the folder that several paths share, if naming it once saves room."""
    folder = os.path.commonpath(paths).replace(os.sep, "/") + "/" if len(paths) > 1 else ""
    return folder if len(folder) > _SHORT_FOLDER else ""
