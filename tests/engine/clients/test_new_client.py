"""Adds a made-up client to a copy of the source, as "Add a client" in docs/contributing.md says to."""

import json
import shutil
import subprocess
import sys

import pytest

from hardwon.engine.memories.events import list_events
from tests.support.isolation import ROOT

NEW_FILES = {
    "engine/clients/acme/__init__.py": """
from hardwon.engine.clients.facts import ClientFacts

FACTS = ClientFacts("Acme", agent_variables=("ACME_AGENT",))
""",
    "engine/clients/acme/folders.py": """
import os

def config_folder():
    return os.path.expanduser("~/.acme")

def transcript_files():
    return []
""",
    "engine/clients/acme/payloads.py": """
from hardwon.engine.base.calls import Origin, ShellCall
from hardwon.engine.clients.words import prompts

EVENTS = {"Ran": None, "Asked": None}

def read_payload(payload, at):
    origin = Origin("acme", payload["session"], at, payload["cwd"], call_id=payload["id"])
    if "prompt" in payload:
        return prompts(origin, payload["prompt"])
    return [ShellCall(origin, payload["command"], payload["status"])]

def reply(payload, recall):
    return recall

def notice(text):
    return f"Acme shows: {text}"
""",
    "hooks/setup/acme.py": """
import os

from hardwon.engine.api.setup import find_client
from hardwon.hooks.setup import checks
from hardwon.hooks.setup.hook_settings import HookSettings, hook_groups
from hardwon.hooks.setup.launcher import hook_command
from hardwon.hooks.setup.plan import Plan
from hardwon.hooks.setup.target import Connection

CLIENT = find_client("acme")

def settings():
    return HookSettings(os.path.join(CLIENT.config_folder(), "hooks.json"), "acme")

def plan(undo, project):
    change = settings().removing() if undo else settings().adding(hook_groups(CLIENT.events, hook_command("acme")))
    return Plan((change,) if change else ())

TARGET = checks.client_target(CLIENT, plan, lambda root: Connection(bool(settings().commands())), "Start Acme.")
""",
}


@pytest.fixture
def source_with_acme(tmp_path, monkeypatch):
    package = tmp_path / "source" / "hardwon"
    shutil.copytree(ROOT / ".src" / "hardwon", package)
    for name, code in NEW_FILES.items():
        (package / name).parent.mkdir(exist_ok=True)
        (package / name).write_text(code)
    registry = package / "engine" / "clients" / "registry.py"
    registry.write_text(registry.read_text().replace("CLIENTS = (", 'CLIENTS = ("acme", '))
    monkeypatch.setenv("PYTHONPATH", str(package.parent))


def test_a_folder_a_setup_module_and_one_line_make_a_client(
    source_with_acme, repo, store, person, throwaway_home, monkeypatch
):
    def hardwon(*arguments):
        command = [sys.executable, "-m", "hardwon", *arguments]
        return subprocess.run(command, cwd=repo.path, capture_output=True, text=True, stdin=subprocess.DEVNULL)

    def send(**fields):
        sent = json.dumps({"session": "one", "cwd": str(repo.path), **fields})
        return subprocess.run(registered, shell=True, input=sent, capture_output=True, text=True).stdout

    assert hardwon("setup", "acme", "--apply", "--yes").returncode == 0
    settings = json.loads((throwaway_home / ".acme" / "hooks.json").read_text())
    registered = settings["hooks"]["Ran"][0]["hooks"][0]["command"]

    send(id="1", command="make test", status=2)
    assert send(id="2", prompt="Off the record, please").startswith("Acme shows: Hardwon: this session is off")
    send(id="3", command="make secret", status=2)
    [event] = list_events(store, person)
    assert (event.client, event.command, event.outcome) == ("acme", "make test", "failed")

    assert hardwon("forget", "--list").returncode == 0
    monkeypatch.setenv("ACME_AGENT", "1")
    assert hardwon("forget", "--list").returncode != 0
