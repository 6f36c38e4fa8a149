"""Fixtures for the console's tests, and where its snapshots are kept."""

import time
from functools import partial

import pytest
from pytest_textual_snapshot import SVGImageExtension

from hardwon.console import throttle
from hardwon.engine.base.drafts import Draft
from hardwon.engine.memories.notes import find_note
from hardwon.engine.notes.write import add_note
from tests.console.driver import running
from tests.support.isolation import ROOT

SVGImageExtension.dirname = classmethod(lambda cls, *, test_location: str(ROOT / "snapshots" / test_location.basename))


@pytest.fixture(autouse=True)
def utc(throwaway_home):
    time.tzset()


@pytest.fixture
def console(store, person):
    """Opens the console on the test's store: `async with console(size=(80, 24)) as ui`."""
    return partial(running, store, person)


@pytest.fixture
def fixed(agent):
    """One resolved chain: a failure, an edit to the test, a failure, an edit to the code, a pass."""
    agent.run("python test_cart.py")
    agent.edit("test_cart.py", "1 passed", "all passed")
    agent.run("python test_cart.py")
    agent.edit("cart.py", '"cost"', '"price"')
    agent.run("python test_cart.py")


@pytest.fixture
def propose(store, person):
    """Adds a candidate as an agent would, and gives its id."""

    def add(headline, *, replaces="", **fields):
        return add_note(store, person.as_agent(), Draft(headline, **fields), replaces=replaces).id

    return add


@pytest.fixture
def write(store, person):
    """Adds an active note, and gives its id."""
    return lambda headline, **fields: add_note(store, person, Draft(headline, **fields)).id


@pytest.fixture
def note(store, person):
    """Reads a note as it is now."""
    return partial(find_note, store, person)


@pytest.fixture(autouse=True)
def keys_wait_longer(monkeypatch):
    """A key waits only briefly for the rows that it acts on, which a busy machine would turn into a timed test."""
    monkeypatch.setattr(throttle, "_WAIT_SECONDS", 3)
