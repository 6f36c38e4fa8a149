"""What a failed run does to chains: it joins one, brings one back, or starts one."""

from __future__ import annotations

from hardwon.engine.base.chains import Chain, ChainError, TimelineMark, location_key, output_fingerprint
from hardwon.engine.base.events import CommandStep, Event, RunError
from hardwon.engine.base.hashing import digest
from hardwon.engine.chains.attempts import attempts_among, changes_since_last_mark, state_changing_steps
from hardwon.engine.chains.queries import chains_with_error, waiting_chains
from hardwon.engine.store.chains import save_chain
from hardwon.engine.store.database import Database
from hardwon.engine.store.events import load_events

_MAX_ERRORS = 60
_MAX_FAILED_EDITS = 100


def on_failure(db: Database, event: Event, failed: CommandStep) -> None:
    waiting = waiting_chains(db, event)
    chains = {chain.id: chain for chain in waiting if failed.key in chain.executions}
    shares: dict[str, list[RunError]] = {}
    unclaimed = []
    for error in event.run.errors:
        owner = next((chain for chain in waiting if chain.find(error)), None)
        if owner is None and (owner := _reopen_chain(db, event, error, waiting)) is not None:
            waiting.append(owner)
        if owner is None:
            unclaimed.append(error)
        else:
            chains[owner.id] = owner
            shares.setdefault(owner.id, []).append(error)
    if not chains:
        chain = Chain(digest("chain", event.id), event.project, failed.text)
        chain.start_waiting(event)
        chains[chain.id] = chain
    shares.setdefault(next(iter(chains)), []).extend(unclaimed)
    for chain in chains.values():
        _add_failure(db, chain, event, failed, shares.get(chain.id, []))
        save_chain(db, chain)


def _reopen_chain(db: Database, event: Event, error: RunError, waiting: list[Chain]) -> Chain | None:
    """Reopen the chain that fixed `error`, if this branch has or had that fix."""
    for chain, own in chains_with_error(db, event.project, error):
        fix = None if chain.resolved_by else chain.fix_of(own)
        if fix is None or any(chain.id == other.id for other in waiting):
            continue
        if fix.id in event.run.fixes_moved:
            continue
        # A test's name alone does not show that a fix which is still there has gone stale.
        if (error.is_vague or own.is_vague) and fix.undone_at is None:
            continue
        # A slip that recurs says nothing about the harder problem that it once came along with.
        if error.routine and not all(other.routine for other in chain.errors):
            continue
        if (
            event.run.fixes_present.get(fix.id)
            or fix.was_made_in_location_of(event)
            or fix.undone_location == location_key(event)
        ):
            chain.start_waiting(event)
            return chain
    return None


def _add_failure(db: Database, chain: Chain, event: Event, failed: CommandStep, errors: list[RunError]) -> None:
    index = len(chain.marks)
    attempts = (
        attempts_among(changes_since_last_mark(db, chain, event), chain, event) if index > chain.waiting_from else []
    )
    chain.marks.append(TimelineMark.of("fail", event, [attempt.seq for attempt in attempts], _remark(chain, errors)))
    for earlier in chain.unresolved_errors:
        is_absent = not any(map(earlier.is_same, errors))
        if is_absent and _changed_since(chain, earlier) and _would_show(event, failed, earlier):
            earlier.gone = index
    for error in errors:
        own = chain.find(error)
        if own is None and len(chain.errors) < _MAX_ERRORS:
            chain.errors.append(own := ChainError(error, event.at))
        elif own is not None and own.key == own.outline:
            own.take_details_from(error)
        if own is not None:
            _record_error(db, chain, own, event, failed)
    if not errors:
        chain.outputs = list(dict.fromkeys([*chain.outputs, output_fingerprint(event)]))[-5:]
    chain.executions = list(dict.fromkeys([*chain.executions, failed.key]))
    chain.sessions = list(dict.fromkeys([*chain.sessions, event.session]))
    chain.branch = event.branch
    chain.repeated = [step.key for step in state_changing_steps(event, chain)]
    if chain.status is None and _is_a_problem(failed.role, failed.text, errors):
        chain.status = "open"


def _is_a_problem(role: str, command: str, errors: list[RunError]) -> bool:
    """A typo, a slip in a one-off script or a refused push matters only if a change then mends it."""
    if errors and all(error.kind == "other" and error.routine for error in errors):
        return False
    if role in ("test", "lint", "build"):
        return True
    if command.startswith("git "):
        return any(error.kind in ("test", "diagnostic") for error in errors)
    return role != "script" and any(error.kind != "missing" for error in errors)


def _record_error(db: Database, chain: Chain, error: ChainError, event: Event, failed: CommandStep) -> None:
    index = len(chain.marks) - 1
    if error.shown is not None and _changed_since(chain, error):
        error.tried.append([error.shown + 1, index])
        seqs = [seq for mark in chain.marks[error.shown + 1 :] for seq in mark.attempts]
        if not error.routine and len(chain.failed_edits) < _MAX_FAILED_EDITS:
            chain.failed_edits |= {edit.key: index for edit in load_events(db, seqs[-20:]) if edit.key}
    error.shown, error.gone = index, None
    error.executions = list(dict.fromkeys([*error.executions, failed.key]))
    fix = chain.fix_of(error)
    if fix is None:
        return
    if event.run.fixes_present.get(fix.id):
        fix.undone_at, fix.undone = None, []
    if fix.undone_at is None:
        fix.stale_at = fix.stale_at or event.at
    whole = fix if chain.fix is None else chain.fixes[chain.fix]
    chain.status = "reverted" if fix.undone_at is not None and whole.undone_at is not None else "stale"


def _changed_since(chain: Chain, error: ChainError) -> bool:
    return any(mark.attempts for mark in chain.marks[(error.shown or 0) + 1 :])


def _would_show(event: Event, failed: CommandStep, error: ChainError) -> bool:
    """Whether the run would have shown `error`, were it still there. A broken build hides what follows."""
    others = event.run.errors
    if failed.key not in error.executions or not others:
        return False
    if error.kind == "test" and all(other.kind != "test" for other in others):
        return False
    return error.routine or not all(other.routine for other in others)


def _remark(chain: Chain, errors: list[RunError]) -> str:
    if not chain.marks:
        return "first failure"
    if len(chain.marks) == chain.waiting_from:
        return "came back"
    now, before = {(chain.find(e) or e).key for e in errors}, {e.key for e in chain.unresolved_errors}
    if not (now and before):
        return ""
    if now == before:
        return "same error"
    return "fewer errors" if now < before else "more errors" if now > before else "another error"
