"""A project in which every stored field holds text that something could take for more than text."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.home import write_private
from tests.engine.sharing.machines import Hub
from tests.fuzz.planted import BRANCH, CONTROLS, FILES, FOLDER, MARKUP, TEXT
from tests.support.agent import Agent, Clock
from tests.support.cli import ask, run
from tests.support.recorded import transcript
from tests.support.repos import Repo


@dataclass
class Hostile:
    repo: Repo
    person: Caller
    agent: Agent
    hub: Hub


@pytest.fixture
def hostile(tmp_path, store, throwaway_home):
    repo = Repo.create(tmp_path / FOLDER, f"https://example.com/acme/[b]shop{CONTROLS}.git")
    write_private(store.home.config_file, b'sources.conversations = true\nmodels.embeddings = "none"')
    repo.git("checkout", "-qb", BRANCH)
    for name in FILES:
        repo.write(name, f"# {TEXT}\n\nbefore {TEXT}\n")
    repo.commit(f"{TEXT}\n\n{TEXT}")

    agent = Agent(repo, store, Clock(), session=TEXT, agent_id=TEXT)
    command, crash = f"pytest '{MARKUP}{CONTROLS}'", f'  File "{FILES[0]}", line 1\nValueError: {TEXT}'
    agent.report(command, 1, crash)
    for name in FILES:
        agent.edit(name, "before", "after")
    agent.report(f"pip install {TEXT}")
    agent.report(command)
    repo.commit(TEXT)
    for name in FILES:
        repo.write(name, repo.read(name).replace("after", "before"))
    repo.git("add", "-A")
    assert agent.other("later").report(command, 1, crash)
    session = transcript("session", json.dumps(str(repo.path))[1:-1]).replace(
        "the failing test", json.dumps(TEXT)[1:-1]
    )
    write_private(str(Path.home() / ".claude/projects/p/one.jsonl"), session.encode())
    ask(repo, "sync", "--no-embed")

    labels = [f"--{name}={TEXT}" for name in ("headline", "tag", "trigger")] + [f"--path={name}" for name in FILES]
    note = ask(repo, "note", "add", "-", *labels, "--reach", "general", input=TEXT)["id"]
    ask(repo, "note", "pin", note)
    ask(repo, "note", "add", "-", "--kind", "todo", f"--platform={MARKUP}{CONTROLS}", input=f"{TEXT} to do")
    ask(repo, "note", "add", "-", *labels, "--replaces", note, input=f"{TEXT} again", env={"CLAUDECODE": "1"})
    ask(repo, "goal", "add", f"{MARKUP} {TEXT}", f"--body={TEXT}", f"--item={TEXT}")

    hub = Hub(tmp_path / "[b]$(touch ran)'.git")
    quoted = json.dumps(TEXT)
    shared = f"---\nreach: general\ntags: [{quoted}]\nauthor: {quoted}\n---\n# {TEXT} shared\n{TEXT}\n"
    hub.put(**{"0123456789abcdef": shared, f"-{CONTROLS}[b]": f"---\nkind: {quoted}\n---\n{TEXT}"})
    assert run(repo, "share", "add", MARKUP + CONTROLS, str(hub.path), "--yes").exit_code == 1
    ask(repo, "share", "add", "team", str(hub.path), "--yes")
    assert ask(repo, "share", "--yes")["pulled"] == 1

    yield Hostile(repo, Caller.at(str(repo.path)), agent, hub)
    assert [*tmp_path.rglob("ran"), *throwaway_home.rglob("ran")] == []
