"""Lists as withheld the lines that came into a working tree while capture was off."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from itertools import islice

from hardwon.engine.base.calls import Call, EditCall, Prompt, SessionEnd, SessionStart, ShellCall
from hardwon.engine.base.clock import HOUR, MINUTE, now
from hardwon.engine.base.errors import ConfigError, StoreError
from hardwon.engine.base.events import Event
from hardwon.engine.chains.fingerprints import diff_of
from hardwon.engine.diffs.hunks import parse
from hardwon.engine.git.place import Place, locate, read_file
from hardwon.engine.privacy.gate import MAX_SCANNED, Gate
from hardwon.engine.privacy.mentions import words_of
from hardwon.engine.projects.identity import find_worktree
from hardwon.engine.shell.reduce import reduce_line
from hardwon.engine.shell.roles import LOOKS_ONLY
from hardwon.engine.store.database import rows
from hardwon.engine.store.snapshots import Snapshot, load_snapshot, save_snapshot
from hardwon.engine.store.store import Store
from hardwon.engine.store.withheld_lines import UNREAD
from hardwon.engine.worktree.kept_text import follow_rewording, reported_diff
from hardwon.engine.worktree.observed import ObservedFiles
from hardwon.engine.worktree.reading import WorkingTree, added_lines
from hardwon.engine.worktree.scanner import TreeScanner

# For each second that the caller can spend: how many files outside git's sight are looked at, and lines listed.
WALKED_FILES = 10_000
LISTED_LINES = 100_000
HOOK_SECONDS = 0.5
COMMAND_SECONDS = 10.0
_MAX_LOOKED_UP = 100
_MAX_FOLDERS, _MAX_PLACES = 20, 3
# The longest that a client lets a call run. A session that was killed never says that it has ended.
_OFF_SESSION_MS = 10 * MINUTE
# A file's time may lag the clock, and some file systems keep only every second second.
_LAG_MS, _COARSE_MS = 20, 2000


def catch_up_with_pauses(store: Store | None, gate: Gate) -> None:
    """List what a pause left in a worktree that `resume` did not know of."""
    if _unlisted_pauses(gate):
        _withhold(store, gate, now(), HOOK_SECONDS)
        _record_listed_to(gate, now())


def withhold_running_calls(store: Store, gate: Gate) -> None:
    """List what has been written since the last hook of a session that is off the record."""
    _withhold(store, gate, gate.withheld.times()[0], HOOK_SECONDS)


def withhold_from_edit(store: Store | None, gate: Gate, edit: Event, *, is_live: bool) -> set[str]:
    """Take withheld lines out of an edit tool's diff. Return the fingerprints of those that it wrote anew."""
    withheld, path, diff = gate.withheld, edit.path, edit.body[:MAX_SCANNED]
    if gate.was_paused(edit.at, edit.at):
        withheld.add(path, added_lines(diff), edit.at)
        return set()
    old_lines = [line for hunk in parse(diff) for line in hunk.before]
    if is_live and _unlisted_pauses(gate):
        # The lines that it removed are no longer in the file.
        withheld.add(path, [UNREAD], edit.at)
    catch_up_with_pauses(store, gate)
    if is_live and withheld.in_file(path):
        added, text = set(added_lines(diff)), read_file(os.path.join(gate.place.root, path)) or ""
        before = [*old_lines, *(line for line in text.splitlines() if line not in added)]
        follow_rewording(gate, path, before, [*added, *_stored_lines(store, gate, path)])
    edit.body, rewritten = reported_diff(gate, path, diff, None if is_live else edit.at)
    return rewritten


def follow_rewordings(store: Store, gate: Gate, paths: list[str], found: Sequence[Event]) -> None:
    """After a look at the tree, follow the withheld lines of its dirty files. `found` are the edits that it found."""
    for path in filter(gate.withheld.in_file, paths):
        lines = (read_file(os.path.join(gate.place.root, path)) or "").splitlines()
        kept = [line for edit in found if edit.path == path for line in added_lines(edit.body)]
        follow_rewording(gate, path, lines, [*kept, *_stored_lines(store, gate, path)])


def end_pause(store: Store, here: str, project: int | None, since: int) -> None:
    """Pass over what a pause left in the worktrees of one project, or of all. Hooks catch up with any other."""
    with store.reading() as db:
        known = rows(db, "SELECT root FROM worktrees WHERE project = ifnull(?, project)", project)
    for root in dict.fromkeys([here, *(root for (root,) in known)]):
        try:
            gate = Gate(store.home, locate(root))
            if os.path.isdir(root) and not gate.is_place_denied:
                _withhold_and_snapshot(store, gate, since, COMMAND_SECONDS)
        except ConfigError:
            continue  # Nothing is captured there until its policy is mended.


def follow_off_the_record(store: Store, call: Call) -> None:
    """Keep what one call of a session that is off the record has written out of every later edit."""
    origin = call.origin
    places = (locate(folder, launch=origin.launch or origin.directory) for folder in _folders_touched(call))
    for place in list({place.root: place for place in places}.values())[:_MAX_PLACES]:
        gate = Gate(store.home, place)
        if not gate.is_place_denied:
            _follow_in(store, gate, call)


def _folders_touched(call: Call) -> list[str]:
    directory = call.origin.directory
    if isinstance(call, EditCall):
        return [os.path.dirname(os.path.join(directory, call.file))]
    folders = [directory]
    for step in reduce_line(call.command, directory)[1] if isinstance(call, ShellCall) else ():
        paths = (word for word in words_of(step.text) if "/" in word and step.role not in LOOKS_ONLY)
        folders += [step.directory, *(os.path.join(step.directory, os.path.expanduser(path)) for path in paths)]
    return list(dict.fromkeys(folders))[:_MAX_FOLDERS]


def _follow_in(store: Store, gate: Gate, call: Call) -> None:
    origin = call.origin
    if isinstance(call, EditCall):
        file = os.path.realpath(os.path.join(origin.directory, call.file))
        gate.withheld.add(gate.place.relative(file), added_lines(diff_of(call)), origin.at)
    listed_to, off_until = gate.withheld.times()
    is_open, is_opening = off_until > now(), isinstance(call, SessionStart | Prompt)
    if is_open or is_opening:
        _withhold_and_snapshot(store, gate, listed_to if is_open else now(), HOOK_SECONDS)
        has_ended = isinstance(call, SessionEnd) and not call.is_compaction
        gate.withheld.set_off_until(0 if has_ended else now() + _OFF_SESSION_MS)
    else:
        # Not every client says how long a call took.
        duration = call.duration_ms if isinstance(call, ShellCall) else None
        _withhold_and_snapshot(store, gate, origin.at - (duration or 0) - HOUR, HOOK_SECONDS)


def uncommitted_lines(gate: Gate, since: int, seconds: float) -> Iterator[tuple[str, list[str] | None]]:
    """Yield each file that was written from then on, with its lines that no commit has; None for one left unread."""
    tree = WorkingTree(gate.place.root, time.monotonic() + seconds)
    status = tree.status(with_ignored=True) if gate.place.repository else None
    dirty = status.dirty if status else {}
    walked = islice(tree.walk(status.ignored if status else [""]), int(WALKED_FILES * seconds))
    paths = [path for path in (*dirty, *walked) if _was_written(tree, path, since) and not gate.is_path_denied(path)]
    in_commit = [path for path in paths if dirty.get(path)] if status and status.head else []
    # Where git cannot say which lines are new, all are taken to be.
    diffs = (tree.uncommitted_diffs(status.head, in_commit) if status else None) or {}
    room = LISTED_LINES * seconds
    for path in paths:
        # What git ignores is mostly what tools made, whose lines would pass for those of any later fix.
        if room < 0 or (status and path not in dirty):
            yield path, None
            continue
        text = "" if path in diffs else tree.text(path) or ""
        lines = added_lines(diffs[path]) if path in diffs else text.split("\n")
        yield path, lines + added_lines(text) if path.endswith((".patch", ".diff")) else lines
        room -= len(lines)
    if status and _was_written(tree, os.path.join(gate.place.repository, "logs", "refs", "stash"), since):
        yield from ((path, added_lines(diff)) for path, diff in tree.stashed_diffs(since))


def withhold_unstored(gate: Gate, observed: ObservedFiles | None, since: int, seconds: float, seen: set[str]) -> None:
    """List the uncommitted lines written from then on, except those that the store holds or that were `seen` before."""
    fingerprint, unseen = gate.withheld.fingerprint, []
    for number, (path, lines) in enumerate(uncommitted_lines(gate, since, seconds)):
        if lines is None:
            unseen.append((path, [UNREAD]))
            continue
        stored = observed.lines(path) if observed and number < _MAX_LOOKED_UP else ()
        exempt = seen.union(map(fingerprint, stored)) if stored else seen
        unseen.append((path, [line for line in lines if not exempt or fingerprint(line) not in exempt]))
    gate.withheld.add_files(unseen, since)


def _withhold_and_snapshot(store: Store, gate: Gate, since: int, seconds: float) -> None:
    """List what was written from then on, and take a new snapshot, so that the next change is seen on its own."""
    started = now()
    worktree, earlier = _withhold(store, gate, since, seconds)
    _record_listed_to(gate, started)
    scanner = TreeScanner(gate, WorkingTree(gate.place.root, time.monotonic() + seconds), earlier)
    if earlier and (snapshot := scanner.snapshot(started, os.urandom(8).hex())):
        try:
            with store.writing() as db:
                save_snapshot(db, worktree, snapshot)
        except StoreError:
            pass  # The old snapshot is of another `listed_to`, so nothing is compared with it.


def _withhold(store: Store | None, gate: Gate, since: int, seconds: float) -> tuple[int, Snapshot | None]:
    """List what was written from then on, or in a pause. Return the worktree and its snapshot, if the store has any."""
    since = min([since, now(), *_unlisted_pauses(gate)])
    worktree, earlier, is_listed = 0, None, False
    if store is not None and os.path.exists(store.home.store_file):
        try:
            with store.reading() as db:
                project, worktree = find_worktree(db, gate.place)
                earlier = load_snapshot(db, worktree)
                seen = earlier.uncommitted_fingerprints() if earlier else set()
                withhold_unstored(gate, ObservedFiles(db, project, worktree, []), since, seconds, seen)
                is_listed = True
        except StoreError:
            pass
    if not is_listed:
        withhold_unstored(gate, None, since, seconds, set())
    return worktree, earlier


def _record_listed_to(gate: Gate, at: int) -> None:
    gate.withheld.set_listed_to(max([at, *(pause["to"] or 0 for pause in gate.pauses)]))


def _stored_lines(store: Store | None, gate: Gate, path: str) -> set[str]:
    if store is None:
        return set()
    try:
        with store.reading() as db:
            return ObservedFiles(db, *find_worktree(db, gate.place), []).lines(path)
    except StoreError:
        return set()


def _unlisted_pauses(gate: Gate) -> list[int]:
    """Return the start of each pause that may have left lines here, and has ended since they were last listed."""
    listed_to = gate.withheld.times()[0]
    ended = [(pause["from"], pause["to"]) for pause in gate.pauses if (pause["to"] or 0) > listed_to]
    if not (ended and os.path.isdir(gate.place.root)):
        return []
    if not listed_to and not (ended := _pauses_that_reached(gate.place, ended)):
        _record_listed_to(gate, 0)
    return [start for start, _ in ended]


def _pauses_that_reached(place: Place, pauses: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Of the pauses before a folder's first hook, return those during which someone may have worked in it."""
    tree = WorkingTree(place.root, 0)
    if place.repository:
        # git writes a linked worktree's `.git`, or a repository's description, once.
        made = tree.stat(".git") if os.path.isfile(os.path.join(place.root, ".git")) else tree.stat(".git/description")
        return [(start, end) for start, end in pauses if not made or made.st_mtime_ns // 1_000_000 <= end]
    stats = map(tree.stat, ["", *islice(tree.walk([""]), int(WALKED_FILES * HOOK_SECONDS))])
    times = [stat.st_mtime_ns // 1_000_000 for stat in stats if stat]
    return [(start, end) for start, end in pauses if any(start - _LAG_MS <= at <= end for at in times)]


def _was_written(tree: WorkingTree, path: str, since: int) -> bool:
    stat = tree.stat(path)
    written = max(stat.st_ctime_ns, stat.st_mtime_ns) // 1_000_000 if stat else 0
    return bool(stat) and written + (_LAG_MS if written % 1000 else _COARSE_MS) >= since
