"""`hardwon-hook CLIENT` and `hardwon mcp`, as other programs run them."""

import json
import os
import subprocess
import sys

import pytest

from tests.contract.world import failure, recall
from tests.hooks.mcp.client import serving
from tests.support import recorded, typed
from tests.support.cli import ask
from tests.support.isolation import BIN

AGENTS = ("claude", "codex", "gemini", "kimi", "pi")
TOOLS = {
    "search": "query kind as_of budget explain",
    "get": "ids",
    "failures": "error command path",
    "recent": "kind around limit",
    "brief": "task paths symbols",
    "remember": "headline body kind reach projects platforms tags paths triggers replaces evidence "
    "approach symptom cause retry_when",
    "work": "action id title body items lease minutes",
    "status": "",
}


def hook(client, payload, cwd, program=(BIN / "hardwon-hook",), **variables):
    options = {"cwd": cwd, "env": os.environ | variables, "capture_output": True, "timeout": 60}
    done = subprocess.run([*program, client], input=payload, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def failing_call(client, repo):
    if client == "shell":
        return typed.payload(repo, "make test", 2)
    number = next(name for name in recorded.payload_names(client) if name.endswith("-shell-fail"))[:2]
    return json.dumps(recorded.payload(int(number), repo.path, client)).encode()


@pytest.mark.parametrize("client", [*AGENTS, "shell"])
def test_a_hook_records_one_payload_unless_switched_off(repo, client):
    assert hook(client, failing_call(client, repo), repo.path, HARDWON_OFF="1") == ""
    assert ask(repo, "log")["events"] == []
    os.environ["HARDWON_HOME"] += "-on"
    assert hook(client, failing_call(client, repo), repo.path) == ""
    [event] = ask(repo, "log")["events"]
    assert (event["kind"], event["live"], event["client"]) == ("command", True, client.replace("shell", "zsh"))


def test_the_hook_also_runs_as_a_module(repo):
    hook("claude", failing_call("claude", repo), repo.path, program=(sys.executable, "-P", "-m", "hardwon.hooks"))
    assert len(ask(repo, "log")["events"]) == 1


def test_the_git_hook_warns_before_a_commit_unless_switched_off(world):
    world.undo_the_fix()
    assert hook("git", b"pre-commit\n", world.shop.path, HARDWON_OFF="1") == ""
    assert "tax.py" in hook("git", b"pre-commit\n", world.shop.path)


@pytest.mark.parametrize("client", [*AGENTS, "shell", "git", "from-a-later-version"])
def test_a_hook_exits_0_in_silence_on_nonsense(repo, client):
    assert hook(client, b"\xff{nonsense", repo.path) == ""


def test_hardwon_off_silences_recall(world, monkeypatch):
    monkeypatch.setenv("HARDWON_OFF", "1")
    assert recall(world.shop) is None


async def test_each_mcp_tool_takes_its_arguments(world):
    ids = world.ids
    async with serving(world.shop.path) as tools:
        listed = {tool.name: set(tool.input_schema["properties"]) for tool in (await tools.client.list_tools()).tools}
        assert all(listed[name] >= set(arguments.split()) for name, arguments in TOOLS.items())

        found = await tools.text("search", query="money", kind="decision", as_of="2999-01-01", budget=300, explain=True)
        assert ids["active"][:8] in found
        assert "Nothing relevant" in await tools.text("search", query="xylophone")
        assert "Floats lose cents" in await tools.text("get", ids=[ids["active"][:8], ids["resolved"]])
        assert "order.new_tax" in await tools.text("failures", error=failure("tax"))
        assert ids["resolved"][:8] in await tools.text("failures", command="pytest tests/test_tax.py", path="tax.py")
        assert "pytest" in await tools.text("recent", kind="command", around=ids["resolved"], limit=5)
        assert "tax" in await tools.text("brief", task="change the tax", paths=["tax.py"], symbols=["new_tax"])
        lesson = dict.fromkeys(("approach", "symptom", "cause", "retry_when"), "Some words")
        labels = {
            "projects": ["shop"],
            "tags": ["a"],
            "paths": ["tax.py"],
            "triggers": ["b"],
            "evidence": [ids["open"]],
        }
        made = await tools.ask("remember", headline="Never round twice", kind="lesson", **lesson, **labels)
        assert ask(world.shop, "show", made["id"])["status"] == "pending"
        overlapping = await tools.ask(
            "remember", headline="Store money as Decimal everywhere", body="Floats lose cents."
        )
        assert ids["active"][:8] in overlapping["text"]
        assert await tools.ask(
            "remember", headline="Use UTC", reach="platform", platforms=["python"], replaces=ids["general"]
        )
        lease = (await tools.ask("work", action="claim", id=ids["item"], minutes=5))["lease"]
        assert (await tools.ask("work", action="release", id=ids["item"], lease=lease))["items"][0]["status"] == "open"
        assert (await tools.ask("status")).keys() >= {"project", "counts"}


@pytest.mark.parametrize(("option", "project"), [((), "billing"), (("-C", "."), "shop")])
async def test_the_server_is_bound_by_dash_c_before_the_clients_roots(world, option, project):
    async with serving(world.shop.path, *option, roots=[world.billing.path]) as tools:
        assert (await tools.ask("status"))["project"] == project
