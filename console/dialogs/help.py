"""Help: every key, the filter's words and the glyphs, with what applies to the active pane first."""

from dataclasses import dataclass

from rich.text import Text

from hardwon.console.actions import ACTIONS, Action, Hint
from hardwon.console.context import AppContext
from hardwon.console.dialogs.base import Dialog
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Prose, heading_rule
from hardwon.console.render.text import badge, fit, has_words
from hardwon.console.screen import ConsoleScreen
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.row_list import RowList

_IDS_MIN_WIDTH = 90

FILTERS = {
    "cart total": "Rows with both words, in a command, a path or an error",
    '"no such file"': "Rows with the whole phrase",
    "!lint": "Rows without the word; ! goes before any term",
    "status:stale": "By status, such as fail, told or stale; a start will do",
    "file:cart": "Rows that edit or name such a file",
    "client:codex": "Rows of one agent or shell",
    "session:3fa9": "Rows of one session",
    "chain:7c1e": "Rows of one chain",
    "kind:todo": "Notes of one kind",
    "tag:money": "Notes with such a tag",
}
STATUSES = {
    "pass": "The command passed",
    "fail": "The command failed",
    "ran": "The command's outcome is not known",
    "edit": "A file was changed",
    "told": "The agent was given a brief, a note or an earlier chain",
    "gap": "A call could not be captured",
    "open": "The chain has no pass yet",
    "resolved": "It passed after a change",
    "stale": "The same error came back despite the fix",
    "reverted": "The fix was undone",
    "flaky": "It passed with nothing changed",
    "abandoned": "It never passed: its test or the work was dropped",
    "pending": "The note waits for your review",
    "active": "Agents can be given the note",
    "rejected": "You withheld it from agents",
    "superseded": "Another note is served in its place",
    "archived": "The note is kept, but not served",
    "sound": "Nothing has shown the recipe wrong",
    "weak": "A later run went against the recipe",
    "retired": "The recipe proved wrong, and is no longer told",
}
_MOUSE = {
    "click": "Select a row, a pane, a tab or a hint",
    "double-click": "Open a row",
    "wheel": "Scroll the pane under the pointer",
    "drag": "Select text, which ctrl+c also copies",
}


@dataclass(frozen=True, slots=True)
class Topic:
    group: str
    # Empty for the group's heading.
    name: str = ""
    meaning: str = ""
    action: str = ""


class HelpList(RowList[Topic]):
    search_verb = "search"
    search_example = "a key, or a word such as copy"

    def __init__(self, context: AppContext, topics: list[Topic]) -> None:
        super().__init__(context, _draw)
        self._topics = topics

    def on_mount(self) -> None:
        self.set_notice(Prose("Nothing in help matches."))
        self.search("")

    def search(self, text: str) -> None:
        self.search_text = text
        rows: list[Topic] = []
        for topic in self._topics:
            if has_words(f"{topic.group} {topic.name} {topic.meaning} {topic.action}", text):
                starts_group = not rows or rows[-1].group != topic.group
                rows += [Topic(topic.group), topic] if starts_group else [topic]
        self.set_title(f"Help  /{text}" if text else "Help")
        self.set_rows(rows, 1)

    def on_rows_changed(self) -> None:
        found = sum(bool(row.meaning) for row in self.rows)
        matching = f"{found} of {len(self._topics)} match" if self.search_text else ""
        # A narrow screen has no column for the ids that remapping needs.
        action = self.current.action if self.current and self.size.width < _IDS_MIN_WIDTH + 3 else ""
        self.set_status(" · ".join(filter(None, (matching, action))))


class HelpDialog(Dialog[HelpList]):
    NAME = "help"
    BINDINGS = bindings("app.help")

    def __init__(self, opener: ConsoleScreen) -> None:
        keymap = opener.context.keymap
        actions = sorted(ACTIONS, key=lambda action: _group_order(opener, action))
        topics = [Topic(a.group, "  ".join(keymap.keys(a.id)), a.title, a.id) for a in actions]
        for group, table in {"Filters": FILTERS, "Statuses": STATUSES, "Mouse": _MOUSE}.items():
            topics += [Topic(group, name, meaning) for name, meaning in table.items()]
        super().__init__(opener, HelpList(opener.context, topics))

    def hints(self) -> list[Hint]:
        return [
            ("find.start", "search"),
            ("move.down", "more"),
            ("pane.back", "clear" if self.body.search_text else "close"),
        ]


def _group_order(screen: ConsoleScreen, action: Action) -> int:
    """Order whole groups: the view's own, those for this kind of pane, the rest, other views'."""
    if action.view:
        return 0 if action.view == screen.view_name else 3
    pane_group = "Find" if isinstance(screen.pane, DocumentPane) else "Move"
    return 1 if action.group == pane_group else 2


def _draw(topic: Topic, width: int) -> Text:
    if not topic.meaning:
        return heading_rule(Text(topic.group, "strong"), width)
    name = badge(topic.name) if topic.group == "Statuses" else Text(topic.name, "key")
    action = Text(topic.action if width >= _IDS_MIN_WIDTH else "", "muted")
    return Text.assemble(fit(name, 16), fit(Text(topic.meaning), width - 16 - action.cell_len), action)
