"""What Review shows: a candidate, and its evidence."""

from collections.abc import Iterator
from datetime import datetime

from hardwon.console.glyphs import event_word, label, style_of
from hardwon.console.render.blocks import Block, Divider, Document, Output, Prose, fact_lines, status_line
from hardwon.console.render.diff import Diff
from hardwon.console.render.notes import (
    body_blocks,
    change_block,
    headline_block,
    metadata_fields,
    note_text,
    reach_fact,
    reach_words,
    use_facts,
)
from hardwon.console.render.text import age, inline, short_id
from hardwon.engine.api.candidates import Candidate
from hardwon.engine.api.records import ChainRecord, EventRecord, Memory, NoteRecord, Proposal, headline_of, kind_of
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.text import counted

_ERRORS_SHOWN = 2
_QUESTIONS = {"merge": "Merge?", "close": "Done?", "retire": "Outdated?", "archive": "Archive?"}
_PROPOSAL_GONE = "This no longer waits: it was decided, or its sources changed. Any decision key goes on to the next."
_CANDIDATE_GONE = "This one was decided or removed elsewhere. Any decision key goes on to the next."


def candidate_document(
    candidate: Candidate, title: str, reach: Draft | None, now: datetime, *, is_gone: bool
) -> Document:
    """`reach` is what the person has chosen in place of the recorded one."""
    note = candidate.note
    if note.proposal:
        return _proposal_document(note, note.proposal, title, now, is_gone=is_gone)
    where = f" in {note.project}" if note.project else ""
    role = f", correcting note {short_id(note.replaces)}" if note.replaces else ""
    labels = metadata_fields(note)
    # A small terminal shows only the top, so what the decision rests on comes first.
    effect = {"Kind": note.kind + role, "Shared": candidate.origin, "Reach": reach_fact(note)}
    about = {"Author": f"the {note.author}{where}, {age(note.created_at, now)} ago"}
    blocks = [
        *([Prose(_CANDIDATE_GONE, "warning", "! ", "warning")] if is_gone else []),
        headline_block(note),
        *fact_lines(effect),
        *([Prose(f"{reach_words(reach)}, once you accept it", "accent", "Becomes  ")] if reach else []),
        *fact_lines({"Heard": labels.pop("Heard")}),
        *body_blocks(note),
        *([Prose()] if note.body else []),
        *fact_lines(about | labels),
        *([Divider("Similar notes")] if candidate.similar else []),
        *(
            Prose(other.headline, "", label(other.status).ljust(13), style_of(other.status))
            for other in candidate.similar
        ),
    ]
    return Document(f"{note.id}/{note.revision}", title, tuple(blocks), note_text(note))


def _proposal_document(note: NoteRecord, proposal: Proposal, title: str, now: datetime, *, is_gone: bool) -> Document:
    about = {
        "Why": proposal.reason,
        "Accept": proposal.effect,
        "Author": f"the {note.author}, {age(note.created_at, now)} ago",
        "Reach": reach_words(note),
    }
    blocks = [
        *([Prose(_PROPOSAL_GONE, "warning", "! ", "warning")] if is_gone else []),
        Prose(note.headline, "strong", f"{_QUESTIONS[proposal.action]} ", "accent"),
        *fact_lines(about | (use_facts(note) if proposal.action == "archive" else {})),
        *fact_lines(metadata_fields(note)),
        *body_blocks(note),
    ]
    return Document(f"{note.id}/{note.revision}", title, tuple(blocks), note_text(note))


def evidence_document(candidate: Candidate) -> Document:
    note, blocks = candidate.note, list[Block]()
    if note.proposal:
        for memory in candidate.evidence:
            body = body_blocks(memory)[1:] if isinstance(memory, NoteRecord) else []
            blocks += [*_evidence_blocks(memory), *body, Prose()]
        return Document(note.id, "What it rests on", tuple(blocks[:-1]))
    if candidate.target is not None:
        state = "" if candidate.target.status == "active" else f", now {candidate.target.status}"
        title = f"Replaces note {short_id(candidate.target.id)}{state}"
        blocks += [change_block(title, _text_to_compare(candidate.target), _text_to_compare(note)), Prose()]
    for memory in candidate.evidence:
        blocks += [*_evidence_blocks(memory), Prose()]
    if gone := len(note.evidence) - len(candidate.evidence):
        blocks += [Prose(f"No longer stored: {counted(gone, 'piece')} of its evidence.", "warning"), Prose()]
    if not note.evidence:
        blocks += [Prose("It links to no evidence.", "muted"), Prose()]
    return Document(note.id, "Correction and evidence" if candidate.target else "Evidence", tuple(blocks[:-1]))


def _text_to_compare(note: NoteRecord) -> str:
    labels = (f"{name.lower()}: {value}" for name, value in metadata_fields(note).items() if value)
    about = "; ".join([f"{note.kind}, {note.confidence} confidence", f"reach: {reach_words(note)}", *labels])
    return "\n".join(filter(None, (note.headline, note.body, about))) + "\n"


def _evidence_blocks(memory: Memory) -> Iterator[Block]:
    name = f"  {kind_of(memory)} {short_id(memory.id)}"
    if isinstance(memory, EventRecord | ChainRecord) and memory.rejected:
        name += ", rejected"
    if isinstance(memory, ChainRecord):
        yield status_line(memory.status, inline(memory.command), "strong", name)
        yield from (Prose(inline(error)[:200], "bad") for error in memory.errors[:_ERRORS_SHOWN])
        after = "; it passed after:" if memory.fix else ""
        yield Prose(f"{counted(memory.failures, 'failure')}; {memory.standing}{after}", "muted")
        if memory.fix:
            yield from (Prose(command, "strong", "$ ") for command in memory.fix.commands)
            yield from (Diff(change, brief=True) for change in memory.fix.files)
    elif isinstance(memory, EventRecord):
        word = event_word(memory)
        what = memory.change.path if memory.change else memory.command or headline_of(memory)
        yield status_line(word, what, "strong", name)
        yield from (Prose(inline(error)[:200], "bad") for error in memory.errors[:_ERRORS_SHOWN])
        if memory.change:
            yield Diff(memory.change, brief=True)
        elif memory.excerpt and not memory.errors:
            yield Output(memory.excerpt)
        elif memory.text:
            yield Prose(memory.text.strip())
    elif isinstance(memory, NoteRecord):
        yield status_line(memory.status, memory.headline, "strong", name)
    else:
        yield status_line("told", memory.summary, "strong", name)
