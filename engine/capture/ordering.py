"""Keeps live events in the order that they happened in, when the system's clock is set back."""

from __future__ import annotations

from hardwon.engine.base.events import Event, now
from hardwon.engine.store.store import Store

# Hooks that run at once finish in any order, and that is no jump.
_SLACK_MS = 2000
# Leaves room for the edits that are found in the working tree, just before their run.
_STEP_MS = 5
_DAY_MS = 86_400_000
# A clock that was years ahead and is right again must not date every later session.
_AHEAD = "SELECT at FROM events WHERE at > ?1 AND live AND (at < ?1 + ?2 OR session = ?3) ORDER BY at DESC LIMIT 1"


def keep_order(store: Store, event: Event) -> None:
    """Date `event` just after the latest that lies in the future, since that one has happened already."""
    with store.reading() as db:
        ahead = db.execute(_AHEAD, (max(now(), event.at) + _SLACK_MS, _DAY_MS, event.session or None)).get
    if ahead is not None:
        event.at = ahead + _STEP_MS
