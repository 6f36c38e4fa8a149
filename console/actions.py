"""The table of actions, which feeds the bindings, the footer, help, the palette and the manual.

The action `live.follow` is carried out by the method `action_live_follow` of the active pane, its view or the screen.
Actions that share a method name it in `call`.
"""

from dataclasses import dataclass, replace

from hardwon.engine.base.errors import HardwonError


@dataclass(frozen=True, slots=True)
class Action:
    id: str
    # Separated by spaces. The first is the one that hints show.
    keys: str
    title: str
    # What the footer calls it.
    hint: str = ""
    call: str = ""
    # The heading that help files it under.
    group: str = ""
    # The one view that it works in, if it is not for all.
    view: str = ""
    # The id of an action for all views, whose key this one may take in its own.
    hides: str = ""
    # Settings that are older than this action may have given its key to another, which then keeps it.
    gives_way: bool = False
    # Other words that people look for it by.
    synonyms: str = ""

    @property
    def textual_action(self) -> str:
        return self.call or self.id.replace(".", "_")


# What the footer offers: an action's id, alone or with the word that suits the moment.
Hint = str | tuple[str, str]


class UnavailableError(HardwonError):
    """An action cannot be done just now, and the footer should say why."""


_ERASE = "erase delete remove"

_VIEW_ACTIONS = {
    "sessions": (
        Action("sessions.continue", "c", "Continue the session in its own client", "continue", synonyms="resume"),
        Action("sessions.continue_in", "C", "Continue it in another client", "continue in…", hides="app.connect"),
        Action("sessions.previous_turn", "[", "Go to the previous turn or fold", call="step_turn(-1)"),
        Action("sessions.next_turn", "]", "Go to the next turn or fold", "turn", call="step_turn(1)"),
        Action("sessions.previous_prompt", "{", "Go to your previous prompt", call="step_turn(-1, 'prompt')"),
        Action("sessions.next_prompt", "}", "Go to your next prompt", call="step_turn(1, 'prompt')"),
        Action("sessions.folds", "v", "Unfold every call, or fold them all"),
        Action("sessions.summary", "o", "Go to the plan, files, commits and chains, or back", "summary"),
        Action("sessions.why", "w", "Ask why a line exists: find the session that wrote it", "why", synonyms="blame"),
        Action("sessions.findings", "f", "List recurring slips, reverted fixes and notes to review", "findings"),
    ),
    "live": (
        Action("live.follow", "f", "Follow new events, or pause", "follow"),
        Action("live.chain", "c", "Show the row's chain", "chain"),
        Action("live.session", "s", "Read the row's session, at this row", "session"),
        Action("live.open_file", "o", "Open the edited file in your editor", "open file"),
        Action("live.reject", "r", "Reject the event, or a recall's chain; or undo that", "reject"),
    ),
    "chains": (
        Action("chains.previous_attempt", "[", "Show the previous attempt", call="step_attempt(-1)"),
        Action("chains.next_attempt", "]", "Show the next attempt", "attempt", call="step_attempt(1)"),
        Action("chains.net", "v", "Show all edits as one diff, or one attempt", "all edits"),
        Action("chains.fold", "f", "Unfold or fold the slips that were mended at once", "routine"),
        Action("chains.open_file", "o", "Open the changed file in your editor", "open file"),
        Action("chains.session", "s", "Read the session of the attempt shown", "session"),
        Action("chains.lesson", "L", "Draft a lesson from the chain", "lesson"),
        Action("chains.reject", "r", "Reject the chain, or take that back", "reject"),
    ),
    "review": (
        Action("review.accept", "a", "Accept the candidate", "accept", call="decide('accepted')"),
        Action("review.edit", "e", "Edit the candidate, then accept it", "edit"),
        Action("review.edit_outside", "E", "Edit it in your editor, then accept it", call="review_edit(True)"),
        Action("review.reach", "w", "Change who it will reach", "reach"),
        Action("review.reject", "r", "Reject the candidate", "reject", call="decide('rejected')"),
        Action("review.skip", "s", "Skip it; it stays pending", "skip", call="decide('skipped')"),
        Action("review.undo", "u", "Undo the last decision or skip", "undo"),
        Action("review.again", "S", "Go through the skipped ones again", "skipped again"),
        Action("review.chain", "c", "Show the chain in its evidence", "chain"),
    ),
    "notes": (
        Action("notes.add", "a", "Add a note", "add", synonyms="rule remember write new"),
        Action("notes.edit", "e", "Edit the note", "edit"),
        Action("notes.edit_outside", "E", "Edit the note in your editor", call="notes_edit(True)"),
        Action("notes.link", "L", "Link notes to another memory, or unlink them", "link"),
        Action("notes.archive", "x", "Archive notes", "archive", call="change('archive')"),
        Action("notes.restore", "u", "Restore archived, rejected or superseded notes", "restore", "change('restore')"),
        Action("notes.promote", "+", "Promote notes to long-term", "promote", call="change('promote')"),
        Action("notes.demote", "-", "Demote notes to short-term", "demote", call="change('demote')"),
        Action("notes.pin", "*", "Pin notes, or unpin them", "pin", call="change('pin')"),
        Action("notes.done", "f", "Mark todos as done, or reopen them", "done", call="change('done')"),
        Action("notes.reject", "r", "Reject notes, or take that back", "reject", call="change('reject')"),
        Action("notes.mark_all", "M", "Mark every note that matches the filter", "mark all"),
    ),
    "search": (
        Action("search.agent_text", "v", "Show the exact text that an agent would get, or the hit", "agent's text"),
        Action("search.chain", "c", "Show the hit's chain", "chain"),
        Action("search.session", "s", "Read the session that the hit came from", "session"),
        Action("search.reject", "r", "Reject the hit, or take that back", "reject"),
    ),
    "goals": (
        Action("goals.add_goal", "A", "Add a goal", "goal"),
        Action("goals.add_item", "a", "Add items to the goal or milestone", "item"),
        Action("goals.add_milestone", "m", "Add a milestone to the goal", "milestone"),
        Action("goals.rename", "e", "Rename the goal, milestone or item", "rename"),
        Action("goals.done", "f", "Mark it as done, or reopen it", "done"),
        Action("goals.claim", "c", "Claim the item, or release it", "claim"),
        Action("goals.remove", "x", "Remove the item or milestone; archive the goal, or restore it", "remove"),
        Action("goals.finished", "v", "Show done and archived goals too, or hide them", "all"),
    ),
    "health": (
        Action("health.again", "r", "Run every check again", "check again"),
        Action("health.usage", "v", "Show activity, recurring errors and recalls", "activity"),
    ),
    "recipes": (
        Action("recipes.reject", "r", "Reject the recipe, or take that back", "reject"),
        Action("recipes.keep", "L", "Turn the recipe into a note", "keep as note"),
        Action("recipes.session", "s", "Read the session that it was last seen in", "session"),
    ),
}

_WELCOME_ACTIONS = (
    Action("welcome.diff", "v", "Show the change to your agents' settings", "view the diff"),
    Action("welcome.sample", "s", "Explore sample data first", "sample data"),
)

_COMMON_ACTIONS = {
    "Move": (
        Action("move.up", "up k", "Move up", call="move(-1)"),
        Action("move.down", "down j", "Move down", call="move(1)"),
        Action("move.page_up", "pageup ctrl+u", "Move up a page", call="move_page(-1)"),
        Action("move.page_down", "pagedown ctrl+d", "Move down a page", call="move_page(1)"),
        Action("move.first", "g home", "Go to the first row"),
        Action("move.last", "G end", "Go to the last row"),
    ),
    "Panes": (
        Action("pane.open", "enter", "Open the details, or a fold", "details"),
        Action("pane.back", "escape", "Go back one step", "back"),
        Action("pane.next", "tab", "Go to the next pane", "pane", call="cycle(1)"),
        Action("pane.previous", "shift+tab", "Go to the previous pane", call="cycle(-1)"),
        Action("pane.left", "left h", "Move one pane towards the list", call="move_across(-1)"),
        Action("pane.right", "right l", "Move one pane towards the details", call="move_across(1)"),
        Action("pane.zoom", "z", "Zoom the pane, or restore it", "zoom"),
    ),
    "Find": (
        Action("find.start", "/", "Filter a list, search, or find in a session or diff", "filter"),
        Action("find.next", "n", "Go to the next match", "next", call="find_again(1)"),
        Action("find.previous", "N", "Go to the previous match", "previous", call="find_again(-1)"),
    ),
    "Copy": (
        Action("copy.text", "y", "Copy the item, the marked rows or the selection", "copy"),
        Action("copy.markdown", "Y", "Copy the item or the marked rows as Markdown"),
        Action("rows.mark", "space", "Mark the row, or unmark it"),
    ),
    "Privacy": (
        Action(
            "forget.value", "D", "Forget a value, typed at a hidden prompt", synonyms=f"{_ERASE} secret password token"
        ),
        Action("forget.rows", "d", "Forget the item, the marked rows or the selected text", "forget", synonyms=_ERASE),
        Action(
            "pause.project", "p", "Pause capture and recall in this project, or resume", "resume", "pause('project')"
        ),
        Action("pause.machine", "", "Pause capture and recall on this machine, or resume", call="pause('machine')"),
    ),
    "Editor": (
        Action("editor.save", "ctrl+s", "Save the note being edited", "save"),
        Action("editor.outside", "ctrl+o", "Go on editing in your own editor", "your editor"),
    ),
    "Console": (
        Action("app.help", "? f1", "Show help", "help", call="dialog('help')"),
        Action("app.palette", ": ctrl+p", "Open the command palette", "commands", call="dialog('palette')"),
        Action("app.theme", "t", "Choose a theme: dark, light or another", call="dialog('theme')"),
        Action("app.projects", "P", "Show all projects, or only this one", "all projects"),
        Action("app.switch", "W", "Switch to another project"),
        Action("app.brief", "B", "Show the brief that the next session will get", "brief", call="dialog('brief')"),
        Action(
            "app.connect",
            "C",
            "Connect an agent, after a preview",
            "connect",
            call="dialog('connect')",
            synonyms="setup",
        ),
        Action("app.import", "I", "Import past sessions", "import", call="dialog('import')"),
        Action("app.sharing", "H", "Show the shared stores, and the notes held back", call="dialog('sharing')"),
        Action("app.model", "", "Fetch the model for search by meaning", call="dialog('model')"),
        Action("app.quit", "q ctrl+q", "Quit", "quit"),
    ),
}

# Each view's title by its name, in the order of the tabs.
VIEWS = {name: name.capitalize() for name in _VIEW_ACTIONS}


def _show_view(name: str, digit: int) -> Action:
    # The digits move whenever a view is added.
    return Action(
        f"view.{name}", str(digit), f"Show {VIEWS[name]}", call=f"show_view({name!r})", group="Views", gives_way=True
    )


def _in_group(action: Action, group: str, view: str = "") -> Action:
    is_new = view in ("sessions", "recipes", "welcome") or action.id.endswith(".session")
    return replace(action, group=group, view=view, gives_way=is_new)


ACTIONS = (
    *(_show_view(name, digit) for digit, name in enumerate(VIEWS, 1)),
    *(_in_group(action, VIEWS[name], name) for name, own in _VIEW_ACTIONS.items() for action in own),
    *(_in_group(action, group) for group, common in _COMMON_ACTIONS.items() for action in common),
    *(_in_group(action, "Welcome", "welcome") for action in _WELCOME_ACTIONS),
)
ACTIONS_BY_ID = {action.id: action for action in ACTIONS}
