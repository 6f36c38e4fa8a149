"""Works out what a forget would do, one kind of memory after another."""

from functools import partial

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.json_text import to_json
from hardwon.engine.forget.changes import Plan as Plan
from hardwon.engine.forget.plan_events import plan_chains, plan_events
from hardwon.engine.forget.plan_notes import plan_notes, plan_work
from hardwon.engine.forget.selectors import Scrub, Selector
from hardwon.engine.privacy.masking import rewrite_within_frame
from hardwon.engine.recall.framing import TRIED
from hardwon.engine.recall.ledger import recalls_quoting
from hardwon.engine.store.database import AMONG, Database, rows
from hardwon.engine.store.events import newest_event_seq
from hardwon.engine.store.store import Store
from hardwon.engine.store.tombstones import stored_but_forgotten


def make_plan(store: Store, caller: Caller, selector: Selector, *, earlier: Plan | None = None) -> Plan:
    """With `earlier`, look again only at the events that it took, and at those that are new or completed."""
    caller.require_person("forget")
    plan = Plan(selector)
    with store.reading() as db:
        selector.refresh(db)
        plan.scanned_to = newest_event_seq(db)
        if isinstance(selector, Scrub):
            plan.buried = stored_but_forgotten(db)
        plan_events(db, plan, earlier)
        plan_chains(db, plan)
        plan_notes(db, plan)
        plan_work(db, plan)
        _plan_recalls(db, plan)
        _plan_names(db, plan)
    return plan


def _plan_recalls(db: Database, plan: Plan) -> None:
    """A recall quotes its chain, and the attempts of any other chain with the same error."""
    selector, erased = plan.selector, plan.erased_events
    losing = [c for c in plan.chains.values() if any(s in erased for m in c.marks for s in (m.seq, *m.attempts))]
    if isinstance(selector, Scrub):
        losing = list(plan.chains.values())  # The gate may have withheld a whole diff, which no rewriting finds.
    keys = to_json([error.key for chain in losing for error in chain.errors])
    kin = rows(db, f"SELECT chain FROM chain_keys WHERE key {AMONG}", keys) if losing else []
    quoted, attempted = {chain.id for chain in losing}, {chain for (chain,) in kin}
    briefs = recalls_quoting(db, plan.erased_ids | quoted)
    sql = (
        "SELECT id, session, event, chain, summary, text, coalesce((SELECT worktree FROM events WHERE seq = event), "
        "(SELECT max(seq) FROM worktrees WHERE project = recalls.project)) FROM recalls"
    )
    for recall, session, event, chain, summary, text, worktree in rows(db, sql):
        if isinstance(selector, Scrub):
            selector.gate = selector.gate_of(worktree)
        new = (selector.rewrite(summary), rewrite_within_frame(text, partial(selector.rewrite, code=True)))
        is_quoting = recall in briefs or chain in quoted or (chain in attempted and TRIED in text)
        is_of_session = session == selector.session or selector.rename(session) != session
        if recall in selector.ids or event in erased or is_quoting or is_of_session or selector.bars([text]):
            plan.recalls[recall] = (session, text, None)
        elif new != (summary, text):
            plan.recalls[recall] = (session, text, new if selector.mask else None)


def _plan_names(db: Database, plan: Plan) -> None:
    for table, column in (("projects", "name"), *(("worktrees", name) for name in ("root", "repository", "remote"))):
        for seq, old in rows(db, f"SELECT seq, {column} FROM {table} WHERE {column} IS NOT NULL"):
            if (new := plan.selector.rename(old)) != old:
                plan.names[table, seq, column] = (old, new)
