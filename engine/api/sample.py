"""Sample data, to explore the console with."""

from collections.abc import Iterator
from contextlib import contextmanager

from hardwon.engine.api.handle import Handle
from hardwon.engine.jobs.demo import sample_store


@contextmanager
def open_sample() -> Iterator[Handle]:
    """Give a handle on a temporary store, and remove that afterwards."""
    with sample_store() as (store, caller):
        yield Handle(store, caller)
