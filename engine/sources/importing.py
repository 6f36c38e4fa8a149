"""`hardwon import`: finds out what each named path holds, and hands it to that format's reader."""

import os
from collections import Counter
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol, cast

from hardwon.engine.chains.rebuild import rebuild_disordered
from hardwon.engine.faults import HardwonError
from hardwon.engine.projects.place import Place
from hardwon.engine.sources.tally import Progress, Tally
from hardwon.engine.store.store import Store

# The first that finds something at a path has it. Each is loaded only if those before it found nothing.
_FORMATS = ("moving.restore", "moving.claude_mem", "sources.named", "moving.markdown", "history.importing")
_KNOWN = "an agent's transcript, a shell's history file, a bundle, claude-mem's database or Markdown memories"


@dataclass(frozen=True, slots=True)
class Import:
    store: Store
    tally: Tally
    progress: Progress | None
    # Where everything is to be filed, wherever it happened.
    here: Place | None
    by_agent: bool
    # Where the person is working, if that is a project.
    place: Place | None = None


class Format(Protocol):
    """A module that reads one kind of file."""

    def find(self, path: str, skipped: Counter[str]) -> list[Any]:
        """Return what it can read in a file or folder, storing nothing. Raises for a damaged file of its kind."""

    def read(self, job: Import, found: list[Any]) -> None: ...


def import_paths(
    store: Store,
    paths: list[str],
    progress: Progress | None = None,
    *,
    here: Place | None,
    by_agent: bool = False,
    place: Place | None = None,
) -> Tally:
    """A path that holds nothing to read is refused before anything is stored."""
    job = Import(store, Tally(), progress, here, by_agent, place)
    work: dict[Format, list[Any]] = {}
    for path in paths:
        reader, found = _recognise(path, job.tally.skipped)
        work.setdefault(reader, []).extend(found)
    for reader, found in work.items():
        reader.read(job, found)
    rebuild_disordered(store)
    return job.tally


def _recognise(path: str, skipped: Counter[str]) -> tuple[Format, list[Any]]:
    try:
        os.stat(path)
        if not (os.path.isfile(path) or os.path.isdir(path)):
            raise HardwonError(f"{path} is not a file. Save it to one, and import that.")
        for name in _FORMATS:
            reader, passed_over = cast(Format, import_module(f"hardwon.engine.{name}")), Counter[str]()
            if found := reader.find(path, passed_over):
                skipped.update(passed_over)
                return reader, found
    except OSError as error:
        raise HardwonError(f"Cannot read {error.filename or path} ({error.strerror}). Check the path.") from error
    raise HardwonError(f"{path} holds nothing that Hardwon can import. Name {_KNOWN}.")
