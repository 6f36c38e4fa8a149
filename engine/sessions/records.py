"""A session as reads return it, and how one is put together from its events."""

import json
import shlex
from dataclasses import dataclass
from datetime import datetime

from hardwon.engine.base.text import counted
from hardwon.engine.clients.registry import resume_command
from hardwon.engine.memories.records import to_datetime
from hardwon.engine.sessions.outline import (
    IS_PROJECT_EDIT,
    CheckResult,
    SessionSpan,
    ends_with_answer,
    first_prompt,
    read_checks,
    read_words,
)
from hardwon.engine.sessions.ownership import events_of, short_session_id
from hardwon.engine.sessions.requests import handed_over_by, subject_of, title_from
from hardwon.engine.store.database import Database, rows


@dataclass(frozen=True, slots=True)
class SessionFile:
    path: str
    # Summed over its edits.
    added: int
    removed: int


@dataclass(frozen=True, slots=True)
class SessionChain:
    id: str
    status: str
    command: str


@dataclass(frozen=True, slots=True)
class SessionRecord:
    """Its words are empty where it has none, or none that the caller may see."""

    # The client's own.
    id: str
    # Enough of it to name only this session.
    short_id: str
    client: str
    project: str
    # The worktree and the branch that it was last in.
    root: str
    branch: str
    # Never empty: the client's own, else from the request or the plan, else what it did.
    title: str
    started: datetime
    ended: datetime
    request: str
    # What the person asked for last. It is the request itself if they asked once.
    last_request: str
    # The latest plan or todo list, as Markdown.
    plan: str
    answer: str
    # The most changed first.
    files: tuple[SessionFile, ...]
    # Its last test, lint and build, the latest first.
    checks: tuple[CheckResult, ...]
    chains: tuple[SessionChain, ...]
    # Hashes, which may be abbreviated, the oldest first.
    commits: tuple[str, ...]
    # The client's command that reopens it, to be run in `root`.
    resume: str | None
    # How many it has of each kind of event.
    turns: int
    commands: int
    edits: int
    # The last thing that happened in it is the agent's answer.
    is_answered: bool = False


def build_record(db: Database, span: SessionSpan, visible_events: str, visible_chains: str) -> SessionRecord | None:
    """Return None where the caller may see none of its events."""
    events = events_of(span.id, visible_events)
    counts = dict(rows(db, f"SELECT kind, count(*) FROM {events} GROUP BY kind"))
    if not counts:
        return None
    words = read_words(db, visible_events, span.id)
    title, request, last_request, plan, answer = (said.text if said else "" for said in words)
    if handed_over_by(request) and (not title or title.startswith("Continue: ")):
        # Codex would name it after the hand-off's first words, wherever they end.
        title = request.rpartition(" (session ")[0]
    files, resume = _files(db, events), resume_command(span.client, span.latest_id)
    return SessionRecord(
        id=span.id,
        short_id=short_session_id(db, span.id),
        client=span.client,
        project=db.execute("SELECT name FROM projects WHERE seq = ?", (span.project,)).get,
        root=span.root,
        branch=span.branch,
        title=title_from(title or request or subject_of(plan))
        or _title_from_work(db, events, files)
        or title_from(first_prompt(db, visible_events, span.id))
        or title_from(answer and f"Answered: {answer}")
        or "Untitled",
        started=to_datetime(span.started_at),
        ended=to_datetime(span.ended_at),
        request=request,
        last_request=last_request,
        plan=plan,
        answer=answer,
        files=files,
        checks=tuple(read_checks(db, visible_events, span.id)),
        chains=_chains(db, events, visible_chains),
        commits=_commits(db, events, visible_events),
        resume=shlex.join(resume) if resume else None,
        turns=counts.get("turn", 0),
        commands=counts.get("command", 0),
        edits=counts.get("edit", 0),
        is_answered=ends_with_answer(db, visible_events, span.id),
    )


def _files(db: Database, events: str) -> tuple[SessionFile, ...]:
    sql = (
        "SELECT path, sum(detail ->> '$.size[0]') AS added, sum(detail ->> '$.size[1]') AS removed "
        f"FROM {events} AND {IS_PROJECT_EDIT} GROUP BY path ORDER BY added + removed DESC, path"
    )
    return tuple(SessionFile(*row) for row in rows(db, sql))


def _chains(db: Database, events: str, visible_chains: str) -> tuple[SessionChain, ...]:
    touched = f"SELECT chain FROM chain_events WHERE event IN (SELECT seq FROM {events} AND kind = 'command')"
    sql = f"SELECT id, status, state ->> 'command' FROM chains WHERE id IN ({touched}) AND +({visible_chains})"
    return tuple(SessionChain(*row) for row in rows(db, f"{sql} ORDER BY last_at"))


def _commits(db: Database, events: str, visible_events: str) -> tuple[str, ...]:
    """Return those that its edits went into, and any others that its own `git commit` commands printed."""
    linked = f"SELECT commit_event FROM commit_edits WHERE edit IN (SELECT id FROM {events} AND kind = 'edit')"
    sql = f"SELECT commit_hash FROM events WHERE id IN ({linked}) AND +({visible_events}) ORDER BY at"
    commits = [commit for (commit,) in rows(db, sql)]
    sql = f"SELECT detail ->> 'made' FROM {events} AND kind = 'command' AND instr(detail, '\"made\":') ORDER BY at"
    printed = dict.fromkeys(commit for (made,) in rows(db, sql) for commit in json.loads(made or "[]"))
    return (*commits, *(short for short in printed if not any(commit.startswith(short) for commit in commits)))


def _title_from_work(db: Database, events: str, files: tuple[SessionFile, ...]) -> str:
    if files:
        others = f" and {counted(len(files) - 1, 'more file')}" if len(files) > 1 else ""
        return title_from(f"Edited {files[0].path.rpartition('/')[2]}{others}")
    # One that only looks has no detail, and says least.
    sql = f"SELECT command FROM {events} AND kind = 'command' ORDER BY detail = '', at LIMIT 1"
    command = db.execute(sql).get
    return title_from(f"Ran {command}") if command else ""
