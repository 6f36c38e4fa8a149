"""Finds the repository of a worktree that was removed before Hardwon ever saw it.

A folder's name only suggests a repository. What its sessions recorded must bear that out.
Where the client records no branch, a deleted folder of such a name that was something else can be placed wrongly.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import PurePath

from hardwon.engine.base.calls import EditCall, ShellCall
from hardwon.engine.git.former_worktrees import RepositoryTraces, repositories_named_by
from hardwon.engine.git.place import Place, is_within, locate, main_root
from hardwon.engine.git.remote_names import normalise_remote
from hardwon.engine.projects.identity import former_worktree, repository_roots
from hardwon.engine.store.store import Store
from hardwon.engine.sync.transcript_files import Transcript

_MOST_TRANSCRIPTS, _MOST_LINES, _MOST_CLUES = 5, 3_000, 50
# What `git commit` prints first.
_COMMITTED = re.compile(r"(?m)^\[(?:\S+|detached HEAD) ([0-9a-f]{7,40})\] ")


class RemovedWorktrees:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._found: list[Place] = []
        self._judged: set[str] = set()
        self._traces: dict[str, RepositoryTraces] = {}

    def holding(self, directory: str) -> Place | None:
        return next((place for place in self._found if is_within(directory, place.root)), None)

    def look_among(self, transcripts: Iterable[Transcript], near: Place | None = None) -> None:
        """Judge each folder that is gone and unknown. `near` is a project that the store may not have yet."""
        by_launch: dict[str, list[Transcript]] = {}
        for transcript in transcripts:
            by_launch.setdefault(transcript.opening.launch, []).append(transcript)
        for launch in sorted(by_launch.keys() - self._judged, key=len):
            self._judged.add(launch)
            if not os.path.isabs(launch) or os.path.exists(launch) or main_root(launch) != launch:
                continue
            folder = os.path.realpath(launch)
            with self._store.reading() as db:
                if self.holding(folder) or former_worktree(db, folder):
                    continue
            known = [*self._known_repositories, *([near] if near and near.repository else [])]
            if place := self._worktree(folder, _Sessions(by_launch[launch]), known):
                self._found.append(place)

    @cached_property
    def _known_repositories(self) -> list[Place]:
        with self._store.reading() as db:
            places = [locate(root) for root in repository_roots(db) if os.path.isdir(root)]
        return [place for place in places if place.repository]

    def _traces_of(self, place: Place) -> RepositoryTraces:
        return self._traces.setdefault(place.repository, RepositoryTraces(place))

    def _worktree(self, folder: str, sessions: "_Sessions", known: list[Place]) -> Place | None:
        # A session may have started below its worktree's root.
        gone = [path for path in (*map(str, reversed(PurePath(folder).parents)), folder) if not os.path.exists(path)]
        named = [(root, *found) for root in gone for found in repositories_named_by(root)]
        for place in (*(place for _, place, _ in named), *known):
            if root := self._traces_of(place).unpruned_worktree(folder):
                return place.as_worktree_at(root)
        for root, place, is_among_worktrees in named:
            if _is_borne_out(self._traces_of(place), sessions, root, is_among_worktrees):
                return place.as_worktree_at(root)
        # Whatever it was called, it was a checkout of the one repository that has its remote, or its own commits.
        owners = [place for place in known if not is_within(folder, place.root) and self._owns(place, sessions)]
        if owners and all(owners[0].is_same_project_as(other) for other in owners):
            names = (owners[0].name, os.path.basename(owners[0].root))
            return owners[0].as_worktree_at(next((root for root in gone[::-1] if PurePath(root).name in names), folder))
        return None

    def _owns(self, place: Place, sessions: "_Sessions") -> bool:
        if sessions.remote:
            return sessions.remote in place.remote_names
        traces = self._traces_of(place)
        branch = sessions.first_branch
        return bool(branch) and traces.had_branch(branch) and traces.has_any_commit(sessions.commits)


def _is_borne_out(traces: RepositoryTraces, sessions: "_Sessions", root: str, is_among_worktrees: bool) -> bool:
    """Whether a folder that is named after a repository was one of its worktrees."""
    if sessions.remote:
        return sessions.remote in traces.place.remote_names
    if is_among_worktrees or traces.has_any_commit(sessions.commits):
        return True
    changed = [Place(root).relative(file) for file in sessions.changed_files if is_within(file, root)]
    if changed and not traces.had_any_file(changed[:_MOST_CLUES]):
        return False
    if branches := sessions.branches:
        return any(map(traces.had_branch, branches))
    # Most clients record no branch, which leaves only the sign that some worktree was removed.
    return traces.has_unused_branch and not (sessions.commits or sessions.had_no_branch)


class _Sessions:
    """What the first sessions of one folder recorded. They are read only as far as a question needs."""

    def __init__(self, transcripts: Sequence[Transcript]) -> None:
        self._transcripts = transcripts[:_MOST_TRANSCRIPTS]
        self.had_no_branch = any(one.opening.had_no_branch for one in transcripts)
        self.remote = normalise_remote(next(filter(None, (one.opening.remote for one in transcripts)), ""))

    @cached_property
    def first_branch(self) -> str:
        return next((call.origin.branch or "" for call in self._read()), "")

    @cached_property
    def branches(self) -> set[str]:
        return {call.origin.branch for call in self._calls if call.origin.branch}

    @cached_property
    def commits(self) -> list[str]:
        """Those that they made."""
        outputs = (call.output for call in self._calls if isinstance(call, ShellCall) and "commit" in call.command)
        return [commit for printed in outputs for commit in _COMMITTED.findall(printed)][:_MOST_CLUES]

    @cached_property
    def changed_files(self) -> list[str]:
        """Those that they edited and did not make."""
        edits = [call for call in self._calls if isinstance(call, EditCall)]
        made = {edit.file for edit in edits if not edit.before and (not edit.diff or edit.diff.startswith("@@ -0,0 "))}
        files = {os.path.join(edit.origin.directory, edit.file) for edit in edits if edit.file not in made}
        return sorted(map(os.path.realpath, files))

    @cached_property
    def _calls(self) -> list[ShellCall | EditCall]:
        return list(self._read())

    def _read(self) -> Iterator[ShellCall | EditCall]:
        for transcript in self._transcripts:
            reader = transcript.reader(Counter())
            # Importing it reports the error.
            with suppress(OSError), transcript.open() as file:
                for line, start, _ in islice(file.lines(0, Counter()), _MOST_LINES):
                    yield from (call for call in reader.read(line, start) if isinstance(call, ShellCall | EditCall))
