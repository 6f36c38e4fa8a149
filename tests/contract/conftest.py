import pytest

from tests.contract.world import RELEASES, World


@pytest.fixture
def release():
    """The first, whose home every later version must open. Tests of that promise run on each release."""
    return RELEASES[0]


@pytest.fixture
def world(release, tmp_path, monkeypatch):
    """Work in the project `shop`, as the person who used `release`."""
    world = World(tmp_path, release)
    for name, value in world.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(world.shop.path)
    return world
