"""Decides whether a failure is worth a recall. A miss costs silence; a wrong match teaches a falsehood."""

from __future__ import annotations

from collections.abc import Iterator

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.calls import Origin
from hardwon.engine.base.chains import output_fingerprint
from hardwon.engine.base.clock import DAY
from hardwon.engine.base.events import Event, RunError
from hardwon.engine.chains.queries import chains_with, chains_with_error
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.recall.framing import RecallMessage
from hardwon.engine.recall.ledger import Listener
from hardwon.engine.recall.wording import PastFailure, format_past_failure
from hardwon.engine.store.database import Database

_UNREADABLE_OUTPUT_MS = 14 * DAY


def recall_failure(db: Database, event: Event, origin: Origin, gate: Gate) -> str | None:
    errors = event.run.errors
    worthy = [error for error in errors if not error.routine]
    listener = Listener(db, gate, origin)
    if (errors and not worthy) or not listener.has_room:
        return None
    by_execution = gate.settings["recall.match"] == "execution"
    finding = next(_findings(AgentVisibility(db, gate, event.project), event, worthy, listener, by_execution), None)
    if finding is None:
        return None
    summary, text = format_past_failure(db, finding, event, gate)
    return listener.tell(event, finding.chain.id, RecallMessage(finding.reason, summary, text, []))


def _findings(
    visibility: AgentVisibility, event: Event, errors: list[RunError], listener: Listener, by_execution: bool
) -> Iterator[PastFailure]:
    """Yield what is worth saying, the surest first."""
    known = {error.key: _by_error(visibility, event, error, listener) for error in errors}
    news = [finding for finding in known.values() if finding and _is_news(finding, listener)]
    yield from sorted(news, key=lambda finding: finding.fix is None)
    # Where the error's own history was withheld as known, a looser match has nothing to add.
    unknown = [error for error in errors if not ((finding := known[error.key]) and finding.fix)]
    for error in unknown:
        if error.rule:
            yield from _by_rule(visibility, event, error, listener)
    if len(unknown) == len(errors):
        yield from _by_execution(visibility, event, listener, by_execution)


def _by_error(visibility: AgentVisibility, event: Event, error: RunError, listener: Listener) -> PastFailure | None:
    chains = [
        pair for pair in chains_with_error(visibility.db, event.project, error) if visibility.shows_chain(pair[0])
    ]
    if not chains:
        return None
    fixed = [(chain, own, fix) for chain, own in chains if (fix := chain.fix_of(own))]
    source, own, fix = max(
        fixed, key=lambda found: (found[2].at, not found[0].resolved_by), default=(*chains[-1], None)
    )
    finding = PastFailure("test" if error.is_vague or own.is_vague else "error", source, own, fix)
    for chain, tracked in reversed(chains):
        finding.first_at = min(finding.first_at, tracked.first_at)
        if chain.status == "flaky":
            finding.flaky_at = chain.last_at
        for first, last in tracked.tried:
            ending = chain.marks[last]
            if not listener.saw(ending.observer, ending.at):
                finding.tried.append([seq for mark in chain.marks[first : last + 1] for seq in mark.attempts])
    return finding


def _is_news(finding: PastFailure, listener: Listener) -> bool:
    fix = finding.fix
    if listener.was_told(finding.chain.id):
        return False
    if fix is None:
        return len(finding.tried) >= 2
    # An agent knows its own fix, but not that someone else took it out.
    taken_out = fix.undone_at is not None and not listener.saw(fix.undone_by, fix.undone_at)
    return taken_out or not listener.saw(fix.observer, fix.at)


def _by_rule(visibility: AgentVisibility, event: Event, error: RunError, listener: Listener) -> Iterator[PastFailure]:
    chains = filter(visibility.shows_chain, chains_with(visibility.db, event.project, error.rule))
    found = [
        PastFailure("rule", chain, other, fix)
        for chain in chains
        for other in chain.errors
        if other.rule == error.rule and other.key != error.key and (fix := chain.fix_of(other))
    ]
    # One example of a rule is enough, whether the agent made it or was shown it.
    if not any(listener.was_told(f.chain.id) or (f.fix and listener.saw(f.fix.observer, f.fix.at)) for f in found):
        yield from (f for f in found if f.fix and f.fix.undone_at is None and f.fix.stale_at is None)


def _by_execution(visibility: AgentVisibility, event: Event, listener: Listener, always: bool) -> Iterator[PastFailure]:
    failed = event.run.failed_step
    chains = chains_with(visibility.db, event.project, f"run:{failed.key}") if failed else []
    for chain in filter(visibility.shows_chain, chains):
        if chain.fix is None or (chain.errors and all(error.routine for error in chain.errors)):
            continue
        fix = chain.fixes[chain.fix]
        # Output that differs is a sign of another error, even where no reader understands it.
        is_blind = not chain.errors and not {"", output_fingerprint(event)}.isdisjoint(chain.outputs)
        if always or (is_blind and event.at - fix.at < _UNREADABLE_OUTPUT_MS):
            finding = PastFailure("execution", chain, None, fix)
            if _is_news(finding, listener):
                yield finding
            return  # Older fixes of the same command are even less likely to apply.
