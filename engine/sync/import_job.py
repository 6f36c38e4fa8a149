"""`hardwon import`: finds out what each named path holds, and hands it to that format's reader."""

from dataclasses import dataclass

from hardwon.engine.base.tally import Progress, Tally
from hardwon.engine.git.place import Place
from hardwon.engine.store.store import Store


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
