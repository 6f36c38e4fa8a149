"""Review: the candidates one at a time, oldest first, with one key for each decision.

Keys are handled in order, and each waits until its candidate has been drawn. The candidate on screen
is never swapped by a write from outside, and a refusal drops the keys that were typed past it.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self

from hardwon.console.actions import UnavailableError
from hardwon.console.desk import Desk
from hardwon.console.draw.blocks import Block, Centred, Document, Prose, unmarked
from hardwon.console.draw.notes import note_markdown, note_text
from hardwon.console.draw.review import candidate_document, evidence_document
from hardwon.console.job import Job
from hardwon.console.views.view import MEDIUM, View
from hardwon.console.walk import Card, Walk, read_card
from hardwon.console.widgets.bars import Hint
from hardwon.console.widgets.pane import Pane
from hardwon.console.widgets.reader import Reader
from hardwon.console.widgets.watched import WatchedReader
from hardwon.engine.faults import HardwonError, StoreError
from hardwon.engine.notes.draft import Draft
from hardwon.engine.notes.review import accept, accept_edited, mark_shown, reject, undo_decision
from hardwon.engine.reads.caller import Caller
from hardwon.engine.reads.notes import draft_of
from hardwon.engine.reads.proposals import Track, curator_track, review_queue
from hardwon.engine.reads.records import ChainRecord, EventRecord, NoteRecord
from hardwon.engine.text import counted

# The rows that a long candidate leaves for its evidence when they are stacked.
_FEWEST_EVIDENCE_ROWS = 8


class ReviewView(View):
    NAME = "review"
    DEFAULT_CSS = "ReviewView.-medium, ReviewView.-wide { layout: horizontal; }"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.candidate = WatchedReader(desk, self._was_drawn)
        self.evidence = Reader(desk)
        self.panes = [self.candidate, self.evidence]
        self.walk = Walk()
        self.card: Card | None = None
        self._reach: Draft | None = None
        self._is_gone = False
        self._problem = ""
        self._track: Track | None = None
        # Whose queue this is; None until it has been read.
        self._caller: Caller | None = None
        # Whether the person has the card before them, so that it must stay as it is.
        self._held = False
        # The card came by itself, and no key that is waiting was typed for it.
        self._unforeseen = False
        self._turn = asyncio.Lock()
        self._loader = Job(self, self._load)

    def wanted_panes(self, width: int) -> list[Pane]:
        return self.panes if self.card else [self.candidate]

    def activate(self, index: int) -> None:
        if index and self.card is None:
            raise UnavailableError("There is no candidate, and so no evidence.")
        super().activate(index)

    def fit_panes(self) -> None:
        super().fit_panes()
        width, height = self.app.size
        if width >= MEDIUM or self.has_class("-single"):
            self.candidate.styles.height = "1fr"
        else:
            needed = sum(len(block.lines(max(20, width - 4), unmarked)) for block in self.candidate.document.blocks)
            self.candidate.styles.height = min(needed + 2, max(height // 2, height - 2 - _FEWEST_EVIDENCE_ROWS))

    def reload(self) -> None:
        self._loader.request()

    def leave(self) -> None:
        self._held = False
        self.candidate.forget_drawing()

    async def _load(self) -> None:
        async with self._turn:
            was_idle = self._held and self.card is None and self._caller == self.desk.backend.caller
            await self._read()
            self._unforeseen |= was_idle and self.card is not None
        self.main.footer.update()

    async def _read(self) -> None:
        backend, walk, before = self.desk.backend, self.walk, self.card
        caller = backend.caller
        held = before if self._held and caller == self._caller else None
        try:
            pending = {note.id: note for note in await backend.read(review_queue)}
            if caller != self._caller:
                walk.queue.clear()
            walk.follow(list(pending), keep_first=held is not None)
            note = held.note if held else pending[walk.queue[0]] if walk.queue else None
            self.card = await backend.read(read_card, note) if note else None
            self._track = None if note else await backend.read(curator_track)
        except HardwonError as error:
            self.card, self._problem = held, str(error)
        else:
            self._caller, self._problem, self._held = caller, "", self.display
            if (before and before.note) != note:
                self._reach = None
            self._is_gone = note is not None and note.id not in pending
        if self.card is None or before is None or self.card.note.id != before.note.id:
            self._zoomed, self._active = False, 0
        self.describe()

    def describe(self) -> None:
        card, walk = self.card, self.walk
        if card is None:
            notice = Centred(tuple(self._when_empty()), (self.app.size.height - 10) // 3)
            self.candidate.show(Document("", "Review", (notice,)), at_once=True)
            self.evidence.show(Document())
        else:
            title = f"Candidate {len(walk.trail) + 1} of {len(walk.trail) + len(walk.queue)}"
            document = candidate_document(card, title, self._reach, self.desk.now(), is_gone=self._is_gone)
            self.candidate.show(document, at_once=True)
            self.evidence.show(evidence_document(card), at_once=True)
        self.candidate.set_remark(", ".join([*walk.tally(), f"{len(walk.queue)} left"]) if card else "")
        self.fit_panes()

    def _when_empty(self) -> list[Block]:
        key, skipped = self.desk.keymap.key, list(self.walk.trail.values()).count("skipped")
        if self._problem:
            return [Prose("The store cannot be read.", "strong", "✗ ", "bad"), Prose(self._problem, "bad", "  ")]
        if self._caller is None:
            return [Prose("Loading…", "muted")]
        lead = f"{counted(skipped, 'candidate')} still pending." if skipped else "All reviewed."
        tally = ", ".join(self.walk.tally()) or "When an agent proposes a note, it waits here for you"
        step = f"{key('review.again')} to go through what you skipped" if skipped else ""
        return [
            Prose(lead, "strong", *(("? ", "warning") if skipped else ("✓ ", "good"))),
            Prose(f"{tally}.", lead="  "),
            *([Prose(str(self._track), "muted", "  ")] if self._track and self._track.proposed else []),
            Prose(),
            Prose(f"Press {step or key('view.notes') + ' to browse the notes'}.", "muted", "  "),
        ]

    def hints(self) -> list[Hint]:
        undo: list[Hint] = ["review.undo"] if self.walk.trail else []
        if self.card is None:
            return [*undo, *(["review.again"] if "skipped" in self.walk.trail.values() else []), "app.quit"]
        if self.active.search_text or self._zoomed:
            return super().hints()
        hints: list[Hint] = ["review.accept", "review.edit", "review.reach", "review.reject", "review.skip"]
        hints += ["review.undo", *(["review.chain"] if self._chain() else []), "forget.rows", "pane.next"]
        if proposal := self.card.note.proposal:
            useless = ["review.reach", "forget.rows", *([] if proposal.action == "merge" else ["review.edit"])]
            return [hint for hint in hints if hint not in useless]
        return hints

    def _was_drawn(self) -> None:
        if self._unforeseen:
            self._unforeseen = False
            self.desk.typeahead.drop()
        if self.card is not None:
            self.run_worker(self._mark_shown(self.card.note.id))

    async def _mark_shown(self, note_id: str) -> None:
        try:
            await self.desk.backend.change(mark_shown, note_id)
        except HardwonError:
            pass  # It then counts as unseen, and only waits longer.

    @asynccontextmanager
    async def _on_screen(self) -> AsyncIterator[Card]:
        """Give the candidate that the key was typed for, and keep the walk still meanwhile."""
        async with self._turn:
            if not self._held or self._caller != self.desk.backend.caller:
                await self._read()
            if self.card is None:
                raise UnavailableError(self._problem or "There is no candidate to decide.")
            if not await self.candidate.is_drawn():
                self.desk.typeahead.drop()
                raise UnavailableError("The candidate is not in sight, so nothing was decided.")
            if self.desk.typeahead.is_dropped:
                raise UnavailableError("This candidate has only just arrived. Read it, then press the key again.")
            yield self.card

    async def _decide(self, card: Card, verdict: str, edited: Draft | None = None) -> None:
        backend = self.desk.backend
        try:
            if verdict == "accepted" and (draft := edited or self._reach):
                await backend.change(accept_edited, card.note, card.target, draft)
            elif verdict == "accepted":
                await backend.change(accept, [card.note])
            elif verdict == "rejected":
                await backend.change(reject, [card.note])
        except HardwonError:
            await self._show_refusal()
            raise
        self.walk.advance(verdict)
        await self._move_on()

    async def _show_refusal(self) -> None:
        """Show the same candidate as it now stands."""
        await self._read()
        if not self._is_gone:
            await self._move_on()
        self.desk.typeahead.drop()

    async def _move_on(self) -> None:
        self._held = False
        await self._read()

    async def _press(self, verdict: str) -> None:
        async with self._on_screen() as card:
            if self._is_gone:
                await self._move_on()
            else:
                await self._decide(card, verdict)

    async def do_review_accept(self) -> None:
        await self._press("accepted")

    async def do_review_reject(self) -> None:
        await self._press("rejected")

    async def do_review_skip(self) -> None:
        await self._press("skipped")

    async def do_review_reach(self) -> None:
        async with self._on_screen() as card:
            if card.note.proposal:
                raise UnavailableError("A proposal keeps its note's reach. Change that in Notes.")
            if not card.reaches:
                raise UnavailableError(f"Press {self.desk.keymap.key('review.edit')} to name a project or a platform.")
            choices = [None, *card.reaches, None]
            self._reach = choices[choices.index(self._reach) + 1] if self._reach in choices else None
            self.describe()

    async def do_review_edit(self, *, outside: bool = False) -> None:
        from hardwon.console.screens.editor import Edit, open_editor

        async with self._on_screen() as card:
            if card.note.proposal and card.note.proposal.action != "merge":
                raise UnavailableError("This proposal has no words of its own to edit.")
            draft = self._reach or draft_of(card.note)
        main, note, target = self.main, card.note, card.target

        async def save(draft: Draft) -> str:
            view = main.views[ReviewView.NAME]
            assert isinstance(view, ReviewView)
            await view._accept_edited(note, target, draft)
            return ""

        edit = Edit(card.note.id, f"Edit: {self.candidate.document.title}", draft, save, "save and accept")
        await open_editor(self.main, edit, outside=outside, beside=True)

    async def _accept_edited(self, note: NoteRecord, target: NoteRecord | None, draft: Draft) -> None:
        async with self._turn:
            if self.card is not None and self.card.note.id == note.id:
                await self._decide(Card(note, target, (), (), ()), "accepted", draft)
            else:
                # A forget started the walk afresh while the editor was open.
                await self.desk.backend.change(accept_edited, note, target, draft)

    async def do_review_edit_outside(self) -> None:
        await self.do_review_edit(outside=True)

    async def do_review_undo(self) -> None:
        async with self._turn:
            if not self.walk.trail:
                raise UnavailableError("There is nothing to undo.")
            note_id, verdict = next(reversed(self.walk.trail.items()))
            try:
                if verdict != "skipped":
                    await self.desk.backend.change(undo_decision, note_id)
            except HardwonError as error:
                # A step that can never be undone must not bar the way to those before it.
                if not isinstance(error, StoreError):
                    del self.walk.trail[note_id]
                    self.describe()
                self.desk.typeahead.drop()
                raise
            self.walk.step_back()
            await self._move_on()

    async def do_review_again(self) -> None:
        async with self._turn:
            if "skipped" not in self.walk.trail.values():
                raise UnavailableError("Nothing has been skipped.")
            self.walk.revisit_skipped()
            self._held &= self.card is not None
            await self._read()

    def _chain(self) -> str | None:
        evidence = self.card.evidence if self.card else ()
        chains = [memory.id for memory in evidence if isinstance(memory, ChainRecord)]
        return next(iter(chains + [m.chain for m in evidence if isinstance(m, EventRecord) and m.chain]), None)

    async def do_review_chain(self) -> None:
        async with self._on_screen():
            chain = self._chain()
        if chain is None:
            raise UnavailableError("This candidate has no chain in its evidence.")
        await self.main.reveal("chains", chain)

    async def chosen_ids(self) -> list[str]:
        async with self._on_screen() as card:
            return [card.note.proposal.subject if card.note.proposal else card.note.id]

    def take_place_of(self, other: Self) -> None:
        # A decision is not kept for undoing, since its note may be what was erased.
        self.walk.trail = {note: verdict for note, verdict in other.walk.trail.items() if verdict == "skipped"}

    async def copy(self, *, markdown: bool) -> tuple[str, str]:
        async with self._on_screen() as card:
            return (note_markdown if markdown else note_text)(card.note), "the candidate"
