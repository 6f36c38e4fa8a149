"""Connects Claude Code, through the `hooks` of its settings and the `mcpServers` of its state file."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress

from hardwon.engine.clients.claude.folders import config_folder
from hardwon.engine.faults import HardwonError
from hardwon.engine.projects.git import run_git
from hardwon.engine.projects.place import locate
from hardwon.hooks.setup.files import encoding_of
from hardwon.hooks.setup.hook_settings import HookSettings
from hardwon.hooks.setup.launcher import hook_command, is_runnable, program_of, server_entry
from hardwon.hooks.setup.plan import Plan
from hardwon.hooks.setup.server_settings import NAME, ServerSettings
from hardwon.hooks.setup.target import Connection, Target

_CLIENT = "claude"
_LOCAL = os.path.join(".claude", "settings.local.json")
_SHARED = os.path.join(".claude", "settings.json")
# Well past the hook's own deadline, so that the client never has to cut it short.
_TIMEOUT_SECONDS = 5
_MATCHERS = {
    "PostToolUse": "Bash|Edit|Write|MultiEdit|NotebookEdit",
    "PostToolUseFailure": "Bash",
    # A background command's result arrives as a prompt.
    "UserPromptSubmit": None,
    # After a compaction, the agent may be told again what it has lost.
    "SessionStart": None,
}


def is_installed() -> bool:
    # An editor's extension puts no program on the path.
    return os.path.isdir(config_folder()) or shutil.which("claude") is not None


def plan_claude(undo: bool = False, project: str | None = None) -> Plan:
    """Plan for the person's own settings, or for those of the project that holds the folder `project`."""
    path = _user_file() if project is None else os.path.join(_main_root(project), _LOCAL)
    settings = HookSettings(path, _CLIENT)
    servers = ServerSettings(_state_file(), None if project is None else _main_root(project))
    if undo:
        changes = settings.removing(), servers.removing()
        warnings = [f"Hardwon stays connected through {other.path}." for other in _others(path, project)]
    else:
        command = hook_command(_CLIENT)
        hook = {"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}
        changes = settings.adding(_MATCHERS, hook), servers.adding(server_entry())
        warnings = list(_warnings(settings, command, project))
    if servers.is_taken:
        warnings.append(f'{servers.path} has a server "{NAME}" with a command of your own, which is left as it is.')
    return Plan(tuple(filter(None, changes)), tuple(warnings))


def is_connected(root: str) -> bool:
    """Say whether a session started in the folder `root` would run the hook after a failure."""
    loaded = _loaded(root)
    return _disabler(loaded) is None and any(
        is_runnable(program)
        for settings in loaded
        for command in settings.commands("PostToolUseFailure")
        if (program := program_of(command, _CLIENT))
    )


def _warnings(settings: HookSettings, command: str, project: str | None) -> Iterator[str]:
    if reason := _why_ignored(settings):
        yield f"Claude Code ignores all of {settings.path} while it {reason}, so the hook will not run."
    if disabler := _disabler(_loaded(project)):
        yield f'{disabler.path} sets "disableAllHooks", so the hook will not run.'
    for other in _others(settings.path, project):
        same = set(other.commands()) == {command}
        effect = "Claude Code runs the two as one" if same else "both would run on every call"
        yield f"{other.path} registers Hardwon too, and {effect}. Remove the one that you do not need."
    if project is not None and _git_would_add(_main_root(project)):
        yield f"{settings.path} names a path on this machine, and git does not ignore it. Do not commit it."


def _user_file() -> str:
    return os.path.join(config_folder(), "settings.json")


def _state_file() -> str:
    """Return the file where the client lists MCP servers. One under its former name wins."""
    former = os.path.join(config_folder(), ".config.json")
    folder = config_folder() if os.environ.get("CLAUDE_CONFIG_DIR") else os.path.expanduser("~")
    return former if os.path.exists(former) else os.path.join(folder, ".claude.json")


def _main_root(directory: str) -> str:
    """Return the root whose local settings the client reads in every worktree of the project."""
    place = locate(directory)
    return os.path.dirname(place.repository) if os.path.basename(place.repository) == ".git" else place.root


def _loaded(project: str | None) -> list[HookSettings]:
    """Return the settings that the client would take in, the weakest first."""
    paths = [_user_file()]
    if project is not None:
        root = locate(project).root
        paths += [os.path.join(root, _SHARED), *(os.path.join(r, _LOCAL) for r in (_main_root(root), root))]
    found = []
    for path in dict.fromkeys(paths):
        with suppress(HardwonError):
            found.append(HookSettings(path, _CLIENT))
    return [settings for settings in found if not _why_ignored(settings)]


def _others(path: str, project: str | None) -> list[HookSettings]:
    target = os.path.realpath(path)
    return [s for s in _loaded(project) if s.commands() and os.path.realpath(s.path) != target]


def _disabler(loaded: list[HookSettings]) -> HookSettings | None:
    last = next((s for s in reversed(loaded) if "disableAllHooks" in s.values), None)
    return last if last and last.values["disableAllHooks"] is True else None


def _why_ignored(settings: HookSettings) -> str | None:
    if encoding_of(settings.data) == "utf-16-be":
        return "is saved as big-endian UTF-16"
    try:
        json.loads(settings.text.removeprefix("\ufeff").strip() or "{}")
    except ValueError:
        return "has a comment or a trailing comma"
    return None


def _git_would_add(root: str) -> bool:
    if not locate(root).repository:
        return False
    # Unlike other commands, check-ignore refuses literal pathspecs.
    return run_git(root, "--no-literal-pathspecs", "check-ignore", _LOCAL) is None


TARGET = Target(
    "Claude Code",
    "client",
    is_installed,
    plan_claude,
    lambda root: Connection(is_connected(root)),
    "Start a new session to use it.",
)
