"""Connects Qwen Code, whose one settings file holds both the hooks and the MCP servers."""

from collections.abc import Iterator

from hardwon.engine.api.setup import find_client
from hardwon.hooks.setup import checks, combined_settings
from hardwon.hooks.setup.combined_settings import CombinedSettings
from hardwon.hooks.setup.json_file import BOM, COMMENT
from hardwon.hooks.setup.plan import Plan
from hardwon.hooks.setup.target import Connection, Problem

_CLIENT = find_client("qwen")


def plan_qwen(undo: bool = False, project: str | None = None) -> Plan:
    return combined_settings.plan_settings(_CLIENT, undo, project, _obstacles)


def connection(root: str) -> Connection:
    files = combined_settings.read_settings(_CLIENT, root)
    if not any(file.commands() for file in files):
        return Connection(False)
    problems = [*_obstacles(files), *combined_settings.settings_problems(_CLIENT, files)]
    asks = checks.setting(files[0].values, "security", "folderTrust", "enabled") is True
    is_trusted = combined_settings.chosen_trust(_CLIENT, "QWEN_CODE_TRUSTED_FOLDERS_PATH", root) if asks else None
    if is_trusted is False:
        detail = "Qwen Code runs no server, and none of a project's hooks, in a folder that you chose not to trust."
        problems.insert(
            0,
            Problem(
                detail, "Start `qwen` here, and change that with `/trust`.", not files[0].commands(), is_waiting=True
            ),
        )
    return Connection(True, is_trusted, tuple(problems))


def _obstacles(files: list[CombinedSettings]) -> Iterator[Problem]:
    for file in files:
        yield from checks.format_problems(_CLIENT.title, file, [BOM, COMMENT])
    switch = next((file for file in reversed(files) if "disableAllHooks" in file.values), None)
    if switch and switch.values["disableAllHooks"] is True:
        detail = f"{switch.path} sets disableAllHooks, so the hook will not run."
        yield Problem(detail, "Remove the setting.", is_fatal=True)


TARGET = checks.client_target(_CLIENT, plan_qwen, connection, "Start a new session to use it.")
