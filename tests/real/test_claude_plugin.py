"""The real Claude Code installs the plugin from this repository."""

import json
import os

import pytest

from hardwon.hooks.setup.claude import connection
from hardwon.hooks.setup.target import Connection
from tests.real.claude_code import ClaudeCode, bash, edit
from tests.real.enclosure import strings
from tests.support.cart import FIXED, TEST
from tests.support.isolation import BIN, ROOT
from tests.support.mock_model import call

pytestmark = pytest.mark.usefixtures("without_conversations")


@pytest.fixture
def claude(throwaway_home, repo):
    client = ClaudeCode(throwaway_home)
    folders = client.environment["PATH"].split(os.pathsep)
    client.environment |= {
        "PATH": os.pathsep.join(folder for folder in folders if folder != str(BIN)),
        "HARDWON_HOME": os.environ["HARDWON_HOME"],
    }
    client.command(repo.path, "plugin", "marketplace", "add", ROOT)
    client.command(repo.path, "plugin", "install", "hardwon@hardwon")
    return client


def test_it_brings_the_hook_the_server_and_the_skills(claude, throwaway_home, repo, hardwon):
    claude.command(repo.path, "plugin", "validate", "--strict", ROOT / "plugin")
    # Where an installer puts the programs, which an editor's PATH may lack.
    (throwaway_home / ".local").mkdir(exist_ok=True)
    (throwaway_home / ".local/bin").symlink_to(BIN)
    assert connection(str(repo.path)) == Connection(True)

    fix = edit("toolu_edit", repo.path / "cart.py", '"cost"', '"price"')
    first = claude.run(
        repo.path,
        *(bash("toolu_fail", TEST), *fix, bash("toolu_pass", TEST)),
        call("toolu_note", "mcp__plugin_hardwon_hardwon__remember", headline="Items have a price, and no cost"),
        prompt="/hardwon:capture the key's name",
    )
    asked = "".join(strings(first.requests()[0]))
    assert "take only that: the key's name" in asked
    assert "hardwon:audit" in asked
    assert len(hardwon("review", "list")["candidates"]) == 1

    repo.git("restore", "cart.py")
    assert FIXED in claude.run(repo.path, bash("toolu_again", TEST)).received_after("toolu_again")

    (target,) = hardwon("setup", "claude", "--apply", "--yes")["targets"]
    assert "The plugin hardwon@hardwon and" in target["warnings"][0]
    claude.command(repo.path, "plugin", "uninstall", "hardwon@hardwon")
    assert connection(str(repo.path)) == Connection(True)


def test_it_is_silent_where_hardwon_is_not_installed(claude, repo, hardwon):
    flags = ["--output-format", "stream-json", "--verbose", "--include-hook-events"]
    session = claude.run(repo.path, bash("toolu_fail", TEST), flags=flags)
    runs = [run for line in session.output.splitlines() if (run := json.loads(line)).get("subtype") == "hook_response"]
    assert {run["hook_event"] for run in runs} >= {"SessionStart", "UserPromptSubmit", "PostToolUseFailure"}
    assert {(run["outcome"], run["output"]) for run in runs} == {("success", "")}
    assert hardwon("log")["events"] == []
