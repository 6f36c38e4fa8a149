"""Words the prompt with which another session takes over the work of one."""

from collections.abc import Iterator

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.private_spans import RECALL_CLOSE, RECALL_OPEN
from hardwon.engine.base.text import counted, one_line, without_middle
from hardwon.engine.privacy.tags import without_frame_tags
from hardwon.engine.recall.framing import redact_for_recall
from hardwon.engine.recall.own_session import dead_end_lines, failing_lines, own_chains
from hardwon.engine.sessions.outline import SessionOutline
from hardwon.engine.sessions.records import SessionRecord

# Together these stay far below any system's limit on the length of a command.
_REQUEST, _PLAN, _ANSWER = 3_000, 5_000, 4_000
_MOST_FILES, _MOST_COMMITS = 20, 10
# Clients attach the file that an `@` names.
_MENTION = pattern(r"(?<![\w\\])@(?=\S)")
_PURPOSE = (
    "The person wants you to carry on with the work of an earlier session, which is quoted here from Hardwon's "
    "record. Look at the working tree first, since it may have changed, and then do what remains of the request."
)


def continuation_prompt(visibility: AgentVisibility, outline: SessionOutline, session: SessionRecord) -> str:
    """Only its first line lies outside the frame, so only that is stored as the new session's request."""
    parts = [_PURPOSE, _origin(session)]
    for heading, text in _sections(visibility, outline, session):
        if text:
            # No quoted line starts at the margin, where it could pass for a heading.
            parts.append(f"{heading}:\n" + "\n".join(f"  {line}".rstrip() for line in text.splitlines()))
    quoted = without_frame_tags(redact_for_recall("\n\n".join(parts), visibility.gate))
    title = without_frame_tags(redact_for_recall(session.title.removeprefix("Continue: "), visibility.gate))
    return _MENTION.sub(r"\\@", f"Continue: {title}\n\n{RECALL_OPEN}\n{quoted}\n{RECALL_CLOSE}")


def _origin(session: SessionRecord) -> str:
    branch = f" on the branch {session.branch}" if session.branch else ""
    when = f"{session.ended.astimezone():%Y-%m-%d %H:%M}"
    return f"It ran in {session.client}{branch}, until {when}. `hardwon show {session.short_id}` prints all of it."


def _sections(
    visibility: AgentVisibility, outline: SessionOutline, session: SessionRecord
) -> Iterator[tuple[str, str]]:
    words, chains = outline.words, own_chains(visibility, session.id)
    is_unanswered = bool(words.answer and words.last_request and words.answer.at < words.last_request.at)
    yield "The request", without_middle(session.request, _REQUEST) or "Its words were not kept. Ask the person."
    if session.last_request != session.request:
        heading = "The last request, which got no answer" if is_unanswered else "The last request"
        yield heading, without_middle(session.last_request, _REQUEST)
    yield "What was done", "\n".join(_work_done(session))
    yield (
        "The plan, where [ ] marks what remains" if "- [ ]" in session.plan else "The plan",
        without_middle(session.plan, _PLAN),
    )
    heading = "What the agent said before that" if is_unanswered else "Where the agent stopped"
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
