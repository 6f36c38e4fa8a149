"""Several machines, each with a home and a clone of one project, around one bare repository."""

import pytest

from tests.engine.sharing.machines import Hub, Machine


@pytest.fixture
def hub(tmp_path):
    return Hub(tmp_path / "notes.git")


@pytest.fixture
def machine(tmp_path, hub):
    """`machine("--personal")` declares the hub with those flags; with `store=False` it declares nothing."""
    made = []

    def make(*flags, store=True, **options):
        made.append(Machine(tmp_path / f"machine{len(made)}", **options))
        if store:
            made[-1].ask("share", "add", "hub", str(hub.path), *flags, "--yes")
        return made[-1]

    yield make
    for each in made:
        each.store.close()
