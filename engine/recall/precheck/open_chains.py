"""Finds the staged files that a chain with no pass names, in an error or an attempt."""

import os
import re
from collections.abc import Iterator

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.chains import Chain
from hardwon.engine.base.clock import DAY, now
from hardwon.engine.base.dates import format_day
from hardwon.engine.base.events import Event
from hardwon.engine.chains.attempts import attempts_among, changes_since_last_mark
from hardwon.engine.git.place import Place
from hardwon.engine.projects.identity import find_worktree
from hardwon.engine.recall.precheck.staged import Concern, StagedFile
from hardwon.engine.store.chain_format import chain_from_json
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.events import load_events
from hardwon.engine.store.store import Store

_MAX_CHAINS = 50
# A chain counts as abandoned once it is both this old, and this many sessions behind.
_IDLE_MS, _IDLE_SESSIONS = 14 * DAY, 5
_WORD = re.compile(r"""[^\s:;,'"`()<>\[\]]+""")
# Runners also list the files that passed, so output names a file only by giving a line of it.
_LOCATION = re.compile(r"""(?<![^\s"'(])([^\s:"'(]{1,300}+)(?::\d|\(\d+,\d)|File "([^"\n]{1,300})", line \d""")


def unsolved_chains(store: Store, caller: Caller, files: list[StagedFile]) -> Iterator[Concern]:
    condition = caller.visible_chains(store)
    with store.reading() as db:
        found = [(chain, _named(db, chain, root)) for chain, root in _waiting(db, condition, caller.place)]
    for chain, named in found:
        failed = f"`{chain.command}` failed on {format_day(chain.last_at, now())} and has not passed since"
        for file in files:
            if how := named.get(file.path) or named.get(file.old_path):
                errors = sorted(chain.unresolved_errors, key=lambda error: (error.path != file.old_path, error.routine))
                yield Concern("open_chain", file.path, f"{how}: {failed}", chain.id, errors[0].text if errors else "")


def _waiting(db: Database, condition: str, place: Place) -> Iterator[tuple[Chain, str]]:
    project, worktree = find_worktree(db, place)
    sql = "SELECT started_at FROM sessions WHERE project = ? ORDER BY started_at DESC LIMIT 1 OFFSET ?"
    since = min(now() - _IDLE_MS, db.execute(sql, (project, _IDLE_SESSIONS - 1)).get or 0)
    found = rows(
        db,
        "SELECT state, root, repository FROM chains CROSS JOIN worktrees ON worktrees.seq = worktree "
        f"WHERE {condition} AND waiting AND status IN ('open', 'stale', 'reverted') AND last_at >= ? "
        "ORDER BY last_at DESC LIMIT ?",
        since,
        _MAX_CHAINS,
    )
    for state, root, repository in found:
        chain = chain_from_json(state)
        # Work on another branch in another worktree is someone else's to commit.
        if chain.worktree == worktree or chain.branch == place.branch or not repository:
            yield chain, root


def _named(db: Database, chain: Chain, root: str) -> dict[str, str]:
    """Return how the chain names each file."""
    marks = chain.marks[chain.waiting_from :]
    tried = load_events(db, [seq for mark in marks for seq in mark.attempts])
    untried = filter(chain.is_near, attempts_among(changes_since_last_mark(db, chain, None), chain, None))
    # An edit that another failure has since passed after was made for that one.
    sql = "SELECT 1 FROM chain_events CROSS JOIN chains ON id = chain WHERE event = ? AND status = 'resolved'"
    edits = (event for event in untried if event.kind == "edit" and not db.execute(sql, (event.seq,)).fetchall())
    named = {event.path: "was changed after a failure" for event in edits}
    named |= {event.path: "was changed in an attempt" for event in tried if event.kind == "edit"}
    for failure in load_events(db, [mark.seq for mark in marks if mark.role == "fail"][-1:]):
        named |= dict.fromkeys(_paths_in(failure, chain, Place(root)), "is named in an error")
    return named


def _paths_in(failure: Event, chain: Chain, place: Place) -> set[str]:
    errors = chain.unresolved_errors
    words = [word for error in errors for word in _WORD.findall(error.text) if "." in word or "/" in word]
    words += [plain or quoted for plain, quoted in _LOCATION.findall(failure.body)]
    # The person's shell shows no output, so there the command is all that can name a file.
    words += [] if errors else _WORD.findall(chain.command)
    paths = {error.path for error in errors}
    resolved = (os.path.join(place.root, failure.path, word.removeprefix("file://")) for word in words)
    return paths | {place.relative(os.path.normpath(path)) for path in resolved}
