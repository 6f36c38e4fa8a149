"""The session brief: a hand-off from the last session, and what is open. Each line has to earn its place."""

from __future__ import annotations

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.chains import Chain, ChainError
from hardwon.engine.base.text import SHORT_ID, counted
from hardwon.engine.chains.relevance import is_test_file
from hardwon.engine.recall.framing import (
    MAX_BRIEF,
    TRIED,
    RecallLine,
    RecallMessage,
    Section,
    clip,
    pack_sections,
    redact_for_recall,
    summarise_sections,
)
from hardwon.engine.recall.hand_off import quote_hand_off
from hardwon.engine.recall.headlines import OPEN_TODO, candidates_by_kind, candidates_line, goal_section, note_section
from hardwon.engine.recall.how import how_section
from hardwon.engine.recall.last_session import find_last_session
from hardwon.engine.recall.own_session import dead_end_lines, failing_lines, own_chains, quoted_ids
from hardwon.engine.sessions.outline import outline_session
from hardwon.engine.sessions.ownership import short_session_id
from hardwon.engine.store.chain_format import chain_from_json
from hardwon.engine.store.database import rows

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


def compose_brief(
    visibility: AgentVisibility, session: str, at: int, branch: str, size: int = MAX_BRIEF
) -> RecallMessage | None:
    """Hand a new session the work of the last one."""
    last = find_last_session(visibility, session, branch)
    opening = {"the last session": Section("", [last.line(at, branch)] if last else [])}
    chains = _chain_lines(visibility, session, last.span.started_at if last else 0)
    rest = {"chain": Section("Recent failures", chains), **_standing_sections(visibility)}
    if last is None:
        return _message(opening, [], rest, size)
    link = RecallLine(f"All of it: hardwon show {short_session_id(visibility.db, last.span.id)}", [])
    room = _room_left([*opening.values(), Section("", [link]), *rest.values()], size)
    quotes = quote_hand_off(last.words, visibility.gate, room, with_answer=True)
    return _message(opening, [*quotes, link] if quotes else [], rest, size)


def compose_reminder(visibility: AgentVisibility, session: str) -> RecallMessage | None:
    """Give a session back what it had before a compaction. Return None if nothing is known of it."""
    outline = outline_session(visibility, session)
    if outline is None:
        return None
    chains = own_chains(visibility, outline.span.id)
    own = {
        "failing check": Section("Still failing", failing_lines(visibility, outline, chains)),
        "dead end": Section(f"{TRIED} success, and taken back", dead_end_lines(visibility, chains)),
    }
    opening = {"this session": Section("", [RecallLine("This session, before its context was compacted.", [])])}
    rest = own | _standing_sections(visibility)
    room = _room_left([*opening.values(), *rest.values()], MAX_BRIEF)
    quotes = quote_hand_off(outline.words, visibility.gate, room, with_answer=False)
    return _message(opening, quotes, rest, MAX_BRIEF) if quotes or any(one.lines for one in own.values()) else None


def _standing_sections(visibility: AgentVisibility) -> dict[str, Section]:
    waiting = sum(candidates_by_kind(visibility).values())
    return {
        "recipe": how_section(visibility),
        "pinned note": note_section(visibility, "Pinned", _PINNED, _MOST_NOTES),
        "todo": note_section(visibility, "Open todos", OPEN_TODO, _MOST_NOTES),
        "goal": goal_section(visibility),
        "a count of candidates": Section("", [RecallLine(candidates_line(waiting), [])] if waiting else []),
    }


def _room_left(sections: list[Section], size: int) -> int:
    """Return the bytes that remain once each section has its first lines."""
    firsts = [
        Section(section.heading, section.lines[: section.reserved], section.total, is_persons=section.is_persons)
        for section in sections
    ]
    return size - len(pack_sections(firsts, size)[0].encode())


def _message(
    opening: dict[str, Section], quotes: list[RecallLine], rest: dict[str, Section], size: int
) -> RecallMessage | None:
    # As sections of their own, the quotations do not wait for their turn behind the other sections' later lines.
    text, quoted = pack_sections([*opening.values(), *(Section("", [line]) for line in quotes), *rest.values()], size)
    return RecallMessage("brief", f"brief: {summarise_sections(opening | rest)}", text, quoted) if text else None


def _chain_lines(visibility: AgentVisibility, session: str, news_since: int) -> list[RecallLine]:
    """`news_since` is when the last session began."""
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
        if seen.isdisjoint(keys) and _is_worth_knowing(chain, errors, news_since):
            worthy.append((chain, errors))
        seen |= {error.key for error in chain.errors} | {chain.command}
    worthy.sort(key=lambda found: (_URGENCY.index(found[0].status or ""), not _was_hard(found[0], found[1])))
    lines = []
    for chain, errors in worthy:
        if db.execute(f"SELECT 1 FROM chains WHERE id = ? AND +({visibility.chains()})", (chain.id,)).get:
            lines.append(RecallLine(_chain_line(visibility, chain, errors), quoted_ids(visibility, chain)))
        if len(lines) == _MOST_CHAINS:
            break
    return lines


def _is_worth_knowing(chain: Chain, errors: list[ChainError], news_since: int) -> bool:
    if chain.resolved_by or (chain.errors and not errors):
        return False
    if chain.status == "abandoned":
        # The next session may wonder where a test went. Work that was thrown away leaves nothing to wonder about.
        return chain.last_at >= news_since and any(error.abandoned in ("removed", "skipped") for error in errors)
    if chain.status != "resolved":
        # With no error to name, it is news only to the session that comes next.
        return bool(errors) or chain.last_at >= news_since
    if chain.fix is None or _was_hard(chain, errors):
        return chain.fix is not None
    # What was mended at the first try is news for one session, unless it was only a lint or an outdated test.
    is_in_source = not all(map(is_test_file, chain.fixes[chain.fix].files))
    return chain.last_at >= news_since and is_in_source and not all(error.rule for error in errors)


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
