"""Works out exactly what a forget would do. The preview shows this plan, and the erasure runs it."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from hardwon.engine.chains.state import Chain
from hardwon.engine.forget.selectors import Chosen, Scrub, Selector, Value
from hardwon.engine.quick import dumps
from hardwon.engine.reads.caller import Caller
from hardwon.engine.recall.framing import TRIED
from hardwon.engine.recall.ledger import recalls_quoting
from hardwon.engine.store.events import Event, load_events
from hardwon.engine.store.store import AMONG, Database, Store, rows

_TEXT = "concat_ws(char(10), path, commit_hash, headline, command, body, detail, branch, session, agent, call_id)"
_NOTE_TEXT = ("headline", "body", "tags", "paths", "triggers")


@dataclass(slots=True)
class Plan:
    selector: Selector
    # By number: each event as it is, and what takes its place; None to erase it.
    events: dict[int, tuple[Event, Event | None]] = field(default_factory=dict)
    # Chains that will be derived again from what is left.
    chains: dict[str, Chain] = field(default_factory=dict)
    # By id: each note's content as it is, and what takes its place.
    notes: dict[str, tuple[dict[str, Any], dict[str, Any] | None]] = field(default_factory=dict)
    # By note and revision: what takes the place of an earlier version.
    versions: dict[tuple[str, int], dict[str, Any] | None] = field(default_factory=dict)
    # Notes that stay, but lose a link.
    unlinked: set[str] = field(default_factory=set)
    # By id: each recall's session and text, and the summary and text that take its place.
    recalls: dict[str, tuple[str, str, tuple[str, str] | None]] = field(default_factory=dict)
    # By id: the title of a goal's milestone or item, and what takes its place.
    work: dict[str, tuple[str, str | None]] = field(default_factory=dict)
    # By table, row and column: a name or a path as it is, and with the match blanked.
    names: dict[tuple[str, int, str], tuple[str, str]] = field(default_factory=dict)
    # Worktrees whose snapshot is dropped.
    trees: set[int] = field(default_factory=set)
    scanned_to: int = 0

    @property
    def erased_events(self) -> set[int]:
        return {seq for seq, (_, new) in self.events.items() if new is None}

    @property
    def erased_chains(self) -> set[str]:
        erased = self.erased_events
        return {c.id for c in self.chains.values() if all(m.seq in erased for m in c.marks if m.role == "fail")}

    @property
    def erased_ids(self) -> set[str]:
        events = {old.id for old, new in self.events.values() if new is None}
        notes = {note for note, (_, new) in self.notes.items() if new is None}
        others = {i for table in (self.recalls, self.work) for i, change in table.items() if change[-1] is None}
        return events | notes | self.erased_chains | others

    @property
    def counts(self) -> Counter[str]:
        """How many memories of each kind are erased or rewritten."""
        counts = Counter(old.kind for old, _ in self.events.values())
        counts.update(chain=sum(bool(chain.status) for chain in self.chains.values()), note=len(self.notes))
        counts.update(version=len(self.versions), recall=len(self.recalls), item=len(self.work))
        counts.update(project=len({row for table, row, _ in self.names if table == "worktrees"}))
        counts.update(project=int(self.selector.project is not None))
        return +counts

    @property
    def is_empty(self) -> bool:
        return not (self.counts or self.names or self.trees)

    def is_same(self, other: "Plan") -> bool:
        """Whether a person who agreed to one has agreed to the other."""

        def shown(plan: Plan) -> tuple[object, ...]:
            chains = {chain.id for chain in plan.chains.values() if chain.status}
            return set(plan.events), chains, plan.notes, plan.versions, plan.unlinked, plan.recalls, plan.work

        return shown(self) == shown(other)


def make_plan(store: Store, caller: Caller, selector: Selector, *, earlier: Plan | None = None) -> Plan:
    """With `earlier`, look again only at the events that it took, and at those that are new or completed."""
    caller.require_person("forget")
    plan = Plan(selector)
    with store.reading() as db:
        selector.refresh(db)
        plan.scanned_to = db.execute("SELECT coalesce(max(seq), 0) FROM events").get
        _plan_events(db, plan, earlier)
        _plan_chains(db, plan)
        _plan_notes(db, plan)
        _plan_work(db, plan)
        _plan_recalls(db, plan)
        _plan_names(db, plan)
    return plan


def _plan_events(db: Database, plan: Plan, earlier: Plan | None) -> None:
    selector, condition = plan.selector, f"({plan.selector.condition})"
    if earlier is not None:
        known = ",".join(map(str, earlier.events))
        condition += f" AND (seq > {earlier.scanned_to:d} OR seq IN ({known}) OR instr(detail, 'in the background'))"
    text = "''" if isinstance(selector, Chosen) else _TEXT
    may_hold = selector.may_hold
    seqs = [seq for seq, raw in db.execute(f"SELECT seq, {text} FROM events WHERE {condition}") if may_hold(raw)]
    for start in range(0, len(seqs), 1000):
        for event in load_events(db, seqs[start : start + 1000]):
            if (new := selector.judge(event)) is not event:
                plan.events[event.seq] = (event, new)
    touched = {event.worktree for event, _ in plan.events.values()}
    for worktree, snapshot in rows(db, "SELECT worktree, snapshot FROM trees"):
        if worktree in touched or _holds(plan, json.loads(snapshot), worktree):
            plan.trees.add(worktree)


def _holds(plan: Plan, snapshot: dict[str, Any], worktree: int) -> bool:
    diffs = [(path, diff or "") for path, (_, diff) in snapshot["files"].items()]
    if isinstance(plan.selector, Scrub):
        gate = plan.selector.gate_of(worktree)
        return any(gate.bars(path) or gate.clean_diff(path, diff, len(diff) + 1) != diff for path, diff in diffs)
    texts = [text for path, diff in diffs for text in (path, "\n".join(line[1:] for line in diff.split("\n")))]
    return any(map(plan.selector.find, [snapshot["branch"], *texts]))


def _plan_chains(db: Database, plan: Plan) -> None:
    """Take every chain that rests on a changed event, and those that share a run with one of them."""
    projects = dumps(list({event.project for event, _ in plan.events.values()}))
    unlisted = rows(db, f"SELECT state FROM chains WHERE status IS NULL AND project {AMONG}", projects)
    for chain in (Chain.parse(state) for (state,) in unlisted):
        if any(seq in plan.events for mark in chain.marks for seq in (mark.seq, *mark.attempts)):
            plan.chains[chain.id] = chain
    if isinstance(plan.selector, Value):
        # A chain also notes who undid part of a fix, and where, without resting on that event.
        holding = [state for (state,) in db.execute("SELECT state FROM chains") if plan.selector.may_hold(state)]
        plan.chains |= {chain.id: chain for chain in map(Chain.parse, filter(plan.selector.find, holding))}
    seqs = set(plan.events) | {mark.seq for chain in plan.chains.values() for mark in chain.marks}
    while seqs:
        linked = f"SELECT id, state FROM chains WHERE id IN (SELECT chain FROM chain_events WHERE event {AMONG})"
        fresh = [Chain.parse(state) for found, state in rows(db, linked, dumps(list(seqs))) if found not in plan.chains]
        plan.chains |= {chain.id: chain for chain in fresh}
        seqs = {mark.seq for chain in fresh for mark in chain.marks}


def _plan_notes(db: Database, plan: Plan) -> None:
    selector = plan.selector
    sql = (
        "SELECT id, v.revision, v.revision = notes.revision, v.content, "
        "(SELECT max(seq) FROM worktrees WHERE project = notes.project) FROM note_versions v JOIN notes ON note = seq"
    )
    for note, revision, is_current, stored, worktree in rows(db, sql + " ORDER BY 3 DESC"):
        if isinstance(selector, Scrub):
            selector.gate = selector.gate_of(worktree)
        if note not in selector.ids and not selector.may_hold(stored):
            continue
        old = json.loads(stored)
        new = old | {name: _rewritten(selector, old[name]) for name in _NOTE_TEXT}
        if is_current and (new != old or note in selector.ids):
            plan.notes[note] = (old, new if selector.mask else None)
        elif new != old and (note not in plan.notes or selector.mask):
            plan.versions[note, revision] = new if selector.mask else None
    _plan_links(db, plan)


def _rewritten(selector: Selector, value: str | list[str]) -> str | list[str]:
    return selector.rewrite(value) if isinstance(value, str) else [selector.rewrite(item) for item in value]


def _plan_links(db: Database, plan: Plan) -> None:
    erased = plan.erased_ids
    if not erased:
        return
    sql = "SELECT id, status, content, type, target FROM links JOIN notes ON source = id"
    links = [row for row in rows(db, sql) if row[0] not in erased]
    supported = {note for note, _, _, kind, target in links if kind == "evidence" and target not in erased}
    for note, status, content, kind, target in links:
        if target in erased and status == "pending" and kind == "evidence" and note not in supported:
            # A candidate that rests on nothing else is only a retelling of what is erased.
            plan.notes[note] = (json.loads(content), None)
        elif target in erased:
            plan.unlinked.add(note)
    # The curator's drafts quote each piece of their evidence.
    drafts = (
        "SELECT id, content FROM links JOIN notes ON source = id "
        f"WHERE author = 'curator' AND accepted_at IS NULL AND type = 'evidence' AND target {AMONG}"
    )
    losing = list(plan.chains) if plan.erased_events else []
    plan.notes |= {note: (json.loads(content), None) for note, content in rows(db, drafts, dumps([*erased, *losing]))}
    linked = f"SELECT id FROM links JOIN notes ON target = id WHERE source {AMONG}"
    erased = plan.erased_ids  # It now has those candidates too.
    plan.unlinked |= {note for (note,) in rows(db, linked, dumps(list(erased)))}
    plan.unlinked -= erased
    plan.versions = {version: new for version, new in plan.versions.items() if version[0] not in erased}


def _plan_work(db: Database, plan: Plan) -> None:
    selector, erased = plan.selector, plan.erased_ids
    sql = (
        "SELECT work.id, title, notes.id, (SELECT max(seq) FROM worktrees WHERE project = notes.project) "
        "FROM work JOIN notes ON goal = notes.seq"
    )
    for work, title, goal, worktree in rows(db, sql):
        if isinstance(selector, Scrub):
            selector.gate = selector.gate_of(worktree)
        if goal in erased or work in selector.ids:
            plan.work[work] = (title, None)
        elif (new := selector.rewrite(title)) != title:
            plan.work[work] = (title, new if selector.mask else None)


def _plan_recalls(db: Database, plan: Plan) -> None:
    """A recall quotes its chain, and the attempts of any other chain with the same error."""
    selector, erased = plan.selector, plan.erased_events
    losing = [c for c in plan.chains.values() if any(s in erased for m in c.marks for s in (m.seq, *m.attempts))]
    if isinstance(selector, Scrub):
        losing = list(plan.chains.values())  # The gate may have withheld a whole diff, which no rewriting finds.
    keys = dumps([error.key for chain in losing for error in chain.errors])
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
        # The gate drops a recall's frame with all that is in it, so only what lies within is rewritten.
        frame, _, rest = text.partition("\n")
        inner, _, end = rest.rpartition("\n")
        new = (selector.rewrite(summary), f"{frame}\n{selector.rewrite(inner, code=True)}\n{end}")
        is_quoting = recall in briefs or chain in quoted or (chain in attempted and TRIED in text)
        is_of_session = session == selector.session or selector.rename(session) != session
        if recall in selector.ids or event in erased or is_quoting or is_of_session:
            plan.recalls[recall] = (session, text, None)
        elif new != (summary, text):
            plan.recalls[recall] = (session, text, new if selector.mask else None)


def _plan_names(db: Database, plan: Plan) -> None:
    for table, column in (("projects", "name"), *(("worktrees", name) for name in ("root", "repository", "remote"))):
        for seq, old in rows(db, f"SELECT seq, {column} FROM {table} WHERE {column} IS NOT NULL"):
            if (new := plan.selector.rename(old)) != old:
                plan.names[table, seq, column] = (old, f"{new}-{seq}" if table == "projects" else new)
