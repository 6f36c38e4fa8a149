"""Connects Copilot CLI, through a file of our own in its `hooks` folder and the `mcpServers` of its MCP settings."""

import os
from collections.abc import Iterator

from hardwon.engine.api.setup import find_checkout, find_client
from hardwon.hooks.setup import checks
from hardwon.hooks.setup.hook_settings import HookSettings, hook_groups
from hardwon.hooks.setup.json_file import BOM, COMMENT, TRAILING_COMMA, JsonFile
from hardwon.hooks.setup.launcher import TIMEOUT_SECONDS, hook_command, server_entry
from hardwon.hooks.setup.plan import Plan
from hardwon.hooks.setup.server_settings import NAME, ServerSettings
from hardwon.hooks.setup.target import Connection, Problem

_CLIENT = find_client("copilot")


def plan_copilot(undo: bool = False, project: str | None = None) -> Plan:
    hooks, servers = _hooks(_folders(project)[-1]), ServerSettings(_server_files(project)[-1])
    others = checks.other_hook_files(checks.read_layers(_hooks, *_folders(project)), hooks)
    if undo:
        staying = [other.path for other in others]
        return checks.build_plan([hooks.removing(), servers.removing()], server=servers, staying=staying)
    groups = hook_groups(_CLIENT.events, hook_command(_CLIENT.name), timeout=TIMEOUT_SECONDS)
    problems = [
        *_obstacles([hooks], [servers], project),
        *checks.duplicate_problems(_CLIENT.title, [hooks, *others], merges=False),
    ]
    changes = hooks.adding(groups), servers.adding(server_entry())
    return checks.build_plan(changes, problems, server=servers, project=project)


def connection(root: str) -> Connection:
    hooks, servers = (
        checks.read_layers(_hooks, *_folders(root)),
        checks.read_layers(ServerSettings, *_server_files(root)),
    )
    ours = [file for file in hooks if file.commands()]
    if not ours:
        return Connection(False)
    problems = [
        *_obstacles(ours, servers, root),
        *checks.duplicate_problems(_CLIENT.title, ours, merges=False),
        *checks.registration_problems(_CLIENT.name, _CLIENT.events, hooks, servers),
    ]
    is_trusted = None if ours[0] is hooks[0] else _is_trusted(root)
    if is_trusted is False:
        detail = "Copilot CLI runs a project's hooks only once you trust its folder."
        problems.insert(
            0,
            Problem(detail, "Start `copilot` there, and have it remember the folder.", is_fatal=True, is_waiting=True),
        )
    return Connection(True, is_trusted, tuple(problems))


def _obstacles(hooks: list[HookSettings], servers: list[ServerSettings], project: str | None) -> Iterator[Problem]:
    for hook_file in hooks:
        yield from checks.format_problems(_CLIENT.title, hook_file)
    for server_file in servers:
        yield from checks.format_problems(_CLIENT.title, server_file, [BOM, COMMENT, TRAILING_COMMA], is_fatal=False)
    own, *others = _folders(project)
    names = ("settings.json", "settings.local.json")
    projects = (os.path.join(folder, "copilot", name) for folder in others for name in names)
    settings = checks.read_layers(JsonFile, os.path.join(own, names[0]), *projects)
    switch = next((file for file in reversed(settings) if "disableAllHooks" in file.values), None)
    if switch and switch.values["disableAllHooks"] is True:
        detail = f"{switch.path} sets disableAllHooks, so the hook will not run."
        yield Problem(detail, "Remove the setting.", is_fatal=True)
    for file in settings:
        if isinstance(disabled := file.values.get("disabledMcpServers"), list) and NAME in disabled:
            yield Problem(f"{file.path} turns the MCP server off.", f"Run `/mcp enable {NAME}` in Copilot CLI.")


def _is_trusted(root: str) -> bool:
    folders = JsonFile(os.path.join(_CLIENT.config_folder(), "config.json")).values.get("trustedFolders")
    return isinstance(folders, list) and any(checks.covers(str(folder), root) for folder in folders)


def _hooks(folder: str) -> HookSettings:
    return HookSettings(os.path.join(folder, "hooks", "hardwon.json"), _CLIENT.name)


def _folders(project: str | None) -> list[str]:
    return [_CLIENT.config_folder(), *([os.path.join(find_checkout(project).root, ".github")] if project else [])]


def _server_files(project: str | None) -> list[str]:
    own, *others = _folders(project)
    return [os.path.join(own, "mcp-config.json"), *(os.path.join(folder, "mcp.json") for folder in others)]


TARGET = checks.client_target(_CLIENT, plan_copilot, connection, "Start a new session to use it.")
