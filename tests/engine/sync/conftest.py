import pytest

from hardwon.engine.base.home import write_private
from hardwon.engine.forget.erase import erase
from hardwon.engine.forget.planning import make_plan
from hardwon.engine.jobs.sync import sync
from hardwon.engine.memories.events import list_events


@pytest.fixture
def read(store, person):
    return lambda source=None, **options: sync(store, person.place, source=source, **options)


@pytest.fixture
def stored(store, person):
    """Gives the events of one kind, in the order of their paths and headlines."""

    def events(kind):
        found = [event for event in list_events(store, person) if event.kind == kind]
        return sorted(found, key=lambda event: (event.path, event.headline, event.text))

    return events


@pytest.fixture
def configure(store):
    return lambda text: write_private(store.home.config_file, text.encode())


@pytest.fixture
def forget(store, person):
    return lambda selector: erase(store, person, make_plan(store, person, selector))
