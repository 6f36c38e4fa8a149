"""Says, from its events, when a project's last session was and what it did."""

from __future__ import annotations

import json
import os

from hardwon.engine.access.visibility import EVENT_IS_REJECTED, Sight
from hardwon.engine.base.durations import DAY, HOUR, MINUTE
from hardwon.engine.base.shells import SHELLS
from hardwon.engine.base.text import counted
from hardwon.engine.recall.framing import clip, quotable
from hardwon.engine.shell.roles import CHECKS
from hardwon.engine.store.database import rows

# Events have no index by session, so only this many of a project's newest are looked through.
_WINDOW = 3_000
_MOST_EVENTS = 600
_MOST_FILES = 3
_MOST_TRIES = 8
_SHORT_FOLDER = 8
_RAN_SOMETHING = "detail != '' AND EXISTS (SELECT 1 FROM json_each(detail, '$.steps') WHERE value ->> 1 != 'vcs')"


class LastSession:
    """The agent's session that last edited a file, or ran more than git and a look. False where there is none."""

    def __init__(self, sight: Sight, own: str) -> None:
        self._sight = sight
        self.session, self.started_at, self.ended_at = "", 0, 0
        self._branch = ""
        # Each is an event's number, id, kind, path and steps, newest first.
        self._events: list[tuple[int, str, str, str, str | None]] = []
        work = f"session NOT IN ('', ?) AND client NOT IN {SHELLS} AND (kind = 'edit' OR {_RAN_SOMETHING})"
        sql = f"SELECT seq, session, at, branch FROM {self._newest()} WHERE {work} LIMIT {_MOST_TRIES}"
        for seq, session, at, branch in rows(sight.db, sql, 0, own):
            if self._may_quote(seq):
                self.session, self.ended_at, self._branch = session, at, branch
                self._read_events()
                break

    def __bool__(self) -> bool:
        return bool(self.session)

    def line(self, at: int) -> tuple[str, list[str]]:
        """Return the line, and the ids of the events that it quotes."""
        quoted = [self._events[0][1]]
        did = [part for part in (self._edits(quoted), self._last_run(quoted)) if part]
        where = f" on {self._quote(self._branch, 50)}" if self._branch else ""
        return f"Last session, {ago(at - self.ended_at)}{where}{': ' * bool(did)}{'; '.join(did)}.", quoted

    def _newest(self) -> str:
        activity = f"project = {self._sight.project:d} AND kind IN ('command', 'edit') AND at >= ?"
        # An edit outside the project is the agent's scratch: a plan, or a script under /tmp.
        inside = "NOT (kind = 'edit' AND (path LIKE '/%' OR path LIKE '_:%'))"
        columns = "seq, id, at, kind, client, session, branch, path, detail"
        return (
            f"(SELECT {columns} FROM events WHERE {activity} AND {inside} ORDER BY at DESC LIMIT {_WINDOW}) AS events"
        )

    def _read_events(self) -> None:
        db = self._sight.db
        sql = "SELECT started_at FROM sessions WHERE project = ? AND session = ?"
        # An import may meet a subagent's events before the session's first.
        start = min(db.execute(sql, (self._sight.project, self.session)).get or 0, self.ended_at)
        found = rows(
            db,
            "SELECT at, seq, id, kind, path, iif(kind = 'command' AND detail != '', detail ->> 'steps', NULL) "
            f"FROM {self._newest()} WHERE session = ? AND NOT {EVENT_IS_REJECTED} LIMIT {_MOST_EVENTS}",
            start - DAY,
            self.session,
        )
        self.started_at, self._events = found[-1][0], [row[1:] for row in found]

    def _edits(self, quoted: list[str]) -> str:
        by_file: dict[str, list[tuple[int, str]]] = {}
        for seq, name, kind, path, _ in self._events:
            if kind == "edit":
                by_file.setdefault(path, []).append((seq, name))
        gate = self._sight.gate
        files = [path for path in by_file if not (gate.policy.withholds_anything and gate.withholds(path, path))]
        files.sort(key=lambda path: -len(by_file[path]))
        named = [path for path in files[:_MOST_FILES] if self._may_quote(by_file[path][0][0])]
        quoted += [name for path in named for _, name in by_file[path]]
        shared = os.path.commonpath(named).replace(os.sep, "/") + "/" if named[1:] else ""
        shared = shared if len(shared) > _SHORT_FOLDER else ""
        names = ", ".join(self._quote(path.removeprefix(shared), 90) for path in named)
        within = f" in {self._quote(shared, 90)}" if shared else ""
        more = f" and {counted(len(files) - len(named), 'more file')}" if len(files) > len(named) else ""
        return f"edited {names}{within}{more}" if named else ""

    def _last_run(self, quoted: list[str]) -> str:
        """Word one of its last test, lint and build: a failure, or else the test. Failing those, its last command."""
        # By role: the event's number and id, the step's outcome and text, and whether an edit came later.
        latest: dict[str, tuple[int, str, str, str, bool]] = {}
        is_edited = False
        for seq, name, kind, _, steps in self._events:
            is_edited = is_edited or kind == "edit"
            for _, role, outcome, text in reversed(json.loads(steps)) if steps else ():
                is_check = role in CHECKS and outcome in ("passed", "failed")
                if role != "vcs":
                    latest.setdefault(role if is_check else "", (seq, name, outcome, text, is_edited))
        # A check from before the final edit says least.
        roles = sorted(filter(latest.get, CHECKS), key=lambda role: (latest[role][4], latest[role][2] != "failed"))
        for role in [*roles, *[""] * ("" in latest and not is_edited)]:
            seq, name, outcome, text, is_old = latest[role]
            if self._may_quote(seq):
                quoted.append(name)
                line = f"`{self._quote(text, 80)}`"
                return f"{line} last {outcome}{', before its final edit' * is_old}" if role else f"last ran {line}"
        return ""

    def _may_quote(self, seq: int) -> bool:
        return bool(
            self._sight.db.execute(f"SELECT 1 FROM events WHERE seq = ? AND +({self._sight.events()})", (seq,)).get
        )

    def _quote(self, text: str, size: int) -> str:
        return clip(quotable(text, self._sight.gate), size)


def ago(elapsed: int) -> str:
    for unit, noun, least in ((DAY, "day", 2), (HOUR, "hour", 1), (MINUTE, "minute", 1)):
        if elapsed >= least * unit:
            return f"{counted(elapsed // unit, noun)} ago"
    return "just now"
