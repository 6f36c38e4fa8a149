"""Connects Claude Code, through the `hooks` of its settings and the `mcpServers` of its state file.

The plugin keeps to command hooks, since it may be newer than the installed Hardwon.
"""

import os
import shutil
from collections.abc import Iterator

from hardwon.engine.api.setup import find_checkout, find_client
from hardwon.hooks.setup import checks
from hardwon.hooks.setup.hook_settings import THROUGH_SERVER, HookSettings, commands_in, hook_groups
from hardwon.hooks.setup.json_file import BOM, UTF16_LE
from hardwon.hooks.setup.launcher import TIMEOUT_SECONDS, hook_command, server_entry
from hardwon.hooks.setup.plan import Plan
from hardwon.hooks.setup.server_hooks import chosen_server_groups, server_hook_problems
from hardwon.hooks.setup.server_settings import NAME, ServerSettings
from hardwon.hooks.setup.target import Connection, Problem

_CLIENT = find_client("claude")
_LOCAL = os.path.join(".claude", "settings.local.json")
_SHARED = os.path.join(".claude", "settings.json")
_READS = (BOM, UTF16_LE)


def plan_claude(undo: bool = False, project: str | None = None) -> Plan:
    """Plan for the person's own settings, or for those of the project that holds the folder `project`."""
    root = None if project is None else find_checkout(project).main_root
    settings = _settings(_user_file() if root is None else os.path.join(root, _LOCAL))
    servers = ServerSettings(_state_file(), root)
    loaded = _loaded(_layers(project))
    others = checks.other_hook_files(loaded, settings)
    if undo:
        staying = [*(other.path for other in others), *(f"the plugin {name}" for name in _plugins(loaded))]
        return checks.build_plan([settings.removing(), servers.removing()], server=servers, staying=staying)
    command = hook_command(_CLIENT.name)
    groups = {**hook_groups(_CLIENT.events, command, timeout=TIMEOUT_SECONDS), **chosen_server_groups(_CLIENT, servers)}
    changes = settings.adding(groups), servers.adding(server_entry())
    problems = [
        *checks.format_problems(_CLIENT.title, settings, _READS),
        *_obstacles(loaded, [settings, *others], commands_in(groups)),
    ]
    return checks.build_plan(changes, problems, server=servers, project=project)


def connection(root: str) -> Connection:
    files = _layers(root)
    loaded = _loaded(files)
    ours, working = ([file for file in some if file.commands()] for some in (files, loaded))
    plugins = _plugins(loaded)
    if not (ours or plugins):
        return Connection(False)
    is_lost = not (working or plugins)
    problems = [p for file in ours for p in checks.format_problems(_CLIENT.title, file, _READS, is_fatal=is_lost)]
    problems += _obstacles(loaded, working)
    if ours:
        servers = [ServerSettings(_state_file(), scope) for scope in (None, find_checkout(root).main_root)]
        problems += checks.registration_problems(_CLIENT.name, _CLIENT.events, files, servers)
        problems += server_hook_problems(_CLIENT, files, servers)
        problems += _disabled_here(servers[-1], working)
    elif not shutil.which("hardwon-hook", path=os.pathsep.join([*os.get_exec_path(), _user_programs()])):
        remedy = "Install Hardwon with `uv tool install` or `pipx install`."
        problems.append(Problem(f"The plugin {plugins[0]} cannot find hardwon-hook on PATH.", remedy, is_fatal=True))
    return Connection(True, None, tuple(problems))


def _obstacles(
    loaded: list[HookSettings], registered: list[HookSettings], commands: list[str] | None = None
) -> Iterator[Problem]:
    last = next((file for file in reversed(loaded) if "disableAllHooks" in file.values), None)
    if last and last.values["disableAllHooks"] is True:
        yield Problem(f'{last.path} sets "disableAllHooks", so the hook will not run.', "Remove the setting.", True)
    yield from checks.duplicate_problems(_CLIENT.title, registered, commands, merges=True)
    for name in _plugins(loaded) if registered else ():
        flag = "" if registered[0].path == _user_file() else " --project"
        yield Problem(
            f"The plugin {name} and {registered[0].path} each register Hardwon, and both would run on every call.",
            f"Run `claude plugin uninstall {name}` or `hardwon setup claude{flag} --undo`.",
        )


def _disabled_here(state: ServerSettings, registered: list[HookSettings]) -> Iterator[Problem]:
    disabled = checks.setting(state.values, "projects", state.root or "", "disabledMcpServers")
    if isinstance(disabled, list) and NAME in disabled and any(THROUGH_SERVER in f.commands() for f in registered):
        yield Problem(
            "The hooks go to the MCP server, which is disabled in this project, so nothing is recalled.",
            "Enable it under /mcp, or set hooks.through_server to false and run `hardwon setup claude --apply`.",
            is_fatal=True,
        )


def _plugins(loaded: list[HookSettings]) -> list[str]:
    """Name each enabled copy of our plugin, from whichever marketplace."""
    listed = [file.values["enabledPlugins"] for file in loaded if isinstance(file.values.get("enabledPlugins"), dict)]
    choices = {name: is_on for plugins in listed for name, is_on in plugins.items()}
    return [name for name, is_on in choices.items() if is_on and name.partition("@")[0] == NAME]


def _user_programs() -> str:
    """Return the folder that the plugin's commands add to PATH."""
    return os.path.expanduser("~/.local/bin")


def _user_file() -> str:
    return os.path.join(_CLIENT.config_folder(), "settings.json")


def _state_file() -> str:
    """Return the file where the client lists MCP servers. One under its former name wins."""
    former = os.path.join(_CLIENT.config_folder(), ".config.json")
    folder = _CLIENT.config_folder() if os.environ.get("CLAUDE_CONFIG_DIR") else os.path.expanduser("~")
    return former if os.path.exists(former) else os.path.join(folder, ".claude.json")


def _settings(path: str) -> HookSettings:
    return HookSettings(path, _CLIENT.name)


def _layers(project: str | None) -> list[HookSettings]:
    """Return the settings that apply, the weakest first. The main root's local ones hold in every worktree."""
    paths = []
    if project is not None:
        root = find_checkout(project).root
        paths = [os.path.join(root, _SHARED), *(os.path.join(r, _LOCAL) for r in (find_checkout(root).main_root, root))]
    return checks.read_layers(_settings, _user_file(), *paths)


def _loaded(files: list[HookSettings]) -> list[HookSettings]:
    return [file for file in files if not file.flaw(_READS)]


TARGET = checks.client_target(_CLIENT, plan_claude, connection, "Start a new session to use it.")
