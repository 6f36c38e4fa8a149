"""Reads the review queue. A proposal stores only ids, and is worded here from its sources as they now are."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import MAX_LABELS, Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.similarity import negated_words, stems, word_overlap
from hardwon.engine.base.text import SHORT_ID, counted, one_line, plain
from hardwon.engine.memories.lookup import Memory, headline_of, kind_of, memories_by_prefix
from hardwon.engine.memories.notes import draft_of, find_note, list_candidates, notes_where
from hardwon.engine.memories.records import EventRecord, NoteRecord, Proposal, to_datetime
from hardwon.engine.memories.waiting_proposals import CURATOR, subject_condition, waiting_condition
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows
from hardwon.engine.store.store import Store


@dataclass(frozen=True, slots=True)
class ProposalRow:
    id: str
    action: str
    status: str
    created_at: int
    subject: str
    other: str | None
    # `sessions` unused; the `quotes` that disagree, as two spans; and what an acceptance needs to be undone.
    detail: dict[str, Any]


@dataclass(frozen=True, slots=True)
class CuratorRecord:
    """What became of the curator's proposals."""

    proposed: int
    accepted: int
    rejected: int
    waiting: int

    def __str__(self) -> str:
        if not self.proposed:
            return "The curator has proposed nothing yet."
        rest = f"{self.accepted:,} accepted, {self.rejected:,} rejected, {self.waiting:,} waiting"
        return f"The curator has made {counted(self.proposed, 'proposal')}: {rest}."


def review_queue(store: Store, caller: Caller, *, limit: int = 0) -> list[NoteRecord]:
    """Return the candidates and proposals, oldest first. For an agent it is empty."""
    if caller.is_agent:
        return []
    with store.reading():
        proposals = _proposals(
            store, caller, waiting_condition(caller.visible_notes(store), caller.visible_events(store))
        )
        queue = [*list_candidates(store, caller, limit=limit), *proposals]
    return sorted(queue, key=lambda note: note.created_at)[: limit or None]


def tagged_queue(store: Store, caller: Caller, tag: str) -> list[NoteRecord]:
    """Return the candidates that have a tag. A proposal only shows the tags of the note that it is about."""
    queue = review_queue(store, caller)
    return [note for note in queue if not note.proposal and tag.casefold() in map(str.casefold, note.tags)]


def find_proposal(store: Store, caller: Caller, prefix: str) -> NoteRecord | None:
    """Return the proposal whose id starts with `prefix`, in any project. An agent finds none."""
    wanted = plain(prefix).strip().lower()
    if caller.is_agent or not wanted:
        return None
    found = _proposals(store, caller, "id BETWEEN ?1 AND ?1 || 'g'", wanted)
    if found and (len(found) > 1 or memories_by_prefix(store, caller.with_widest_scope(), wanted)):
        raise HardwonError(f"Several ids start with {wanted}, such as {found[0].id}. Give more of it.")
    return next(iter(found), None)


def find_candidate(store: Store, caller: Caller, prefix: str) -> NoteRecord:
    return find_proposal(store, caller, prefix) or find_note(store, caller, prefix)


def reload_candidates(store: Store, caller: Caller, seen: Sequence[NoteRecord]) -> list[NoteRecord]:
    """Return candidates and proposals as they now are."""
    ids = json.dumps([note.id for note in seen])
    found = [
        *notes_where(store, caller.with_widest_scope(), f"notes.id {IN_JSON_LIST}", ids),
        *_proposals(store, caller, f"id {IN_JSON_LIST}", ids),
    ]
    now = {note.id: note for note in found}
    return [now[note.id] for note in seen if note.id in now]


def curator_record(store: Store, caller: Caller) -> CuratorRecord:
    """Count the drafts and the proposals together. One that lapsed or expired was neither accepted nor rejected."""
    notes, events = caller.nearby_notes(store), replace(caller, is_agent=False).visible_events(store)
    sql = f"""
        SELECT count(*), total(accepted), total(rejected), total(waits) FROM (
            SELECT accepted_at IS NOT NULL AS accepted, status = 'rejected' AND accepted_at IS NULL AS rejected,
                status = 'pending' AS waits FROM notes WHERE author = '{CURATOR}' AND {notes}
            UNION ALL SELECT status = 'accepted', status = 'rejected', {waiting_condition(notes, events)}
            FROM proposals WHERE {subject_condition(notes, events)}
        )
    """
    with store.reading() as db:
        return CuratorRecord(*map(int, db.execute(sql).get))


def proposal_rows(db: Database, clause: str, *values: str) -> list[ProposalRow]:
    sql = f"SELECT {', '.join(field.name for field in fields(ProposalRow))} FROM proposals WHERE {clause} ORDER BY seq"
    return [replace(ProposalRow(*row), detail=json.loads(row[-1])) for row in rows(db, sql, *values)]


def source_of(store: Store, caller: Caller, memory_id: str | None) -> Memory | None:
    return next(iter(memories_by_prefix(store, caller.with_widest_scope(), memory_id)), None) if memory_id else None


def text_of(memory: Memory) -> str:
    """Return the text that a contradiction's spans point into."""
    if isinstance(memory, NoteRecord):
        return f"{memory.headline}\n{memory.body}"
    return f"{memory.headline}\n{memory.text}" if isinstance(memory, EventRecord) else headline_of(memory)


def can_replace(newer: Memory | None, older: Memory | None) -> bool:
    """Whether `newer` is a note that everyone who sees the note `older` can be served instead."""
    if not (isinstance(newer, NoteRecord) and isinstance(older, NoteRecord)):
        return False
    covers = set(older.projects) <= set(newer.projects) and set(older.platforms) <= set(newer.platforms)
    return newer.reach == "general" or (newer.reach == older.reach and covers)


def _proposals(store: Store, caller: Caller, clause: str, *values: str) -> list[NoteRecord]:
    with store.reading() as db:
        found = [
            (row, source_of(store, caller, row.subject), source_of(store, caller, row.other))
            for row in proposal_rows(db, clause, *values)
        ]
    return [
        _as_note_record(row, subject, other)
        for row, subject, other in found
        if isinstance(subject, NoteRecord | EventRecord)
    ]


def _as_note_record(row: ProposalRow, subject: NoteRecord | EventRecord, other: Memory | None) -> NoteRecord:
    at = to_datetime(row.created_at)
    if isinstance(subject, EventRecord):
        draft = Draft(headline_of(subject), subject.text, "doc", "project", "medium", (subject.project,))
        flags = {"tier": "long", "pinned": False, "done": False, "replaces": None, "revision": 1, "checklist": ()}
        about = {"id": "", "status": "", "author": "", "project": subject.project, "claimed_reach": "project"}
        note = NoteRecord(**asdict(draft), **flags, **about, created_at=at, updated_at=at)  # type: ignore[arg-type]
    elif row.action == "merge" and isinstance(other, NoteRecord) and row.status != "accepted":
        note = replace(subject, **asdict(merge_notes(subject, other)))
    else:
        note = subject
    return replace(
        note,
        id=row.id,
        status=row.status,
        author=CURATOR,
        replaces=None,
        created_at=at,
        updated_at=at,
        proposal=Proposal(row.action, row.subject, row.other, *_reason_and_effect(row, subject, other)),
    )


def _reason_and_effect(row: ProposalRow, subject: Memory, other: Memory | None) -> tuple[str, str]:
    own, cause = _named(subject), _named(other)
    archived = f"Archives {own}. `hardwon note restore` brings it back."
    if row.action == "archive":
        return f"No agent has been served it or fetched it for {counted(row.detail['sessions'], 'session')}.", archived
    if row.action == "merge":
        return f"It says nearly the same as {cause}.", f"Keeps {own} as shown, and lets it supersede {cause}."
    if row.action == "close":
        return f"It seems to be resolved by {cause}.", f"Marks {own} as done."
    reason = f"The model finds that the newer {cause} contradicts it"
    if other is not None:
        old, new = (
            one_line(text_of(m)[slice(*at)], 200) for m, at in zip((subject, other), row.detail["quotes"], strict=True)
        )
        reason += f': "{new}", against "{old}"'
    if isinstance(subject, EventRecord):
        return f"{reason}.", f"Withholds this section from agents, and leaves {subject.path} for you to mend."
    return f"{reason}.", f"Lets {cause} supersede {own}." if can_replace(other, subject) else archived


def _named(memory: Memory | None) -> str:
    if memory is None:
        return "memory that is no longer stored"
    return f"{'note' if isinstance(memory, NoteRecord) else kind_of(memory)} {memory.id[:SHORT_ID]}"


def merge_notes(kept: NoteRecord, other: NoteRecord) -> Draft:
    """Return `kept`, with the labels and evidence of both, and each line of `other` that adds a word."""
    said = f"{kept.headline}\n{kept.body}"

    def adds(line: str) -> bool:
        words = stems(line)
        return bool(words) and (word_overlap(words, said) < 1 or not negated_words(line) <= negated_words(said))

    extra = filter(adds, [other.headline, *other.body.split("\n")])
    labels = {
        name: tuple(dict.fromkeys(getattr(kept, name) + getattr(other, name)))[:MAX_LABELS]
        for name in ("tags", "paths", "triggers", "commands", "evidence")
    }
    labels["evidence"] = tuple(item for item in labels["evidence"] if item not in (kept.id, other.id))
    return replace(draft_of(kept), body="\n".join(filter(None, [kept.body, *extra])), **labels)  # type: ignore[arg-type]
