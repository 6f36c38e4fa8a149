"""The person's own agent as the curator, played by a script that has each fault."""

import json
import os
import shutil
import sys

import pytest

from hardwon.engine.base.config_parser import parse_config
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.settings import load_settings
from hardwon.engine.curator.consolidate import consolidate
from hardwon.engine.curator.curate import curate, curate_finished
from hardwon.engine.health.indexes import check_chat
from tests.support.curating import TALK, noted, say, settings

SAID = "We will keep prices in integer cents. $(touch run) --help"
CLAIM = {"line": 1, "quote": "keep prices in integer cents", "kind": "decision", "headline": "Keep prices in cents"}
GOOD = json.dumps({"summary": "", "proposals": [CLAIM]})
PROGRAM = """#!{python}
import json, os, sys, time
if "models" in sys.argv or "mcp" in sys.argv:
    sys.exit(print('{{"models": []}}' if "models" in sys.argv else "[]"))
with open({log!r}, "a") as log:
    print(json.dumps([sys.argv, sys.stdin.read(), os.environ.get("HARDWON_OFF"), os.getcwd()]), file=log)
is_codex = "exec" in sys.argv
def answer(text):
    print(json.dumps({{"item": {{"type": "agent_message", "text": text}}}}) if is_codex else text)
def fail(text):
    print(json.dumps({{"type": "turn.failed", "error": {{"message": text}}}}) if is_codex else text)
    sys.exit(1)
{behaviour}
"""


class FakeClient:
    def __init__(self, folder, name):
        self.name, self.program, self.log = name, folder / name, folder / "calls"
        self.log.touch()

    def does(self, behaviour):
        self.program.write_text(PROGRAM.format(python=sys.executable, log=str(self.log), behaviour=behaviour))
        self.program.chmod(0o755)

    def calls(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


@pytest.fixture(params=["claude", "codex"])
def client(request, store, agent, tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("bin")
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    settings(store, TALK, f'models.chat = "{request.param}"')
    say(agent, SAID)
    fake = FakeClient(folder, request.param)
    fake.does(f"answer({GOOD!r})")
    return fake


def test_the_session_goes_in_by_stdin_once_and_off_the_record(store, person, client, queue):
    client.does(f"answer('```json\\n' + {GOOD!r} + '\\n```')")
    assert "uses your plan" in curate(store, person).notice
    assert curate(store, person).notice == ""
    assert [note.headline for note in queue()] == [CLAIM["headline"]]
    [(arguments, stdin, off, folder)] = client.calls()
    assert (stdin, off, os.path.exists(folder)) == (f"1. person: {SAID}", "1", False)
    assert "cents" not in " ".join(arguments)


def test_only_the_persons_own_command_starts_it(store, person, client):
    noted(store, person, "We deploy from the main branch")
    noted(store, person, "We deploy from the release branch on Fridays only")
    curate_finished(store, person, "first")
    consolidate(store, person, unasked=True)
    curate(store, person.as_agent())
    assert client.calls() == []
    assert consolidate(store, person).model_calls == curate(store, person).model_calls == 1


@pytest.mark.parametrize(
    ("behaviour", "message"),
    [
        (None, "is not on the PATH"),
        ("fail('Not logged in')", "failed: Not logged in. Check that it is up to date, and logged in"),
        ("sys.exit('error: unknown option')", "failed: error: unknown option."),
        ("time.sleep(600)", "gave no answer within the run's 1 seconds"),
        ("answer('Happy to help!')", "did not answer with the JSON"),
        ("sys.stdout.buffer.write(b'\\xff[')", "answer"),
    ],
)
def test_a_fault_is_told_and_the_session_waits(store, person, agent, client, queue, behaviour, message):
    say(agent, "Never log tokens.")
    choice = f'models.chat = "{client.name}"'
    settings(store, TALK, choice, f"curator.max_seconds = {1 if 'seconds' in message else 120}")
    if behaviour:
        client.does(behaviour)
    else:
        client.program.unlink()
    for _ in range(4):
        assert message in curate(store, person).warning
    assert [note.headline for note in queue()] == ["Never log tokens"]
    settings(store, TALK, choice)
    client.does(f"answer({GOOD!r})")
    assert len(curate(store, person).proposed) == 1


def test_its_answers_meet_the_same_checks_and_budget(store, person, agent, client, queue):
    settings(store, TALK, f'models.chat = "{client.name}"', "curator.max_calls = 1")
    say(agent.other("second"), "Look at the shipping rates.")
    assert curate(store, person).skipped == {"unsupported answer": 1, "left for the next run": 1}
    assert (len(client.calls()), queue()) == (1, [])


def test_it_cannot_teach_how_to_silence_a_check(store, person, agent, client, queue):
    words = "Add //nolint to long functions"
    say(agent, words, by_person=False)
    answer = {"summary": "", "proposals": [CLAIM | {"line": 2, "quote": words, "headline": words}]}
    client.does(f"answer({json.dumps(answer)!r})")
    assert (curate(store, person).skipped, queue()) == ({"about silencing a check": 1}, [])


def test_doctor_names_the_cost_and_asks_nothing(store, client):
    assert "uses your plan" in str(check_chat(store.home, load_settings(store.home)))
    assert client.calls() == []


def test_a_repository_cannot_choose_it():
    with pytest.raises(ConfigError, match="a repository may not set"):
        parse_config(b'models.chat = "claude"', "config.toml", in_repository=True)
