"""Has the chat model judge whether a newer note or commit contradicts an older note or doc."""

from collections.abc import Iterator
from datetime import datetime

from hardwon.engine.base.drafts import GOAL
from hardwon.engine.base.terms import query_terms
from hardwon.engine.curator.chat_model import (
    ChatModel,
    NonsenseError,
    UnusableAnswerError,
    clipped,
    find_quote,
    object_schema,
    string_schema,
)
from hardwon.engine.curator.proposer import Proposer
from hardwon.engine.curator.summaries import SUMMARY_TAG
from hardwon.engine.memories.events import events_by_seq
from hardwon.engine.memories.lookup import kind_of
from hardwon.engine.memories.notes import list_notes, notes_by_seq
from hardwon.engine.memories.proposals import can_replace, text_of
from hardwon.engine.memories.records import EventRecord, NoteRecord, to_datetime
from hardwon.engine.search.keyword import match_rows
from hardwon.engine.store.database import rows

SCHEMA = object_schema(older_quote=string_schema(300), newer_quote=string_schema(300), contradicts={"type": "boolean"})
_NEWEST_NOTES, _NEWEST_COMMITS = 50, 20
# How much of the newer headline an older memory must hold to be on its subject, and how many such are judged.
_RELATED, _MOST_RELATED = 0.25, 2

Statement = NoteRecord | EventRecord


def propose_retirements(proposer: Proposer, model: ChatModel) -> None:
    """Judge each pair once; an edit to either makes a new pair. Raises `ModelError`."""
    for older, newer in _pairs(proposer):
        mark = proposer.mark("pair", *(f"{memory.id}/{proposer.version(memory)}" for memory in (older, newer)))
        if proposer.position(mark) or proposer.is_involved(older) or proposer.was_decided("retire", older, newer):
            continue
        if model.is_spent:
            return
        old, new = (clipped(text_of(memory), max(model.max_bytes - 60, 0) // 2) for memory in (older, newer))
        material = f"OLDER ({kind_of(older)}):\n{old}\n\nNEWER ({kind_of(newer)}):\n{new}"
        try:
            answer = model.ask("contradiction", material, SCHEMA, mark)
            if answer["contradicts"]:
                quotes = [find_quote(answer["older_quote"], old), find_quote(answer["newer_quote"], new)]
                if old[slice(*quotes[0])].casefold() == new[slice(*quotes[1])].casefold():
                    raise UnusableAnswerError("unsupported answer")
                proposer.propose("retire", older, newer, quotes=quotes)
        except NonsenseError:
            continue
        except UnusableAnswerError as error:
            proposer.report.skipped[str(error)] += 1
        proposer.advance(mark)


def _pairs(proposer: Proposer) -> Iterator[tuple[Statement, Statement]]:
    store, agent = proposer.store, proposer.agent
    notes = sorted(filter(_is_claim, list_notes(store, agent)), key=_time, reverse=True)[:_NEWEST_NOTES]
    with store.reading() as db:
        sql = f"SELECT seq FROM events WHERE project = ? AND kind = 'commit' ORDER BY at DESC LIMIT {_NEWEST_COMMITS}"
        commits = events_by_seq(store, agent, [seq for (seq,) in rows(db, sql, proposer.project)])
    statements: list[Statement] = [*notes, *sorted(commits.values(), key=_time, reverse=True)]
    for newer in statements:
        yield from ((older, newer) for older in _related(proposer, newer))


def _related(proposer: Proposer, newer: Statement) -> list[Statement]:
    store, agent, terms = proposer.store, proposer.agent, query_terms(newer.headline)
    with store.reading() as db:
        notes = match_rows(db, terms, "notes", agent.visible_notes(store))[:20]
        docs = match_rows(db, terms, "events", f"events.kind = 'doc' AND {agent.visible_events(store)}")[:20]
        found = notes_by_seq(store, agent, [m.seq for m in notes]), events_by_seq(store, agent, [m.seq for m in docs])
    scored: list[tuple[float, Statement]] = [(match.coverage, found[0][match.seq]) for match in notes]
    scored += [(match.coverage, found[1][match.seq]) for match in docs]
    ranked = [memory for coverage, memory in sorted(scored, key=lambda pair: -pair[0]) if coverage >= _RELATED]
    return [memory for memory in ranked if _time(memory) < _time(newer) and _may_differ(memory, newer)][:_MOST_RELATED]


def _may_differ(older: Statement, newer: Statement) -> bool:
    """One project's exception does not retire a note that other projects rely on."""
    if isinstance(older, EventRecord):
        return True
    is_local = older.reach == "project" and len(older.projects) == 1
    return _is_claim(older) and (is_local or can_replace(newer, older))


def _is_claim(note: NoteRecord) -> bool:
    return note.kind not in ("todo", GOAL) and SUMMARY_TAG not in note.tags


def _time(memory: Statement) -> datetime:
    return memory.created_at if isinstance(memory, NoteRecord) else memory.at or to_datetime(0)
