"""A store that a later Hardwon wrote is refused by every front end, and never touched."""

import os
from contextlib import closing

import pytest

from hardwon.console.cli.main import COMMANDS
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import StoreError
from hardwon.engine.notes.write import add_note
from hardwon.engine.store.database import FORMAT
from hardwon.engine.store.spool import read_drops
from hardwon.engine.store.store import Store
from tests.console.terminal import Terminal
from tests.faults.processes import command
from tests.faults.stores import checksum
from tests.hooks.mcp.client import serving
from tests.support.agent import Agent
from tests.support.cli import ask, refusal, run

REMEDY = "Upgrade Hardwon"
_ARGUMENTS = {
    "forget": ["abcdef", "--yes"],
    "goal": ["list"],
    "note": ["add", "A thought"],
    "project": ["list"],
    "reject": ["abcd"],
    "review": ["list"],
    "search": ["cart"],
    "show": ["abcd"],
    "why": ["cart.py"],
}
# These have no need of the person's store, or report on it in their own way.
_ASIDE = {"completion", "config", "demo", "doctor", "eval", "help", "import", "mcp", "replay", "setup"}


@pytest.fixture
def newer(agent, store):
    agent.report("ls")
    store.connection().pragma("user_version", FORMAT + 1)
    store.close()
    before = checksum(store.home.store_file), os.stat(store.home.store_file).st_mtime_ns
    yield
    assert (checksum(store.home.store_file), os.stat(store.home.store_file).st_mtime_ns) == before


def test_every_command_refuses_it(newer, repo):
    for name in COMMANDS.keys() - _ASIDE:
        assert REMEDY in refusal(repo, name, *_ARGUMENTS.get(name, ())), name
    examined = run(repo, "doctor")
    assert (examined.exit_code, REMEDY in examined.stdout) == (1, True)


async def test_the_console_and_the_server_refuse_it(newer, repo):
    with Terminal(command("hardwon"), cwd=repo.path, env=os.environ, size=(200, 40)) as console:
        console.expect(REMEDY)
        console.send("q")
        assert console.finish() == 0
    async with serving(repo.path) as tools:
        assert REMEDY in await tools.refusal("status")
        assert REMEDY in await tools.refusal("remember", headline="A thought")


def test_hooks_keep_their_calls_for_the_version_that_can_store_them(agent, repo, store):
    agent.report("ls")
    store.connection().pragma("user_version", FORMAT + 1)
    before = checksum(f"{store.home.store_file}-wal")
    live = Agent(repo)
    assert (live.send(hook_event_name="SessionStart", source="startup"), live.report("make", 1)) == (None, None)
    assert (checksum(f"{store.home.store_file}-wal"), read_drops(store.home)) == (before, [])
    store.connection().pragma("user_version", FORMAT)
    assert ask(repo, "log")["events"][0]["command"] == "make"


def test_a_process_that_was_running_during_the_upgrade_stops_writing(agent, store, person):
    agent.report("ls")
    with closing(Store(store.home)) as later:
        later.connection().pragma("user_version", FORMAT + 1)
    with pytest.raises(StoreError, match=REMEDY):
        add_note(store, person, Draft("From an old console"))
    assert not store.connection().in_transaction
