"""Review: the candidates one at a time, oldest first, with one key for each decision.

Keys are handled in order, and each waits until its candidate has been drawn. The candidate on screen
is never swapped by a write from outside, and a refusal drops the keys that were typed past it.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Self

from textual import work
from textual.strip import Strip

from hardwon.console.actions import Hint, UnavailableError
from hardwon.console.context import AppContext
from hardwon.console.keymap import bindings
from hardwon.console.render.blocks import Block, Centred, Document, Prose, no_highlight
from hardwon.console.render.notes import note_markdown, note_text
from hardwon.console.render.review import candidate_document, evidence_document
from hardwon.console.review_queue import ReviewQueue
from hardwon.console.throttle import ThrottledWorker
from hardwon.console.views.base import View
from hardwon.console.widgets.document_pane import DocumentPane
from hardwon.console.widgets.pane import MEDIUM, Pane, is_too_small
from hardwon.engine.api.candidates import Candidate, Candidates
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.notes import draft_of, when_heard
from hardwon.engine.api.records import ChainRecord, EventRecord, NoteRecord
from hardwon.engine.api.review import CuratorRecord, Review
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError, StoreError
from hardwon.engine.base.text import counted

# The rows that are left to the pane without the focus, when they are stacked and both are long.
_MIN_ROWS = 4
_WAIT_SECONDS = 5


class CandidatePane(DocumentPane):
    """Knows when its document has really been in front of the person, and calls `drawn` then."""

    def __init__(self, context: AppContext, drawn: Callable[[], None]) -> None:
        super().__init__(context)
        self._drawn = drawn
        self._subject = ""
        self._painted = asyncio.Event()

    def line(self, y: int) -> Strip:
        if self._subject != self.document.subject and self.is_laid_out and self._is_visible():
            self._subject = self.document.subject
            self._drawn()
            self._painted.set()
        return super().line(y)

    def _is_visible(self) -> bool:
        return self.display and self.screen.is_active and not is_too_small(self.app.size)

    def reset_drawn(self) -> None:
        self._subject = ""
        self.refresh()

    async def is_drawn(self) -> bool:
        """Wait until the document is on screen, and say whether it got there."""
        if self._is_visible() and self._subject != self.document.subject:
            self._painted.clear()
            self.refresh()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._painted.wait(), _WAIT_SECONDS)
        return self._is_visible() and self._subject == self.document.subject


class ReviewView(View):
    NAME = "review"
    NOTHING_TO_OPEN = "There is no candidate, and so no evidence."
    BINDINGS = bindings("review.")

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.candidate_pane = CandidatePane(context, self._candidate_drawn)
        self.evidence = DocumentPane(context)
        self.panes = [self.candidate_pane, self.evidence]
        self.queue = ReviewQueue()
        self.candidate: Candidate | None = None
        self._reach: Draft | None = None
        self._is_gone = False
        self._problem = ""
        self._curator: CuratorRecord | None = None
        # Whose queue this is; None until it has been read.
        self._queue_handle: Handle | None = None
        # Whether the person has the candidate before them, so that it must stay as it is.
        self._is_pinned = False
        # The candidate came by itself, and no key that is waiting was typed for it.
        self._arrived_while_idle = False
        self._lock = asyncio.Lock()
        self._loader = ThrottledWorker(self, self._load)

    @property
    def is_empty(self) -> bool:
        return self.candidate is None

    def visible_panes(self, width: int) -> list[Pane]:
        return self.panes if self.candidate else [self.candidate_pane]

    def arrange_panes(self) -> None:
        super().arrange_panes()
        width, height = self.app.size
        if width >= MEDIUM or self.has_class("-single"):
            self.candidate_pane.styles.height = "1fr"
        else:
            blocks = self.candidate_pane.document.blocks
            needed = sum(len(block.lines(max(20, width - 4), no_highlight)) for block in blocks)
            # The header has two rows here, and the footer one.
            most = _MIN_ROWS + 2 if self.active is self.evidence else height - 3 - _MIN_ROWS
            self.candidate_pane.styles.height = min(needed + 2, most)

    def reload(self) -> None:
        self._loader.request()

    async def reveal(self, item: str, event: str = "") -> None:
        async with self._lock:
            self._is_pinned = False
            await self._read()
            self.queue.bring_forward(item)
            await self._read()

    def leave(self) -> None:
        self._is_pinned = False
        self.candidate_pane.reset_drawn()

    async def _load(self) -> None:
        async with self._lock:
            was_idle = self._is_pinned and self.candidate is None and self._queue_handle == self.handle
            await self._read()
            self._arrived_while_idle |= was_idle and self.candidate is not None
        self.refresh_bindings()

    async def _read(self) -> None:
        backend, queue, before = self.backend, self.queue, self.candidate
        handle = backend.handle
        pinned = before if self._is_pinned and handle == self._queue_handle else None
        try:
            pending = {note.id: note for note in await backend.read(Review(backend.handle).queue)}
            if handle != self._queue_handle:
                queue.ids.clear()
            queue.update(list(pending), keep_first=pinned is not None)
            first = pending.get(queue.ids[0]) if queue.ids else None
            note = pinned.note if pinned else first
            self.candidate = await backend.read(Candidates(backend.handle).read, note) if note else None
            self._curator = None if note else await backend.read(Review(backend.handle).curator_record)
        except HardwonError as error:
            self.candidate, self._problem = pinned, str(error)
        else:
            self._queue_handle, self._problem, self._is_pinned = handle, "", self.display
            if (before and before.note) != note:
                self._reach = None
            self._is_gone = note is not None and note.id not in pending
        if self.candidate is None or before is None or self.candidate.note.id != before.note.id:
            self._zoomed, self._active = False, 0
        self.update_labels()

    def update_labels(self) -> None:
        candidate, queue = self.candidate, self.queue
        if candidate is None:
            notice = Centred(tuple(self._when_empty()), (self.app.size.height - 10) // 3)
            self.candidate_pane.show(Document("", "Review", (notice,)), at_once=True)
            self.evidence.show(Document())
        else:
            title = f"Candidate {len(queue.decisions) + 1} of {len(queue.decisions) + len(queue.ids)}"
            document = candidate_document(candidate, title, self._reach, self.context.now(), is_gone=self._is_gone)
            self.candidate_pane.show(document, at_once=True)
            evidence = evidence_document(candidate)
            # The footer of a narrow terminal has no room for this key.
            title = f"{evidence.title} ({self.keymap.key('pane.next')})"
            self.evidence.show(replace(evidence, title=title), at_once=True)
        progress = ", ".join([*queue.tally(), f"{len(queue.ids)} left"])
        self.candidate_pane.set_status_prefix(progress if candidate else "")
        self.arrange_panes()

    def _when_empty(self) -> list[Block]:
        key, skipped = self.keymap.key, len(self.queue.skipped)
        if self._problem:
            return [Prose("The store cannot be read.", "strong", "✗ ", "bad"), Prose(self._problem, "bad", "  ")]
        if self._queue_handle is None:
            return [Prose("Loading…", "muted")]
        lead = f"{counted(skipped, 'candidate')} still pending." if skipped else "All reviewed."
        tally = ", ".join(self.queue.tally()) or "When an agent proposes a note, it waits here for you"
        step = f"{key('view.notes')} to browse the notes"
        if skipped:
            step = f"{key('review.again')} to go through what you skipped"
        return [
            Prose(lead, "strong", *(("? ", "warning") if skipped else ("✓ ", "good"))),
            Prose(f"{tally}.", lead="  "),
            *([Prose(str(self._curator), "muted", "  ")] if self._curator and self._curator.proposed else []),
            Prose(),
            Prose(f"Press {step}.", "muted", "  "),
        ]

    def hints(self) -> list[Hint]:
        undo: list[Hint] = ["review.undo"] if self.queue.decisions else []
        if self.candidate is None:
            return [*undo, *(["review.again"] if self.queue.skipped else []), "app.quit"]
        if self.active.search_text or self._zoomed:
            return super().hints()
        hints: list[Hint] = ["review.accept", "review.edit", "review.reach", "review.reject", "review.skip"]
        if (self.evidence if self._active else self.candidate_pane).has_more:
            hints.append(("move.page_down", "more"))
        hints += [*undo, *(["review.chain"] if self._chain() else []), "forget.rows", "pane.next"]
        if proposal := self.candidate.note.proposal:
            useless = ["review.reach", "forget.rows", *([] if proposal.action == "merge" else ["review.edit"])]
            return [hint for hint in hints if hint not in useless]
        return hints

    def _candidate_drawn(self) -> None:
        self.refresh_bindings()
        if self._arrived_while_idle:
            self._arrived_while_idle = False
            self.context.keys.discard_waiting()
        if self.candidate is not None:
            self._mark_shown(self.candidate.note.id)

    @work
    async def _mark_shown(self, note_id: str) -> None:
        # It then counts as unseen, and only waits longer.
        with suppress(HardwonError):
            await self.backend.write(Review(self.handle).mark_shown, note_id)

    @asynccontextmanager
    async def _visible_candidate(self) -> AsyncIterator[Candidate]:
        """Give the candidate that the key was typed for, and keep the queue still meanwhile."""
        async with self._lock:
            if not self._is_pinned or self._queue_handle != self.handle:
                await self._read()
            if self.candidate is None:
                raise UnavailableError(self._problem or "There is no candidate to decide.")
            if not await self.candidate_pane.is_drawn():
                self.context.keys.discard_waiting()
                raise UnavailableError("The candidate is not in sight, so nothing was decided.")
            if self.context.keys.is_current_discarded:
                raise UnavailableError("This candidate has only just arrived. Read it, then press the key again.")
            yield self.candidate

    async def _decide(self, candidate: Candidate, verdict: str, edited: Draft | None = None) -> None:
        backend = self.backend
        try:
            if verdict == "accepted" and (draft := edited or self._reach):
                await backend.write(Review(backend.handle).accept_edited, candidate.note, candidate.target, draft)
            elif verdict == "accepted":
                await backend.write(Review(backend.handle).accept, [candidate.note])
            elif verdict == "rejected":
                await backend.write(Review(backend.handle).reject, [candidate.note])
        except HardwonError:
            await self._show_after_refusal()
            raise
        self.queue.advance(verdict)
        await self._move_on()

    async def _show_after_refusal(self) -> None:
        """Show the same candidate as it is now."""
        await self._read()
        if not self._is_gone:
            await self._move_on()
        self.context.keys.discard_waiting()

    async def _move_on(self) -> None:
        self._is_pinned = False
        await self._read()

    async def action_decide(self, verdict: str) -> None:
        async with self._visible_candidate() as candidate:
            if self._is_gone:
                await self._move_on()
            else:
                await self._decide(candidate, verdict)

    async def action_review_reach(self) -> None:
        async with self._visible_candidate() as candidate:
            if candidate.note.proposal:
                raise UnavailableError("A proposal keeps its note's reach. Change that in Notes.")
            if not candidate.reaches:
                raise UnavailableError(f"Press {self.keymap.key('review.edit')} to name a project or a platform.")
            # None is the recorded reach, to which the key comes round again.
            choices = [None, *candidate.reaches, None]
            self._reach = choices[choices.index(self._reach) + 1] if self._reach in choices else None
            self.update_labels()

    async def action_review_edit(self, outside: bool = False) -> None:
        from hardwon.console.dialogs.editor import Edit, open_editor

        async with self._visible_candidate() as candidate:
            if candidate.note.proposal and candidate.note.proposal.action != "merge":
                raise UnavailableError("This proposal has no words of its own to edit.")
            draft = self._reach or draft_of(candidate.note)
        screen, note, target = self.screen, candidate.note, candidate.target

        async def save(draft: Draft) -> str:
            await screen.query_one(ReviewView)._accept_edited(note, target, draft)
            return f"Accepted. Agents hear it {when_heard(note, draft)}."

        edit = Edit(note.id, f"Edit: {self.candidate_pane.document.title}", draft, save, "save and accept", note)
        await open_editor(self.screen, edit, outside=outside, beside=True)

    async def _accept_edited(self, note: NoteRecord, target: NoteRecord | None, draft: Draft) -> None:
        async with self._lock:
            if self.candidate is not None and self.candidate.note.id == note.id:
                await self._decide(Candidate(note, target, (), (), ()), "accepted", draft)
            else:
                # A forget replaced this view while the editor was open.
                await self.backend.write(Review(self.handle).accept_edited, note, target, draft)

    async def action_review_undo(self) -> None:
        async with self._lock:
            if not self.queue.decisions:
                raise UnavailableError("There is nothing to undo.")
            note_id, verdict = next(reversed(self.queue.decisions.items()))
            try:
                if verdict != "skipped":
                    await self.backend.write(Review(self.handle).undo, note_id)
            except HardwonError as error:
                # A step that can never be undone must not block those before it.
                if not isinstance(error, StoreError):
                    del self.queue.decisions[note_id]
                    self.update_labels()
                self.context.keys.discard_waiting()
                raise
            self.queue.step_back()
            await self._move_on()

    async def action_review_again(self) -> None:
        async with self._lock:
            if not self.queue.skipped:
                raise UnavailableError("Nothing has been skipped.")
            self.queue.revisit_skipped()
            if self.candidate is None:
                self._is_pinned = False
            await self._read()

    def _chain(self) -> str | None:
        evidence = self.candidate.evidence if self.candidate else ()
        chains = [memory.id for memory in evidence if isinstance(memory, ChainRecord)]
        chains += [memory.chain for memory in evidence if isinstance(memory, EventRecord) and memory.chain]
        return chains[0] if chains else None

    async def action_review_chain(self) -> None:
        async with self._visible_candidate():
            chain = self._chain()
        if chain is None:
            raise UnavailableError("This candidate has no chain in its evidence.")
        await self.show_chain(chain)

    async def selected_ids(self) -> list[str]:
        async with self._visible_candidate() as candidate:
            return [candidate.note.proposal.subject if candidate.note.proposal else candidate.note.id]

    def restore_position(self, other: Self) -> None:
        # A decision is not kept for undoing, since its note may be what was erased.
        self.queue.decisions = dict.fromkeys(other.queue.skipped, "skipped")

    async def copy(self, *, markdown: bool) -> tuple[str, str]:
        async with self._visible_candidate() as candidate:
            return (note_markdown if markdown else note_text)(candidate.note), "the candidate"
