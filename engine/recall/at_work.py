"""Gives a note to an agent that has just read or edited one of its paths, or run one of its commands."""

from __future__ import annotations

import json
import posixpath

from hardwon.engine.access.visibility import AgentVisibility
from hardwon.engine.base.calls import Origin
from hardwon.engine.base.events import Event
from hardwon.engine.base.terms import index_phrase, letter_runs, split_run
from hardwon.engine.base.text import SHORT_ID, counted
from hardwon.engine.chains.fingerprints import main_step
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.recall.cues import cues_of, is_about_command, is_about_path
from hardwon.engine.recall.framing import MAX_RECALL, RecallMessage, Section, pack_sections
from hardwon.engine.recall.headlines import note_line
from hardwon.engine.recall.ledger import Listener
from hardwon.engine.shell.reduce import reduce_line
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.recalls import record_note_uses

_MOST_NOTES = 3
_MOST_TERMS = 24
_MOST_JUDGED = 200
# They only list or search a folder, and read no one file of it.
_LISTERS = ("ls", "find", "fd", "tree", "rg", "grep", "git", "du", "echo", "mkdir")
_HOLDERS = "SELECT -rowid FROM words WHERE words MATCH ? AND rowid < 0"


def notes_for_event(db: Database, event: Event, origin: Origin, gate: Gate) -> str | None:
    """Call it under the write lock."""
    visibility = AgentVisibility(db, gate, event.project)
    if event.kind == "edit":
        return give_notes(visibility, origin, notes_about(visibility, [event.path], []), event)
    steps = reduce_line(event.command, "/")[1]
    here = [step for step in steps if step.directory == main_step(steps).directory and step.program not in _LISTERS]
    named = [word for step in here for word in step.words if word[:1] != "-" and {"/", "."} & set(word)]
    paths = [gate.place.relative(posixpath.normpath(posixpath.join(event.path, word))) for word in named]
    commands = [words for step in steps for words in (step.words, *step.filters)]
    return give_notes(visibility, origin, notes_about(visibility, paths, commands), event)


def notes_about(visibility: AgentVisibility, paths: list[str], commands: list[list[str]]) -> dict[str, str]:
    """Return their headlines by id, the project's own and the newest first."""
    paths = [path for path in paths if not posixpath.isabs(path)]
    place = visibility.gate.place
    # A parent's note may name nothing but the submodule's folder.
    folders = [parent.relative(place.root) for parent, _ in visibility.parents if paths]
    texts = (*(" ".join(command[:4]) for command in commands), *paths, *folders)
    runs = [run for text in texts for run in letter_runs(text)]
    words = [word for run in runs for word in ([run] if run.isascii() else split_run(run))]
    terms = list(dict.fromkeys([*words, *(word.rstrip("0123456789") or word for word in words)]))[:_MOST_TERMS]
    if not terms:
        return {}
    sql = (
        f"SELECT id, content, {visibility.root_of_notes()} FROM notes WHERE seq IN ({_HOLDERS}) "
        "AND NOT done AND content ->> 'kind' != 'goal' "
        f"AND {visibility.notes()} ORDER BY reach != 'project', seq DESC LIMIT {_MOST_JUDGED}"
    )
    found = {}
    for note, stored, root in rows(visibility.db, sql, " OR ".join(map(index_phrase, terms))):
        content = json.loads(stored)
        cues = cues_of(content)
        is_at_path = any(is_about_path(cues, place.relative_to(root, path)) for path in paths)
        if is_at_path or any(is_about_command(cues, one) for one in commands):
            found[note] = content["headline"]
    return found


def give_notes(visibility: AgentVisibility, origin: Origin, notes: dict[str, str], event: Event | None) -> str | None:
    """Give those that this agent has not heard since its last compaction. Call it under the write lock."""
    if not notes:
        return None
    listener = Listener(visibility.db, visibility.gate, origin)
    heard = listener.quoted_ids()
    fresh = [note for note in notes if note not in heard][:_MOST_NOTES]
    section = Section("", [note_line(visibility, note, notes[note]) for note in fresh], is_persons=True)
    text, quoted = pack_sections([section], MAX_RECALL)
    if not text:
        return None
    record_note_uses(visibility.db, quoted, "prompt", origin.at)
    subject = "command" if event and event.kind == "command" else "file"
    summary = f"{counted(len(quoted), 'note')} for the {subject}: {', '.join(note[:SHORT_ID] for note in quoted)}"
    return listener.give(visibility.project, RecallMessage("note", summary, text, quoted), event)
