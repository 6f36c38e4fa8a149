"""Health: each check with its remedy, and how the memory has been used."""

import asyncio
import threading
import time
from collections import Counter
from typing import Self

from textual import work

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Document, Prose, error_line
from hardwon.console.render.health import check_document, check_row, check_text, usage_document, usage_summary
from hardwon.console.render.text import has_words
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.views.base import View
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.pane import MEDIUM, Pane
from hardwon.console.widgets.row_list import RowList
from hardwon.engine.api.health import Check, Depth, Health
from hardwon.engine.api.status import ProjectStatus
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import counted
from hardwon.hooks import doctor

# While the store keeps changing, the quick checks and the charts are redone no more often than this.
_PAUSE_SECONDS = 2
# The slow checks stay fresh for this many times as long as they took. A visit after that repeats them.
_FRESH_FACTOR = 20
_NOUNS = {"fail": "failure", "warn": "warning"}
_ORDER = ("fail", "waiting", "warn", "ok", "off")


class CheckList(RowList[Check]):
    """The worst come first. Each takes its place as it finishes."""

    search_verb = "filter"
    search_example = "fail, warn, or any word"

    def __init__(self, context: AppContext, *, classes: str = "") -> None:
        super().__init__(context, lambda check, width: check_row(check, width, context.now()), classes=classes)
        self.found: dict[str, Check] = {}

    def add(self, check: Check) -> None:
        self.found[check.name] = check
        self.search(self.search_text)

    def search(self, text: str) -> None:
        self.search_text = text
        # What is not installed is listed only when it is looked for.
        listed = (check for check in self.found.values() if text.strip() or not check.is_absent)
        rows = [check for check in listed if has_words(check_text(check), text)]
        rows.sort(key=lambda check: _ORDER.index(check.word))
        # At the top, the cursor stays with the worst.
        selected = self.current.name if self.current and self.cursor else ""
        self.set_rows(rows, next((at for at, row in enumerate(rows) if row.name == selected), 0), self.top)


class HealthView(View):
    NAME = "health"
    BINDINGS = bindings("health.")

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
        self._quick_checks = ThrottledWorker(self, lambda: self._run_checks("quick"), pause=_PAUSE_SECONDS)
        self._usage_loader = ThrottledWorker(self, self._load_usage, pause=_PAUSE_SECONDS)

    @property
    def is_empty(self) -> bool:
        return False  # The charts are there before any check is.

    def visible_panes(self, width: int) -> list[Pane]:
        return self.panes if width >= MEDIUM else [self.active]

    def enter(self) -> None:
        is_due = self._fresh_until is None or time.monotonic() > self._fresh_until
        if is_due and not self._is_checking:
            self.action_health_again()

    def leave(self) -> None:
        self.workers.cancel_node(self)
        self._quick_checks.cancel()
        self._usage_loader.cancel()
        self._is_checking = False

    def restore_position(self, other: Self) -> None:
        other.leave()

    def reload(self) -> None:
        self._usage_loader.request()
        if self._fresh_until is not None:
            self._quick_checks.request()
        elif not self._is_checking:
            self.action_health_again()

    @work(exclusive=True, group="checks")
    async def _run_all_checks(self) -> None:
        began = time.monotonic()
        await self._run_checks("usual")
        self._fresh_until, self._is_checking = began + _FRESH_FACTOR * (time.monotonic() - began), False
        self.update_labels()

    async def _run_checks(self, depth: Depth) -> None:
        abandoned, loop = threading.Event(), asyncio.get_running_loop()

        def must_stop() -> bool:
            return abandoned.is_set() or self.backend.closing.is_set()

        def run() -> None:
            is_sample = self.context.sample
            # The machine's own agents and models have nothing to do with the sample.
            for check in doctor.run_checks(self.handle, depth, targets=not is_sample, must_stop=must_stop):
                if must_stop():
                    return
                if not (is_sample and check.name in ("embeddings", "chat")):
                    loop.call_soon_threadsafe(add, check)

        def add(check: Check) -> None:
            if not must_stop():
                self.checks.add(check)
                self.context.report_checks([check])

        try:
            await asyncio.to_thread(run)
        finally:
            abandoned.set()

    async def _load_usage(self) -> None:
        try:
            usage = await self.backend.read(Health(self.handle).usage, self.context.now())
            outcomes = await self.backend.read(ProjectStatus(self.handle).recall_outcomes)
        except HardwonError as error:
            self._summary = ""
            self.usage.show(Document("usage", "Activity", (error_line(error),)))
        else:
            self._summary = usage_summary(usage)
            self.usage.show(usage_document(usage, outcomes, self.context.now()))
        self.update_labels()

    def update_labels(self) -> None:
        checks, current = self.checks, self.checks.current
        states = Counter[str](check.word for check in checks.found.values())
        parts = [counted(states[state], noun) for state, noun in _NOUNS.items() if states[state]]
        parts += [f"{states['waiting']} waiting"] if states["waiting"] else []
        checks.set_title(f"Health  /{checks.search_text}" if checks.search_text else "Health")
        checks.set_status(" · ".join([*parts, "checking…"] if self._is_checking else parts or ["all is well"]))
        no_match = f"0 of {len(checks.found)} match. {self.keymap.key('pane.back')} clears."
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
        bullet = "- " if markdown else ""
        return "\n".join(bullet + check_text(check) for check in self.checks.rows), "the checks"

    def action_health_again(self) -> None:
        self._fresh_until, self._is_checking = None, True
        self._run_all_checks()
        self._usage_loader.restart()
        self.update_labels()

    def action_health_usage(self) -> None:
        self.activate(self.panes.index(self.usage))
