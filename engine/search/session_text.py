"""Words a session for an agent that asked: a few lines in a list, or its outline."""

from collections.abc import Iterator

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.dates import format_moment
from hardwon.engine.base.text import SHORT_ID, counted, one_line, without_middle
from hardwon.engine.search.full_text import MAX_QUOTED, indented
from hardwon.engine.sessions.reading import session_events
from hardwon.engine.sessions.records import SessionRecord
from hardwon.engine.store.store import Store

_MOST_FILES, _MOST_CHAINS, _MOST_PROMPTS = 15, 8, 12
_LONGEST_PART = 2_200


def session_headline(session: SessionRecord) -> str:
    where = ", ".join(filter(None, (session.client, session.branch)))
    return f"[{session.short_id}] {session.ended.astimezone():%Y-%m-%d} session ({where}): {session.title}"


def session_summary(session: SessionRecord, excerpt: str = "", event: str = "", *, weak: bool = False) -> str:
    """`excerpt` is from the `event` that matched a query."""
    lines = []
    if excerpt:
        lines.append(f"{'Weak match' if weak else 'Match'} [{event[:SHORT_ID]}]: {excerpt}")
    elif session.answer:
        lines.append(f"Ended with: {one_line(session.answer, 200)}")
    if session.files:
        lines.append(f"Files: {_files(session, 3)}")
    return session_headline(session) + indented(lines, MAX_QUOTED)


def session_outline(store: Store, caller: Caller, session: SessionRecord) -> str:
    head = session_headline(session)
    return head + indented(_outline(store, caller, session), MAX_QUOTED - len(head))


def _outline(store: Store, caller: Caller, session: SessionRecord) -> Iterator[str]:
    yield f"From {format_moment(session.started)} to {format_moment(session.ended)}"
    for name, text in (("Request", session.request), ("Plan", session.plan), ("Last answer", session.answer)):
        if text:
            yield f"{name}:{indented([without_middle(text, _LONGEST_PART)], MAX_QUOTED)}"
    if session.files:
        yield f"Files: {_files(session, _MOST_FILES)}"
    for check in session.checks:
        yield f"Check: `{check.command}` last {check.outcome}" + ", before its final edit" * check.was_edited_since
    for chain in session.chains[-_MOST_CHAINS:]:
        yield f"Chain: [{chain.id[:SHORT_ID]}] {chain.status} `{one_line(chain.command, 80)}`"
    if session.commits:
        yield f"Commits: {', '.join(commit[:10] for commit in session.commits)}"
    turns = session_events(store, caller, session.id, kind="turn")
    prompts = [turn for turn in turns if turn.said_by == "person"]
    if prompts:
        shown = f" (the last {_MOST_PROMPTS} of {len(prompts)})" if prompts[_MOST_PROMPTS:] else ""
        yield f"The person's turns{shown}, each of which `get` opens with its answer:"
        yield from (f"  [{turn.id[:SHORT_ID]}] {one_line(turn.text, 100)}" for turn in prompts[-_MOST_PROMPTS:])


def _files(session: SessionRecord, most: int) -> str:
    named = ", ".join(f"{file.path} +{file.added} -{file.removed}" for file in session.files[:most])
    return f"{named} and {counted(len(session.files) - most, 'more file')}" if session.files[most:] else named
