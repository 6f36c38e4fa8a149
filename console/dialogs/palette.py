"""The command palette: every action by name, with its key."""

from rich.text import Text
from textual.fuzzy import FuzzySearch

from hardwon.console.actions import Action
from hardwon.console.dialogs.base import Dialog
from hardwon.console.render.blocks import Prose
from hardwon.console.render.text import fit
from hardwon.console.screen import ConsoleScreen
from hardwon.console.widgets.header import Hint
from hardwon.console.widgets.prompt import Prompt
from hardwon.console.widgets.row_list import RowList


class PaletteDialog(Dialog[RowList[Action]]):
    def __init__(self, opener: ConsoleScreen) -> None:
        super().__init__(opener, RowList(opener.context, self._draw))
        actions = [action for action in self.context.keymap.actions.values() if action.id != "app.palette"]
        self._actions = sorted(actions, key=lambda a: (opener.handler(a) is None, a.group in ("Move", "Panes")))
        self._fuzzy = FuzzySearch()
        self.footer.prompt = Prompt(":", "", "type to find a command", self._filter)

    def on_mount(self) -> None:
        self.body.set_title("Commands")
        self.body.set_notice(Prose("No command matches."))
        self._filter("")

    def _filter(self, text: str) -> None:
        words = text.casefold().split()
        found = [a for a in self._actions if all(word in f"{a.group} {a.title} {a.id}".casefold() for word in words)]
        # A word that starts one of the title's is likelier to be the one meant.
        found.sort(key=lambda a: -sum(f" {word}" in f" {a.title}".casefold() for word in words))
        if not found:
            scores = {action: self._fuzzy.match("".join(words), action.title)[0] for action in self._actions}
            found = sorted((action for action in scores if scores[action]), key=lambda action: -scores[action])
        self.body.set_status(f"{len(found)} of {len(self._actions)}")
        self.body.set_rows(found)

    def _draw(self, action: Action, width: int) -> Text:
        keys = Text("  ".join(self.context.keymap.keys(action.id)), "key")
        title = Text(action.title, "" if self.opener.handler(action) else "muted")
        return Text.assemble(fit(Text(action.group, "muted"), 9), fit(title, width - 9 - keys.cell_len), keys)

    def hints(self) -> list[Hint]:
        return [("pane.open", "run"), ("pane.back", "close")]

    async def do_pane_open(self) -> None:
        if self.body.current is not None:
            self.close()
            await self.opener.perform(self.body.current.id)
