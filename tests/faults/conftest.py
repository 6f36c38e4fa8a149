import shutil
from pathlib import Path

import pytest

from tests.faults.stores import fill
from tests.support.cli import ask


@pytest.fixture
def filled(agent, repo, store):
    """A closed store that has been purged once, by a forget."""
    ask(repo, "forget", "--id", fill(agent)[5].id, "--yes")
    store.close()
    return Path(store.home.store_file)


@pytest.fixture
def checkpoint(tmp_path):
    """`checkpoint(*folders)` returns a function that puts them back as they are now."""

    def take(*folders):
        copies = [shutil.copytree(folder, tmp_path / "kept" / str(at)) for at, folder in enumerate(folders)]

        def restore():
            for folder, copy in zip(folders, copies, strict=True):
                shutil.rmtree(folder)
                shutil.copytree(copy, folder)

        return restore

    return take
