"""Health: each check with its remedy, and how the memory has been used."""

import asyncio
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from hardwon.console.actions import UnavailableError
from hardwon.console.desk import Desk
from hardwon.console.draw.blocks import Document, Prose, fault_line
from hardwon.console.draw.health import check_document, check_text, usage_document, usage_summary
from hardwon.console.job import Job
from hardwon.console.views.view import MEDIUM, View
from hardwon.console.widgets.bars import Hint
from hardwon.console.widgets.checks import CheckList
from hardwon.console.widgets.pane import Pane
from hardwon.console.widgets.reader import Reader
from hardwon.console.widgets.rows import RowsChanged
from hardwon.engine.faults import HardwonError
from hardwon.engine.text import counted

if TYPE_CHECKING:
    from hardwon.engine.health.check import Check
    from hardwon.engine.health.examination import Depth

# While the store keeps changing, the quick checks and the charts are redone no more often than this.
_REST_SECONDS = 2
# The slow checks stay fresh for this many times as long as they took. A visit after that repeats them.
_FRESH_FACTOR = 20


class HealthView(View):
    NAME = "health"
    DEFAULT_CSS = """
    HealthView.-medium > .usage, HealthView.-wide > .usage { dock: right; width: 45%; }
    HealthView.-medium > .detail, HealthView.-wide > .detail { height: 11; }
    """

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.checks = CheckList(desk, classes="checks")
        self.detail = Reader(desk, classes="detail")
        self.usage = Reader(desk, classes="usage")
        self.panes = [self.checks, self.detail, self.usage]
        self._summary = ""
        # None until every check has been made.
        self._fresh_until: float | None = None
        self._is_examining = False
        self._thorough = Job(self, self._examine_all)
        self._quick = Job(self, lambda: self._examine("quick"), rest=_REST_SECONDS)
        self._charts = Job(self, self._load_usage, rest=_REST_SECONDS)

    def wanted_panes(self, width: int) -> list[Pane]:
        return self.panes if width >= MEDIUM else [self.active]

    def enter(self) -> None:
        if self._fresh_until is not None and time.monotonic() > self._fresh_until:
            self.do_health_again()

    def leave(self) -> None:
        for job in (self._thorough, self._quick, self._charts):
            job.cancel()
        self._is_examining = False

    def take_place_of(self, other: Self) -> None:
        other.leave()

    def reload(self) -> None:
        self._charts.request()
        if self._fresh_until is not None:
            self._quick.request()
        elif not self._is_examining:
            self.do_health_again()

    async def _examine_all(self) -> None:
        began = time.monotonic()
        await self._examine("usual")
        self._fresh_until, self._is_examining = began + _FRESH_FACTOR * (time.monotonic() - began), False
        self.describe()

    async def _examine(self, depth: "Depth") -> None:
        abandoned, loop = threading.Event(), asyncio.get_running_loop()

        def must_stop() -> bool:
            return abandoned.is_set() or self.desk.backend.closing.is_set()

        def show(check: "Check") -> None:
            loop.call_soon_threadsafe(lambda: None if must_stop() else self._add(check))

        try:
            await asyncio.to_thread(_examine, self.desk, depth, must_stop, show)
        finally:
            abandoned.set()

    def _add(self, check: "Check") -> None:
        self.checks.add(check)
        self.desk.note_checks([check])

    async def _load_usage(self) -> None:
        from hardwon.engine.health.usage import read_usage

        try:
            usage = await self.desk.backend.read(read_usage, self.desk.now())
        except HardwonError as error:
            self._summary = ""
            self.usage.show(Document("usage", "Activity", (fault_line(error),)))
        else:
            self._summary = usage_summary(usage)
            self.usage.show(usage_document(usage, self.desk.now()))
        self.describe()

    def on_rows_changed(self, event: RowsChanged) -> None:
        self.describe()

    def describe(self) -> None:
        checks, current = self.checks, self.checks.current
        failures, warnings = (sum(row.state == state for row in checks.found.values()) for state in ("fail", "warn"))
        parts = [counted(failures, "failure")] * bool(failures) + [counted(warnings, "warning")] * bool(warnings)
        checks.set_title(f"Health  /{checks.search_text}" if checks.search_text else "Health")
        checks.set_status(" · ".join([*parts, "checking…"] if self._is_examining else parts or ["all is well"]))
        no_match = f"0 of {len(checks.found)} match. {self.desk.keymap.key('pane.back')} clears."
        checks.set_notice(Prose(no_match if checks.search_text else "Checking…", "muted"))
        is_alone = self.has_class("-single") and self._summary
        checks.set_heading(*([Prose(self._summary, "muted", " "), Prose()] if is_alone else []))
        self.detail.show(check_document(current) if current else Document())

    def hints(self) -> list[Hint]:
        return [hint for hint in super().hints() if hint != "forget.rows"]

    def own_hints(self) -> list[Hint]:
        return [*(["health.usage"] if self.active is not self.usage else []), "health.again"]

    async def copy(self, *, markdown: bool) -> tuple[str, str]:
        if isinstance(self.active, Reader):
            return self.active.document.text, "the details"
        if not self.checks.rows:
            raise UnavailableError("There is no check to copy.")
        return "\n".join("- " * markdown + check_text(check) for check in self.checks.rows), "the checks"

    async def chosen_ids(self) -> list[str]:
        return []

    def do_health_again(self) -> None:
        self._fresh_until, self._is_examining = None, True
        self._thorough.restart()
        self._charts.restart()
        self.describe()

    def do_health_usage(self) -> None:
        self.activate(self.panes.index(self.usage))


def _examine(desk: Desk, depth: "Depth", must_stop: Callable[[], bool], show: "Callable[[Check], None]") -> None:
    """Imported here, on a thread, which the first frame is spared."""
    from hardwon.engine.health.readonly import UntouchedStore
    from hardwon.hooks.doctor import examine

    # The machine's own agents and models have nothing to do with the sample.
    store = UntouchedStore(desk.backend.store.home, must_stop)
    for check in examine(store, desk.backend.caller, depth, targets=not desk.sample):
        if must_stop():
            return
        if not (desk.sample and check.name in ("embeddings", "chat")):
            show(check)
