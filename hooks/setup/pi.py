"""Connects Pi, which has no command hooks, through a generated extension and the `mcpServers` of its `mcp.json`."""

import os

from hardwon.engine.api.setup import find_checkout, find_client
from hardwon.hooks.setup import checks
from hardwon.hooks.setup.json_file import BOM, JsonFile
from hardwon.hooks.setup.launcher import server_entry
from hardwon.hooks.setup.plan import Plan
from hardwon.hooks.setup.script_file import ScriptFile
from hardwon.hooks.setup.server_settings import ServerSettings
from hardwon.hooks.setup.target import Connection, Problem

_CLIENT = find_client("pi")


def plan_pi(undo: bool = False, project: str | None = None) -> Plan:
    folders = _folders(project)
    extension, servers = _extension(folders[-1]), _servers(folders[-1])
    others = checks.other_hook_files(checks.read_layers(_extension, *folders), extension)
    if undo:
        staying = [other.path for other in others]
        return checks.build_plan([extension.removing(), servers.removing()], server=servers, staying=staying)
    # By default Pi keeps a server's tools behind a scripting tool. A later choice of the person's stands.
    entry = server_entry() | ({"exposure": "direct"} if servers.entry is None else {})
    problems = checks.format_problems(_CLIENT.title, servers, [BOM], is_fatal=False)
    problems += checks.duplicate_problems(_CLIENT.title, [extension, *others], merges=False)
    if project is not None:
        detail = f"Pi reads {folders[-1]} only when it starts in the project's root, and you trust the project."
        problems.append(Problem(detail, "To cover subfolders too, leave out --project."))
    return checks.build_plan([extension.adding(), servers.adding(entry)], problems, server=servers, project=project)


def connection(root: str) -> Connection:
    extensions, servers = (
        checks.read_layers(_extension, *_folders(root)),
        checks.read_layers(_servers, *_folders(root)),
    )
    ours = [extension for extension in extensions if extension.is_ours]
    if not ours:
        return Connection(False)
    is_own = ours[0] is extensions[0]
    problems = []
    is_trusted = None if is_own else _is_trusted(root)
    if is_trusted is False:
        detail = "Pi loads a project's extension only once you trust the project."
        problems.append(Problem(detail, "Start `pi` there, and run /trust.", is_fatal=True, is_waiting=True))
    if edited := ours[0].edit_problem(is_own=is_own):
        problems.append(edited)
    else:
        problems += checks.registration_problems(_CLIENT.name, _CLIENT.events, extensions, servers)
    problems += (
        problem for file in servers for problem in checks.format_problems(_CLIENT.title, file, [BOM], is_fatal=False)
    )
    return Connection(True, is_trusted, (*problems, *checks.duplicate_problems(_CLIENT.title, ours, merges=False)))


def _is_trusted(root: str) -> bool:
    choices = JsonFile(os.path.join(_CLIENT.config_folder(), "trust.json")).values
    for folder in sorted(choices, key=len, reverse=True):
        if isinstance(choice := choices[folder], bool) and checks.covers(folder, root):
            return choice
    return bool(
        JsonFile(os.path.join(_CLIENT.config_folder(), "settings.json")).values.get("defaultProjectTrust") == "always"
    )


def _extension(folder: str) -> ScriptFile:
    return ScriptFile(os.path.join(folder, "extensions", "hardwon.ts"), _CLIENT, "pi_extension.ts")


def _servers(folder: str) -> ServerSettings:
    return ServerSettings(os.path.join(folder, "mcp.json"))


def _folders(project: str | None) -> list[str]:
    return [_CLIENT.config_folder(), *([os.path.join(find_checkout(project).root, ".pi")] if project else [])]


TARGET = checks.client_target(_CLIENT, plan_pi, connection, "Start a new session, or run /reload in an open one.")
