"""Commands that are run where nothing is stored, such as in the home folder."""

import json
import shlex
from pathlib import Path

import pytest

from tests.console.driver import configure
from tests.support.cli import ask, run
from tests.support.repos import Repo
from tests.support.sessions import turn

LISTINGS = ["sessions", "sessions cart", "log", "chains", "search cart", "note list", "review list"]
OTHERS = ["why a.txt", "why a.txt:1", "why HEAD", "how", "brief --path a.txt", "precheck", "status", "goal list"]


@pytest.fixture
def unknown(agent, tmp_path):
    turn(agent, "Read the price instead of the cost", by_person=True)
    agent.edit("cart.py", '"cost"', '"price"')
    other = Repo.create(tmp_path / "unknown")
    other.write("a.txt", "A line that is long enough to be traced\n")
    other.commit("Begin")
    return other


@pytest.mark.parametrize("line", LISTINGS + OTHERS)
@pytest.mark.parametrize("environment", [{}, {"AI_AGENT": "1"}], ids=["person", "agent"])
def test_a_read_finds_nothing_and_only_the_person_is_told_of_other_projects(unknown, monkeypatch, line, environment):
    monkeypatch.chdir(unknown.path)
    done = run(unknown, *shlex.split(line), "--json", env=environment)
    assert done.exit_code == 0, done.exception
    assert "price" not in json.dumps(json.loads(done.stdout))
    assert ("go to one of: shop" in done.stderr) == (line in LISTINGS and not environment)


def test_why_takes_a_file_of_another_project_from_the_person_alone(unknown, repo, monkeypatch):
    file = str(repo.path / "cart.py")
    [session] = ask(Repo(Path.home()), "why", file)["sessions"]
    assert session["request"] == "Read the price instead of the cost"
    monkeypatch.chdir(unknown.path)
    assert run(unknown, "why", file, env={"AI_AGENT": "1"}).exit_code == 1


@pytest.mark.parametrize("line", [*LISTINGS, "why cart.py", "why cart.py:2", "why HEAD", "how", "brief --path cart.py"])
def test_an_agent_in_a_folder_that_was_excluded_later_finds_nothing(unknown, repo, store, monkeypatch, line):
    configure(store, f"[privacy]\nexclude_dirs = [{json.dumps(str(repo.path))}]\n")
    monkeypatch.chdir(repo.path)
    done = run(repo, *shlex.split(line), "--json", env={"AI_AGENT": "1"})
    assert done.exit_code == 0, done.exception
    assert "price" not in done.stdout
