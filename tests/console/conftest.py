"""Fixtures for the console's tests, and where its snapshots are kept."""

import time
from functools import partial

import pytest
from pytest_textual_snapshot import SVGImageExtension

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
    """One resolved chain: a failure, an edit that did not help, a failure, the fix, a pass."""
    agent.run("python test_cart.py")
    agent.edit("test_cart.py", "1 passed", "all passed")
    agent.run("python test_cart.py")
    agent.edit("cart.py", '"cost"', '"price"')
    agent.run("python test_cart.py")
