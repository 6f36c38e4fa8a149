"""Says, from its events, when a project's last session was and what it did."""

from __future__ import annotations

import json
import os
from typing import NamedTuple

from hardwon.engine.access.visibility import EVENT_IS_REJECTED, AgentVisibility
from hardwon.engine.base.clock import DAY, format_elapsed
from hardwon.engine.base.events import SHELLS
from hardwon.engine.base.text import counted
from hardwon.engine.recall.framing import RecallLine, clip, redact_for_recall
from hardwon.engine.shell.roles import CHECKS
from hardwon.engine.store.database import rows

# Events have no index by session, so only this many of a project's newest are looked through.
_WINDOW = 3_000
_MOST_EVENTS = 600
_MOST_FILES = 3
_MOST_TRIES = 8
_SHORT_FOLDER = 8
_NOT_A_CHECK = "other"
_RAN_SOMETHING = "detail != '' AND EXISTS (SELECT 1 FROM json_each(detail, '$.steps') WHERE value ->> 1 != 'vcs')"


class _Activity(NamedTuple):
    """A command or an edit."""

    at: int
    seq: int
    id: str
    kind: str
    path: str
    # A command's steps, as JSON.
    steps: str | None


class _LatestRun(NamedTuple):
    event: _Activity
    outcome: str
    command: str
    was_edited_since: bool


class LastSession:
    """The agent's session that last edited a file, or ran more than git and a look. False where there is none."""

    def __init__(self, visibility: AgentVisibility, current_session: str) -> None:
        self._visibility = visibility
        self.session, self.started_at, self.ended_at = "", 0, 0
        self._branch = ""
        # Newest first.
        self._events: list[_Activity] = []
        is_work = f"session NOT IN ('', ?) AND client NOT IN {SHELLS} AND (kind = 'edit' OR {_RAN_SOMETHING})"
        sql = f"SELECT seq, session, at, branch FROM {self._newest_events()} WHERE {is_work} LIMIT {_MOST_TRIES}"
        for seq, session, at, branch in rows(visibility.db, sql, 0, current_session):
            if self._may_quote(seq):
                self.session, self.ended_at, self._branch = session, at, branch
                self._events = self._read_events()
                self.started_at = self._events[-1].at
                break

    def __bool__(self) -> bool:
        return bool(self.session)

    def line(self, at: int) -> RecallLine:
        text = f"Last session, {format_elapsed(at - self.ended_at)}"
        if self._branch:
            text += f" on {self._quote(self._branch, 50)}"
        parts = [part for part in (self._edited_files(), self._last_run()) if part is not None]
        if parts:
            text += ": " + "; ".join(part.text for part in parts)
        return RecallLine(f"{text}.", [self._events[0].id, *(memory for part in parts for memory in part.quoted)])

    def _newest_events(self) -> str:
        """Return SQL for the project's latest commands and edits since a time, which is its one parameter."""
        is_activity = f"project = {self._visibility.project:d} AND kind IN ('command', 'edit') AND at >= ?"
        # An edit outside the project is the agent's scratch: a plan, or a script under /tmp.
        is_scratch = "kind = 'edit' AND (path LIKE '/%' OR path LIKE '_:%')"
        select = "SELECT seq, id, at, kind, client, session, branch, path, detail FROM events"
        return f"({select} WHERE {is_activity} AND NOT ({is_scratch}) ORDER BY at DESC LIMIT {_WINDOW}) AS events"

    def _read_events(self) -> list[_Activity]:
        db = self._visibility.db
        sql = "SELECT started_at FROM sessions WHERE project = ? AND session = ?"
        started_at = db.execute(sql, (self._visibility.project, self.session)).get or 0
        # An import may meet a subagent's events before the session's first.
        since = min(started_at, self.ended_at) - DAY
        sql = (
            "SELECT at, seq, id, kind, path, iif(kind = 'command' AND detail != '', detail ->> 'steps', NULL) "
            f"FROM {self._newest_events()} WHERE session = ? AND NOT {EVENT_IS_REJECTED} LIMIT {_MOST_EVENTS}"
        )
        return [_Activity(*row) for row in rows(db, sql, since, self.session)]

    def _edited_files(self) -> RecallLine | None:
        """Name the few files that it edited most often."""
        gate = self._visibility.gate
        edits_by_file: dict[str, list[_Activity]] = {}
        for event in self._events:
            if event.kind == "edit":
                edits_by_file.setdefault(event.path, []).append(event)
        files = sorted(edits_by_file, key=lambda path: -len(edits_by_file[path]))
        if gate.policy.withholds_anything:
            files = [path for path in files if not gate.withholds(path, path)]
        named = [path for path in files[:_MOST_FILES] if self._may_quote(edits_by_file[path][0].seq)]
        if not named:
            return None
        folder = _shared_folder(named)
        text = "edited " + ", ".join(self._quote(path.removeprefix(folder), 90) for path in named)
        if folder:
            text += f" in {self._quote(folder, 90)}"
        if len(files) > len(named):
            text += f" and {counted(len(files) - len(named), 'more file')}"
        return RecallLine(text, [edit.id for path in named for edit in edits_by_file[path]])

    def _last_run(self) -> RecallLine | None:
        """Tell of its last test, lint or build: a failure, or else the test. Failing those, of its last command."""
        latest = self._latest_runs()
        checks = [latest[role] for role in CHECKS if role in latest]
        # A check from before the final edit says least.
        checks.sort(key=lambda run: (run.was_edited_since, run.outcome != "failed"))
        for run in checks:
            if self._may_quote(run.event.seq):
                caveat = ", before its final edit" if run.was_edited_since else ""
                return RecallLine(f"`{self._quote(run.command, 80)}` last {run.outcome}{caveat}", [run.event.id])
        other = latest.get(_NOT_A_CHECK)
        has_edits = any(event.kind == "edit" for event in self._events)
        if other is None or has_edits or not self._may_quote(other.event.seq):
            return None
        return RecallLine(f"last ran `{self._quote(other.command, 80)}`", [other.event.id])

    def _latest_runs(self) -> dict[str, _LatestRun]:
        """Return the latest run of each kind of check whose outcome is known, and the latest of anything else."""
        latest: dict[str, _LatestRun] = {}
        was_edited_since = False
        for event in self._events:
            was_edited_since = was_edited_since or event.kind == "edit"
            for _, role, outcome, command, *_ in reversed(json.loads(event.steps or "[]")):
                if role != "vcs":
                    is_check = role in CHECKS and outcome in ("passed", "failed")
                    run = _LatestRun(event, outcome, command, was_edited_since)
                    latest.setdefault(role if is_check else _NOT_A_CHECK, run)
        return latest

    def _may_quote(self, seq: int) -> bool:
        sql = f"SELECT 1 FROM events WHERE seq = ? AND +({self._visibility.events()})"
        return bool(rows(self._visibility.db, sql, seq))

    def _quote(self, text: str, size: int) -> str:
        return clip(redact_for_recall(text, self._visibility.gate), size)


def _shared_folder(paths: list[str]) -> str:
    """Return the folder that several paths share, if naming it once saves room."""
    folder = os.path.commonpath(paths).replace(os.sep, "/") + "/" if len(paths) > 1 else ""
    return folder if len(folder) > _SHORT_FOLDER else ""
