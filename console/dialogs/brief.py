"""Shows the brief that the next session will get, and follows the store while it is open."""

from hardwon.console.actions import Hint
from hardwon.console.dialogs.base import TextDialog
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Block, Prose
from hardwon.console.screen import ConsoleScreen
from hardwon.console.throttle import ThrottledWorker
from hardwon.engine.api.briefs import MAX_BRIEF, Briefs
from hardwon.engine.api.quoting import estimate_tokens
from hardwon.engine.base.errors import HardwonError

_TITLE = "The next session's brief"
_REFRESH_SECONDS = 1
_ID_LEAD = len("- [3fa9c2d1] ")
_WHAT_IT_HOLDS = (
    "A brief tells what the last session did, and lists recent failures, pinned notes, open todos and goals. "
    "It is given once at the start, and once after each compaction."
)


class BriefDialog(TextDialog):
    NAME = "brief"
    BINDINGS = bindings("app.brief")
    COPY_NAME = "the brief"

    def __init__(self, opener: ConsoleScreen) -> None:
        super().__init__(opener)
        self._text = ""
        self._reading = ThrottledWorker(self, self._read)

    async def on_mount(self) -> None:
        await self._read()
        self.set_interval(_REFRESH_SECONDS, self._reading.request)

    async def _read(self) -> None:
        try:
            self._text = await self.context.backend.read(Briefs(self.context.handle).for_session)
            problem = self.context.capture.stopped
        except HardwonError as error:
            self._text, problem = "", str(error)
        size = f"{len(self._text.encode()):,} of {MAX_BRIEF:,} bytes, about {estimate_tokens(self._text)} tokens"
        blocks = _lines(self._text) if self._text else _empty(problem)
        self.show(f"{_TITLE} · {size if self._text else '0 bytes'}", *blocks, text=self._text, subject="brief")

    def drop_forgotten_text(self) -> None:
        self.close("Something was forgotten, and the brief may have held it. Open it again.", "warning")

    def hints(self) -> list[Hint]:
        return [*([("copy.text", "copy")] if self._text else []), ("pane.back", "close")]


def _lines(text: str) -> tuple[Block, ...]:
    """The exact text, with its frame dimmed."""
    lines = text.split("\n")
    blocks: list[Block] = []
    for number, line in enumerate(lines):
        if number < 2 or number == len(lines) - 1 or line.startswith("More: "):
            blocks.append(Prose(line, "muted"))
        elif line.startswith("- ["):
            blocks.append(Prose(line[_ID_LEAD:], lead=line[:_ID_LEAD]))
        else:
            blocks.append(Prose(line, "strong" if line.endswith(":") else ""))
    return tuple(blocks)


def _empty(problem: str) -> tuple[Block, ...]:
    return (
        Prose(),
        Prose(problem or "There is nothing to say yet.", "strong"),
        Prose(),
        Prose(_WHAT_IT_HOLDS, "muted"),
    )
