"""Adds to a plan the events that a selector picks, and the snapshots and chains that rest on them."""

from hardwon.engine.base.json_text import to_json
from hardwon.engine.forget.changes import Plan
from hardwon.engine.forget.selectors import Chosen, Value
from hardwon.engine.store.chain_format import chain_from_json
from hardwon.engine.store.database import AMONG, Database, rows
from hardwon.engine.store.events import load_events

_TEXT = "concat_ws(char(10), path, commit_hash, headline, command, body, detail, branch, session, agent, call_id)"


def plan_events(db: Database, plan: Plan, earlier: Plan | None) -> None:
    selector, condition = plan.selector, f"({plan.selector.condition})"
    if earlier is not None:
        known = ",".join(map(str, earlier.events))
        condition += f" AND (seq > {earlier.scanned_to:d} OR seq IN ({known}) OR instr(detail, 'in the background'))"
    text = "''" if isinstance(selector, Chosen) else _TEXT
    may_hold = selector.may_hold
    seqs = [seq for seq, raw in db.execute(f"SELECT seq, {text} FROM events WHERE {condition}") if may_hold(raw)]
    for start in range(0, len(seqs), 1000):
        for event in load_events(db, seqs[start : start + 1000]):
            if (new := None if event.id in plan.buried else selector.judge(event)) is not event:
                plan.events[event.seq] = (event, new)
    # Comparing with one of these would find the erased changes again.
    plan.trees = {event.worktree for event, _ in plan.events.values() if event.kind in ("command", "edit")}


def plan_chains(db: Database, plan: Plan) -> None:
    """Take every chain that rests on a changed event, and those that share a run with one of them."""
    projects = to_json(list({event.project for event, _ in plan.events.values()}))
    unlisted = rows(db, f"SELECT state FROM chains WHERE status IS NULL AND project {AMONG}", projects)
    for chain in (chain_from_json(state) for (state,) in unlisted):
        if any(seq in plan.events for mark in chain.marks for seq in (mark.seq, *mark.attempts)):
            plan.chains[chain.id] = chain
    if isinstance(plan.selector, Value):
        # A chain also notes who undid part of a fix, and where, without resting on that event.
        holding = [state for (state,) in db.execute("SELECT state FROM chains") if plan.selector.may_hold(state)]
        plan.chains |= {chain.id: chain for chain in map(chain_from_json, filter(plan.selector.find, holding))}
    seqs = set(plan.events) | {mark.seq for chain in plan.chains.values() for mark in chain.marks}
    while seqs:
        linked = f"SELECT id, state FROM chains WHERE id IN (SELECT chain FROM chain_events WHERE event {AMONG})"
        fresh = [
            chain_from_json(state) for found, state in rows(db, linked, to_json(list(seqs))) if found not in plan.chains
        ]
        plan.chains |= {chain.id: chain for chain in fresh}
        seqs = {mark.seq for chain in fresh for mark in chain.marks}
