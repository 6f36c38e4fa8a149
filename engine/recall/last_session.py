"""Says, from its events, when a project's last session was and what it did."""

from __future__ import annotations

from hardwon.engine.history.shells import SHELLS
from hardwon.engine.quick import loads
from hardwon.engine.reads.sight import EVENT_IS_REJECTED
from hardwon.engine.recall.framing import clip, quotable
from hardwon.engine.shell.roles import CHECKS
from hardwon.engine.store.store import rows
from hardwon.engine.text import counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.engine.reads.sight import Sight

# Events have no index by session, so only this many of a project's newest are looked through.
_WINDOW = 3_000
_MOST_EVENTS = 600
_MOST_FILES = 3
_MOST_TRIES = 8
_MINUTE, _HOUR, _DAY = 60_000, 3_600_000, 86_400_000


class LastSession:
    """The agent's session that last edited a file or ran more than a look. False where there is none."""

    def __init__(self, sight: Sight, own: str) -> None:
        self._sight = sight
        self.session, self.started_at, self.ended_at = "", 0, 0
        self._branch = ""
        # Each is an event's number, id, kind, path and steps, newest first.
        self._events: list[tuple[int, str, str, str, str | None]] = []
        work = f"session NOT IN ('', ?) AND client NOT IN {SHELLS} AND (kind = 'edit' OR instr(detail, '\"steps\"'))"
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
        return f"(SELECT * FROM events WHERE {activity} ORDER BY at DESC LIMIT {_WINDOW}) AS events"

    def _read_events(self) -> None:
        db = self._sight.db
        sql = "SELECT started_at FROM sessions WHERE project = ? AND session = ?"
        # An import may meet a subagent's events before the session's first.
        start = min(db.execute(sql, (self._sight.project, self.session)).get or 0, self.ended_at)
        found = rows(
            db,
            "SELECT at, seq, id, kind, path, iif(kind = 'command' AND detail != '', detail ->> 'steps', NULL) "
            f"FROM {self._newest()} WHERE session = ? AND NOT {EVENT_IS_REJECTED} LIMIT {_MOST_EVENTS}",
            start - _DAY,
            self.session,
        )
        self.started_at, self._events = found[-1][0], [row[1:] for row in found]

    def _edits(self, quoted: list[str]) -> str:
        by_file: dict[str, list[tuple[int, str]]] = {}
        for seq, name, kind, path, _ in self._events:
            # What lies outside the project is the agent's scratch: a plan, or a script under /tmp.
            if kind == "edit" and not path.startswith(("/", "..", "~")):
                by_file.setdefault(path, []).append((seq, name))
        files = [path for path in by_file if not self._sight.gate.withholds(path, path)]
        files.sort(key=lambda path: -len(by_file[path]))
        named = [path for path in files[:_MOST_FILES] if self._may_quote(by_file[path][0][0])]
        quoted += [name for path in named for _, name in by_file[path]]
        names = ", ".join(self._quote(path if len(path) <= 60 else f"…{path[-57:]}", 90) for path in named)
        more = f" and {counted(len(files) - len(named), 'more file')}" if len(files) > len(named) else ""
        return f"edited {names}{more}" if named else ""

    def _last_run(self, quoted: list[str]) -> str:
        """Word its last check with an outcome; or, if it neither checked nor edited, the last thing that it ran."""
        edited_since, other, tries = False, "", _MOST_TRIES
        for seq, name, kind, path, steps in self._events:
            edited_since = edited_since or (kind == "edit" and not path.startswith(("/", "..", "~")))
            ran = loads(steps) if steps else []
            checks = [step for step in ran if step[1] in CHECKS and step[2] in ("passed", "failed")]
            if not (checks or (ran and not other and not edited_since)):
                continue
            if not self._may_quote(seq):
                if not (tries := tries - 1):
                    break
                continue
            quoted.append(name)
            if checks:
                *_, outcome, text = next((step for step in checks if step[2] == "failed"), checks[-1])
                return f"`{self._quote(text, 80)}` last {outcome}{', before its final edit' * edited_since}"
            other = f"last ran `{self._quote(ran[-1][-1], 80)}`"
        return "" if edited_since else other

    def _may_quote(self, seq: int) -> bool:
        return bool(
            self._sight.db.execute(f"SELECT 1 FROM events WHERE seq = ? AND +({self._sight.events()})", (seq,)).get
        )

    def _quote(self, text: str, size: int) -> str:
        return clip(quotable(text, self._sight.gate), size)


def ago(elapsed: int) -> str:
    for unit, noun, least in ((_DAY, "day", 2), (_HOUR, "hour", 1), (_MINUTE, "minute", 1)):
        if elapsed >= least * unit:
            return f"{counted(elapsed // unit, noun)} ago"
    return "just now"
