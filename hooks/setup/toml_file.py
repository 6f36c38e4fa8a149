"""Another program's TOML file: Codex's MCP servers, and Kimi Code's hooks."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from hardwon.engine.base.text import one_line
from hardwon.hooks.setup.files import encoding_of, missing_folders, read_file, refusal
from hardwon.hooks.setup.json_file import UTF16_LE
from hardwon.hooks.setup.launcher import is_server_entry, program_of
from hardwon.hooks.setup.plan import Change
from hardwon.hooks.setup.receipts import Receipt, load_receipt
from hardwon.hooks.setup.server_settings import NAME, updated_entry
from hardwon.hooks.setup.toml_edit import add_entry, remove_entries


class TomlFile:
    """One file as it is now. Raises `HardwonError` unless it can be edited safely."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.data = read_file(path)
        try:
            whole = (self.data or b"").decode(encoding_of(self.data))
            self._text = whole.removeprefix("\ufeff")
            self._mark = whole.removesuffix(self._text)
            self.values: dict[str, Any] = tomlkit.parse(self._text).unwrap()
        except UnicodeDecodeError as error:
            raise refusal(path, f"is not UTF-8 (byte {error.start + 1})") from None
        except TOMLKitError as error:
            raise refusal(path, f"is not valid TOML ({one_line(str(error), 200)})") from None

    def flaw(self, allowed: Collection[str] = ()) -> str | None:
        """Say why a client could not read it, unless that is `allowed`."""
        return None if encoding_of(self.data) == "utf-8" or UTF16_LE in allowed else UTF16_LE

    def _editing(
        self, section: str, name: str | None, is_ours: Callable[[Any], bool], entries: list[dict[str, Any]]
    ) -> Change | None:
        """Return the change that leaves `entries` as all that is ours in `section`."""
        ours, theirs = _split(self.values, section, name, is_ours)
        if _are_same(ours, entries):
            return None
        addition = ""
        try:
            text = remove_entries(self._text, section, name, is_ours) if ours else self._text
            for entry in entries:
                text, addition = add_entry(text, section, name, entry), add_entry(addition, section, name, entry)
            written, left = _split(tomlkit.parse(text).unwrap(), section, name, is_ours)
        except TOMLKitError:
            text, written, left = self._text, [], {}
        # As text, since NaN differs from itself.
        if not _are_same(written, entries) or repr(left) != repr(theirs):
            raise refusal(self.path, f'writes "{section}" in a form that setup cannot edit')
        receipt = load_receipt(self.path) if ours else Receipt()
        if self.data is None:
            receipt = Receipt(created=True, folders=missing_folders(self.path))
        is_spent = receipt.created and not text.strip()
        after = None if is_spent else (self._mark + text).encode(encoding_of(self.data))
        return Change(self.path, self.data, after, receipt if entries else None, addition, is_private=True)


class TomlServers(TomlFile):
    """The shape is `[mcp_servers.NAME]`, with `command`, `args` and `env`."""

    _SECTION = "mcp_servers"

    def __init__(self, path: str) -> None:
        super().__init__(path)
        servers = self.values.get(self._SECTION, {})
        if not isinstance(servers, dict):
            raise refusal(path, f'has a "{self._SECTION}" that is not a table')
        self.entry = servers.get(NAME)
        self.is_taken = NAME in servers and not is_server_entry(self.entry)

    def adding(self, entry: Mapping[str, Any]) -> Change | None:
        wanted = {key: value for key, value in updated_entry(self.entry or {}, entry).items() if value != {}}
        return self._leaving([wanted], lambda now: now.adding(entry))

    def removing(self) -> Change | None:
        return self._leaving([], TomlServers.removing)

    def _leaving(self, entries: list[dict[str, Any]], plan: Callable[["TomlServers"], Change | None]) -> Change | None:
        change = None if self.is_taken else self._editing(self._SECTION, NAME, is_server_entry, entries)
        # A running client saves its approvals to this file.
        return change and replace(change, renew=lambda: plan(TomlServers(self.path)))


class TomlHooks(TomlFile):
    """The shape is `[[hooks]]`, with `event`, `matcher`, `command` and `timeout`."""

    def __init__(self, path: str, client: str) -> None:
        super().__init__(path)
        self.client = client
        if not isinstance(self.values.get("hooks", []), list):
            raise refusal(path, 'has a "hooks" that is not a list')

    def commands(self, event: str | None = None) -> list[str]:
        ours = filter(self._is_ours, self.values.get("hooks", []))
        return [hook["command"] for hook in ours if event in (None, hook.get("event"))]

    def adding(self, matchers: Mapping[str, str | None], hook: Mapping[str, Any]) -> Change | None:
        entries = [{"event": event, **({"matcher": m} if m else {}), **hook} for event, m in matchers.items()]
        return self._editing("hooks", None, self._is_ours, entries)

    def removing(self) -> Change | None:
        return self._editing("hooks", None, self._is_ours, [])

    def _is_ours(self, hook: Any) -> bool:
        return isinstance(hook, dict) and program_of(str(hook.get("command", "")), self.client) is not None


def _split(
    values: dict[str, Any], section: str, name: str | None, is_ours: Callable[[Any], bool]
) -> tuple[list[Any], dict[str, Any]]:
    """Return our entries, and everything else."""
    part = values.get(section, [] if name is None else {})
    if name is None:
        ours, rest = [e for e in part if is_ours(e)], [e for e in part if not is_ours(e)]
    else:
        ours, rest = [part[name]] if name in part else [], [item for item in part.items() if item[0] != name]
    return ours, dict(sorted({**values, section: rest}.items()))


def _are_same(some: list[Any], others: list[Any]) -> bool:
    return len(some) == len(others) and all(entry in some for entry in others)
