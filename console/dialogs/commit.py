"""One of a session's commits, with its patches."""

from hardwon.console.actions import Hint
from hardwon.console.dialogs.base import TextDialog
from hardwon.console.render.blocks import Prose
from hardwon.console.render.memories import read_document
from hardwon.console.render.text import short_id
from hardwon.console.screen import ConsoleScreen
from hardwon.engine.base.errors import HardwonError

_NOT_STORED = "This commit is not stored. It may have been amended or rebased since, or not yet read by `hardwon sync`."


class CommitDialog(TextDialog):
    COPY_NAME = "the commit"

    def __init__(self, opener: ConsoleScreen, commit: str) -> None:
        super().__init__(opener)
        self._commit = commit

    async def on_mount(self) -> None:
        title = f"Commit {short_id(self._commit)}"
        try:
            document = await self.context.backend.read(read_document, self.context.handle, self._commit)
        except HardwonError:
            self.show(title, Prose(), Prose(_NOT_STORED))
        else:
            self.show(title, *document.blocks, text=document.text)

    def hints(self) -> list[Hint]:
        return [("pane.back", "close"), ("move.down", "scroll"), ("find.start", "find"), "copy.text"]

    def drop_forgotten_text(self) -> None:
        self.close()
