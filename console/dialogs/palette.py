"""Textual's command palette, with every action and its keys."""

from functools import partial
from typing import cast

from textual.binding import Binding
from textual.command import CommandList, CommandPalette, Hit, Hits, Provider, SearchIcon
from textual.content import Content

from hardwon.console.actions import ACTIONS, Action
from hardwon.console.render.text import has_words
from hardwon.console.screen import ConsoleScreen

# The palette's width in its stylesheet, and what its border and padding take of that.
_WIDTH, _FRAME = 96, 4
_GROUP_CELLS = 9


class ActionProvider(Provider):
    async def discover(self) -> Hits:
        async for hit in self.search(""):
            yield hit

    async def search(self, query: str) -> Hits:
        screen, words = cast(ConsoleScreen, self.screen), query.casefold().split()
        actions = [action for action in ACTIONS if action.id != "app.palette" and action.view != "welcome"]
        # Among equal scores, what works here comes first, and moving about last.
        actions.sort(key=lambda action: (screen.target_of(action) is None, action.group in ("Move", "Panes")))
        scores = {action: _word_score(action, words) for action in actions}
        if not any(scores.values()):
            matcher = self.matcher("".join(words))
            scores = {action: matcher.match(action.title) for action in actions}
        for action, score in scores.items():
            if score:
                run = partial(screen.run_action, f"perform({action.id!r})")
                yield Hit(score, self._row(screen, action), run, text=action.title)

    def _row(self, screen: ConsoleScreen, action: Action) -> Content:
        keys = "  ".join(screen.context.keymap.keys(action.id))
        room = min(self.app.size.width, _WIDTH) - _FRAME - _GROUP_CELLS - len(keys)
        title = Content.styled(action.title, "" if screen.target_of(action) else "$text-muted")
        return Content.assemble(
            (action.group.ljust(_GROUP_CELLS), "$text-muted"),
            title.truncate(room, ellipsis=True, pad=True),
            (keys, "bold $footer-key-foreground"),
        )


class PaletteDialog(CommandPalette):
    CSS_PATH = "dialogs.tcss"
    BINDINGS = [Binding("ctrl+c", "app.quit")]

    def __init__(self, opener: ConsoleScreen) -> None:
        super().__init__([ActionProvider], placeholder="type to find a command")

    def on_mount(self) -> None:
        self.query_one(SearchIcon).icon = ":"
        self.query_one("#--input").border_title = "Commands"
        self.query_one(CommandList).border_subtitle = "enter runs, esc closes"


def _word_score(action: Action, words: list[str]) -> float:
    """Every word must be there. One that starts a word of the title is likelier to be the one meant."""
    if not has_words(f"{action.group} {action.title} {action.id} {action.synonyms}", " ".join(words)):
        return 0
    return (1 + sum(f" {word}" in f" {action.title}".casefold() for word in words)) / (1 + len(words))
