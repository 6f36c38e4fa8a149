"""Connects Codex, through its `hooks.json` and the `mcp_servers` of its `config.toml`.

Approval is the person's, so it is only read here. Codex is not started, since it would write.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from typing import Any, Literal

from hardwon.engine.api.setup import find_checkout, find_client
from hardwon.hooks.setup import checks
from hardwon.hooks.setup.checks import setting
from hardwon.hooks.setup.hook_settings import Groups, HookSettings, hook_groups
from hardwon.hooks.setup.launcher import TIMEOUT_SECONDS, hook_command, server_entry
from hardwon.hooks.setup.plan import Plan
from hardwon.hooks.setup.server_hooks import chosen_server_groups, server_hook_problems
from hardwon.hooks.setup.target import Connection, Problem
from hardwon.hooks.setup.toml_file import TomlServers

_CLIENT = find_client("codex")
_APPROVE = 'Start `codex`, and approve the hooks when it says "Hooks need review", or under /hooks.'
# The most that Codex allows at the end of a session. It complains of more.
_LAST_SECONDS = 3
# The switch for all hooks, under its former name and its own.
_FEATURES = ("codex_hooks", "hooks")
# Codex starts a server with hardly any environment, and a hook there needs these.
_PASSED_ON = [
    "HARDWON_HOME",
    "HARDWON_OFF",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "CODEX_HOME",
    "HARDWON_BACKGROUND_SYNC",
]
Approval = Literal["trusted", "untrusted", "modified", "disabled"]

_WORD_START = re.compile(r"(?<!^)(?=[A-Z])")


def plan_codex(undo: bool = False, project: str | None = None) -> Plan:
    hooks, servers = _hooks(_hook_files(project)[-1]), TomlServers(_config_files(project)[-1])
    others = checks.other_hook_files(checks.read_layers(_hooks, *_hook_files(project)), hooks)
    if undo:
        moved = Problem("Your later hooks move up, so Codex will ask to review them again.", _APPROVE)
        problems = [moved] if _displaces_others(hooks) else []
        staying = [other.path for other in others]
        return checks.build_plan([hooks.removing(), servers.removing()], problems, server=servers, staying=staying)
    changes = hooks.adding({**_groups(), **chosen_server_groups(_CLIENT, servers)}), servers.adding(_entry(servers))
    configs = checks.read_layers(TomlServers, *_config_files(project))
    problems = [*_obstacles(hooks, configs), *checks.duplicate_problems(_CLIENT.title, [hooks, *others], merges=False)]
    if project is not None and not _is_project_trusted(configs[0].values, project):
        problems.append(_untrusted_project(is_fatal=not others))
    return checks.build_plan(changes, problems, server=servers, project=project)


def connection(root: str) -> Connection:
    files = checks.read_layers(_hooks, *_hook_files(root))
    if not os.path.isdir(os.path.join(find_checkout(root).root, ".codex")):
        del files[1:]
    ours = [file for file in files if file.commands()]
    if not ours:
        return Connection(False)
    configs = checks.read_layers(TomlServers, *_config_files(root))
    problems = [*dict.fromkeys(problem for file in ours for problem in _obstacles(file, configs))]
    problems += [
        *checks.duplicate_problems(_CLIENT.title, ours, merges=False),
        *checks.registration_problems(_CLIENT.name, _CLIENT.events, files, configs),
        *server_hook_problems(_CLIENT, files, configs),
    ]
    unapproved = list(_approval_problems(ours[0], configs[0].values))
    if ours[0] is not files[0] and not _is_project_trusted(configs[0].values, root):
        unapproved.insert(0, _untrusted_project(is_fatal=True))
    return Connection(True, not unapproved, (*unapproved, *problems))


def _approval_problems(hooks: HookSettings, config: dict[str, Any]) -> Iterator[Problem]:
    states = _approvals(hooks, config)
    for state, why in [
        ("untrusted", "until you approve it"),
        ("modified", "since it changed after you approved it"),
        ("disabled", "since it is turned off there"),
    ]:
        if events := [event for event in states if states[event] == state]:
            where = "" if len(events) == len(states) else f" for {', '.join(events)}"
            yield Problem(
                f"Codex skips the hook{where} {why}.", _APPROVE, "PostToolUse" in events, is_waiting=state != "disabled"
            )


def _obstacles(hooks: HookSettings, configs: list[TomlServers]) -> Iterator[Problem]:
    yield from checks.format_problems(_CLIENT.title, hooks)
    for config in configs:
        yield from checks.format_problems(_CLIENT.title, config)
    if strange := sorted(set(hooks.values) - {"hooks", "description"}):
        yield Problem(f'Codex cannot read {hooks.path} while it has the key "{strange[0]}".', "Remove the key.", True)

    choices = [(c.path, key, setting(c.values, "features", key)) for c in configs for key in _FEATURES]
    path, key, is_on = next((choice for choice in reversed(choices) if choice[2] is not None), ("", "", True))
    if not is_on:
        yield Problem(f"{path} sets features.{key} to false, so the hook will not run.", "Remove the setting.", True)


def _untrusted_project(*, is_fatal: bool) -> Problem:
    detail = "Codex reads a project's hooks and servers only once you trust the project."
    return Problem(detail, "Start `codex` there, and trust the folder.", is_fatal, is_waiting=True)


def _groups() -> Groups:
    command = hook_command(_CLIENT.name)
    last = {event: matcher for event, matcher in _CLIENT.events.items() if event == "SessionEnd"}
    return hook_groups(_CLIENT.events, command, timeout=TIMEOUT_SECONDS) | hook_groups(
        last, command, timeout=_LAST_SECONDS
    )


def _entry(servers: TomlServers) -> dict[str, Any]:
    theirs = setting(servers.entry, "env_vars")
    names = theirs if isinstance(theirs, list) else []
    entry = {key: value for key, value in server_entry().items() if key != "type"}
    return {**entry, "env_vars": [*names, *(name for name in _PASSED_ON if name not in names)]}


def _hooks(path: str) -> HookSettings:
    return HookSettings(path, _CLIENT.name)


def _hook_files(project: str | None) -> list[str]:
    """In a linked worktree that has a `.codex` folder, Codex reads the hooks of the main one."""
    folders = [
        _CLIENT.config_folder(),
        *([os.path.join(find_checkout(project).main_root, ".codex")] if project else []),
    ]
    return [os.path.join(folder, "hooks.json") for folder in folders]


def _config_files(project: str | None) -> list[str]:
    folders = [_CLIENT.config_folder(), *([os.path.join(find_checkout(project).root, ".codex")] if project else [])]
    return [os.path.join(folder, "config.toml") for folder in folders]


def _approvals(hooks: HookSettings, config: dict[str, Any]) -> dict[str, Approval]:
    """Return how our hook stands for each event. An approval names a place in a file, and what stood there."""
    found: dict[str, Approval] = {}
    for (_, event, group, _, number), matcher, hook in hooks.registered():
        label = _WORD_START.sub("_", str(event)).lower()
        keys = (f"{path}:{label}:{group}:{number}" for path in _spellings(hooks.path))
        state = next((state for key in keys if (state := setting(config, "hooks", "state", key))), None)
        saved = setting(state, "trusted_hash")
        if setting(state, "enabled") is False:
            found[str(event)] = "disabled"
        elif saved is None:
            found[str(event)] = "untrusted"
        else:
            found[str(event)] = "trusted" if saved == _fingerprint(label, matcher, hook) else "modified"
    return found


def _displaces_others(hooks: HookSettings) -> bool:
    """Say whether removing our hook moves one of the person's, which costs it its approval."""
    for (_, event, group, _, number), _, _ in hooks.registered():
        groups = hooks.values["hooks"][event]
        beside = len(groups[group]["hooks"])
        if number != beside - 1 or (beside == 1 and group != len(groups) - 1):
            return True
    return False


def _is_project_trusted(config: dict[str, Any], directory: str) -> bool:
    folders = (find_checkout(directory).root, find_checkout(directory).main_root)
    levels = (setting(config, "projects", folder, "trust_level") for folder in folders)
    return next(filter(None, levels), None) == "trusted"


def _spellings(path: str) -> list[str]:
    folder, name = os.path.split(path)
    return [path, os.path.join(os.path.realpath(folder), name)]


def _fingerprint(label: str, matcher: str | None, hook: dict[str, Any]) -> str:
    defaults = {"async": False} if hook.get("type") == "command" else {}
    identity = {"event_name": label, "hooks": [{**defaults, "timeout": 600, **hook}]}
    if matcher is not None:
        identity["matcher"] = matcher
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"


TARGET = checks.client_target(
    _CLIENT, plan_codex, connection, f"It runs no hook that you have not approved. {_APPROVE}"
)
