"""Each import is paid for on every run, so a command loads only the parts that have work to do."""

import subprocess
import sys

import pytest

LISTING = """
import atexit, sys
from hardwon.console.cli.main import main
atexit.register(lambda: print(*sys.modules))
main()
"""


def loaded_by(*arguments, cwd):
    run = subprocess.run(
        [sys.executable, "-c", LISTING, *arguments], cwd=cwd, capture_output=True, text=True, check=True
    )
    return {name.removeprefix("hardwon.engine.") for name in run.stdout.splitlines()[-1].split()}


@pytest.fixture
def synced(repo):
    assert "curator.consolidate" in loaded_by("sync", "--no-embed", cwd=repo.path)
    return repo.path


def test_a_sync_with_nothing_new_loads_no_idle_part(synced):
    idle = {"curator.consolidate", "sharing.repository", "clients.codex.transcripts", "rich"}
    assert not idle & loaded_by("sync", "--no-embed", cwd=synced)


def test_a_keyword_search_loads_no_model_and_no_console(synced):
    idle = {"embeddings.embedder", "numpy", "rich", "textual"}
    assert not idle & loaded_by("search", "--keyword", "totals", cwd=synced)
