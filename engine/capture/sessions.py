"""Follows a live session: its start, prompts, compactions and end."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.calls import (
    Compaction,
    Delegation,
    FileRead,
    Origin,
    Prompt,
    SessionEnd,
    SessionSignal,
    SessionStart,
)
from hardwon.engine.base.errors import StoreBusyError, StoreError
from hardwon.engine.base.scripts import has_non_ascii_words
from hardwon.engine.base.terms import is_unspaced_script, query_terms
from hardwon.engine.capture.entries import EntryBuilder
from hardwon.engine.capture.job_starter import start_background_sync, start_session_job
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.privacy.rules import FORGOTTEN
from hardwon.engine.projects.identity import find_worktree, get_or_create_project
from hardwon.engine.recall.advice import advise_search
from hardwon.engine.recall.at_work import give_notes, notes_about
from hardwon.engine.recall.brief import compose_brief, compose_reminder
from hardwon.engine.recall.framing import RecallMessage
from hardwon.engine.recall.ledger import Listener, has_held, release_held
from hardwon.engine.recall.open_work import list_open_work
from hardwon.engine.recall.prompt import asks_what_is_open, format_matches, match_notes, typed_part
from hardwon.engine.recall.references import find_reference, pasted_errors
from hardwon.engine.recipes.evidence import learn_recent
from hardwon.engine.store.events import record_session
from hardwon.engine.store.recalls import record_note_uses
from hardwon.engine.store.store import Store

if TYPE_CHECKING:
    from hardwon.engine.recall.meaning import Meaning

# The sync at each session's start indexes the rest.
_MOST_INDEXED = 1_000


def answer_signal(
    store: Store, builder: EntryBuilder, signal: SessionSignal, meaning: Meaning | None, *, starts_jobs: bool
) -> str | None:
    """Return what the agent should be told, if anything."""
    origin = signal.origin
    place = builder.place(origin.directory, origin.launch)
    if isinstance(signal, SessionEnd):
        if starts_jobs:
            start_session_job(store.home, place, signal)
        return None
    gate = builder.gate(place)
    origin.session, origin.agent = gate.clean_id(origin.session), gate.clean_id(origin.agent)
    if gate.is_place_denied or FORGOTTEN in origin.session + origin.agent:
        return None
    if isinstance(signal, Compaction):
        with store.writing() as db:
            Listener(db, gate, origin).record_compaction(is_answered=origin.reads_reply)
        return None
    if gate.was_paused(origin.at, origin.at):
        return None
    texts: list[str] = []
    try:
        # Without a session's id, nothing could be told only once.
        if origin.session and isinstance(signal, SessionStart):
            texts = _start(store, gate, origin)
        elif origin.session and origin.reads_reply and isinstance(signal, Prompt):
            texts = _prompt(store, gate, signal, meaning)
            texts += _earlier_session(store, gate, signal, meaning)
        elif origin.session and origin.reads_reply and isinstance(signal, FileRead):
            texts = _file_read(store, gate, signal)
        elif origin.session and origin.reads_reply and isinstance(signal, Delegation):
            texts = _delegation(store, gate, origin)
    except StoreError:
        pass  # What the ledger cannot take is not told. It stays owed, for the next prompt.
    if starts_jobs and isinstance(signal, SessionStart):
        start_background_sync(store.home, place)
    return "\n".join(texts) or None


def _start(store: Store, gate: Gate, origin: Origin) -> list[str]:
    """A client also reports a start when a session is resumed, and after a compaction."""
    with store.writing() as db:
        visibility, listener = (
            AgentVisibility(db, gate, get_or_create_project(db, gate.admit_place())[0]),
            Listener(db, gate, origin),
        )
        record_session(db, visibility.project, listener.session, origin.at)
        listener.mark_brief_due()
        return (
            _brief(visibility, listener, compacted=listener.since > 0)
            if origin.reads_reply and listener.needs_brief
            else []
        )


def _prompt(store: Store, gate: Gate, prompt: Prompt, meaning: Meaning | None) -> list[str]:
    origin, words = prompt.origin, prompt.text
    is_asking = asks_what_is_open(words)
    if has_non_ascii_words(words):
        # After an upgrade, a note in such words must not wait for a sync to be heard.
        from hardwon.engine.store.word_index import reindex_some_old_rows

        with suppress(StoreBusyError):
            reindex_some_old_rows(store, notes_only=True)
    # Most prompts are told nothing, and so never wait for the write lock.
    with store.reading() as db:
        listener = Listener(db, gate, origin)
        matches = match_notes(
            AgentVisibility(db, gate, find_worktree(db, gate.place)[0]), words, listener.quoted_ids(), meaning
        )
        # A session whose start was missed may be half over, and a mere "ok" is no time to brief it.
        is_known = listener.briefed_at is not None or listener.since > 0
        is_due = listener.needs_brief and (is_known or _is_request(words[:200]) or bool(matches))
        if not (is_due or is_asking or matches or has_held(db, origin.session)):
            return []
    with store.writing() as db:
        visibility, listener = (
            AgentVisibility(db, gate, get_or_create_project(db, gate.admit_place())[0]),
            Listener(db, gate, origin),
        )
        record_session(db, visibility.project, listener.session, origin.at)
        texts = _brief(visibility, listener, compacted=False) if is_due and listener.needs_brief else []
        texts += release_held(visibility, origin.session)
        if is_asking:
            texts += _send(visibility, listener, list_open_work(visibility))
        # Meanwhile the brief may have quoted one, or a forget erased it.
        heard, sql = (
            listener.quoted_ids(),
            "SELECT content ->> 'headline' FROM notes WHERE id = ? AND status = 'active'",
        )
        fresh = [m for m in matches if m.note not in heard and db.execute(sql, (m.note,)).get == m.headline]
        return texts + _send(visibility, listener, format_matches(visibility, fresh))


def _is_request(opening: str) -> bool:
    """Whether it has a few words. Without spaces, each of them is a few pairs of characters."""
    return len(opening.split()) > 2 or sum(map(is_unspaced_script, query_terms(opening))) > 4


def _earlier_session(store: Store, gate: Gate, prompt: Prompt, meaning: Meaning | None) -> list[str]:
    typed = typed_part(prompt.text)
    reference, errors = find_reference(typed), pasted_errors(typed)
    if not (reference or errors):
        return []
    # Few prompts get this far, and the others must not pay for these.
    from hardwon.engine.recall.earlier_session import find_earlier_session, format_earlier_session
    from hardwon.engine.store.word_index import index_some_events

    index_some_events(store, _MOST_INDEXED)
    with store.reading() as db:
        visibility = AgentVisibility(db, gate, find_worktree(db, gate.place)[0])
        earlier = find_earlier_session(visibility, prompt.origin.session, reference, errors, meaning)
    if earlier is None:
        return []
    with store.writing() as db:
        visibility, listener = AgentVisibility(db, gate, visibility.project), Listener(db, gate, prompt.origin)
        return _send(visibility, listener, format_earlier_session(visibility, listener, earlier))


def _file_read(store: Store, gate: Gate, read: FileRead) -> list[str]:
    paths = [gate.place.relative(os.path.realpath(os.path.join(read.origin.directory, read.file)))]
    # Most files have no note, and so never wait for the write lock.
    with store.reading() as db:
        if not notes_about(AgentVisibility(db, gate, find_worktree(db, gate.place)[0]), paths, []):
            return []
    with store.writing() as db:
        visibility = AgentVisibility(db, gate, get_or_create_project(db, gate.admit_place())[0])
        return list(filter(None, [give_notes(visibility, read.origin, notes_about(visibility, paths, []), None)]))


def _delegation(store: Store, gate: Gate, origin: Origin) -> list[str]:
    with store.writing() as db:
        visibility = AgentVisibility(db, gate, get_or_create_project(db, gate.admit_place())[0])
        return _send(visibility, Listener(db, gate, origin), advise_search(visibility, origin))


def _brief(visibility: AgentVisibility, listener: Listener, *, compacted: bool) -> list[str]:
    listener.record_brief(compacted=compacted)
    origin = listener.origin
    learn_recent(visibility.db, visibility.gate.home.key, origin.at)
    branch = visibility.gate.place.branch if origin.branch is None else origin.branch
    reminder = compose_reminder(visibility, origin.session) if listener.since else None
    return _send(visibility, listener, reminder or compose_brief(visibility, origin.session, origin.at, branch))


def _send(visibility: AgentVisibility, listener: Listener, message: RecallMessage | None) -> list[str]:
    if message is None:
        return []
    record_note_uses(
        visibility.db, message.quoted, "brief" if message.reason == "brief" else "prompt", listener.origin.at
    )
    return [listener.give(visibility.project, message)]
