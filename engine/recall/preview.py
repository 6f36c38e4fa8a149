"""The brief that the next session will get, for the person or an agent who asks."""

from __future__ import annotations

from contextlib import suppress

from hardwon.engine.access.caller import Caller
from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.clock import now
from hardwon.engine.base.errors import StoreError
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.projects.identity import find_project
from hardwon.engine.recall.brief import compose_brief
from hardwon.engine.recall.framing import (
    MAX_BRIEF,
)
from hardwon.engine.recipes.evidence import learn_recipes
from hardwon.engine.store.store import Store


def session_brief(store: Store, caller: Caller, size: int = MAX_BRIEF) -> str:
    """Return the brief that the next session at the caller's place will get, or "". It enters no ledger."""
    gate = Gate(store.home, caller.place)
    if gate.is_off:
        return ""
    with suppress(StoreError):
        learn_recipes(store)
    with store.reading() as db:
        visibility = AgentVisibility(db, gate, find_project(store, caller.place))
        message = compose_brief(visibility, "", now(), caller.place.branch, size)
    return message.text if message else ""
