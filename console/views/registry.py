"""The views, in the order of their tabs, and the action table. A view's module loads on its first visit."""

from dataclasses import replace
from importlib import import_module

from hardwon.console.actions import COMMON, Action
from hardwon.console.context import AppContext
from hardwon.console.views.base import View

_OWN_ACTIONS = {
    "live": (
        Action("live.follow", "f", "Follow new events, or pause", "follow"),
        Action("live.chain", "c", "Show the row's chain", "chain"),
        Action("live.open_file", "o", "Open the edited file in your editor", "open file"),
        Action("live.reject", "r", "Reject the event, or a recall's chain; or undo that", "reject"),
    ),
    "chains": (
        Action("chains.previous_attempt", "[", "Show the previous attempt"),
        Action("chains.next_attempt", "]", "Show the next attempt", "attempt"),
        Action("chains.net", "v", "Show all edits as one diff, or one attempt", "all edits"),
        Action("chains.open_file", "o", "Open the changed file in your editor", "open file"),
        Action("chains.lesson", "L", "Draft a lesson from the chain", "lesson"),
        Action("chains.reject", "r", "Reject the chain, or take that back", "reject"),
    ),
    "review": (
        Action("review.accept", "a", "Accept the candidate", "accept"),
        Action("review.edit", "e", "Edit the candidate, then accept it", "edit"),
        Action("review.edit_outside", "E", "Edit it in your editor, then accept it"),
        Action("review.reach", "w", "Change who it will reach", "reach"),
        Action("review.reject", "r", "Reject the candidate", "reject"),
        Action("review.skip", "s", "Skip it; it stays pending", "skip"),
        Action("review.undo", "u", "Undo the last decision or skip", "undo"),
        Action("review.again", "S", "Go through the skipped ones again", "skipped again"),
        Action("review.chain", "c", "Show the chain in its evidence", "chain"),
    ),
    "notes": (
        Action("notes.add", "a", "Add a note", "add"),
        Action("notes.edit", "e", "Edit the note", "edit"),
        Action("notes.edit_outside", "E", "Edit the note in your editor"),
        Action("notes.link", "L", "Link notes to another memory, or unlink them", "link"),
        Action("notes.archive", "x", "Archive notes", "archive"),
        Action("notes.restore", "u", "Restore archived, rejected or superseded notes", "restore"),
        Action("notes.promote", "+", "Promote notes to long-term", "promote"),
        Action("notes.demote", "-", "Demote notes to short-term", "demote"),
        Action("notes.pin", "*", "Pin notes, or unpin them", "pin"),
        Action("notes.done", "f", "Mark todos as done, or reopen them", "done"),
        Action("notes.reject", "r", "Reject notes, or take that back", "reject"),
        Action("notes.mark_all", "M", "Mark every note that matches the filter", "mark all"),
    ),
    "search": (
        Action("search.agent_text", "v", "Show the exact text that an agent would get, or the hit", "agent's text"),
        Action("search.chain", "c", "Show the hit's chain", "chain"),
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
}
# Each view's title, by its name.
VIEWS = {name: name.capitalize() for name in _OWN_ACTIONS}

ACTIONS = (
    *(Action(f"view.{name}", str(n), f"Show {VIEWS[name]}", group="Views") for n, name in enumerate(VIEWS, 1)),
    *(replace(action, group=VIEWS[name], view=name) for name, own in _OWN_ACTIONS.items() for action in own),
    *COMMON,
)


def make_view(name: str, context: AppContext) -> View:
    view: View = getattr(import_module(f"hardwon.console.views.{name}"), f"{VIEWS[name]}View")(context)
    return view
