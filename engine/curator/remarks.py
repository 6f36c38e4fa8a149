"""Proposes what the person said that should outlast its session."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from hardwon.engine.base.drafts import GOAL, Draft
from hardwon.engine.base.events import Event
from hardwon.engine.base.text import to_json
from hardwon.engine.curator.instructions import corrections, standing_instructions
from hardwon.engine.curator.labels import with_labels
from hardwon.engine.curator.proposer import Proposer
from hardwon.engine.curator.stances import Stance
from hardwon.engine.memories.notes import notes_where
from hardwon.engine.memories.records import NoteRecord, to_datetime
from hardwon.engine.memories.waiting_proposals import CURATOR
from hardwon.engine.store.database import IN_JSON_LIST
from hardwon.engine.store.events import select_events

_NEWEST_PROMPTS = 2_000


class Remarks:
    def __init__(self, proposer: Proposer) -> None:
        self._proposer = proposer

    def propose(self, turn: Event, edited: Collection[str]) -> None:
        """`edited` are the files that its session changed."""
        drafts = list(standing_instructions(turn))
        for correction in corrections(turn):
            # Once is enough where a note would go on telling agents the opposite.
            if self._reversed_note(correction, turn):
                drafts.append(replace(correction, confidence="medium"))
            elif repeated := self._if_repeated(correction, turn):
                drafts.append(repeated)
        for draft in drafts:
            labelled = with_labels(draft, self._proposer.agent.place.root, edited)
            self._proposer.offer_claim(labelled, self._reversed_note(draft, turn))

    def _if_repeated(self, draft: Draft, turn: Event) -> Draft | None:
        """Return a correction that an earlier session had too, in the fuller of its first two wordings."""
        stance = Stance(draft.headline)
        earlier = {
            other.session: said
            for other, said in self._corrections
            if other.session != turn.session and other.at <= turn.at and stance.agrees_with(Stance(said.headline))
        }
        if not earlier:
            return None
        # A third session must give the same draft, so that it is not proposed again in other words.
        first, second, *_ = *reversed(earlier.values()), draft
        fullest = max(first, second, key=lambda said: len(said.headline))
        return replace(fullest, confidence="medium", evidence=(*first.evidence, turn.id))

    @cached_property
    def _corrections(self) -> list[tuple[Event, Draft]]:
        """Those of the project's latest prompts, the newest first."""
        proposer = self._proposer
        clause = (
            "project = ? AND kind = 'turn' AND agent = '' AND detail != '' "
            f"AND {proposer.agent.visible_events(proposer.store)} ORDER BY at DESC LIMIT {_NEWEST_PROMPTS}"
        )
        with proposer.store.reading() as db:
            turns = select_events(db, clause, proposer.project)
        return [(turn, draft) for turn in turns for draft in corrections(turn)]

    def _reversed_note(self, draft: Draft, turn: Event) -> NoteRecord | None:
        """Return the latest note or candidate that says the opposite. One that other projects rely on is left."""
        proposer, stance = self._proposer, Stance(draft.headline)
        opposed = [
            note
            for note in notes_where(proposer.store, proposer.person, "status IN ('active', 'pending')")
            if note.kind not in ("todo", "lesson", GOAL)
            and (note.reach, len(note.projects)) == ("project", 1)
            and turn.id not in note.evidence
            and stance.reverses(Stance(note.headline))
            and self._was_said_before(note, turn)
        ]
        return max(opposed, key=lambda note: note.created_at, default=None)

    def _was_said_before(self, note: NoteRecord, turn: Event) -> bool:
        """Sessions may be curated long after they ran, and in any order, so a draft dates from what it quotes."""
        sql = f"SELECT max(at) FROM events WHERE id {IN_JSON_LIST}"
        with self._proposer.store.reading() as db:
            said_at = db.execute(sql, (to_json(list(note.evidence)),)).get if note.author == CURATOR else None
        return (to_datetime(said_at) if said_at else note.created_at) <= to_datetime(turn.at)
