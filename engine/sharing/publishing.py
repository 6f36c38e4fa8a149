"""Writes a project's note into its repository, for the person to commit."""

import os
from dataclasses import dataclass, replace

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import GOAL
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import PUBLISHED_NOTES_FOLDER
from hardwon.engine.base.settings import load_settings
from hardwon.engine.base.text import SHORT_ID
from hardwon.engine.base.user_files import replace_file
from hardwon.engine.git.runner import run_git
from hardwon.engine.memories.notes import find_note
from hardwon.engine.projects.identity import get_or_create_project
from hardwon.engine.sharing.edits import apply_accepted_edits, id_after_edits, is_in_review
from hardwon.engine.sharing.folder import blob_of, is_linked, read_folder
from hardwon.engine.sharing.local_notes import LocalNote, as_file, require_local_note
from hardwon.engine.sharing.note_file import parse, render
from hardwon.engine.sharing.outgoing import NoteScreener
from hardwon.engine.sharing.screen import without_secrets
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.shared_notes import SharedNote, save_shared_notes, shared_notes_of
from hardwon.engine.store.shared_stores import get_or_create_repository_store, repository_store_of
from hardwon.engine.store.store import Store
from hardwon.engine.sync.github import visibility_of


@dataclass(frozen=True, slots=True)
class PublishedFile:
    # From the repository's root.
    path: str
    text: str
    # What the file holds now, if there is one.
    before: bytes | None
    # What the ledger will say of it.
    entry: SharedNote


@dataclass(frozen=True, slots=True)
class Publication:
    id: str
    # The note's own file, then those of published notes that it supersedes. Any that are up to date are left out.
    pages: tuple[PublishedFile, ...]
    path: str
    # `private`, `public` or `unknown`.
    visibility: str
    is_ignored: bool


def plan_publication(store: Store, caller: Caller, note_id: str) -> Publication:
    caller.require_person("publish a note")
    place = caller.place
    if not place.repository:
        raise HardwonError("This folder is not in a git repository. Run this in the note's project.")
    if is_linked(place.root):
        raise HardwonError(
            f"{PUBLISHED_NOTES_FOLDER} is a symbolic link, which Hardwon does not follow. Make it a folder."
        )
    note_id, files = find_note(store, caller, note_id).id, read_folder(place.root)
    apply_accepted_edits(store)
    with store.reading() as db:
        note_id = id_after_edits(db, note_id)
        project, local = caller.project(store), require_local_note(db, note_id)
        seq = source.seq if (source := repository_store_of(db, project)) else 0
        entry = shared_notes_of(db, note_id).get(seq) or SharedNote(seq, note_id)
        _require_publishable(db, store, local, project, is_published=bool(entry.blob))
        file = as_file(db, local, ())
        file = replace(file, draft=replace(file.draft, reach=""))
        words = local.content.fingerprint(store.home.key, with_reach=False)
        pages = [_page(files, render(file), replace(entry, their_words=words, revision=local.row.revision), local)]
        for (target,) in rows(db, "SELECT target FROM links WHERE source = ? AND type = 'supersedes'", note_id):
            was = shared_notes_of(db, target).get(seq)
            if was and (data := next((data for data in files.values() if blob_of(data) == was.blob), None)):
                old = parse(data, target)
                old = replace(old, draft=without_secrets(old.draft), status="superseded", superseded_by=(note_id,))
                pages.append(_page(files, render(old), was, require_local_note(db, target)))
    changed = tuple(page for page in pages if page.before is None or blob_of(page.before) != page.entry.blob)
    asks_github = changed and load_settings(store.home, place.root)["sources.github"]
    visibility = visibility_of(place.remote) if asks_github else "unknown"
    is_ignored = bool(run_git(place.root, "--no-literal-pathspecs", "check-ignore", "--", pages[0].path))
    return Publication(note_id, changed, pages[0].path, visibility, is_ignored)


def _require_publishable(
    db: Database, store: Store, local: LocalNote, project: int | None, *, is_published: bool
) -> None:
    note, lead = local.row, f"Note {local.row.id[:SHORT_ID]}"
    if local.content.draft.kind == GOAL:
        raise HardwonError(f"{lead} is a goal, and goals stay on this machine. Publish a decision instead.")
    if note.status != "active" and not (is_published and note.accepted_at and note.status != "rejected"):
        raise HardwonError(f"{lead} is {note.status}. Only a note that is accepted and active can be published.")
    if local.content.reach.recorded != "project":
        reach = local.content.reach.recorded
        raise HardwonError(f"{lead} has {reach} reach, which a repository cannot grant. `hardwon share` can carry it.")
    if project not in local.content.projects:
        raise HardwonError(f"{lead} belongs to another project. Run this in that project.")
    if is_in_review(db, note.id):
        raise HardwonError(f"{lead} has another edit that waits for you. Decide it with `hardwon review` first.")
    if reasons := NoteScreener(db, store.home).reasons(local, as_file(db, local, ()).draft):
        raise HardwonError(
            f"{lead} is held: {'; '.join(reasons)}. Fix it with `hardwon note edit {note.id[:SHORT_ID]}`."
        )


def _page(files: dict[str, bytes], text: str, entry: SharedNote, local: LocalNote) -> PublishedFile:
    path = next(
        (path for path, data in files.items() if blob_of(data) == entry.blob),
        f"{PUBLISHED_NOTES_FOLDER}/{entry.note}.md",
    )
    before, blob = files.get(path), blob_of(text.encode())
    earlier = f"{entry.earlier_blobs} {entry.blob[:12]}".strip()
    if before is not None and blob_of(before) != blob and blob_of(before)[:12] not in earlier:
        raise HardwonError(f"{path} has changes that would be lost. Run `hardwon sync`, and review them first.")
    state = {"status": local.row.status, "their_status": local.row.status, "done": local.done, "their_done": local.done}
    state |= {"pinned": local.row.pinned, "their_pinned": local.row.pinned}
    return PublishedFile(path, text, before, replace(entry, blob=blob, earlier_blobs=earlier, **state))  # type: ignore[arg-type]


def publish(store: Store, caller: Caller, plan: Publication) -> None:
    """Write the files exactly as they were shown."""
    caller.require_person("publish a note")
    root = caller.place.root
    files = read_folder(root)
    if is_linked(root) or any(files.get(page.path) != page.before for page in plan.pages):
        raise HardwonError(
            f"{PUBLISHED_NOTES_FOLDER} changed after the preview, so nothing was written. Publish the note again."
        )
    with store.writing() as db:
        project = get_or_create_project(db, caller.admit_place(store))[0]
        source = get_or_create_repository_store(db, project)
        for page in plan.pages:
            _write(os.path.join(root, page.path), page.text)
        save_shared_notes(db, [replace(page.entry, store=source.seq) for page in plan.pages])
        audit(db, caller.actor, "publish", project, [page.entry.note for page in plan.pages])


def _write(path: str, text: str) -> None:
    try:
        replace_file(path, text.encode())
    except OSError as error:
        raise HardwonError(f"Cannot write {path} ({error.strerror}). Check its folder's permissions.") from error
