"""Adds our MCP server to, and removes it from, a client's JSON settings.

The shape is `{"mcpServers": {NAME: {"command": …, "args": […], "env": {…}}}}`, at the top or under
`{"projects": {ROOT: …}}`.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from hardwon.hooks.setup.files import refusal
from hardwon.hooks.setup.json_edit import JsonText
from hardwon.hooks.setup.json_file import JsonFile, put_in, take_out
from hardwon.hooks.setup.launcher import is_server_entry
from hardwon.hooks.setup.plan import Change
from hardwon.hooks.setup.receipts import Receipt, load_receipt

NAME = "hardwon"
_SERVERS = "mcpServers"


class ServerSettings(JsonFile):
    """The servers of the person, or of the project at `root`."""

    def __init__(self, path: str, root: str | None = None) -> None:
        super().__init__(path)
        self.root = root
        self._route = (_SERVERS, NAME) if root is None else ("projects", root, _SERVERS, NAME)
        # How much of the route exists.
        self._depth = 0
        part = self.values
        for step in self._route[:-1]:
            if step not in part:
                break
            part, self._depth = part[step], self._depth + 1
            if not isinstance(part, dict):
                raise refusal(path, f'has a "{step}" that is not an object')
        self._has_entry = self._depth == len(self._route) - 1 and NAME in part
        self.entry: Any = part[NAME] if self._has_entry else None

    @property
    def is_taken(self) -> bool:
        """Whether the person has given our name to a command of their own, which is left alone."""
        return self._has_entry and not is_server_entry(self.entry)

    def adding(self, entry: Mapping[str, Any]) -> Change | None:
        document = self._open()
        receipt = self.add_to(document, entry, load_receipt(self.path) if self._count_ours() else self._first_receipt())
        addition = json.dumps(_nested(self._route, entry), indent=2)
        return self._renewable(self._change(document.text, receipt, addition), lambda now: now.adding(entry))

    def removing(self) -> Change | None:
        if not is_server_entry(self.entry):
            return None
        document, receipt = self._open(), load_receipt(self.path)
        self.take_from(document, receipt)
        # One receipt serves all of our entries in the file, and goes with the last.
        change = self._change(document.text, receipt) if self._count_ours() > 1 else self._restoring(document, receipt)
        return self._renewable(change, ServerSettings.removing)

    def add_to(self, document: JsonText, entry: Mapping[str, Any], receipt: Receipt) -> Receipt:
        if not self._has_entry:
            route, name = self._route[: self._depth], self._route[self._depth]
            return put_in(document, route, _nested(self._route[self._depth + 1 :], entry), name, receipt)
        if not self.is_taken and (updated := updated_entry(self.entry, entry)) != self.entry:
            document.replace(self._route, updated)
        return receipt

    def take_from(self, document: JsonText, receipt: Receipt) -> None:
        if is_server_entry(self.entry):
            take_out(document, self._route, receipt)

    def _renewable(self, change: Change | None, plan: Callable[["ServerSettings"], Change | None]) -> Change | None:
        """A running client keeps rewriting this file, and keeps its login there."""
        return change and replace(change, is_private=True, renew=lambda: plan(ServerSettings(self.path, self.root)))

    def _count_ours(self) -> int:
        scopes = [self.values, *_object(self.values.get("projects")).values()]
        return sum(is_server_entry(_object(_object(scope).get(_SERVERS)).get(NAME)) for scope in scopes)


def updated_entry(old: dict[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """Keep whatever the person has added to the entry."""
    theirs = {name: value for name, value in _object(old.get("env")).items() if name != "HARDWON_HOME"}
    return {**old, **new, "env": theirs | new["env"]}


def _nested(route: tuple[str, ...], value: Any) -> Any:
    return {route[0]: _nested(route[1:], value)} if route else value


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
