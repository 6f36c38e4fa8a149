"""Connects Kimi Code, through the `[[hooks]]` of its `config.toml` and the `mcpServers` of its `mcp.json`."""

import os

from hardwon.engine.api.setup import find_client
from hardwon.engine.base.errors import HardwonError
from hardwon.hooks.setup import checks
from hardwon.hooks.setup.launcher import TIMEOUT_SECONDS, hook_command, server_entry
from hardwon.hooks.setup.plan import Plan
from hardwon.hooks.setup.server_settings import ServerSettings
from hardwon.hooks.setup.target import Connection, Problem
from hardwon.hooks.setup.toml_file import TomlHooks

_CLIENT = find_client("kimi")


def plan_kimi(undo: bool = False, project: str | None = None) -> Plan:
    if project is not None:
        raise HardwonError("Kimi Code has no hooks for one project. Leave out --project.")
    hooks, servers = _files()
    if undo:
        return checks.build_plan([hooks.removing(), servers.removing()], server=servers)
    hook = {"command": hook_command(_CLIENT.name), "timeout": TIMEOUT_SECONDS}
    changes = hooks.adding(_CLIENT.events, hook), servers.adding(server_entry())
    return checks.build_plan(changes, _obstacles(hooks, servers), server=servers)


def connection(root: str) -> Connection:
    hooks, servers = _files()
    if not hooks.commands():
        return Connection(False)
    return Connection(
        True,
        None,
        (*_obstacles(hooks, servers), *checks.registration_problems(_CLIENT.name, _CLIENT.events, [hooks], [servers])),
    )


def _obstacles(hooks: TomlHooks, servers: ServerSettings) -> list[Problem]:
    return [
        *checks.format_problems(_CLIENT.title, hooks),
        *checks.format_problems(_CLIENT.title, servers, is_fatal=False),
    ]


def _files() -> tuple[TomlHooks, ServerSettings]:
    folder = _CLIENT.config_folder()
    return TomlHooks(os.path.join(folder, "config.toml"), _CLIENT.name), ServerSettings(
        os.path.join(folder, "mcp.json")
    )


TARGET = checks.client_target(
    _CLIENT,
    plan_kimi,
    connection,
    "Start a new session to use it. There, a recall arrives with your next prompt.",
    has_project=False,
)
