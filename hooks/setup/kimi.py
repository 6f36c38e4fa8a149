"""Connects Kimi Code, through the `[[hooks]]` of its `config.toml` and the `mcpServers` of its `mcp.json`."""

import os

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.clients.kimi.folders import config_folder
from hardwon.engine.clients.kimi.payloads import EVENTS
from hardwon.engine.clients.registry import TITLES
from hardwon.hooks.setup import survey
from hardwon.hooks.setup.launcher import TIMEOUT_SECONDS, hook_command, server_entry
from hardwon.hooks.setup.plan import Plan
from hardwon.hooks.setup.server_settings import ServerSettings
from hardwon.hooks.setup.target import Connection, Problem, Target
from hardwon.hooks.setup.toml_file import TomlHooks

_CLIENT = "kimi"
_TITLE = TITLES[_CLIENT]


def plan_kimi(undo: bool = False, project: str | None = None) -> Plan:
    if project is not None:
        raise HardwonError("Kimi Code has no hooks for one project. Leave out --project.")
    hooks, servers = _files()
    if undo:
        return survey.planned([hooks.removing(), servers.removing()], server=servers)
    hook = {"command": hook_command(_CLIENT), "timeout": TIMEOUT_SECONDS}
    changes = hooks.adding(EVENTS, hook), servers.adding(server_entry())
    return survey.planned(changes, _obstacles(hooks, servers), server=servers)


def connection(root: str) -> Connection:
    hooks, servers = _files()
    if not hooks.commands():
        return Connection(False)
    return Connection(True, None, (*_obstacles(hooks, servers), *survey.faults(_CLIENT, EVENTS, [hooks], [servers])))


def _obstacles(hooks: TomlHooks, servers: ServerSettings) -> list[Problem]:
    return [*survey.unreadable(_TITLE, hooks), *survey.unreadable(_TITLE, servers, is_fatal=False)]


def _files() -> tuple[TomlHooks, ServerSettings]:
    folder = config_folder()
    return TomlHooks(os.path.join(folder, "config.toml"), _CLIENT), ServerSettings(os.path.join(folder, "mcp.json"))


TARGET = Target(
    _TITLE,
    "client",
    lambda: survey.is_installed(_CLIENT, config_folder()),
    plan_kimi,
    connection,
    "Start a new session to use it. There, a recall arrives with your next prompt.",
    has_project=False,
)
