"""A progress bar on stderr, for a terminal only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hardwon.engine.base.tally import Progress

# Any other step is a client's.
_STEPS = {
    "import": "Importing",
    "replay": "Replaying",
    "git": "Reading commits",
    "docs": "Reading docs",
    "github": "Reading GitHub",
    "index": "Indexing words",
    "embed": "Embedding",
}


@contextmanager
def progress_bar() -> Iterator[tuple[Callable[[str], None], Progress | None]]:
    """Yield what starts a step, and what moves it on."""
    if not sys.stderr.isatty():
        yield (lambda step: None), None
        return
    from rich.console import Console
    from rich.progress import BarColumn, TaskProgressColumn, TimeRemainingColumn
    from rich.progress import Progress as Bar

    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    with Bar(*columns, console=Console(stderr=True), transient=True) as bar:

        def begin(step: str) -> None:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(_STEPS.get(step, "Reading sessions"), total=None)

        yield begin, lambda done, total: bar.update(bar.task_ids[0], completed=done, total=total or None)
