"""Answers why a commit, a file or a line is as it is, with the sessions that made it."""

import os
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from hardwon.engine.access.caller import Caller
from hardwon.engine.authorship.explanations import asked_before, said_at_edit
from hardwon.engine.authorship.links import CLOCK_SLACK_MS
from hardwon.engine.authorship.matching import EditFinder, PastEdit, count_lines, line_key
from hardwon.engine.authorship.named_files import existing_path, in_any_project, in_project_of, only_file_named
from hardwon.engine.base.clock import END_OF_TIME
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.text import one_line
from hardwon.engine.git.changes import CommitTimes, blame, commit_diffs, find_commit, former_names
from hardwon.engine.git.place import Place, read_file
from hardwon.engine.memories.records import to_datetime
from hardwon.engine.sessions.ownership import owner_of, short_session_id
from hardwon.engine.sessions.reading import sessions_by_id
from hardwon.engine.sessions.records import SessionRecord
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store

# Editors and compilers add a column or the end of a range, and GitHub writes `#L12`.
_WITH_LINE = pattern(r"(?s)(.+?)(?::|#L)(\d{1,9})(?:[:-]L?\d{1,9})?:?$")
# A line that two sessions could not write by chance.
_UNMISTAKABLE = 24
_NEIGHBOURS = 2
_MOST_SESSIONS = 10
_COMMIT_OF_EDIT = (
    "SELECT commit_hash FROM commit_edits CROSS JOIN events ON events.id = commit_event "
    "WHERE edit = ? AND {visible} ORDER BY at LIMIT 1"
)


@dataclass(frozen=True, slots=True)
class Author:
    """A session behind a change, with the one of its edits that did most."""

    session: SessionRecord
    # Enough of the session's id to name it.
    short_id: str
    edit: str
    at: datetime
    # What the person had last asked for by then, and what the agent said at that edit. Either may be empty.
    request: str
    said: str
    commit: str
    # How many of the lines in question it wrote.
    lines: int

    @property
    def opening_request(self) -> str:
        """Return what the session set out to do, unless that is the request. A later one may mean little alone."""
        return "" if self.session.request == self.request or not self.request else self.session.request


@dataclass(frozen=True, slots=True)
class Authorship:
    """Its authors come likeliest first. There are none where the evidence is too weak."""

    path: str
    line: int | None
    # The commit that was asked about, or that the line is from.
    commit: str
    # How many lines are in question, apart from those too short to tell.
    lines: int
    authors: tuple[Author, ...]
    # For a line with no known author: those who wrote other lines of its commit.
    of_commit: tuple[Author, ...] = ()
    # The line as it is in the file. It has passed no gate, so it serves only to find the line in an edit.
    code: str = ""


def explain(store: Store, caller: Caller, target: str, directory: str) -> Authorship:
    """`target` is a commit, or a path from `directory` or the root, with or without a line."""
    with_line = _WITH_LINE.match(target)
    caller = in_project_of(
        store, caller, os.path.join(directory, os.path.expanduser(with_line[1] if with_line else target))
    )
    place = caller.place
    if path := existing_path(place, directory, target):
        return explain_file(store, caller, path)
    if with_line and (path := existing_path(place, directory, with_line[1])):
        return explain_file(store, caller, path, int(with_line[2]))
    commit = find_commit(place.root, target) if place.repository and "\0" not in target else None
    if commit is None and (path := only_file_named(place, with_line[1] if with_line else target)):
        return explain_file(store, caller, path, int(with_line[2]) if with_line else None)
    if commit is None and (found := in_any_project(store, caller, with_line[1] if with_line else target)):
        return explain_file(store, *found, int(with_line[2]) if with_line else None)
    if commit is None:
        raise HardwonError(
            f"{one_line(target, 80)!r} is no file or commit of this project. Give PATH[:LINE] or a hash."
        )
    return _explain_commit(store, caller, commit)


def _explain_commit(store: Store, caller: Caller, commit: CommitTimes) -> Authorship:
    with store.reading():
        changes = commit_diffs(caller.place.root, commit.hash)
        until = max(commit.authored_at, commit.committed_at) + CLOCK_SLACK_MS
        by_edit = _finder(store, caller).authors_of_commit(changes, commit.authored_at, until)
        authors = _authors(store, caller, by_edit, commit.hash)
    return Authorship("", None, commit.hash, count_lines(changes), authors)


def explain_file(store: Store, caller: Caller, path: str, line: int | None = None) -> Authorship:
    """`path` is from the root. A file is explained by the sessions whose lines still stand in it."""
    place = caller.place
    full = os.path.join(place.root, path)
    if not os.path.isfile(full) or os.path.isabs(place.relative(os.path.realpath(full))):
        raise HardwonError(f"{one_line(path, 80)!r} is no file of this project. Name one that is in the working tree.")
    if (text := read_file(full)) is None:
        raise HardwonError(f"{path} is a link, a binary or a file over 1 MiB, so its lines cannot be traced.")
    lines = text.removeprefix("\ufeff").removesuffix("\n").split("\n")
    if line is not None and not 1 <= line <= len(lines):
        raise HardwonError(f"{path} has no line {line}: its last is {len(lines)}.")
    with store.reading():
        finder = _finder(store, caller)
        edits = finder.edits_of([path, *(former_names(place.root, path) if place.repository else ())], 0, END_OF_TIME)
        if line is None:
            standing = {f"+{key}" for key in map(line_key, lines) if key}
            by_line = {added: edit for edit in edits for added in edit.lines & standing}
            return Authorship(path, None, "", len(standing), _authors(store, caller, Counter(by_line.values()), ""))
        commit, edit = _trace_line(finder, place, path, line, lines, edits)
        authors = _authors(store, caller, Counter([edit] if edit else []), commit)
    made = find_commit(place.root, commit) if commit and not authors else None
    of_commit = _explain_commit(store, caller, made).authors if made else ()
    return Authorship(path, line, commit, 1, authors, of_commit, lines[line - 1].strip())


def _trace_line(
    finder: EditFinder, place: Place, path: str, line: int, lines: list[str], edits: list[PastEdit]
) -> tuple[str, PastEdit | None]:
    """Return the commit that a line is from, and the edit that wrote it."""
    name, old_path = blame(place.root, path, line) if place.repository else ("", "")
    commit = find_commit(place.root, name) if name else None
    if commit is None:
        by_line = {added: edit for edit in edits for added in edit.lines}
    else:
        until = max(commit.authored_at, commit.committed_at) + CLOCK_SLACK_MS
        changes = [change for change in commit_diffs(place.root, name) if change.path == old_path]
        by_line = finder.authors_of_lines(changes[0], commit.authored_at, until) if changes else {}
    keys = [line_key(one) for one in lines]
    if key := keys[line - 1]:
        # The commit may only have moved or reformatted it.
        writers = [edit for edit in edits if f"+{key}" in edit.lines and len(key) >= _UNMISTAKABLE]
        is_sure = len({edit.session for edit in writers}) == 1 and not (commit and writers[0].at > until)
        return name, by_line.get(f"+{key}") or (writers[0] if is_sure else None)
    # A bracket or a blank line goes with the lines on both sides of it.
    above = next((key for key in reversed(keys[max(0, line - 1 - _NEIGHBOURS) : line - 1]) if key), "")
    below = next((key for key in keys[line : line + _NEIGHBOURS] if key), "")
    around = {by_line.get(f"+{key}") for key in (above, below) if key}
    if len(around) > 1:
        # At the edge of an edit, a short line goes with the side whose edit also added it.
        around = {edit for edit in around if edit and finder.has_added(edit, lines[line - 1])}
    return name, around.pop() if len(around) == 1 else None


def _finder(store: Store, caller: Caller) -> EditFinder:
    return EditFinder(store.connection(), caller.project(store) or 0, caller.visible_events(store))


def _authors(store: Store, caller: Caller, by_edit: Counter[PastEdit], commit: str) -> tuple[Author, ...]:
    db, visible = store.connection(), caller.visible_events(store)
    by_session: Counter[str] = Counter()
    main_edits: dict[str, PastEdit] = {}
    for edit, lines in sorted(by_edit.items(), key=lambda pair: (-pair[1], -pair[0].at)):
        owner = owner_of(db, edit.session)
        by_session[owner] += lines
        main_edits.setdefault(owner, edit)
    likeliest = dict(by_session.most_common(_MOST_SESSIONS))
    authors = []
    for owner, session in sessions_by_id(store, caller, likeliest).items():
        edit = main_edits[owner]
        # A fork's request is its parent's. A later one explains nothing, as when the right one was erased.
        asked = asked_before(db, visible, edit.session, edit.at) or asked_before(db, visible, owner, edit.at)
        said = said_at_edit(db, visible, edit.session, edit.agent, edit.at)
        linked = rows(db, _COMMIT_OF_EDIT.format(visible=visible), edit.id)
        author = Author(
            session=session,
            short_id=short_session_id(db, session.id),
            edit=edit.id,
            at=to_datetime(edit.at),
            request=asked.text if asked else "",
            said=said.text if said else "",
            commit=commit or (linked[0][0] if linked else ""),
            lines=likeliest[owner],
        )
        authors.append(author)
    return tuple(authors)


def sessions_of_commit(store: Store, caller: Caller, commit_event: str) -> list[SessionRecord]:
    """Return the sessions that a stored commit is linked to, the one that wrote most of it first."""
    sql = (
        "SELECT session FROM commit_edits CROSS JOIN events ON events.id = edit "
        f"WHERE commit_event = ? AND {caller.visible_events(store)} GROUP BY session ORDER BY sum(lines) DESC"
    )
    with store.reading() as db:
        found = sessions_by_id(store, caller, [session for (session,) in rows(db, sql, commit_event)])
    return list({session.id: session for session in found.values()}.values())
