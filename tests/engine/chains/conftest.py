import pytest

from hardwon.engine.chains.rebuild import rebuild_chains
from hardwon.engine.memories.chains import list_chains
from tests.engine.chains.parcels import FILES


@pytest.fixture
def chains(store, person):
    """Lists the chains, having checked that a rebuild from the events gives the same."""

    def listed():
        found = list_chains(store, person)
        if (project := person.project(store)) is not None:
            rebuild_chains(store, project)
        assert list_chains(store, person) == found
        return found

    return listed


@pytest.fixture
def statuses(chains):
    return lambda: [chain.status for chain in chains()]


@pytest.fixture
def parcels(repo, monkeypatch):
    """Replaces the cart with a project of two unittest tests, of which `test_weight` fails."""
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    repo.git("rm", "-q", "cart.py", "test_cart.py")
    for name, text in FILES.items():
        repo.write(name, text)
    repo.commit("Ship parcels")
