"""Puts drafts and proposals in the review queue, each only once."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError, StoreError
from hardwon.engine.base.similarity import negated_words, stems
from hardwon.engine.base.terms import query_terms
from hardwon.engine.curator.duplicates import Claim
from hardwon.engine.curator.progress import CuratorProgress
from hardwon.engine.embeddings.embedder import ModelError
from hardwon.engine.memories.lookup import Memory
from hardwon.engine.memories.notes import notes_by_prefix, notes_by_seq
from hardwon.engine.memories.records import NoteRecord
from hardwon.engine.memories.waiting_proposals import CURATOR, STILL_APPLIES, waiting_condition
from hardwon.engine.notes.write import QueueFullError, add_note, revise_note
from hardwon.engine.search.keyword import match_rows
from hardwon.engine.store.audit import audit
from hardwon.engine.store.notes import update_note
from hardwon.engine.store.proposals import save_proposal
from hardwon.engine.store.store import Store


@dataclass(slots=True)
class CuratorReport:
    sessions: int = 0
    # The ids of what now waits in review.
    proposed: list[str] = field(default_factory=list)
    # What was left out, by reason.
    skipped: Counter[str] = field(default_factory=Counter)
    model_calls: int = 0
    # Why the work stopped short: one line with the cause and the remedy.
    warning: str = ""
    # Where the chat model is the person's agent: what it costs, or why it was not asked.
    notice: str = ""


class Proposer(CuratorProgress):
    """It reads as an agent does, so it never sees or cites what is withheld."""

    def __init__(self, store: Store, caller: Caller) -> None:
        super().__init__(store, caller)
        self.person = Caller(caller.place, is_agent=False)
        self.is_run_by_agent = caller.is_agent
        self.report = CuratorReport()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """End the work with a warning where it cannot go on. What is left waits for the next run."""
        try:
            yield
        except (ModelError, QueueFullError) as error:
            self.report.warning = str(error)

    def drafted(self, mark: str) -> NoteRecord | None:
        with self.store.reading() as db:
            note = db.execute("SELECT note FROM curated WHERE mark = ?", (mark,)).get
            return next(iter(notes_by_prefix(self.store, self.person, note)), None) if note else None

    def offer(
        self, mark: str, draft: Draft, stage: int = 1, *, corrects: bool = False, short_term: bool = False
    ) -> None:
        """A later `stage` of one mark rewrites its candidate, or `corrects` the note that came of it."""
        with self.store.writing() as db:
            was, earlier = self.position(mark), self.drafted(mark)
            if was >= stage:
                return
            note = None
            replaces = earlier.id if earlier and earlier.status == "active" and corrects else ""
            try:
                if replaces or not was:
                    note = add_note(
                        self.store, self.agent, draft, replaces=replaces, short_term=short_term, author=CURATOR
                    ).id
                    self.report.proposed.append(note)
                elif earlier and self._is_untouched(earlier):
                    revise_note(self.store, self.agent, earlier, draft, author=CURATOR)
                    audit(db, CURATOR, "edit", self.project, [earlier.id])
            except (StoreError, QueueFullError):
                raise
            except HardwonError:
                self.report.skipped["refused by the write gate, or rejected before"] += 1
            self.advance(mark, stage, note)

    def offer_claim(self, draft: Draft, reverses: NoteRecord | None = None) -> None:
        """Offer what was said in a session, unless a note of any status says it. Agents propose such things too."""
        claim = Claim(draft)
        words = [*stems(draft.headline), *sorted(negated_words(draft.headline))]
        mark = self.mark("claim", str(self.project), *words, *([reverses.id] if reverses else []))
        with self.store.reading() as db:
            near = match_rows(db, query_terms(draft.headline), "notes", self.person.visible_notes(self.store))
            notes = notes_by_seq(self.store, self.person, [match.seq for match in near[:20]])
        # The person may go back to what they said before the note that this reverses.
        known = [note for note in notes.values() if not reverses or note.created_at > reverses.created_at]
        if any(claim.has_headline_of(Claim(note)) for note in known):
            self.report.skipped["already known"] += 1
            return
        with self.store.writing() as db:
            is_new = not self.position(mark)
            self.offer(mark, draft)
            # `add_note` would refuse to replace a candidate, and would copy labels that were meant for the opposite.
            if reverses and is_new and (note := self.drafted(mark)):
                update_note(db, note.id, replaces=reverses.id, replaces_revision=reverses.revision)

    def propose(self, action: str, subject: Memory, other: Memory | None = None, **detail: object) -> bool:
        """Return False if this was decided before, or if either memory has a proposal waiting."""
        proposal = self._proposal_id(action, subject, other)
        with self.store.writing() as db:
            if self.was_decided(action, subject, other) or self.is_involved(subject):
                return False
            if action == "merge" and other and self.is_involved(other):
                return False
            cause = (other.id, self.version(other)) if other else None
            save_proposal(db, proposal, action, (subject.id, self.version(subject)), cause, detail)
            audit(db, CURATOR, "propose", self.project, [proposal])
        self.report.proposed.append(proposal)
        return True

    def was_decided(self, action: str, subject: Memory, other: Memory | None) -> bool:
        return bool(
            self._number("count(*)", "id = ? AND status != 'pending'", self._proposal_id(action, subject, other))
        )

    def last_asked(self, action: str, subject: Memory) -> int:
        """Return when the latest proposal of this sort was made that the person has decided, or 0."""
        return self._number("max(created_at)", "action = ? AND subject = ? AND status != 'pending'", action, subject.id)

    def is_involved(self, memory: Memory) -> bool:
        return bool(
            self._number("count(*)", f"status = 'pending' AND ? IN (subject, other) AND {STILL_APPLIES}", memory.id)
        )

    def count_waiting(self, action: str) -> int:
        queue = waiting_condition(self.person.visible_notes(self.store), self.person.visible_events(self.store))
        return self._number("count(*)", f"action = ? AND {queue}", action)

    def version(self, memory: Memory) -> int:
        if isinstance(memory, NoteRecord):
            return memory.revision
        with self.store.reading() as db:
            seq: int = db.execute("SELECT seq FROM events WHERE id = ?", (memory.id,)).get or 0
        return seq

    def _proposal_id(self, action: str, subject: Memory, other: Memory | None) -> str:
        return self.mark(action, *sorted([subject.id, other.id if other else ""]))

    def _number(self, what: str, clause: str, *values: str) -> int:
        with self.store.reading() as db:
            number: int = db.execute(f"SELECT {what} FROM proposals WHERE {clause}", values).get or 0
        return number

    def _is_untouched(self, note: NoteRecord) -> bool:
        sql = "SELECT 1 FROM note_versions v JOIN notes ON note = seq WHERE id = ? AND v.author != ? LIMIT 1"
        with self.store.reading() as db:
            return note.status == "pending" and not db.execute(sql, (note.id, CURATOR)).get
