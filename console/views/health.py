"""Health: each check with its remedy, and how the memory has been used."""

import asyncio
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from hardwon.console.actions import UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.render.blocks import Document, Prose, error_line
from hardwon.console.render.health import check_document, check_text, usage_document, usage_summary
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.views.base import MEDIUM, View
from hardwon.console.widgets.checks import CheckList
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.header import Hint
from hardwon.console.widgets.pane import Pane
from hardwon.console.widgets.row_list import RowsChanged
from hardwon.engine.faults import HardwonError
from hardwon.engine.text import counted

if TYPE_CHECKING:
    from hardwon.engine.health.check import Check
    from hardwon.engine.health.examination import Depth

# While the store keeps changing, the quick checks and the charts are redone no more often than this.
_PAUSE_SECONDS = 2
# The slow checks stay fresh for this many times as long as they took. A visit after that repeats them.
_FRESH_FACTOR = 20


class HealthView(View):
    NAME = "health"
    DEFAULT_CSS = """
    HealthView.-medium > .usage, HealthView.-wide > .usage { dock: right; width: 45%; }
    HealthView.-medium > .detail, HealthView.-wide > .detail { height: 11; }
    """

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.checks = CheckList(context, classes="checks")
        self.detail = DocumentPane(context, classes="detail")
        self.usage = DocumentPane(context, classes="usage")
        self.panes = [self.checks, self.detail, self.usage]
        self._summary = ""
        # None until every check has been made.
        self._fresh_until: float | None = None
        self._is_checking = False
        self._thorough = ThrottledWorker(self, self._run_all_checks)
        self._quick = ThrottledWorker(self, lambda: self._run_checks("quick"), pause=_PAUSE_SECONDS)
        self._charts = ThrottledWorker(self, self._load_usage, pause=_PAUSE_SECONDS)

    def visible_panes(self, width: int) -> list[Pane]:
        return self.panes if width >= MEDIUM else [self.active]

    def enter(self) -> None:
        if self._fresh_until is not None and time.monotonic() > self._fresh_until:
            self.do_health_again()

    def leave(self) -> None:
        for job in (self._thorough, self._quick, self._charts):
            job.cancel()
        self._is_checking = False

    def restore_position(self, other: Self) -> None:
        other.leave()

    def reload(self) -> None:
        self._charts.request()
        if self._fresh_until is not None:
            self._quick.request()
        elif not self._is_checking:
            self.do_health_again()

    async def _run_all_checks(self) -> None:
        began = time.monotonic()
        await self._run_checks("usual")
        self._fresh_until, self._is_checking = began + _FRESH_FACTOR * (time.monotonic() - began), False
        self.update_labels()

    async def _run_checks(self, depth: "Depth") -> None:
        abandoned, loop = threading.Event(), asyncio.get_running_loop()

        def must_stop() -> bool:
            return abandoned.is_set() or self.context.backend.closing.is_set()

        def show(check: "Check") -> None:
            loop.call_soon_threadsafe(lambda: None if must_stop() else self._add(check))

        try:
            await asyncio.to_thread(_run_checks, self.context, depth, must_stop, show)
        finally:
            abandoned.set()

    def _add(self, check: "Check") -> None:
        self.checks.add(check)
        self.context.report_checks([check])

    async def _load_usage(self) -> None:
        from hardwon.engine.health.usage import read_usage

        try:
            usage = await self.context.backend.read(read_usage, self.context.now())
        except HardwonError as error:
            self._summary = ""
            self.usage.show(Document("usage", "Activity", (error_line(error),)))
        else:
            self._summary = usage_summary(usage)
            self.usage.show(usage_document(usage, self.context.now()))
        self.update_labels()

    def on_rows_changed(self, event: RowsChanged) -> None:
        self.update_labels()

    def update_labels(self) -> None:
        checks, current = self.checks, self.checks.current
        failures, warnings = (sum(row.state == state for row in checks.found.values()) for state in ("fail", "warn"))
        parts = [counted(failures, "failure")] * bool(failures) + [counted(warnings, "warning")] * bool(warnings)
        checks.set_title(f"Health  /{checks.search_text}" if checks.search_text else "Health")
        checks.set_status(" · ".join([*parts, "checking…"] if self._is_checking else parts or ["all is well"]))
        no_match = f"0 of {len(checks.found)} match. {self.context.keymap.key('pane.back')} clears."
        checks.set_notice(Prose(no_match if checks.search_text else "Checking…", "muted"))
        is_alone = self.has_class("-single") and self._summary
        checks.set_heading(*([Prose(self._summary, "muted", " "), Prose()] if is_alone else []))
        self.detail.show(check_document(current) if current else Document())

    def hints(self) -> list[Hint]:
        return [hint for hint in super().hints() if hint != "forget.rows"]

    def own_hints(self) -> list[Hint]:
        return [*(["health.usage"] if self.active is not self.usage else []), "health.again"]

    async def copy(self, *, markdown: bool) -> tuple[str, str]:
        if isinstance(self.active, DocumentPane):
            return self.active.document.text, "the details"
        if not self.checks.rows:
            raise UnavailableError("There is no check to copy.")
        return "\n".join("- " * markdown + check_text(check) for check in self.checks.rows), "the checks"

    async def selected_ids(self) -> list[str]:
        return []

    def do_health_again(self) -> None:
        self._fresh_until, self._is_checking = None, True
        self._thorough.restart()
        self._charts.restart()
        self.update_labels()

    def do_health_usage(self) -> None:
        self.activate(self.panes.index(self.usage))


def _run_checks(
    context: AppContext, depth: "Depth", must_stop: Callable[[], bool], show: "Callable[[Check], None]"
) -> None:
    """Imported here, on a thread, which the first frame is spared."""
    from hardwon.engine.health.readonly import UntouchedStore
    from hardwon.hooks.doctor import examine

    # The machine's own agents and models have nothing to do with the sample.
    store = UntouchedStore(context.backend.store.home, must_stop)
    for check in examine(store, context.backend.caller, depth, targets=not context.sample):
        if must_stop():
            return
        if not (context.sample and check.name in ("embeddings", "chat")):
            show(check)
