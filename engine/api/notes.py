"""Writing, changing and linking notes."""

from collections.abc import Iterable
from dataclasses import asdict

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.base.drafts import Draft
from hardwon.engine.diffs.hunks import count
from hardwon.engine.diffs.make import make_diff
from hardwon.engine.memories.chains import chain_history
from hardwon.engine.memories.lookup import find_memory
from hardwon.engine.memories.notes import draft_of, find_note, list_notes, notes_by_prefix
from hardwon.engine.memories.records import FileChange, NoteRecord
from hardwon.engine.notes.form import from_form, to_form
from hardwon.engine.notes.lessons import draft_lesson
from hardwon.engine.notes.manage import LINK_TYPES, change_notes, link_notes
from hardwon.engine.notes.write import AddedNote, add_note, edit_note
from hardwon.engine.recall.cues import NO_CUE, describe_cues

__all__ = [
    "LINK_TYPES",
    "NO_CUE",
    "AddedNote",
    "Notes",
    "diff_texts",
    "draft_lesson",
    "draft_of",
    "from_form",
    "to_form",
    "when_draft_heard",
    "when_heard",
]


class Notes(Subject):
    add = bound(add_note)
    edit = bound(edit_note)
    change = bound(change_notes)
    find = bound(find_note)
    newest = bound(list_notes)

    def with_ids(self, note_ids: Iterable[str]) -> list[NoteRecord]:
        """Return those of the notes that are still there."""
        with self._store.reading():
            return [note for note_id in note_ids for note in notes_by_prefix(self._store, self._caller, note_id)]

    def link(self, source_ids: Iterable[str], kind: str, target_id: str, *, remove: bool = False) -> None:
        """Link all of the notes to one memory, or none of them."""
        with self._store.writing():
            for source_id in source_ids:
                link_notes(self._store, self._caller, source_id, kind, target_id, remove=remove)

    def lesson_from_chain(self, chain_id: str) -> Draft:
        chain = find_memory(self._store, self._caller, chain_id)
        return draft_lesson(chain_history(self._store, self._caller, chain.id))

    def require_own_projects(self, names: Iterable[str]) -> None:
        """Refuse an agent that names any project but its own."""
        for name in names:
            self._caller.require_own(self._store, name)


def diff_texts(title: str, before: str, after: str) -> FileChange:
    """Compare two versions of a note's words."""
    diff = make_diff(before, after)
    return FileChange(title, diff, *count(diff))


def when_heard(note: NoteRecord, edited: Draft | None = None) -> str:
    """Return the end of "Agents hear it …": for a note as it is, or as it would be once edited."""
    return when_draft_heard(edited or draft_of(note), is_pinned=note.pinned, is_done=note.done)


def when_draft_heard(draft: Draft, *, is_pinned: bool = False, is_done: bool = False) -> str:
    is_in_brief = is_pinned or (draft.kind == "todo" and not is_done)
    return "in each session's brief" if is_in_brief else describe_cues(asdict(draft))
