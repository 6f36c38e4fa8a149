"""Forgets memories or a value: the preview, the consent and the receipt."""

from collections.abc import Callable, Iterable, Sequence

from textual.app import ComposeResult

from hardwon.console.actions import ActionClicked, UnavailableError
from hardwon.console.dialogs.base import Dialog
from hardwon.console.render.blocks import Block, Document, Prose
from hardwon.console.render.forget import preview_blocks, receipt_blocks
from hardwon.console.screen import ConsoleScreen
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.widgets.consent import WORD, Consent
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.header import Hint
from hardwon.console.widgets.too_small import is_too_small
from hardwon.engine.faults import HardwonError
from hardwon.engine.forget.choosing import by_ids
from hardwon.engine.forget.erase import PlanChangedError, erase
from hardwon.engine.forget.plan import Plan, make_plan
from hardwon.engine.forget.preview import Preview, preview
from hardwon.engine.forget.selectors import Selector, Value
from hardwon.engine.reads.caller import Caller
from hardwon.engine.store.store import Store
from hardwon.engine.text import counted

_CHANGED = Prose("The store changed, so nothing was erased. This is the new plan.", "warning", "! ", "warning")
_ASKING = (
    Prose(),
    Prose("Type or paste the text to forget, such as a key or a customer's name.", "strong"),
    Prose(),
    Prose("It is found in every project, in any case. You see the plan before anything is erased.", "muted"),
)
# Whatever the keymap says, since letters type here.
_KEYS = {
    "enter": "pane.open",
    "escape": "pane.back",
    "tab": "pane.next",
    "shift+tab": "pane.previous",
    "up": "move.up",
    "down": "move.down",
    "pageup": "move.page_up",
    "pagedown": "move.page_down",
}


class ForgetDialog(Dialog[DocumentPane]):
    """Forgets `ids`, else `value`, else a value that it asks for. `done` is called after an erasure."""

    DEFAULT_CSS = """
    ForgetDialog > DocumentPane { border-title-color: $foreground; border-title-style: bold; }
    ForgetDialog.-floating > DocumentPane { max-height: 28; margin: 2 0 0 0; }
    ForgetDialog.-floating > Consent { margin: 0; }
    ForgetDialog.-floating.-brief > DocumentPane { max-height: 12; }
    """

    def __init__(
        self, opener: ConsoleScreen, done: Callable[[], None], *, ids: Sequence[str] = (), value: str = ""
    ) -> None:
        super().__init__(opener, DocumentPane(opener.context))
        self.consent = Consent(self.context, lambda: self.post_message(ActionClicked("pane.open")))
        self._ids, self._done = ids, done
        self._selector: Selector | None = Value(value) if value else None
        self._plan: Plan | None = None
        # `asking`, `planning`, `preview`, `erasing` or `over`.
        self._stage = "asking"
        self._has_changed = False
        self._planner = ThrottledWorker(self, self._make_plan)

    def compose(self) -> ComposeResult:
        self._float()
        yield from (self.body, self.consent, self.footer)

    def on_mount(self) -> None:
        if self._ids or self._selector:
            self._replan()
        else:
            self._show("asking", "Forget a value", _ASKING)

    def _show(self, stage: str, title: str, blocks: Iterable[Block]) -> None:
        self._stage = stage
        self.body.show(Document(stage, title, tuple(blocks)), at_once=True)
        self.consent.mask = self._selector.mask if isinstance(self._selector, Value) else None
        self.consent.reset(hidden=stage == "asking")
        self.consent.display = stage in ("asking", "preview")
        self.body.set_class(not self.consent.display, "-active")
        self.set_class(stage in ("asking", "erasing", "over"), "-brief")
        self.footer.refresh()

    def _end(self, title: str, blocks: Iterable[Block]) -> None:
        self._selector = self._plan = None
        self._show("over", title, blocks)
        self.context.typeahead.drop()

    def _replan(self, *, changed: bool = False) -> None:
        self._plan, self._has_changed = None, changed
        self._show("planning", "Forget", [Prose("Working out what would be erased…", "muted")])
        self._planner.restart()

    async def _make_plan(self) -> None:
        try:
            plan, shown = await self.context.backend.read(_read_plan, self._selector, self._ids)
        except HardwonError as error:
            self._end("Nothing was erased", [Prose(), Prose(str(error), "", "✗ ", "bad")])
            return
        if shown.is_idle(plan):
            self._end("Nothing to erase", [Prose(), Prose("It has already been forgotten.", "", "✓ ", "good")])
            return
        self._selector, self._plan = plan.selector, plan
        what = "this value" if not self._ids else counted(len(self._ids), "row") if self._ids[1:] else "this"
        blocks = [*([_CHANGED, Prose()] if self._has_changed else []), *preview_blocks(shown)]
        self._show("preview", f"Forget {what}? Nothing has been erased yet", blocks)
        self.consent.set_title("This cannot be undone")
        # Consent counts only for a plan that was there to be read.
        self.context.typeahead.drop()

    async def _erase(self, plan: Plan) -> None:
        try:
            receipt = await self.context.backend.change(erase, plan)
        except PlanChangedError:
            self._replan(changed=True)
        except HardwonError as error:
            self._end("The forget did not finish", [Prose(), Prose(str(error), "", "✗ ", "bad")])
        else:
            is_clean = receipt.purged and not receipt.leftovers
            self._end("Forgotten" if is_clean else "Forgotten, but not gone from the disk", receipt_blocks(receipt))
        self._done()

    def drop_forgotten_text(self) -> None:
        if self._stage in ("planning", "preview"):
            self._replan(changed=True)

    def hints(self) -> list[Hint]:
        if self._stage == "asking":
            return [("pane.open", "preview"), ("pane.back", "cancel")]
        if self._stage == "preview":
            return [("pane.next", "next"), ("pane.open", "activate"), ("move.down", "scroll"), ("pane.back", "cancel")]
        return [] if self._stage == "erasing" else [("pane.back", "close")]

    async def take(self, key: str) -> None:
        if key in _KEYS or (key == "space" and self.consent.focused == "mask"):
            await self.perform(_KEYS.get(key, "pane.open"))
        elif key == "ctrl+c" or not self.consent.display:
            await super().take(key)
        elif not self.consent.press(key) and key in ("left", "right"):
            self.consent.turn(1 if key == "right" else -1)

    def paste(self, text: str) -> None:
        if self._stage == "asking":
            self.consent.typing.insert(text.replace("\r\n", "\n").replace("\r", "\n"))
            self.consent.refresh()

    def do_pane_next(self) -> None:
        self.consent.turn(1)

    def do_pane_previous(self) -> None:
        self.consent.turn(-1)

    def do_pane_back(self) -> None:
        if self._stage == "erasing":
            raise UnavailableError("Erasing has begun, and cannot be stopped.")
        self._planner.cancel()
        self.close("" if self._stage == "over" else "Nothing was erased.", "told")

    def do_pane_open(self) -> None:
        consent = self.consent
        if self._stage == "planning":
            return
        if not consent.display or consent.focused == "cancel":
            self.do_pane_back()
        elif self._stage == "asking":
            self._selector = Value(consent.typing.text)
            self._replan()
        elif consent.focused == "mask" and isinstance(self._selector, Value):
            self._selector = Value(self._selector.value, mask=not self._selector.mask)
            self._replan()
        elif self._plan is None or not consent.is_agreed or is_too_small(self.app.size):
            raise UnavailableError(f'Type "{WORD}" first.')
        else:
            plan, self._plan = self._plan, None
            self._show("erasing", "Erasing", [Prose(), Prose("Rewriting the store, and checking it…", "muted")])
            self.run_worker(self._erase(plan))


def _read_plan(store: Store, caller: Caller, selector: Selector | None, ids: Sequence[str]) -> tuple[Plan, Preview]:
    with store.reading():
        plan = make_plan(store, caller, selector or by_ids(store, caller, ids))
        return plan, preview(store, plan)
