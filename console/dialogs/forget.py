"""Forgets memories or a value: the preview, the consent and the receipt."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from textual import events, work
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widgets import Button, Input, Label

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.dialogs.base import TextDialog
from hardwon.console.render.blocks import Block, Prose, failure_line
from hardwon.console.render.forget import preview_blocks, receipt_blocks
from hardwon.console.screen import ConsoleScreen
from hardwon.console.widgets.pane import is_too_small
from hardwon.engine.api.forget import ByValue, Forget, ForgetPlan, PlanChangedError, Preview, Selector
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import counted

_PLAN_CHANGED = Prose("The store changed, so nothing was erased. This is the new plan.", "warning", "! ", "warning")
_VALUE_PROMPT = (
    Prose(),
    Prose("Type or paste the text to forget, such as a key or a customer's name.", "strong"),
    Prose(),
    Prose("It is found in every project, in any case. You see the plan before anything is erased.", "muted"),
)
_CONFIRMATION_WORD = "forget"
_CONTROLS = "#controls Input, #controls Button"

Stage = Literal["asking", "planning", "preview", "erasing", "over"]


class _Field(Input, inherit_bindings=False):
    """It inherits no scrolling keys, so that those scroll the plan."""

    BINDINGS = Input.BINDINGS

    def on_paste(self, event: events.Paste) -> None:
        # The dialog takes it whole, where Textual would keep only the first line of a key.
        event.prevent_default()


class ForgetDialog(TextDialog):
    """Forgets `ids`, a `value` or a `session`, else a value that it asks for. `done` is called after an erasure."""

    # Whatever the keymap says, since letters type here.
    BINDINGS = [("escape", "pane_back"), ("tab,right", "cycle(1)"), ("shift+tab,left", "cycle(-1)")]

    def __init__(
        self,
        opener: ConsoleScreen,
        done: Callable[[], None],
        ids: Sequence[str] = (),
        value: str = "",
        session: str = "",
    ) -> None:
        super().__init__(opener)
        self._ids, self._session, self._done = ids, session, done
        self._selector: Selector | None = ByValue(value) if value else None
        self._plan: ForgetPlan | None = None
        self._stage: Stage = "asking"
        self._controls, self._label = VerticalGroup(id="controls", classes="panel"), Label()
        self._field = _Field(placeholder="_" * 24, select_on_focus=False, compact=True)
        self._field.cursor_blink = False
        self._erase_button = Button(id="erase", action="screen.pane_open", compact=True)
        self._cancel_button = Button(Content("[ Cancel ]"), action="screen.pane_back", compact=True)
        self._mask_button = Button(action="screen.toggle_mask", compact=True)

    def compose(self) -> ComposeResult:
        yield from super().compose()
        with self._controls:
            yield HorizontalGroup(self._label, self._field, self._erase_button, self._cancel_button)
            yield self._mask_button

    @property
    def _is_masking(self) -> bool:
        return isinstance(self._selector, ByValue) and self._selector.mask

    def on_mount(self) -> None:
        if self._ids or self._session or self._selector:
            self._replan()
        else:
            self._show("asking", "Forget a value", _VALUE_PROMPT)

    def _show(self, stage: Stage, title: str, blocks: Iterable[Block]) -> None:
        self._stage, is_asking = stage, stage == "asking"
        self.show(title, *blocks)
        self.set_class(stage in ("asking", "erasing", "over"), "-short")
        self._controls.display = stage in ("asking", "preview")
        self.body.set_class(not self._controls.display, "-active")
        self._label.update("Value (hidden):" if is_asking else f'Type "{_CONFIRMATION_WORD}" to confirm:')
        self._field.clear()
        self._field.password = is_asking
        self._field.set_class(is_asking, "-hidden")
        self._erase_button.display = not is_asking
        self._mask_button.display = isinstance(self._selector, ByValue)
        box = "[x]" if self._is_masking else "[ ]"
        self._mask_button.label = Content(f"{box} Mask instead: keep each memory, and blank the value")
        self.on_input_changed()
        self.set_focus(self._field if is_asking else self._cancel_button)

    def on_input_changed(self) -> None:
        is_agreed = self._stage == "preview" and self._field.value.strip().casefold() == _CONFIRMATION_WORD
        verb = "Mask" if self._is_masking else "Erase"
        self._erase_button.disabled = not is_agreed
        self._erase_button.label = Content(f"[ {verb} ]" if is_agreed else f"( {verb} )")

    def restore_focus(self) -> None:
        if not self._controls.display:
            super().restore_focus()
        elif self.focused not in self.query(_CONTROLS).nodes:
            self.set_focus(self._cancel_button)

    def _end(self, title: str, blocks: Iterable[Block]) -> None:
        self._selector = self._plan = None
        self._show("over", title, blocks)
        self.context.keys.discard_waiting()

    def _replan(self, *, changed: bool = False) -> None:
        self._plan = None
        self._show("planning", "Forget", [Prose("Working out what would be erased…", "muted")])
        self._make_plan(changed)

    @work(exclusive=True, group="plan")
    async def _make_plan(self, changed: bool) -> None:
        try:
            plan, preview = await self.context.backend.read(self._read_plan)
        except HardwonError as error:
            self._end("Nothing was erased", [Prose(), failure_line(error)])
            return
        if preview.is_idle(plan):
            self._end("Nothing to erase", [Prose(), Prose("It has already been forgotten.", "", "✓ ", "good")])
            return
        self._selector, self._plan = plan.selector, plan
        rows = counted(len(self._ids), "row") if len(self._ids) > 1 else "this"
        what = rows if self._ids else "this session" if self._session else "this value"
        blocks = [*([_PLAN_CHANGED, Prose()] if changed else []), *preview_blocks(preview)]
        self._show("preview", f"Forget {what}? Nothing has been erased yet", blocks)
        self._controls.border_title = "This cannot be undone"
        # Consent counts only for a plan that was there to be read.
        self.context.keys.discard_waiting()

    def _read_plan(self) -> tuple[ForgetPlan, Preview]:
        forget = Forget(self.context.handle)
        if self._selector:
            return forget.plan(self._selector)
        return forget.plan(forget.by_session(self._session) if self._session else forget.by_ids(self._ids))

    # By default a worker is described by its arguments, and the plan holds the value.
    @work(description="erase")
    async def _erase(self, plan: ForgetPlan) -> None:
        try:
            receipt = await self.context.backend.write(Forget(self.context.handle).erase, plan)
        except PlanChangedError:
            self._replan(changed=True)
        except HardwonError as error:
            self._end("The forget did not finish", [Prose(), failure_line(error)])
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

    def on_key(self, event: events.Key) -> None:
        """Type into the field from any control."""
        if not (self._controls.display and event.is_printable and event.character):
            return
        event.stop().prevent_default()
        if event.key == "space" and self.focused is self._mask_button:
            self.action_toggle_mask()
        else:
            self.set_focus(self._field)
            self._field.insert_text_at_cursor(event.character)

    def on_paste(self, event: events.Paste) -> None:
        if self._stage == "asking":
            self._field.insert_text_at_cursor(event.text.replace("\r\n", "\n").replace("\r", "\n"))

    def action_cycle(self, step: int) -> None:
        (self.focus_next if step > 0 else self.focus_previous)(_CONTROLS)

    def action_toggle_mask(self) -> None:
        if self._stage == "preview" and isinstance(self._selector, ByValue):
            self._selector = ByValue(self._selector.value, mask=not self._selector.mask)
            self._replan()

    def action_pane_back(self) -> None:
        if self._stage == "erasing":
            raise UnavailableError("Erasing has begun, and cannot be stopped.")
        self.workers.cancel_group(self, "plan")
        self.close("" if self._stage == "over" else "Nothing was erased.", "told")

    def action_pane_open(self) -> None:
        if self._stage == "asking":
            self._selector = ByValue(self._field.value)
            self._replan()
        elif self._stage == "preview":
            if self._plan is None or self._erase_button.disabled or is_too_small(self.app.size):
                raise UnavailableError(f'Type "{_CONFIRMATION_WORD}" first.')
            plan, self._plan = self._plan, None
            self._show("erasing", "Erasing", [Prose(), Prose("Rewriting the store, and checking it…", "muted")])
            self._erase(plan)
        elif self._stage != "planning":
            self.action_pane_back()
