"""The sources that a sync reads, and what an import hands to the reader of each format."""

from dataclasses import dataclass

from hardwon.engine.base.events import ATUIN, SHELLS
from hardwon.engine.base.tally import Progress, Tally
from hardwon.engine.clients.registry import ALL_CLIENTS
from hardwon.engine.git.place import Place
from hardwon.engine.store.store import Store

# In the order that a sync reads them. An event's `client` is the name of its source.
SOURCES = (*ALL_CLIENTS, "git", "docs", "github")
# With those that are only captured or imported.
EVERY_SOURCE = (*SOURCES, *SHELLS, ATUIN)


@dataclass(frozen=True, slots=True)
class ImportJob:
    store: Store
    tally: Tally
    progress: Progress | None
    # Where everything is to be filed, wherever it happened.
    here: Place | None
    by_agent: bool
    # Where the person is working, if that is a project.
    place: Place | None = None
