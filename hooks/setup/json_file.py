"""Another program's JSON file, edited so that taking our parts out again restores it."""

import json
import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from hardwon.hooks.setup.files import encoding_of, missing_folders, read_file, refusal
from hardwon.hooks.setup.json_edit import JsonText, Route
from hardwon.hooks.setup.json_tree import SPACE, Node
from hardwon.hooks.setup.plan import Change
from hardwon.hooks.setup.receipts import Receipt

# What setup can edit, though some clients cannot read it.
BOM = "starts with a byte order mark"
UTF16_LE = "is saved as UTF-16"
UTF16_BE = "is saved as big-endian UTF-16"
COMMENT = "has a comment"
TRAILING_COMMA = "has a trailing comma"

_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"?')
# In a receipt, stands for a file that held only white space.
_WHOLE_FILE = "file"
_BLANK = SPACE + "\ufeff"


class JsonFile:
    """One file as it is now. Raises `HardwonError` unless it can be edited safely."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.data = read_file(path)
        try:
            self.text = (self.data or b"").decode(encoding_of(self.data))
        except UnicodeDecodeError as error:
            raise refusal(path, f"is not UTF-8 (byte {error.start + 1})") from None
        self._is_blank = not self.text.strip(_BLANK)
        try:
            # A client's state can run to megabytes, and most readers need no positions.
            self.values, self._is_strict = json.loads(self.text.removeprefix("\ufeff")), True
        except (ValueError, RecursionError):
            self.values, self._is_strict = self._open().root.value, False
        if not isinstance(self.values, dict):
            raise refusal(path, "does not hold a JSON object")

    def flaw(self, allowed: Collection[str] = ()) -> str | None:
        """Say how the file departs from strict JSON in UTF-8, in any way but those `allowed`."""
        found = []
        if (encoding := encoding_of(self.data)) != "utf-8":
            found.append(UTF16_LE if encoding == "utf-16-le" else UTF16_BE)
        elif self.text.startswith("\ufeff"):
            found.append(BOM)
        if not self._is_strict and "/" in _STRING.sub("", self.text):
            found.append(COMMENT)
        if not self._is_strict and _has_trailing_comma(self._open().root):
            found.append(TRAILING_COMMA)
        return next((flaw for flaw in found if flaw not in allowed), None)

    def _open(self) -> JsonText:
        try:
            return JsonText(self.text + "{}\n" if self._is_blank else self.text)
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, column {error.colno}"
            raise refusal(self.path, f"is not valid JSON ({where}: {error.msg})") from None

    def _first_receipt(self) -> Receipt:
        if self.data is None:
            return Receipt(created=True, folders=missing_folders(self.path))
        return Receipt(empty={_WHOLE_FILE: self.text} if self._is_blank else {})

    def _change(self, text: str, receipt: Receipt | None = None, addition: str = "") -> Change | None:
        after = text.encode(encoding_of(self.data))
        return None if after == self.data else Change(self.path, self.data, after, receipt, addition)

    def _restoring(self, document: JsonText, receipt: Receipt) -> Change | None:
        """Return the change to a document that no longer holds anything of ours."""
        if "".join(document.text.lstrip(_BLANK).split()) != "{}":
            return self._change(document.text)
        if receipt.created:
            return Change(self.path, self.data, None)
        return self._change(receipt.empty.get(_WHOLE_FILE, document.text))


def _has_trailing_comma(node: Node) -> bool:
    is_here = bool(node.items) and node.items[-1].comma is not None
    return is_here or any(_has_trailing_comma(item.node) for item in node.items)


def put_in(document: JsonText, route: Route, value: Any, name: str | None, receipt: Receipt) -> Receipt:
    """Append to a part, and return a receipt that knows whether that part was empty."""
    if not document.get(route):
        receipt = replace(receipt, empty={**receipt.empty, json.dumps(route): document.padding(route)})
    document.append(route, value, name)
    return receipt


def take_out(document: JsonText, route: Route, receipt: Receipt) -> None:
    """Remove a part, then each enclosing part that held nothing else and was not there before."""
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
