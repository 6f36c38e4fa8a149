"""Sessions: each conversation with an agent, to find, read and continue."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from textual import on

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Block, Prose
from hardwon.console.render.copied_text import entry_markdown, session_markdown
from hardwon.console.render.events import entry_text
from hardwon.console.render.findings import approval_steps, findings_summary
from hardwon.console.render.sessions import session_text
from hardwon.console.render.text import short_id
from hardwon.console.views.base import View
from hardwon.console.widgets.reader import Place, Reader
from hardwon.console.widgets.row_list import RowsChanged
from hardwon.console.widgets.session_list import SessionList
from hardwon.engine.api.browsing import SessionPages, SessionRecord
from hardwon.engine.api.conversations import CONVERSATIONS, are_words_kept
from hardwon.engine.api.records import EventRecord
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import counted

_WORDS_ARE_OFF = (
    Prose("Conversations are not kept, only commands and edits.", "", "! ", "warning"),
    Prose(f"To keep them, run `hardwon config set {CONVERSATIONS} true`.", "muted", "  "),
)
_FIRST_SESSION_SECONDS = 3
_LINK_HINTS = {"event": "go there", "file": "find edits", "commit": "commit", "chain": "chain"}


class SessionsView(View):
    NAME = "sessions"
    NOTHING_TO_OPEN = "There is no session to read."
    BINDINGS = bindings("sessions.")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.sessions = SessionList(context, classes="sessions")
        self.reader = Reader(context)
        self.panes = [self.sessions, self.reader]
        self._are_words_kept = True
        # The event that the reader was last turned to for the list's row.
        self._hit = ""
        # The session that was being read before a forget, and the place in it.
        self._resumed: tuple[str, Place] | None = None

    def reload(self) -> None:
        try:
            self._are_words_kept = are_words_kept(self.handle.home)
        except HardwonError:
            self._are_words_kept = True  # The header says what is wrong with the settings.
        self.sessions.reload()
        self.reader.reload()

    def restore_position(self, other: Self) -> None:
        listed = other.sessions.listed
        self.sessions.destination = listed.id if listed else ""
        if listed and other.active is other.reader and (place := other.reader.place()):
            self._resumed = (listed.id, place)

    async def reveal(self, item: str, event: str = "") -> None:
        session = (await self.backend.read(SessionPages(self.handle).records, [item])).get(item)
        if session is None:
            self.context.keys.discard_waiting()
            key = self.keymap.key("app.projects")
            raise UnavailableError(f"Session {short_id(item)} is not here. {key} shows all projects.")
        self.sessions.destination = session.id
        self.sessions.search("")
        self.reader.show(session, event)
        await self.sessions.wait_until_loaded()
        self.activate(1)
        await self.reader.wait_until_shown()

    @on(RowsChanged)
    def _follow_cursor(self, event: RowsChanged) -> None:
        if event.pane is self.sessions:
            # The read would take turns with the painting of the list.
            self.call_after_refresh(self._show_current)

    def _show_current(self) -> None:
        listed, session = self.sessions.listed, self.sessions.session
        if self.sessions.destination or (listed and not session):
            return
        if session and self._resumed:
            (resumed, place), self._resumed = self._resumed, None
            if session.id == resumed:
                self.reader.show(session)
                self.reader.go_to(place)
                self.activate(1)
        hit = listed.event if listed else ""
        # A better hit must not move someone who is reading.
        is_new_hit = hit != self._hit and (self.active is self.sessions or session != self.reader.session)
        if session != self.reader.session or is_new_hit:
            self._hit = hit
            self.reader.show(session, hit if is_new_hit else "", listed.code if listed else "")

    def update_labels(self) -> None:
        sessions, reader, query = self.sessions, self.reader, self.sessions.search_text.strip()
        title = "Sessions: all projects" if self.context.all_projects else "Sessions"
        sessions.set_title(f"{title}  /{query}" if query else title)
        place = f"{sessions.listed.number:,} of {sessions.total:,}" if sessions.listed else ""
        percent = self.context.capture.embedded
        pending = "still ranking…" if percent is None else f"{percent}% indexed, so the order may change ·"
        sessions.set_status(f"{pending} {place}" if place and sessions.is_provisional else place)
        sessions.set_notice(*self._when_empty())
        sessions.set_heading(*self._heading())
        name = reader.session.title if reader.session else ""
        reader.set_title(f"/{reader.search_text}  {name}" if reader.search_text else name)
        reader.set_status(reader.position_text)

    def _heading(self) -> list[Block]:
        context, key = self.context, self.keymap.key
        blocks: list[Block] = [] if self._are_words_kept else [*_WORDS_ARE_OFF]
        if self.sessions.search_text or not (context.findings or context.capture.imported is not None):
            return blocks
        if context.findings:
            blocks += findings_summary(context.findings, key("sessions.findings"), key("pane.back"))
        else:
            blocks.append(Prose("Importing, newest first. You can read meanwhile, or quit.", "muted", "  "))
        return [*blocks, *approval_steps(context.capture.waiting), Prose()]

    def _when_empty(self) -> list[Block]:
        sessions, key = self.sessions, self.keymap.key
        if sessions.problem:
            lead = Prose("The store cannot be read.", "strong", "✗ ", "bad")
            return [lead, Prose(), Prose(str(sessions.problem), "bad", "  ")]
        if not sessions.is_loaded:
            return [Prose("Searching…" if sessions.search_text else "Loading…", "muted")]
        words: list[Block] = [] if self._are_words_kept else [Prose(), *_WORDS_ARE_OFF]
        if sessions.search_text.strip():
            wider = "" if self.context.all_projects else f" {key('app.projects')} searches all projects."
            advice = f"{key('pane.back').capitalize()} clears.{wider}"
            nothing = (
                "No session is known to have written it." if sessions.asks_why else "No session has any of those words."
            )
            remark = [Prose(sessions.remark)] if sessions.remark else []
            return [Prose(nothing, "strong"), *remark, Prose(), Prose(advice, "muted"), *words]
        return [*self.why_nothing_is_captured("session"), *words]

    def hints(self) -> list[Hint]:
        if self.is_empty:
            return [("pane.back", "clear")] if self.sessions.search_text else self.first_steps()
        onward: list[Hint] = ["sessions.continue", "sessions.continue_in"]
        if self.active is self.sessions:
            clear: list[Hint] = [("pane.back", "clear")] if self.sessions.search_text else []
            return [
                ("pane.open", "read"),
                *clear,
                ("find.start", "search"),
                *onward,
                "sessions.why",
                "copy.text",
                "forget.rows",
            ]
        back, *rest = (hint for hint in super().hints() if hint != ("find.start", "find"))
        rest.insert(2 if self.reader.search_text else 0, ("find.start", "find"))
        row = self.reader.current
        if row and row.link:
            rest.insert(0, ("pane.open", _LINK_HINTS[row.link[0]]))
        elif row and row.fold:
            rest.insert(0, ("pane.open", "fold" if row.is_open else "unfold"))
        return [back, *rest]

    def own_hints(self) -> list[Hint]:
        folds = ("sessions.folds", "fold all" if self.reader.folds.all_open else "unfold all")
        return ["sessions.continue", "sessions.previous_turn", "sessions.next_turn", folds, "sessions.summary"]

    @property
    def events_in_focus(self) -> tuple[EventRecord, ...]:
        """Those under the reader's cursor. There are none in the list or the summary, which stand for the session."""
        row = self.reader.current
        return row.events if row and self.active is self.reader else ()

    async def _current_session(self) -> SessionRecord:
        session = await self.sessions.current_session()
        if session is None:
            raise UnavailableError("No session is selected.")
        return session

    async def copy(self, *, markdown: bool) -> tuple[str, str]:
        events: Sequence[EventRecord] = self.events_in_focus
        if len(events) == 1 and events[0].kind == "turn":
            return events[0].text, "the turn"
        if events:
            return "\n".join(map(entry_markdown if markdown else entry_text, events)), counted(len(events), "call")
        session = await self._current_session()
        if markdown:
            events = await self.backend.read(SessionPages(self.handle).all_events, session.id)
            return session_markdown(session, events), "the session"
        return session_text(session), "the session's summary"

    async def selected_ids(self) -> list[str]:
        return [event.id for event in self.events_in_focus]

    async def selected_session(self) -> str:
        return "" if self.is_empty or self.events_in_focus else (await self._current_session()).id

    async def _start_reading(self) -> None:
        if self.active is not self.reader:
            await self.sessions.current_session()
            self._show_current()
            self.activate(1)
            await self.reader.wait_until_shown()

    async def action_pane_open(self) -> None:
        row = self.reader.current
        if self.active is self.sessions:
            await self._wait_for_first_import()
            await self._start_reading()
        elif row and row.link:
            await self._follow_link(*row.link)
        elif row and row.fold:
            await self.reader.toggle_fold(row)
        else:
            raise UnavailableError("This line has nothing to open. Those that begin with ▸ do.")

    async def _wait_for_first_import(self) -> None:
        """A key that comes a moment before the first session does is meant for it."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_FIRST_SESSION_SECONDS):
                while self.is_empty and self.context.capture.imported is not None and not self.sessions.search_text:
                    await asyncio.sleep(0.02)

    def action_pane_back(self) -> None:
        if self.context.findings and self.active is self.sessions and not self.sessions.search_text:
            self.context.findings = None
            self.update_labels()
        else:
            super().action_pane_back()

    def action_sessions_why(self) -> None:
        self.activate(0)
        self.sessions.search("")
        self.screen.action_find_start()
        self.screen.status_bar.prompt.placeholder = "PATH:LINE, such as src/cart.py:18"

    async def action_sessions_findings(self) -> None:
        await self.run_action("screen.show_findings")

    async def _follow_link(self, kind: str, target: str) -> None:
        if kind == "chain":
            await self.show_chain(target)
        elif kind == "commit":
            await self.run_action(f"screen.dialog('commit', {target!r})")
        elif kind == "file":
            self.reader.search(target)
        else:
            self.reader.go_to_event(target)
        await self.reader.wait_until_loaded()

    async def action_step_turn(self, direction: int, kind: str = "") -> None:
        await self._start_reading()
        await self.reader.step(direction, kind)

    async def action_sessions_folds(self) -> None:
        await self._start_reading()
        await self.reader.toggle_all_folds()

    async def action_sessions_summary(self) -> None:
        await self._start_reading()
        await self.reader.toggle_summary()

    async def _session_to_continue(self) -> SessionRecord:
        if self.context.sample:
            raise UnavailableError("This is sample data. In your own project, this key takes you back to your agent.")
        return await self._current_session()

    async def action_sessions_continue(self) -> None:
        # Planning it loads every client's reader.
        from hardwon.console.dialogs.continuing import leave_for_client

        await leave_for_client(self.screen, await self._session_to_continue())

    async def action_sessions_continue_in(self) -> None:
        from hardwon.console.dialogs.continuing import ContinueDialog

        # The two share a key, and an empty list says to press it to connect an agent.
        if self.is_empty and self.keymap.keys("app.connect") == self.keymap.keys("sessions.continue_in"):
            await self.run_action("screen.dialog('connect')")
        else:
            await self.app.push_screen(ContinueDialog(self.screen, await self._session_to_continue()))
