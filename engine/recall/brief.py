"""The session brief: where the last session stopped, and what is open. Each line has to earn its place."""

from __future__ import annotations

from hardwon.engine.access.caller import Caller
from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.chains import Chain, ChainError
from hardwon.engine.base.clock import now
from hardwon.engine.base.text import SHORT_ID, counted
from hardwon.engine.chains.relevance import is_test_file
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.projects.identity import find_project
from hardwon.engine.recall.framing import (
    MAX_RECALL,
    RecallLine,
    RecallMessage,
    Section,
    clip,
    pack_sections,
    redact_for_recall,
    summarise_sections,
)
from hardwon.engine.recall.headlines import OPEN_TODO, candidates_by_kind, candidates_line, goal_section, note_section
from hardwon.engine.recall.last_session import LastSession
from hardwon.engine.store.chain_format import chain_from_json
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store

_PINNED = "pinned AND NOT done AND content ->> 'kind' NOT IN ('todo', 'goal')"
_MOST_CHAINS = 3
_MOST_NOTES = 10
_CHAINS_READ = 30
_IDLE_SESSIONS = 5
_URGENCY = ("reverted", "open", "stale", "resolved", "flaky", "abandoned")
_MEANINGS = {
    "reverted": ["its fix was undone"],
    "stale": ["came back after a fix"],
    "flaky": ["passed with nothing changed"],
    "abandoned": ["it never passed"],
}


def session_brief(store: Store, caller: Caller, size: int = MAX_RECALL) -> str:
    """Return the brief that the next session at the caller's place will get, or "". It writes nothing."""
    gate = Gate(store.home, caller.place)
    if gate.is_off:
        return ""
    with store.reading() as db:
        message = compose_brief(AgentVisibility(db, gate, find_project(store, caller.place)), "", now(), size)
    return message.text if message else ""


def compose_brief(visibility: AgentVisibility, session: str, at: int, size: int = MAX_RECALL) -> RecallMessage | None:
    last = LastSession(visibility, session)
    waiting = sum(candidates_by_kind(visibility).values())
    sections = {
        "the last session": Section("", [last.line(at)] if last else []),
        "chain": Section("Recent failures", _chain_lines(visibility, session, last)),
        "pinned note": note_section(visibility, "Pinned", _PINNED, _MOST_NOTES),
        "todo": note_section(visibility, "Open todos", OPEN_TODO, _MOST_NOTES),
        "goal": goal_section(visibility),
        "a count of candidates": Section("", [RecallLine(candidates_line(waiting), [])] if waiting else []),
    }
    text, quoted = pack_sections(list(sections.values()), size)
    return RecallMessage("brief", f"brief: {summarise_sections(sections)}", text, quoted) if text else None


def _chain_lines(visibility: AgentVisibility, session: str, last: LastSession) -> list[RecallLine]:
    db, project = visibility.db, visibility.project
    sql = "SELECT started_at FROM sessions WHERE project = ? AND session != ? ORDER BY started_at DESC LIMIT 1 OFFSET ?"
    idle_before = db.execute(sql, (project, session, _IDLE_SESSIONS - 1)).get or 0
    sql = "SELECT state FROM chains WHERE project = ? AND last_at >= ? AND status != '' ORDER BY last_at DESC LIMIT ?"
    recent = [chain_from_json(state) for (state,) in rows(db, sql, project, idle_before, _CHAINS_READ)]
    seen: set[str] = set()
    worthy = []
    for chain in recent:
        errors = [error for error in (chain.waiting and chain.unresolved_errors) or chain.errors if not error.routine]
        keys = {error.key for error in errors} or {chain.command}
        # Only the newest word on an error counts.
        if seen.isdisjoint(keys) and _is_worth_knowing(chain, errors, last):
            worthy.append((chain, errors))
        seen |= {error.key for error in chain.errors} | {chain.command}
    worthy.sort(key=lambda found: (_URGENCY.index(found[0].status or ""), not _was_hard(found[0], found[1])))
    lines = []
    for chain, errors in worthy:
        if db.execute(f"SELECT 1 FROM chains WHERE id = ? AND +({visibility.chains()})", (chain.id,)).get:
            # An import may give the chain another id, and a forget must still find this brief.
            first = db.execute("SELECT id FROM events WHERE seq = ?", (chain.marks[0].seq,)).get
            lines.append(RecallLine(_chain_line(visibility, chain, errors), [chain.id, first or chain.id]))
        if len(lines) == _MOST_CHAINS:
            break
    return lines


def _is_worth_knowing(chain: Chain, errors: list[ChainError], last: LastSession) -> bool:
    if chain.resolved_by or (chain.errors and not errors):
        return False
    if chain.status == "abandoned":
        # The next session may wonder where a test went. Work that was thrown away leaves nothing to wonder about.
        return chain.last_at >= last.started_at and any(error.abandoned in ("removed", "skipped") for error in errors)
    if chain.status != "resolved":
        # With no error to name, it is news only to the session that comes next.
        return bool(errors) or chain.last_at >= last.started_at
    if chain.fix is None or _was_hard(chain, errors):
        return chain.fix is not None
    # What was mended at the first try is news for one session, unless it was only a lint or an outdated test.
    is_in_source = not all(map(is_test_file, chain.fixes[chain.fix].files))
    return chain.last_at >= last.started_at and is_in_source and not all(error.rule for error in errors)


def _was_hard(chain: Chain, errors: list[ChainError]) -> bool:
    return any(error.tried for error in errors) or (chain.fix is not None and not chain.fixes[chain.fix].files)


def _chain_line(visibility: AgentVisibility, chain: Chain, errors: list[ChainError]) -> str:
    error = max(errors, key=lambda error: len(error.tried), default=None)
    subject = (
        clip(redact_for_recall(error.text, visibility.gate), 120)
        if error
        else f"`{clip(redact_for_recall(chain.command, visibility.gate), 80)}`"
    )
    facts = [counted(len(error.tried), "failed attempt")] if error and error.tried else []
    fix = (chain.fix_of(error) if error else None) or (None if chain.fix is None else chain.fixes[chain.fix])
    if fix and chain.status == "resolved":
        cause = f"after `{fix.commands[-1]}`" if fix.commands else f"when run as `{fix.invocation}`"
        cause = f"after {_changes(fix.core)}" if fix.files else cause
        facts.append(f"passed {clip(redact_for_recall(cause, visibility.gate), 80)}")
    facts += _MEANINGS.get(chain.status or "", [])
    return f"[{chain.id[:SHORT_ID]}] {chain.status}: {subject}" + (f" ({'; '.join(facts)})" if facts else "")


def _changes(paths: list[str]) -> str:
    """Naming one file of several would give it the credit."""
    first, *others = (path.rpartition("/")[2] for path in sorted(paths, key=is_test_file))
    if not others:
        return f"a change to {first}"
    return f"changes to {first} and {others[0] if len(others) == 1 else f'{len(others)} other files'}"
