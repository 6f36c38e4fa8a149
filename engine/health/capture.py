"""What shows that capture works, and what it has lost or put off."""

import json
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import HOUR
from hardwon.engine.base.home import Home
from hardwon.engine.base.text import counted
from hardwon.engine.clients.daemons import is_daemon_off
from hardwon.engine.health.check import Check, Finding, fail, ok, warn
from hardwon.engine.memories.records import DroppedCall, to_datetime
from hardwon.engine.memories.status import DROP_DAYS, last_hook_event_at, recent_drops
from hardwon.engine.store.git_hook_runs import last_git_hook_run
from hardwon.engine.store.spool import MAX_SPOOLED, spooled_files
from hardwon.engine.store.store import Store

# An import may bring the last call of a session that ended before its hook could run.
_SLACK_MS = HOUR
_LOOKED_AT = 2_000
_REMEDIES = {
    "configuration": "Mend the configuration; the policy check names the fault.",
    "store": "See the store and disk checks.",
    "deadline": "The machine was too busy, or the disk too slow.",
    "unexpected": "That is a fault in Hardwon. Upgrade it, or report it.",
    "payload": "If it goes on, upgrade Hardwon: a client may have changed its format.",
}
_RECOVERY = "`hardwon sync` brings back what an agent's transcript holds."
_FIRST_EVENTS = {
    "client": "Start a new session, and have it run a command.",
    "shell": "Open a new shell, and run a command.",
    "git": "Make a commit.",
}


@dataclass(frozen=True, slots=True)
class HookActivity:
    """What one client, shell or set of git hooks has sent."""

    last_at: datetime | None
    drops: list[DroppedCall]
    backlog: int
    # Its transcripts hold later calls than any that its hook reported.
    has_missed: bool
    # Its daemon gives HARDWON_OFF to every session.
    is_daemon_off: bool = False


class CaptureHealth:
    """`store` is None if it cannot be read. `is_on` says that a call made here now would be kept."""

    def __init__(self, home: Home, store: Store | None, caller: Caller, *, is_on: bool) -> None:
        self.is_on = is_on
        self._home, self._store, self._caller = home, store, caller
        self._drops = recent_drops(home)
        self._backlog = Counter(map(_client_of, spooled_files(home)))

    def activity(self, name: str) -> HookActivity:
        store, has_missed = self._store, False
        if name == "git":
            at = last_git_hook_run(self._home, self._caller.place.repository)
        elif store and (at := last_hook_event_at(store, name)):
            has_missed = self._has_missed(store, name, at)
        else:
            at = None
        drops = [drop for drop in self._drops if drop.client == name]
        return HookActivity(
            to_datetime(at) if at else None, drops, self._backlog[name], has_missed, is_daemon_off(self._home, name)
        )

    def _has_missed(self, store: Store, client: str, since: int) -> bool:
        latest = (
            "SELECT client, kind, live, detail FROM events WHERE project = ? AND at > ? "
            f"ORDER BY at DESC LIMIT {_LOOKED_AT}"
        )
        sql = (
            f"SELECT 1 FROM ({latest}) WHERE client = ? AND kind = 'command' AND NOT live "
            "AND nullif(detail, '') ->> 'carried' IS NULL LIMIT 1"
        )
        with store.reading() as db:
            return bool(db.execute(sql, (self._caller.project(store), since + _SLACK_MS, client)).get)

    def check_drops(self) -> Check:
        found = judge_drops(self._drops) or [ok(f"No call was dropped in the last {DROP_DAYS} days.")]
        return Check("drops", "Dropped calls", tuple(found), {"drops": len(self._drops)})

    def check_backlog(self) -> Check:
        count = self._backlog.total()
        found = judge_backlog(count) or [ok("No call is waiting for the store.")]
        if count >= MAX_SPOOLED:
            found.append(fail("There is room for no more.", found[0].remedy))
        return Check("backlog", "Backlog", tuple(found), {"backlog": count})


def judge_drops(drops: list[DroppedCall]) -> list[Finding]:
    if not drops:
        return []
    last = drops[-1]
    advice = next((f"{remedy} " for clue, remedy in _REMEDIES.items() if clue in last.reason), "")
    detail = f"{counted(len(drops), 'call')} dropped in {DROP_DAYS} days; the last, from {last.client}: {last.reason}."
    return [warn(detail, advice + _RECOVERY)]


def judge_backlog(count: int) -> list[Finding]:
    remedy = "Run `hardwon status` to store them. If they stay, see the store check."
    return [warn(f"{counted(count, 'call')} waiting for the store.", remedy)] if count else []


def _client_of(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return str(json.load(file)["events"][0]["client"])
    except (OSError, ValueError, LookupError, TypeError):
        return ""


def judge_hook_activity(kind: str, activity: HookActivity, capture: CaptureHealth) -> list[Finding]:
    """Files can only show that a hook should run. "Working" takes an event, and nothing amiss since."""
    if not capture.is_on:
        return [ok("Registered.")]
    if activity.last_at is None:
        return [Finding("warn", "Registered, but no event has arrived yet.", _FIRST_EVENTS[kind], is_waiting=True)]
    if activity.has_missed:
        return [warn("Registered, but its hook did not report its latest commands.", _FIRST_EVENTS[kind])]
    is_amiss = activity.backlog or (activity.drops and activity.drops[-1].at > activity.last_at)
    return [] if is_amiss else [ok("Working.")]
