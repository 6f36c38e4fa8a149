"""Leaves the console for the client that is to go on with a session, and asks which client."""

import shutil

from rich.text import Text

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.dialogs.base import Dialog
from hardwon.console.render.blocks import Prose
from hardwon.console.render.text import fit
from hardwon.console.screen import ConsoleScreen
from hardwon.console.widgets.row_list import RowList
from hardwon.engine.api.browsing import SessionRecord
from hardwon.engine.api.continuing import CLIENTS, Continuing, client_facts

_HAND_OFF = (
    "The console closes, and a new session starts with a hand-off: "
    "the request, what was done, what remains, dead ends and the state of the checks."
)


async def leave_for_client(screen: ConsoleScreen, session: SessionRecord, client: str = "") -> None:
    """End the app with a plan, which the command that opened it carries out. With no `client`, it is its own."""
    context, own = screen.context, client or session.client
    if own not in CLIENTS or not _is_installed(own):
        title = client_facts(own).title if own in CLIENTS else own
        remedy = "Choose another" if client else f"Press {context.keymap.key('sessions.continue_in')} for another"
        raise UnavailableError(f"{title} is not installed. {remedy} client.")
    screen.app.exit(await context.backend.write(Continuing(context.handle).plan, session.id, client))


def _program(client: str) -> str:
    return client_facts(client).resume_command[0]


def _is_installed(client: str) -> bool:
    return shutil.which(_program(client)) is not None


class ContinueDialog(Dialog[RowList[str]]):
    def __init__(self, opener: ConsoleScreen, session: SessionRecord) -> None:
        super().__init__(opener, RowList(opener.context, self._draw))
        self._session = session

    def on_mount(self) -> None:
        self.body.set_title("Continue in…")
        self.body.set_heading(Prose(), Prose(self._session.title, "strong"), Prose(_HAND_OFF, "muted"), Prose())
        own = self._session.client
        self.body.set_rows(sorted(CLIENTS, key=lambda client: (not _is_installed(client), client == own)))

    def _draw(self, client: str, width: int) -> Text:
        title = client_facts(client).title
        if not _is_installed(client):
            return Text.assemble(fit(Text(title), 16), f"`{_program(client)}` is not on the PATH", style="muted")
        remark = "its own client, with a fresh context" if client == self._session.client else ""
        return Text.assemble(fit(Text(title, "strong"), 16), (remark, "muted"))

    def hints(self) -> list[Hint]:
        return [("pane.open", "continue"), ("move.down", "next"), ("pane.back", "cancel")]

    def drop_forgotten_text(self) -> None:
        self.close()

    async def action_pane_open(self) -> None:
        await leave_for_client(self, self._session, self.body.rows[self.body.cursor])
