"""Edits JSON text in place, in the style that it already has. Removing what was added restores it."""

import json
import re
from typing import Any

from hardwon.hooks.setup.json_tree import SPACE, Node, parse

Route = tuple[str | int, ...]

_COMMENTS_ON_LINE = re.compile(r"(?:[ \t]*(?://[^\r\n]*|/\*.*?\*/))*(?:[ \t]+(?=[\r\n]))?", re.DOTALL)


class JsonText:
    """A document, whose values are named by their route from the root: `("hooks", "Stop", 0)`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.root = parse(text)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        # One level of indentation, or None where the document is written on one line.
        self._unit = self._own_line(self.root.items[-1].start) if self.root.items else "  "

    def find(self, route: Route) -> Node | None:
        node = self.root
        for step in route:
            item = node.item(step)
            if item is None:
                return None
            node = item.node
        return node

    def get(self, route: Route) -> Any:
        node = self.find(route)
        return node.value if node else None

    def append(self, route: Route, value: Any, name: str | None = None) -> None:
        """Add a last element to an array, or with `name` a last member to an object."""
        node = self._node(route)
        label = "" if name is None else f"{json.dumps(name)}: "
        if not node.items:
            self._fill(node, label, value)
            return
        last = node.items[-1]
        indent = self._own_line(last.start)
        added = label + self._render(value, indent) + ("" if last.comma is None else ",")
        at = last.node.end if last.comma is None else last.comma + 1
        if indent is None:
            added = " " + added
        else:
            # A comment beside the last item stays beside it.
            comments = _COMMENTS_ON_LINE.match(self.text, at)
            at, added = comments.end() if comments else at, self._newline + indent + added
        comma = "," if last.comma is None else ""
        self._splice((last.node.end, last.node.end, comma), (at, at, added))

    def replace(self, route: Route, value: Any) -> None:
        node = self._node(route)
        is_spread = "\n" in self.text[node.start : node.end]
        indent = self._indent_of_line(node.start) if is_spread else None
        self._splice((node.start, node.end, self._render(value, indent)))

    def remove(self, route: Route) -> None:
        """Remove a member or an element with its comma, and keep the comments around it."""
        parent = self._node(route[:-1])
        item = parent.item(route[-1])
        if item is None:
            raise KeyError(route)
        start = len(self.text[: item.start].rstrip(SPACE))
        if (newline := self.text.rfind("\n", start, item.start)) >= 0:
            start = newline - self.text.endswith("\r", 0, newline)
        end = item.node.end + (item.comma == item.node.end)
        if not self.text.startswith(("\r", "\n"), end) and self._in_comment(start):
            # What follows on this line must not slide into the comment on the line above.
            start = item.start
        cuts = [(start, end, "")]
        if item.comma is not None and item.comma >= end:
            cuts.append((item.comma, item.comma + 1, ""))
        elif item.comma is None and len(parent.items) > 1 and (comma := parent.items[-2].comma):
            cuts.insert(0, (comma, comma + 1, ""))
        self._splice(*cuts)

    def is_bare(self, route: Route) -> bool:
        """Say whether an object or array holds nothing, not even a comment."""
        node = self._node(route)
        return not self.text[node.start + 1 : node.end - 1].strip(SPACE)

    def padding(self, route: Route) -> str:
        """Return the white space before a closing bracket, which a first item displaces."""
        body = self.text[: self._node(route).end - 1]
        return body[len(body.rstrip(SPACE)) :]

    def pad(self, route: Route, padding: str) -> None:
        end = self._node(route).end - 1
        start = end - len(self.padding(route))
        if "\n" in padding or not self._in_comment(start):
            self._splice((start, end, padding))

    def _fill(self, node: Node, label: str, value: Any) -> None:
        end = node.end - 1
        start = len(self.text[:end].rstrip(SPACE))
        if self._unit is None and not self._in_comment(start):
            self._splice((start, end, label + self._render(value, None)))
            return
        outer = self._indent_of_line(node.start)
        inner = outer + (self._unit or "")
        added = self._newline + inner + label + self._render(value, inner) + self._newline + outer
        self._splice((start, end, added))

    def _render(self, value: Any, indent: str | None) -> str:
        if indent is None:
            return json.dumps(value, ensure_ascii=False)
        lines = json.dumps(value, ensure_ascii=False, indent="  " if self._unit is None else self._unit)
        return lines.replace("\n", self._newline + indent)

    def _in_comment(self, at: int) -> bool:
        """Say whether a line comment runs up to `at`, a place between values: only there may any text go."""
        try:
            parse(f"{self.text[:at]}?{self.text[at:]}")
        except ValueError:
            return False
        return True

    def _indent_of_line(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _own_line(self, at: int) -> str | None:
        """Return the indentation at `at`, or None if something else starts its line."""
        indent = self._indent_of_line(at)
        return indent if self.text.endswith("\n" + indent, 0, at) else None

    def _node(self, route: Route) -> Node:
        node = self.find(route)
        if node is None:
            raise KeyError(route)
        return node

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        """Replace spans, given in order."""
        for start, end, text in reversed(edits):
            self.text = self.text[:start] + text + self.text[end:]
        self.root = parse(self.text)
