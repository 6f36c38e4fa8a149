"""Connects Gemini CLI, whose one settings file holds both the hooks and the MCP servers."""

from collections.abc import Iterator

from hardwon.engine.api.setup import find_client
from hardwon.hooks.setup import checks, combined_settings
from hardwon.hooks.setup.combined_settings import CombinedSettings
from hardwon.hooks.setup.json_file import COMMENT
from hardwon.hooks.setup.plan import Plan
from hardwon.hooks.setup.server_settings import NAME
from hardwon.hooks.setup.target import Connection, Problem

_CLIENT = find_client("gemini")


def plan_gemini(undo: bool = False, project: str | None = None) -> Plan:
    return combined_settings.plan_settings(_CLIENT, undo, project, _obstacles)


def connection(root: str) -> Connection:
    files = combined_settings.read_settings(_CLIENT, root)
    if not any(file.commands() for file in files):
        return Connection(False)
    problems = [*_obstacles(files), *combined_settings.settings_problems(_CLIENT, files)]
    asks = checks.setting(files[0].values, "security", "folderTrust", "enabled") is not False
    is_trusted = combined_settings.chosen_trust(_CLIENT, "GEMINI_CLI_TRUSTED_FOLDERS_PATH", root) if asks else None
    if is_trusted is False:
        detail = "Gemini CLI runs no hook or server in a folder that you chose not to trust."
        problems.insert(
            0,
            Problem(
                detail,
                "Start `gemini` here, and change that with `/permissions trust`.",
                is_fatal=True,
                is_waiting=True,
            ),
        )
    return Connection(True, is_trusted, tuple(problems))


def _obstacles(files: list[CombinedSettings]) -> Iterator[Problem]:
    for file in files:
        yield from checks.format_problems(_CLIENT.title, file, [COMMENT])
    switch = next((f for f in reversed(files) if checks.setting(f.values, "hooksConfig", "enabled") is not None), None)
    if switch and not switch.values["hooksConfig"]["enabled"]:
        detail = f"{switch.path} sets hooksConfig.enabled to false, so the hook will not run."
        yield Problem(detail, "Remove the setting.", is_fatal=True)
    for file in files:
        if combined_settings.lists_us(file, "hooksConfig", "disabled"):
            detail = f'{file.path} lists "{NAME}" in hooksConfig.disabled, so the hook will not run.'
            yield Problem(detail, f"Run `/hooks enable {NAME}` in Gemini CLI.", is_fatal=True)


TARGET = checks.client_target(_CLIENT, plan_gemini, connection, "Start a new session in a folder that you trust.")
