"""Words the prompt with which another session takes over the work of one."""

from collections.abc import Iterator
from itertools import islice

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.private_spans import RECALL_CLOSE, RECALL_OPEN
from hardwon.engine.base.text import counted, one_line, without_middle
from hardwon.engine.privacy.tags import without_frame_tags
from hardwon.engine.recall.framing import redact_for_recall
from hardwon.engine.recall.own_session import dead_end_lines, failing_lines, own_chains
from hardwon.engine.sessions.outline import SessionOutline, outline_session
from hardwon.engine.sessions.records import SessionRecord, build_record
from hardwon.engine.sessions.requests import hand_off_request, handed_over_by
from hardwon.engine.store.database import rows

# Together, and for three sessions, these stay below the systems' limits on the length of a command.
_REQUEST, _PLAN, _ANSWER, _EARLIER_SECTION = 3_000, 5_000, 4_000, 1_000
_MOST_FILES, _MOST_COMMITS, _MOST_BRANCHES, _MOST_HAND_OFFS = 20, 10, 5, 20
# Clients attach the file that an `@` names.
_MENTION = pattern(r"(?<![\w\\])@(?=\S)")
_PURPOSE = (
    "The person wants you to carry on with the work of an earlier session, which is quoted here from Hardwon's "
    "record. Look at the working tree first, since it may have changed, and then do what remains of the request."
)


def continuation_prompt(visibility: AgentVisibility, outline: SessionOutline, session: SessionRecord) -> str:
    """Only its first line lies outside the frame, so only that is stored as the new session's request."""
    parts = [_PURPOSE, _origin(visibility, session), *_quoted_sections(visibility, outline, session)]
    # Of a long relay, the first session has the request, and the last but one the latest work.
    earlier = list(islice(_earlier_sessions(visibility, session), _MOST_HAND_OFFS))
    for its_outline, record in earlier[:1] + earlier[1:][-1:]:
        parts += [f"Its work was handed over from this earlier session. {_origin(visibility, record)}"]
        parts += _quoted_sections(visibility, its_outline, record, _EARLIER_SECTION)
    quoted = without_frame_tags(redact_for_recall("\n\n".join(parts), visibility.gate))
    title = without_frame_tags(redact_for_recall(session.title, visibility.gate))
    request = hand_off_request(title, session.short_id)
    return _MENTION.sub(r"\\@", f"{request}\n\n{RECALL_OPEN}\n{quoted}\n{RECALL_CLOSE}")


def _quoted_sections(
    visibility: AgentVisibility, outline: SessionOutline, session: SessionRecord, size: int = _PLAN
) -> Iterator[str]:
    for heading, text in _sections(visibility, outline, session):
        if text:
            # No quoted line starts at the margin, where it could pass for a heading.
            yield f"{heading}:\n" + "\n".join(f"  {line}".rstrip() for line in without_middle(text, size).splitlines())


def _earlier_sessions(
    visibility: AgentVisibility, session: SessionRecord
) -> Iterator[tuple[SessionOutline, SessionRecord]]:
    """Yield the session that this one took over from, then the one before that, as far as an agent may see them."""
    db, request = visibility.db, session.request
    sql = "SELECT DISTINCT owner FROM session_spans WHERE session BETWEEN ?1 AND ?1 || char(1114111) LIMIT 2"
    while (start := handed_over_by(request)) and len(owners := rows(db, sql, start)) == 1:
        outline = outline_session(visibility, owners[0][0])
        record = outline and build_record(db, outline.span, visibility.events(), visibility.chains())
        if not (outline and record):
            return
        yield outline, record
        request = record.request


def _origin(visibility: AgentVisibility, session: SessionRecord) -> str:
    sql = (
        f"SELECT branch FROM session_spans WHERE owner = ? AND branch != '' AND {visibility.session_spans()} "
        "GROUP BY branch ORDER BY max(ended_at)"
    )
    branches = [name for (name,) in rows(visibility.db, sql, session.id)][-_MOST_BRANCHES:]
    branch = f" on the branch {', then on '.join(branches)}" if branches else ""
    when = f"{session.ended.astimezone():%Y-%m-%d %H:%M}"
    return f"It ran in {session.client}{branch}, until {when}. `hardwon show {session.short_id}` prints all of it."


def _sections(
    visibility: AgentVisibility, outline: SessionOutline, session: SessionRecord
) -> Iterator[tuple[str, str]]:
    words, chains = outline.words, own_chains(visibility, session.id)
    is_unanswered = bool(words.answer and words.last_request and words.answer.at < words.last_request.at)
    yield "The request", without_middle(session.request, _REQUEST) or "None is on record. Ask the person."
    if session.last_request != session.request:
        heading = "The last request, which got no answer" if is_unanswered else "The last request"
        yield heading, without_middle(session.last_request, _REQUEST)
    yield "What was done", "\n".join(_work_done(session))
    yield (
        "The plan, where [ ] marks what remains" if "- [ ]" in session.plan else "The plan",
        without_middle(session.plan, _PLAN),
    )
    heading = "What the agent said before that" if is_unanswered else "Where the agent stopped"
    heading = "What the agent said much later, perhaps on another matter" if words.is_answer_late else heading
    yield heading, without_middle(session.answer, _ANSWER)
    yield "Dead ends, tried and taken back", "\n".join(f"- {line.text}" for line in dead_end_lines(visibility, chains))
    yield "Checks", "\n".join(_checks(session))
    yield "Still failing", "\n".join(f"- {line.text}" for line in failing_lines(visibility, outline, chains))


def _work_done(session: SessionRecord) -> Iterator[str]:
    for file in session.files[:_MOST_FILES]:
        yield f"- Edited {one_line(file.path, 200)} (+{file.added} -{file.removed})"
    if others := session.files[_MOST_FILES:]:
        yield f"- Edited {counted(len(others), 'more file')}"
    if session.commits:
        yield f"- Committed {', '.join(commit[:10] for commit in session.commits[-_MOST_COMMITS:])}"
    if not (session.files or session.commits):
        yield "No edit was recorded."


def _checks(session: SessionRecord) -> Iterator[str]:
    for check in session.checks:
        caveat = ", and files were edited after that" if check.was_edited_since else ""
        yield f"- `{one_line(check.command, 200)}` last {check.outcome}{caveat}"
    if not session.checks:
        yield "No test, lint or build is known to have passed or failed."
