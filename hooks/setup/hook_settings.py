"""Adds our entries to, and removes them from, the `hooks` of a client's JSON settings.

The shape is `{"hooks": {EVENT: [{"matcher": …, "hooks": [{"type": "command", "command": …}]}]}}`.
"""

import json
import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hardwon.engine.faults import HardwonError
from hardwon.hooks.setup.files import encoding_of, missing_folders, read_file
from hardwon.hooks.setup.json_edit import JsonText, Route
from hardwon.hooks.setup.json_tree import SPACE
from hardwon.hooks.setup.launcher import program_of
from hardwon.hooks.setup.plan import Change
from hardwon.hooks.setup.receipts import Receipt, load_receipt

# In a receipt, stands for a file that held only white space.
_WHOLE_FILE = "file"
_BLANK = SPACE + "\ufeff"


class HookSettings:
    """One settings file as it is now. Raises `HardwonError` unless it can be edited safely."""

    def __init__(self, path: str, client: str) -> None:
        self.path = path
        self.client = client
        self.data = read_file(path)
        try:
            self.text = (self.data or b"").decode(encoding_of(self.data))
            self._is_blank = not self.text.strip(_BLANK)
            self.values = self._open().root.value
        except UnicodeDecodeError as error:
            raise self._refusal(f"is not UTF-8 (byte {error.start + 1})") from None
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, column {error.colno}"
            raise self._refusal(f"is not valid JSON ({where}: {error.msg})") from None
        if not isinstance(self.values, dict):
            raise self._refusal("does not hold a JSON object")
        if not isinstance(self.values.get("hooks", {}), dict):
            raise self._refusal('has a "hooks" that is not an object')

    def commands(self, event: str | None = None) -> list[str]:
        """Return our registered commands, for one event or for all."""
        document = self._open()
        return [_command(document.get(r)) for r in self._ours(document) if event in (None, r[1])]

    def adding(self, matchers: Mapping[str, str | None], hook: Mapping[str, Any]) -> Change | None:
        """Return the change that leaves `hook` once under each event of `matchers`, and nowhere else."""
        document = self._open()
        receipt = load_receipt(self.path) if self._ours(document) else self._first_receipt()
        groups = {
            event: {**({"matcher": matcher} if matcher else {}), "hooks": [dict(hook)]}
            for event, matcher in matchers.items()
        }
        for event, group in groups.items():
            if not isinstance(self.values.get("hooks", {}).get(event, []), list):
                raise self._refusal(f'has a "hooks.{event}" that is not a list')
            receipt = self._place(document, event, group, receipt)
        for route in reversed(self._ours(document)):
            if route[1] not in groups:
                _take_out(document, route, receipt)
        addition = json.dumps({"hooks": {event: [group] for event, group in groups.items()}}, indent=2)
        return self._change(document.text, receipt, addition)

    def removing(self) -> Change | None:
        """Return the change that removes our entries, and whatever was made only to hold them."""
        document = self._open()
        routes = self._ours(document)
        if not routes:
            return None
        receipt = load_receipt(self.path)
        for route in reversed(routes):
            _take_out(document, route, receipt)
        if "".join(document.text.lstrip(_BLANK).split()) == "{}":
            if receipt.created:
                return Change(self.path, self.data, None)
            return self._change(receipt.empty.get(_WHOLE_FILE, document.text))
        return self._change(document.text)

    def _place(self, document: JsonText, event: str, group: dict[str, Any], receipt: Receipt) -> Receipt:
        routes = [route for route in self._ours(document) if route[1] == event]
        fitting = [r for r in routes if (document.get(r[:3]).get("matcher") or None) == group.get("matcher")]
        if fitting:
            # Updated where it stands, since a client may tie its trust to the position.
            kept = fitting[0]
            if document.get(kept) != group["hooks"][0]:
                document.replace(kept, group["hooks"][0])
        else:
            receipt = _add_group(document, event, group, receipt)
        for route in reversed(routes):
            if route not in fitting[:1]:
                _take_out(document, route, receipt)
        return receipt

    def _ours(self, document: JsonText) -> list[Route]:
        return [
            ("hooks", event, group_number, "hooks", number)
            for event, groups in (document.get(("hooks",)) or {}).items()
            for group_number, group in enumerate(_listed(groups))
            for number, hook in enumerate(_listed(group.get("hooks") if isinstance(group, dict) else None))
            if program_of(_command(hook), self.client)
        ]

    def _open(self) -> JsonText:
        return JsonText(self.text + "{}\n" if self._is_blank else self.text)

    def _first_receipt(self) -> Receipt:
        if self.data is None:
            return Receipt(created=True, folders=missing_folders(self.path))
        return Receipt(empty={_WHOLE_FILE: self.text} if self._is_blank else {})

    def _change(self, text: str, receipt: Receipt | None = None, addition: str = "") -> Change | None:
        after = text.encode(encoding_of(self.data))
        return None if after == self.data else Change(self.path, self.data, after, receipt, addition)

    def _refusal(self, fault: str) -> HardwonError:
        return HardwonError(f"{self.path} {fault}, so it was left untouched. Mend it and try again.")


def _add_group(document: JsonText, event: str, group: dict[str, Any], receipt: Receipt) -> Receipt:
    route: Route
    value: Any
    if document.find(("hooks", event)):
        route, name, value = ("hooks", event), None, group
    elif document.find(("hooks",)):
        route, name, value = ("hooks",), event, [group]
    else:
        route, name, value = (), "hooks", {event: [group]}
    if not document.get(route):
        receipt = replace(receipt, empty={**receipt.empty, json.dumps(route): document.padding(route)})
    document.append(route, value, name)
    return receipt


def _take_out(document: JsonText, route: Route, receipt: Receipt) -> None:
    """Remove one hook, then each enclosing part that held nothing else and was not there before."""
    is_alone = len(document.get(route[:-1])) == 1
    route = route[:3] if is_alone else route
    while True:
        document.remove(route)
        route = route[:-1]
        if document.get(route):
            return
        padding = receipt.empty.get(json.dumps(route))
        if padding is not None:
            document.pad(route, padding)
        if padding is not None or not route or not document.is_bare(route):
            return


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _command(hook: Any) -> str:
    command = hook.get("command") if isinstance(hook, dict) else None
    if not isinstance(command, str):
        return ""
    arguments = [str(argument) for argument in _listed(hook.get("args"))]
    return shlex.join([command, *arguments]) if arguments else command
