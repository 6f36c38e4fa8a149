"""Reads chains, and the timeline of one."""

import json
import time
from collections.abc import Sequence

from hardwon.engine.access.caller import Caller
from hardwon.engine.access.visibility import CHAIN_IS_REJECTED
from hardwon.engine.base.chains import Chain, Fix
from hardwon.engine.base.clock import now
from hardwon.engine.base.dates import format_day
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.events import Event
from hardwon.engine.base.text import SHORT_ID
from hardwon.engine.chains.attempts import Attempts, attempts_among, changes_since_last_mark, is_sure_change
from hardwon.engine.chains.relevance import is_test_file
from hardwon.engine.diffs.hunks import count
from hardwon.engine.memories.error_lines import likely_error
from hardwon.engine.memories.events import events_by_seq
from hardwon.engine.memories.recalls import recalls_of_chain
from hardwon.engine.memories.records import (
    ChainHistory,
    ChainRecord,
    EventRecord,
    FileChange,
    FixRecord,
    TimelineStep,
    to_datetime,
)
from hardwon.engine.store.chain_format import chain_from_json
from hardwon.engine.store.database import IN_JSON_LIST, rows
from hardwon.engine.store.events import load_events
from hardwon.engine.store.store import Store

# It has only slips and linters' findings, which recall passes over too. It failed at most twice, and never came back.
CHAIN_IS_ROUTINE = """iif(
    chains.status = 'resolved'
    AND (SELECT min(value ->> 'routine' OR value ->> 'rule' != '') FROM json_each(chains.state, '$.errors'))
    AND (SELECT sum(value ->> 'role' = 'fail') <= 2 FROM json_each(chains.state, '$.marks'))
    AND NOT EXISTS (SELECT 1 FROM json_each(chains.state, '$.fixes') WHERE value ->> 'stale_at'),
    1, 0
)"""


def list_chains(
    store: Store, caller: Caller, *, status: str | None = None, limit: int = 0, condition: str = "1"
) -> list[ChainRecord]:
    """Return chains by their latest activity, newest first; all of them if `limit` is 0."""
    clause = f"(?1 IS NULL OR status = ?1) AND {condition} ORDER BY last_at DESC, chains.id LIMIT ?2"
    return [record for _, record in _select(store, caller, clause, status, limit or -1)]


def count_routine_chains(store: Store, caller: Caller) -> int:
    with store.reading() as db:
        return int(
            db.execute(f"SELECT count(*) FROM chains WHERE {caller.visible_chains(store)} AND {CHAIN_IS_ROUTINE}").get
        )


def chains_by_prefix(store: Store, caller: Caller, prefix: str) -> list[ChainRecord]:
    return [record for _, record in _select(store, caller, "chains.id BETWEEN ?1 AND ?1 || 'g' LIMIT 2", prefix)]


def chains_by_id(store: Store, caller: Caller, ids: list[str]) -> dict[str, ChainRecord]:
    found = _select(store, caller, f"chains.id {IN_JSON_LIST}", json.dumps(ids))
    return {record.id: record for _, record in found}


def chain_history(store: Store, caller: Caller, chain_id: str) -> ChainHistory:
    with store.reading() as db:
        found = _select(store, caller, "chains.id = ?", chain_id)
        if not found:
            raise HardwonError(f"There is no chain {chain_id} here. `hardwon chains` lists them.")
        chain, record = found[0]
        tried: list[Sequence[Event]] = [load_events(db, mark.attempts) for mark in chain.marks]
        untried = attempts_among(changes_since_last_mark(db, chain, None), chain, None) if chain.waiting else []
        untried = list(filter(is_sure_change, untried))
        seqs = {mark.seq for mark in chain.marks} | {event.seq for events in (*tried, untried) for event in events}
        visible = events_by_seq(store, caller, seqs)
        recalls = tuple(recalls_of_chain(store, caller, chain.id))

    def changes(events: Sequence[Event]) -> tuple[tuple[FileChange, ...], tuple[str, ...]]:
        attempts = Attempts([event for event in events if event.seq in visible], chain)
        files = attempts.files()
        return _files(files, chain.whole_fix), tuple(attempts.commands(files))

    steps = [
        TimelineStep(mark.role, to_datetime(mark.at), visible.get(mark.seq), mark.remark, *changes(events))
        for mark, events in zip(chain.marks, tried, strict=True)
    ]
    if untried:
        # It may well have run again, behind a pipe that hid how it ended.
        remark = "no result seen since"
        steps.append(TimelineStep("untried", to_datetime(untried[-1].at), None, remark, *changes(untried)))
    net, _ = changes([event for events in (*tried[chain.waiting_from :], untried) for event in events])
    return ChainHistory(record, tuple(steps), net, recalls)


def _select(store: Store, caller: Caller, clause: str, *values: str | int | None) -> list[tuple[Chain, ChainRecord]]:
    with store.reading() as db:
        found = rows(
            db,
            f"SELECT state, projects.name, worktrees.root, {CHAIN_IS_REJECTED}, {CHAIN_IS_ROUTINE} FROM chains "
            "CROSS JOIN projects ON projects.seq = chains.project "
            "CROSS JOIN worktrees ON worktrees.seq = chains.worktree "
            f"WHERE {caller.visible_chains(store)} AND {clause}",
            *values,
        )
        chains = [(chain_from_json(state), columns) for state, *columns in found]
        unread = [chain.marks[0].seq for chain, _ in chains if not chain.errors]
        runs = events_by_seq(store, caller, unread) if unread else {}
    return [(chain, _record(chain, runs.get(chain.marks[0].seq), *columns)) for chain, columns in chains]


def _record(
    chain: Chain, first_run: EventRecord | None, project: str, root: str, rejected: int, routine: int
) -> ChainRecord:
    fix = None if chain.status == "abandoned" else chain.whole_fix
    # A row shows the first, which for an open chain must be one that is still there.
    errors = sorted(chain.errors, key=lambda error: (error.gone is not None, error.routine))
    return ChainRecord(
        id=chain.id,
        project=project,
        root=root,
        status=chain.status or "",
        command=chain.command,
        errors=tuple(error.text for error in errors),
        paths=tuple(dict.fromkeys(error.path for error in errors if error.path)),
        failures=sum(mark.role == "fail" for mark in chain.marks),
        first_at=to_datetime(chain.marks[0].at),
        last_at=to_datetime(chain.last_at),
        fix=_fix_record(fix) if fix else None,
        standing=_standing(chain, fix),
        rejected=bool(rejected),
        routine=bool(routine),
        output_line=likely_error(first_run.excerpt) if first_run else "",
    )


def _fix_record(fix: Fix) -> FixRecord:
    return FixRecord(_files(fix.files, fix), (*fix.commands, *filter(None, [fix.invocation])), to_datetime(fix.at))


def _files(diffs: dict[str, str], fix: Fix | None) -> tuple[FileChange, ...]:
    """Put the fix's core first."""
    paths = dict.fromkeys([*(_core_paths(fix) if fix else []), *diffs])
    return tuple(FileChange(path, diffs[path], *count(diffs[path])) for path in paths if path in diffs)


def _core_paths(fix: Fix) -> list[str]:
    """An error names its test's file wherever the fault was, so tests come last."""
    return sorted(fix.core, key=is_test_file)


def _standing(chain: Chain, fix: Fix | None) -> str:
    if chain.status == "open":
        return "no pass yet"
    if chain.status == "flaky":
        return "passed with nothing changed"
    if chain.status == "abandoned":
        return f"it never passed: {chain.marks[-1].remark or 'one of its tests was dropped'}"
    undone = next((own for own in chain.current_fixes if own.undone_at is not None), None)
    fix = undone or fix or next(iter(chain.current_fixes), None)
    if fix is None:
        return "passed, but no change was seen"
    if chain.status == "stale":
        files = f", after the change to {', '.join(_core_paths(fix)[:2])}" if fix.files else ""
        return f"the error came back {_when(chain.marks[chain.waiting_from].at)}{files}"
    if fix.undone_at is not None:
        since = "" if chain.status == "reverted" else ", and it has passed without it"
        return f"undone in {fix.undone_in} {_when(fix.undone_at)}{since}"
    return f"resolved by chain {chain.resolved_by[:SHORT_ID]}" if chain.resolved_by else "the fix has held"


def _when(at: int) -> str:
    return f"on {format_day(at, now())} at {time.strftime('%H:%M', time.localtime(at // 1000))}"
