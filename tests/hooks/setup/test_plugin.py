import json
import os
import re
import subprocess

import pytest

from hardwon import __version__
from hardwon.engine.clients.claude.payloads import EVENTS
from hardwon.hooks.mcp.tools import TOOLS
from hardwon.hooks.setup.claude import connection, plan_claude
from hardwon.hooks.setup.hook_settings import HookSettings
from hardwon.hooks.setup.plan import apply_plan
from hardwon.hooks.setup.target import Connection
from tests.support.isolation import BIN, ROOT

PLUGIN = ROOT / "plugin"
ENABLED = '{"enabledPlugins": {"other@hardwon": true, "hardwon@team": true}}'


@pytest.fixture
def hooks():
    return HookSettings(str(PLUGIN / "hooks" / "hooks.json"), "claude")


def test_it_has_the_events_that_setup_registers_and_the_programs_version(hooks):
    assert {route[1]: matcher for route, matcher, _ in hooks.registered()} == EVENTS
    assert json.loads((PLUGIN / ".claude-plugin" / "plugin.json").read_text())["version"] == __version__


def test_its_commands_succeed_where_hardwon_is_not_installed(hooks, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    (command,) = set(hooks.commands())
    hook = subprocess.run(command, shell=True, input="{}", capture_output=True, text=True)
    assert (hook.returncode, hook.stdout, hook.stderr) == (0, "", "")

    entry = json.loads((PLUGIN / ".mcp.json").read_text())["mcpServers"]["hardwon"]
    server = subprocess.run([entry["command"], *entry["args"]], input="", capture_output=True, text=True)
    assert (server.returncode, server.stdout) == (0, "")
    assert "not installed" in server.stderr


def test_it_is_a_connection_while_it_can_find_the_hook(settings, throwaway_home, monkeypatch):
    settings.write_text(ENABLED)
    monkeypatch.setenv("PATH", os.defpath)
    assert [problem.is_fatal for problem in connection(".").problems] == [True]

    (throwaway_home / ".local").mkdir()
    (throwaway_home / ".local" / "bin").symlink_to(BIN)
    assert connection(".") == Connection(True)


def test_setup_and_doctor_warn_when_both_would_fire(settings):
    settings.write_text(ENABLED)
    plan = plan_claude()
    (warning,) = plan.warnings
    assert "both would run on every call" in warning
    assert "`claude plugin uninstall hardwon@team` or `hardwon setup claude --undo`" in warning
    apply_plan(plan)
    assert [f"{problem.detail} {problem.remedy}" for problem in connection(".").problems] == [warning]
    assert plan_claude(undo=True).warnings == ("Hardwon stays connected through the plugin hardwon@team.",)


def test_a_project_can_turn_it_off(settings, repo):
    settings.write_text(ENABLED)
    repo.write(".claude/settings.json", '{"enabledPlugins": {"hardwon@team": false}}')
    assert connection(str(repo.path)) == Connection(False)


@pytest.mark.parametrize("skill", ["capture", "audit"])
def test_a_skill_names_only_tools_and_arguments_that_exist(skill):
    text = (PLUGIN / "skills" / skill / "SKILL.md").read_text()
    schemas = [schema for tool in TOOLS.values() for schema in tool.properties.values()]
    known = {*TOOLS, *(name for tool in TOOLS.values() for name in tool.properties)}
    known |= {choice for schema in schemas for choice in schema.get("enum", ())}
    assert "remember" in set(re.findall(r"`(\w+)`", text)) <= known
