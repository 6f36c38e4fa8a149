"""Carries keyed hashes to a machine with another key, which never travels.

The export works out again what each hash stands for, from text that the bundle holds anyway. A hash that this
does not explain stays as it is: it still ties the bundle's own events together, but matches nothing new.
"""

import os
from collections.abc import Iterator
from itertools import chain

from hardwon.engine.base.events import CAPTURED_KINDS, Event, ProseDetail
from hardwon.engine.base.hashing import digest
from hardwon.engine.chains.fingerprints import describe_edit
from hardwon.engine.git.place import Place
from hardwon.engine.shell.reduce import reduce_line
from hardwon.engine.toolchains.read import read_output
from hardwon.engine.toolchains.restate import restate_error

_MAX_DEPTH = 8


class HashExplainer:
    """Finds what the hashes of failed runs were made from."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._explained: set[str] = set()
        self._errors: set[str] = set()

    @property
    def unexplained_errors(self) -> int:
        return len(self._errors - self._explained)

    def explain(self, event: Event, root: str) -> dict[str, tuple[str, ...]]:
        """Return the parts of each of its hashes that no earlier event has explained."""
        if not event.run.failed_step:
            return {}
        errors = event.run.errors
        self._errors.update(error.key for error in errors)
        found = self._search({step.key for step in event.run.steps}, _executions(event, root))
        found |= self._search({part for e in errors for part in (e.key, e.outline, e.rule)}, _errors(event, root))
        return found

    def _search(self, hashes: set[str], guesses: Iterator[tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        wanted, found = hashes - self._explained - {""}, dict[str, tuple[str, ...]]()
        while len(found) < len(wanted) and (parts := next(guesses, None)):
            if (hashed := digest(*parts, key=self._key)) in wanted:
                found[hashed] = parts
        self._explained.update(found)
        return found


def _folders(event: Event) -> list[str]:
    """Return where a line ran and the folders above, since a `cd` may have led there."""
    parts = event.path.split("/")
    return list(dict.fromkeys([*("/".join(parts[:end]) for end in range(len(parts), 0, -1)), ""][-_MAX_DEPTH:]))


def _executions(event: Event, root: str) -> Iterator[tuple[str, ...]]:
    for folder in dict.fromkeys([event.path, *_folders(event)]):
        for step in reduce_line(event.command, os.path.join(root, folder) if folder else root)[1]:
            yield Place(root).relative(step.directory), step.identity
            yield event.path, step.identity


def _errors(event: Event, root: str) -> Iterator[tuple[str, ...]]:
    folders = dict.fromkeys([event.path, *_folders(event)])
    excerpts = (read_output(event.body, root=root, directory=folder, failed=True).errors for folder in folders)
    # An error may lie outside the excerpt of a long output, but its own line is always stored.
    lines = (restate_error(error, event.body, root) for error in event.run.errors)
    for error in chain.from_iterable(chain(excerpts, lines)):
        yield from (("error", error.identity), ("error", error.outline), ("rule", error.rule))


def rekey(event: Event, known: dict[str, str], key: bytes) -> None:
    """Give a gated event this machine's hashes. `known` has them by those of the bundle."""

    def here(old: str) -> str:
        return known.get(old, old)

    for step in event.run.all_steps:
        step.key = "+".join(map(here, step.key.split("+")))
    for error in event.run.errors:
        error.key, error.outline, error.rule = here(error.key), here(error.outline), here(error.rule)
    if event.kind == "edit" and event.key:
        describe_edit(again := Event("", "edit", 0), event.path, event.body, key)
        event.key = again.key or event.key
    elif event.kind not in CAPTURED_KINDS:
        event.key = digest(event.headline, event.body, key=key)
        if event.kind == "doc":
            event.detail = ProseDetail(path_hash=digest(event.path, key=key))
