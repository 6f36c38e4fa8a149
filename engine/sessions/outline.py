"""What a session was asked and where it stopped. A hook reads this at a session's start, so it loads nothing heavy."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import starmap
from typing import NamedTuple

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.clock import DAY
from hardwon.engine.base.events import PLAN, TITLE
from hardwon.engine.sessions.ownership import events_of, owner_of
from hardwon.engine.sessions.requests import is_minor, pasted_plan, request_in
from hardwon.engine.shell.roles import CHECKS
from hardwon.engine.store.database import Database, rows, sql_literal

# An edit outside the project is the agent's scratch: a plan, or a script under /tmp.
IS_PROJECT_EDIT = "events.kind = 'edit' AND events.path NOT LIKE '/%' AND events.path NOT LIKE '_:%'"
IS_RUN_OR_EDIT = f"(kind = 'command' AND detail != '' OR {IS_PROJECT_EDIT})"
_ROLE = "iif(detail = '', '', coalesce(detail ->> 'role', ''))"
_IS_PERSONS = "iif(detail = '', 0, detail ->> 'by' IS 'person')"


class Said(NamedTuple):
    """Words of a session, with the id and the time of the turn that holds them."""

    text: str
    event: str
    at: int


class SessionWords(NamedTuple):
    """Each is None where the session has no such words that the reader may see."""

    # The client's own.
    title: Said | None
    request: Said | None
    # What the person asked for last. It is the request itself if they asked once.
    last_request: Said | None
    # The latest plan or todo list, as Markdown.
    plan: Said | None
    answer: Said | None

    @property
    def is_answer_late(self) -> bool:
        """Whether the answer may be to another prompt than the last request, such as one that was erased."""
        asked = self.last_request
        return bool(self.answer and asked and self.answer.at - asked.at > 2 * DAY)


class CheckResult(NamedTuple):
    """How a session's last test, lint or build ended."""

    role: str
    command: str
    # `passed` or `failed`.
    outcome: str
    event: str
    was_edited_since: bool


class SessionSpan(NamedTuple):
    """When a session was at work, and where it was last."""

    id: str
    # The id to resume: that of its latest fork, or its own.
    latest_id: str
    client: str
    project: int
    worktree: int
    root: str
    branch: str
    started_at: int
    ended_at: int


class SessionOutline(NamedTuple):
    span: SessionSpan
    words: SessionWords
    checks: list[CheckResult]


def outline_session(visibility: AgentVisibility, session: str) -> SessionOutline | None:
    """Return what an agent may know of a session, or of the one that it is a fork of."""
    db, visible = visibility.db, visibility.events()
    span = read_span(db, visibility.session_spans(), owner_of(db, session))
    return span and SessionOutline(span, read_words(db, visible, span.id), read_checks(db, visible, span.id))


def latest_sessions(
    visibility: AgentVisibility, *, branch: str | None = None, worktree: int = 0, excluding: str = "", limit: int = 8
) -> list[str]:
    """Return the ids of the sessions that were last at work on a branch, in a worktree, or in the project."""
    db = visibility.db
    conditions = [visibility.session_spans(), f"owner != {sql_literal(owner_of(db, excluding))}"]
    if branch is not None:
        conditions.append(f"branch = {sql_literal(branch)}")
    if worktree:
        conditions.append(f"worktree = {worktree:d}")
    sql = f"SELECT DISTINCT owner FROM session_spans WHERE {' AND '.join(conditions)} ORDER BY ended_at DESC LIMIT ?"
    return [owner for (owner,) in rows(db, sql, limit)]


def read_span(db: Database, visible_spans: str, owner: str) -> SessionSpan | None:
    sql = (
        "SELECT session, client, session_spans.project, worktree, root, branch, started_at, ended_at "
        "FROM session_spans INDEXED BY session_spans_by_owner CROSS JOIN worktrees ON worktrees.seq = worktree "
        f"WHERE owner = ? AND {visible_spans} ORDER BY ended_at DESC"
    )
    spans = [SessionSpan(owner, *row) for row in rows(db, sql, owner)]
    if not spans:
        return None
    # A session that strayed into another project is still that of the one where it began.
    first = min(spans, key=lambda span: span.started_at)
    at_home = [span for span in spans if span.project == first.project]
    branch = next((span.branch for span in at_home if span.branch), "")
    return at_home[0]._replace(branch=branch, started_at=first.started_at, ended_at=spans[0].ended_at)


def read_words(db: Database, visible: str, owner: str) -> SessionWords:
    """`visible` is the read gate's condition for events. What subagents said, and were told, is left out."""
    sql = f"SELECT seq, {_ROLE}, {_IS_PERSONS} FROM {events_of(owner, '1')} AND kind = 'turn' AND agent = ''"
    by_role: dict[str, list[int]] = {}
    # One that the person chose outranks the client's, and a title's time is only a guess.
    titles: list[tuple[bool, int]] = []
    for seq, role, is_persons in rows(db, f"{sql} ORDER BY at, seq"):
        by_role.setdefault(role or ("person" if is_persons else "agent"), []).append(seq)
        if role == TITLE:
            titles.append((is_persons, seq))

    def visible_among(seqs: list[int]) -> Iterator[Said]:
        for seq in seqs:
            yield from starmap(Said, rows(db, f"SELECT body, id, at FROM events WHERE seq = ? AND +({visible})", seq))

    def last_of(seqs: list[int]) -> Said | None:
        return next(visible_among(seqs[::-1]), None)

    prompts = by_role.get("person", [])
    first, last = _first_request(visible_among(prompts)), _first_request(visible_among(prompts[::-1]))
    pasted = first._replace(text=pasted_plan(first.text)) if first and pasted_plan(first.text) else None
    return SessionWords(
        title=last_of([seq for _, seq in sorted(titles)]),
        request=first and first._replace(text=request_in(first.text)),
        last_request=last and last._replace(text=request_in(last.text)),
        plan=last_of(by_role.get(PLAN, [])) or pasted,
        answer=last_of(by_role.get("agent", [])),
    )


def first_prompt(db: Database, visible: str, owner: str) -> str:
    """Return what the person said first, even if it asks for nothing."""
    sql = f"SELECT body FROM {events_of(owner, visible)} AND kind = 'turn' AND agent = '' AND {_IS_PERSONS}"
    return str(db.execute(f"{sql} ORDER BY at, seq LIMIT 1").get or "")


def ends_with_answer(db: Database, visible: str, owner: str) -> bool:
    """If it does, its agent has stopped, and waits for the person or has been closed."""
    is_answer = f"kind = 'turn' AND agent = '' AND {_ROLE} = '' AND NOT {_IS_PERSONS}"
    events = f"{events_of(owner, visible)} AND {_ROLE} != '{TITLE}'"
    return bool(db.execute(f"SELECT {is_answer} FROM {events} ORDER BY at DESC, seq DESC LIMIT 1").get)


def _first_request(prompts: Iterator[Said]) -> Said | None:
    """A minor one counts only where there is no other."""
    minor = None
    for prompt in prompts:
        if request := request_in(prompt.text):
            if not is_minor(request):
                return prompt
            minor = minor or prompt
    return minor


def read_checks(db: Database, visible: str, owner: str) -> list[CheckResult]:
    """Return the last test, lint and build whose outcome is known, the latest first."""
    sql = f"SELECT id, kind, detail ->> 'steps' FROM {events_of(owner, visible)} AND {IS_RUN_OR_EDIT}"
    latest: dict[str, CheckResult] = {}
    was_edited_since = False
    for event, kind, steps in rows(db, f"{sql} ORDER BY at DESC, seq DESC"):
        was_edited_since = was_edited_since or kind == "edit"
        for _, role, outcome, command in reversed(json.loads(steps or "[]")):
            if role in CHECKS and outcome in ("passed", "failed"):
                latest.setdefault(role, CheckResult(role, command, outcome, event, was_edited_since))
        if len(latest) == len(CHECKS):
            break
    return list(latest.values())
