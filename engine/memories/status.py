"""Reads how much is remembered, and whether capture is working."""

from datetime import datetime
from typing import Any

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import DAY, now
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.home import Home, is_switched_off
from hardwon.engine.memories.notes import count_candidates
from hardwon.engine.memories.records import CHAIN_STATUSES, DroppedCall, Status, to_datetime
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.privacy.pauses import pauses_of
from hardwon.engine.store.database import rows
from hardwon.engine.store.purge import is_purge_pending
from hardwon.engine.store.spool import read_drops, spooled_files
from hardwon.engine.store.store import Store

# For how long a dropped call counts as a problem.
DROP_DAYS = 7


def read_status(store: Store, caller: Caller) -> Status:
    try:
        seen = (
            caller.visible_events(store),
            caller.visible_chains(store),
            caller.visible_recalls(store),
            caller.visible_notes(store),
        )
        last_live = last_live_at(store, caller)
    except ConfigError:
        # An agent may then see nothing, and `stopped` says why.
        seen, last_live = ("0", "0", "0", "0"), None
    its_events, its_chains, its_recalls, its_notes = seen
    with store.reading() as db:
        events = rows(db, f"SELECT kind, count(*) FROM events WHERE {its_events} GROUP BY kind")
        counts = {"command": 0, "edit": 0} | dict(events)
        found = rows(db, f"SELECT status, count(*) FROM chains WHERE {its_chains} GROUP BY status")
        chains = dict.fromkeys(CHAIN_STATUSES, 0) | dict(found)
        recalls = db.execute(f"SELECT count(*) FROM recalls WHERE {its_recalls}").get
        notes = db.execute(f"SELECT count(*) FROM notes WHERE status = 'active' AND {its_notes}").get
    return Status(
        project=caller.project_name(store),
        root=caller.place.root,
        store_file=store.home.store_file,
        counts=counts | {"chain": sum(chains.values()), "recall": recalls, "note": notes},
        chains=chains,
        pending=count_candidates(store, caller),
        last_live_at=last_live,
        spooled=len(spooled_files(store.home)),
        drops=len(read_drops(store.home)),
        is_purge_pending=is_purge_pending(store),
        stopped=why_stopped(store, caller),
    )


def last_live_at(store: Store, caller: Caller) -> datetime | None:
    """Return when a hook last stored an event."""
    with store.reading() as db:
        at = db.execute(
            f"SELECT at FROM events WHERE {caller.visible_events(store)} AND live ORDER BY at DESC LIMIT 1"
        ).get
    return to_datetime(at) if at else None


def last_hook_event_at(store: Store, client: str) -> int | None:
    """Return when the hook of a client or a shell last stored an event, in any project. It gives no content."""
    with store.reading() as db:
        at: int | None = db.execute("SELECT max(at) FROM events WHERE live AND client = ?", (client,)).get
    return at


def last_live_by_client(store: Store, caller: Caller) -> dict[str, datetime]:
    """Return when each hook that has reported on the caller's project last did, the latest first."""
    with store.reading() as db:
        sql = "SELECT client, max(at) FROM events WHERE project = ? AND live GROUP BY 1 ORDER BY 2 DESC"
        return {client: to_datetime(at) for client, at in rows(db, sql, caller.project(store)) if at}


def why_stopped(store: Store, caller: Caller) -> str:
    """Return why nothing is captured or recalled in the caller's place, or "" if it is."""
    if is_switched_off():
        return "HARDWON_OFF is set."
    try:
        gate = Gate(store.home, caller.place)
    except ConfigError as error:
        return str(error)
    if scope := paused_for(store, caller):
        return f"Paused {'on this machine' if scope == 'machine' else 'in this project'}. `hardwon resume` restarts it."
    if gate.holds_forgotten_value:
        return "This folder's path or remote holds a forgotten value. Move it, or lift the rule."
    return "This folder is under privacy.exclude_dirs." if gate.is_place_denied else ""


def list_drops(home: Home) -> list[DroppedCall]:
    return [DroppedCall(to_datetime(at), client, reason) for at, client, reason in read_drops(home)]


def recent_drops(home: Home) -> list[DroppedCall]:
    since = to_datetime(now() - DROP_DAYS * DAY)
    return [drop for drop in list_drops(home) if drop.at >= since]


def paused_for(store: Store, caller: Caller) -> str | None:
    """Return `machine` or `project` while the caller's place is paused."""
    lasting = [pause for pause in pauses_of(store.home, caller.place) if pause["to"] is None]
    return min(map(_scope, lasting), default=None)


def _scope(pause: dict[str, Any]) -> str:
    return "machine" if pause["traits"] is None else "project"
