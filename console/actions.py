"""The actions that every view has. With each view's own, they feed keys, footer, help, palette and docs.

The action `move.up` is carried out by the first `do_move_up` found on the active pane, the view or
the screen.
"""

from dataclasses import dataclass

from textual.message import Message

from hardwon.engine.faults import HardwonError


@dataclass(frozen=True, slots=True)
class Action:
    id: str
    # Separated by spaces. The first is the one that hints show.
    keys: str
    title: str
    # What the footer calls it.
    hint: str = ""
    # The heading that help files it under. A view's own actions take the view's title.
    group: str = ""
    # The one view that it works in, if it is not for all.
    view: str = ""

    @property
    def handler(self) -> str:
        return "do_" + self.id.replace(".", "_")


class UnavailableError(HardwonError):
    """An action cannot be done just now, and the footer should say why."""


class ActionClicked(Message):
    """The mouse asked for what a key would do."""

    def __init__(self, action: str) -> None:
        super().__init__()
        self.action = action


COMMON = (
    Action("move.up", "up k", "Move up", group="Move"),
    Action("move.down", "down j", "Move down", group="Move"),
    Action("move.page_up", "pageup ctrl+u", "Move up a page", group="Move"),
    Action("move.page_down", "pagedown ctrl+d", "Move down a page", group="Move"),
    Action("move.first", "g home", "Go to the first row", group="Move"),
    Action("move.last", "G end", "Go to the last row", group="Move"),
    Action("pane.open", "enter", "Open the details", "details", "Panes"),
    Action("pane.back", "escape", "Go back one step", "back", "Panes"),
    Action("pane.next", "tab", "Go to the next pane", "pane", "Panes"),
    Action("pane.previous", "shift+tab", "Go to the previous pane", group="Panes"),
    Action("pane.left", "left h", "Move one pane towards the list", group="Panes"),
    Action("pane.right", "right l", "Move one pane towards the details", group="Panes"),
    Action("pane.zoom", "z", "Zoom the pane, or restore it", "zoom", "Panes"),
    Action("find.start", "/", "Filter a list, search, or find in a diff or output", "filter", "Find"),
    Action("find.next", "n", "Go to the next match", "next", "Find"),
    Action("find.previous", "N", "Go to the previous match", "previous", "Find"),
    Action("copy.text", "y", "Copy the item, the marked rows or the selection", "copy", "Copy"),
    Action("copy.markdown", "Y", "Copy the item or the marked rows as Markdown", group="Copy"),
    Action("rows.mark", "space", "Mark the row, or unmark it", group="Copy"),
    Action("forget.rows", "d", "Forget the item, the marked rows or the selected text", "forget", "Privacy"),
    Action("forget.value", "D", "Forget a value, typed at a hidden prompt", group="Privacy"),
    Action("pause.project", "p", "Pause capture and recall in this project, or resume", "resume", "Privacy"),
    Action("pause.machine", "", "Pause capture and recall on this machine, or resume", group="Privacy"),
    Action("editor.save", "ctrl+s", "Save the note being edited", "save", "Editor"),
    Action("editor.outside", "ctrl+o", "Go on editing in your own editor", "your editor", "Editor"),
    Action("app.help", "? f1", "Show help", "help", "Console"),
    Action("app.palette", ": ctrl+p", "Open the command palette", "commands", "Console"),
    Action("app.theme", "t", "Choose a theme: dark, light or another", group="Console"),
    Action("app.projects", "P", "Show all projects, or only this one", group="Console"),
    Action("app.switch", "W", "Switch to another project", group="Console"),
    Action("app.brief", "B", "Show the brief that the next session will get", "brief", "Console"),
    Action("app.connect", "C", "Connect an agent, after a preview", "connect", "Console"),
    Action("app.import", "I", "Import this project's existing sessions", "import", "Console"),
    Action("app.sharing", "H", "Show the shared stores, and the notes held back", group="Console"),
    Action("app.model", "", "Fetch the model for search by meaning", group="Console"),
    Action("app.quit", "q ctrl+q", "Quit", "quit", "Console"),
)
