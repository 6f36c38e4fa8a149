"""The edits and state-changing commands between a chain's runs, and their net change."""

from __future__ import annotations

import os
from collections.abc import Sequence

from hardwon.engine.base.chains import Chain
from hardwon.engine.base.clock import END_OF_TIME
from hardwon.engine.base.events import CHANGES, CommandStep, Event
from hardwon.engine.diffs.hunks import bound
from hardwon.engine.diffs.net import NetChange
from hardwon.engine.git.place import is_within
from hardwon.engine.store.database import Database
from hardwon.engine.store.events import select_events

MAX_ATTEMPTS = 200
_MAX_FILES = 40
_MAX_DIFF = 8_000
_MAX_COMMANDS = 5
_SETS_UP_SHELL = ("source ", ". ", "export ", "unset ", "ulimit ")


def changes_since_last_mark(db: Database, chain: Chain, until: Event | None) -> list[Event]:
    """Return what changed, or may have, after the chain's last mark; `until`'s own steps too."""
    last = chain.marks[-1]
    end = (until.at, until.seq) if until else (END_OF_TIME, 0)
    events = select_events(
        db,
        "worktree = ? AND changes AND at BETWEEN ? AND ? AND (at, seq) > (?, ?) AND (at, seq) <= (?, ?) "
        f"ORDER BY at {'DESC' if until else 'ASC'}, seq {'DESC' if until else 'ASC'} LIMIT {MAX_ATTEMPTS}",
        *(chain.worktree, last.at, end[0], last.at, last.seq, *end),
    )
    sessions = {*chain.sessions, until.session if until else ""}
    return [
        event
        for event in sorted(events, key=lambda event: (event.at, event.seq))
        if (event.branch == chain.branch or event.session in sessions)
        # A comparison of the tree that starts before the chain's last run would blame older changes.
        and (event.change.since is None or event.change.since >= last.at)
    ]


def attempts_among(events: list[Event], chain: Chain, until: Event | None) -> list[Event]:
    """Keep the sure changes. Running the failing line again, with its own `fmt &&`, is no attempt."""

    def is_attempt(event: Event) -> bool:
        is_rerun = until is not None and event.seq == until.seq
        return event.kind == "edit" or any(
            # A shell that is set up as it was for the failure is no change, whatever it then runs.
            step.key not in chain.repeated or not (is_rerun or step.text.startswith(_SETS_UP_SHELL))
            for step in state_changing_steps(event, chain)
        )

    return [event for event in events if event.changes == CHANGES and is_attempt(event)]


def state_changing_steps(event: Event, chain: Chain) -> list[CommandStep]:
    """Return the steps of a command that changed something before the chain's own execution ran."""
    own = {key for execution in chain.executions for key in execution.split("+")}
    steps = event.run.steps
    first_own = next((index for index, step in enumerate(steps) if step.key in own), len(steps))
    return [step for step in steps[:first_own] if step.role in ("change", "format") and step.outcome != "failed"]


def _is_chore(text: str) -> bool:
    """Whether a command enters an environment, takes work back from the stash, or tidies scratch files."""
    program, *arguments = [word for word in text.split() if not word.startswith("-")] or [""]
    if program in ("rm", "mkdir", "touch"):
        return all(word.startswith("/tmp/") for word in arguments)
    return program in ("source", ".") or (program == "git" and arguments[:2] in (["stash", "pop"], ["stash", "apply"]))


def _restored(event: Event) -> list[str]:
    """Return the paths that a `git restore` or `git checkout` may name."""
    steps = [step.text.split() for step in event.run.steps if step.outcome != "failed" and step.role == "change"]
    return [
        os.path.normpath(os.path.join(event.path, word.strip("'\"")))
        for words in steps
        if words[:2] in (["git", "restore"], ["git", "checkout"])
        for word in words[2:]
    ]


class Attempts:
    """Successive attempts, from which the net change of any of them can be taken."""

    def __init__(self, events: Sequence[Event], chain: Chain) -> None:
        self.events = events
        self._chain = chain
        self._edits: dict[str, list[Event]] = {}
        # An edit that was found in the tree stands for the reported ones that it includes.
        self._stands_for: dict[int, set[int]] = {}
        for event in events:
            if event.kind == "edit":
                edits = self._edits.setdefault(event.path, [])
                covered = {edit.seq for edit in edits if edit.at > (event.change.since or END_OF_TIME)}
                edits[:] = [*(edit for edit in edits if edit.seq not in covered), event]
                self._stands_for[event.seq] = {event.seq, *covered}
            elif not event.live:
                # A transcript shows no tree, so only the command says that edits were thrown away.
                for target in _restored(event):
                    self._edits = {p: e for p, e in self._edits.items() if not (target == "." or is_within(p, target))}
        self._nets: dict[str, NetChange] = {}

    def files(self, chosen: set[int] | None = None) -> dict[str, str]:
        """Return each file's net change by the `chosen` events; "" where its content is not kept."""
        files: dict[str, str] = {}
        for path, edits in self._edits.items():
            picked = {i for i, edit in enumerate(edits) if chosen is None or self._stands_for[edit.seq] & chosen}
            if not picked or len(files) >= _MAX_FILES:
                continue
            diff = edits[0].body if len(edits) == 1 else self._net(path).diff(picked)
            if diff or not all(edits[index].body for index in picked):
                files[path] = bound(diff, _MAX_DIFF)
        return files

    def commands(self, chosen: set[int] | None = None, *, beside_files: bool = False) -> list[str]:
        """Return the state-changing commands. A formatter or a chore counts only where nothing else changed."""
        events = [event for event in self.events if chosen is None or event.seq in chosen]
        steps = [step for event in events for step in state_changing_steps(event, self._chain)]
        real = [step.text for step in steps if step.role == "change" and not _is_chore(step.text)]
        return list(dict.fromkeys(real or ([] if beside_files else [step.text for step in steps])))[-_MAX_COMMANDS:]

    def _net(self, path: str) -> NetChange:
        if path not in self._nets:
            self._nets[path] = NetChange([edit.body for edit in self._edits[path]])
        return self._nets[path]
