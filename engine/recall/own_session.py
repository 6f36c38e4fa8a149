"""What an agent must not lose with its context: the checks that still fail, and its own dead ends."""

from __future__ import annotations

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.chains import Chain
from hardwon.engine.base.text import SHORT_ID
from hardwon.engine.recall.framing import RecallLine, clip, redact_for_recall
from hardwon.engine.recall.wording import describe_attempt
from hardwon.engine.sessions.outline import SessionOutline
from hardwon.engine.sessions.ownership import events_of
from hardwon.engine.store.chain_format import chain_from_json
from hardwon.engine.store.database import rows

_MOST_CHAINS = 20
_MOST_LINES = 4


def own_chains(visibility: AgentVisibility, session: str) -> list[Chain]:
    """Return the chains that a session ran into, the latest first."""
    failures = f"SELECT seq FROM {events_of(session, '1')} AND kind = 'command' AND outcome = 'failed'"
    touched = f"SELECT chain FROM chain_events WHERE event IN ({failures})"
    sql = f"SELECT state FROM chains WHERE id IN ({touched}) AND +({visibility.chains()}) ORDER BY last_at DESC LIMIT ?"
    return [chain_from_json(state) for (state,) in rows(visibility.db, sql, _MOST_CHAINS)]


def failing_lines(visibility: AgentVisibility, outline: SessionOutline, chains: list[Chain]) -> list[RecallLine]:
    def quote(text: str, size: int) -> str:
        return clip(redact_for_recall(text, visibility.gate), size)

    lines, failing = [], [chain for chain in chains if chain.waiting]
    for chain in failing:
        errors = sorted(chain.unresolved_errors, key=lambda error: error.routine)
        text = f"[{chain.id[:SHORT_ID]}] `{quote(chain.command, 80)}`"
        text += f": {quote(errors[0].text, 120)}" if errors else ""
        text += f" (and {len(errors) - 1} more)" if errors[1:] else ""
        lines.append(RecallLine(text, quoted_ids(visibility, chain)))
    commands = {step for chain in chains for check in chain.checks for step in check.steps}
    unchained = [check for check in outline.checks if check.outcome == "failed" and check.command not in commands]
    lines += [RecallLine(f"`{quote(check.command, 80)}`", [check.event]) for check in unchained]
    return lines[:_MOST_LINES]


def dead_end_lines(visibility: AgentVisibility, chains: list[Chain]) -> list[RecallLine]:
    """Those of problems that are still open come first, and then the latest."""
    lines: dict[str, RecallLine] = {}
    for chain in sorted(chains, key=lambda chain: not chain.waiting):
        for error in chain.errors:
            for first, last in reversed([span for span in error.tried if span[1] in error.taken_back]):
                seqs = [seq for mark in chain.marks[first : last + 1] for seq in mark.attempts]
                attempt = describe_attempt(visibility.db, chain, error, seqs, chain.fixes_of(error), visibility.gate)
                text = redact_for_recall(f"[{chain.id[:SHORT_ID]}] {attempt}", visibility.gate, code=True)
                if attempt and len(lines) < _MOST_LINES:
                    lines.setdefault(attempt, RecallLine(text, quoted_ids(visibility, chain, seqs)))
    return list(lines.values())


def quoted_ids(visibility: AgentVisibility, chain: Chain, seqs: list[int] | None = None) -> list[str]:
    """An import may give the chain another id, and a forget must still find what quotes it."""
    sql = f"SELECT id FROM events WHERE seq IN ({', '.join(map(str, [chain.marks[0].seq, *(seqs or ())]))})"
    return [chain.id, *(event for (event,) in rows(visibility.db, sql))]
