"""A note as a bundle holds it, with its versions, links, work and use: read from the store, gated, and written."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from hardwon.engine.base.drafts import GOAL, Draft, Reach
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.privacy.note_gate import admit_whole_note
from hardwon.engine.store.admitted import AdmittedDraft, AdmittedText, admitted_headline
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.links import add_link
from hardwon.engine.store.notes import (
    NoteRow,
    add_imported_use,
    add_project_scope,
    add_version,
    insert_note,
    note_fingerprint,
    note_row,
    set_current_version,
    update_note,
)
from hardwon.engine.store.tombstones import has_tombstone
from hardwon.engine.store.work import insert_work
from hardwon.engine.transfer.bundle import Record

_WORDS = ("headline", "body", "tags", "paths", "triggers", "commands")
_CONTENT_FIELDS = ("kind", "reach", "claimed_reach", "confidence", *_WORDS)
_NOTE_COLUMNS = (
    "id author status created_at shown_at accepted_at short_since pinned done replaces replaces_revision".split()
)
_VERSION_COLUMNS = ("revision", "at", "author", "content")
_WORK_COLUMNS = ("id", "kind", "milestone", "title", "author", "done_at")
_USE_COLUMNS = ("how", "times", "last_at")
_OTHER_PROJECT = (
    "SELECT salt, coalesce((SELECT max(remote) FROM worktrees WHERE project = projects.seq), '') "
    "FROM projects WHERE seq = ?"
)


def read_note(db: Database, seq: int, project: int) -> Record:
    [note] = _select(db, _NOTE_COLUMNS, "notes WHERE seq = ?", seq)
    versions = _select(db, _VERSION_COLUMNS, "note_versions WHERE note = ? ORDER BY revision", seq)
    for version in versions:
        # A note with no commands is stored without that field, and adding it is no masking.
        content = {"commands": []} | json.loads(version["content"])
        version["content"] = {name: content[name] for name in _CONTENT_FIELDS if name in content}
    scopes = [scope for (scope,) in rows(db, "SELECT scope FROM note_scopes WHERE note = ?", seq)]
    others = [
        row
        for scope in scopes
        if isinstance(scope, int) and scope != project
        for row in rows(db, _OTHER_PROJECT, scope)
    ]
    return {
        "type": "note",
        **note,
        "written_here": db.execute("SELECT project FROM notes WHERE seq = ?", (seq,)).get == project,
        "projects": [None] * (project in scopes) + [{"salt": s, "remote": r} for s, r in others],
        "platforms": [scope for scope in scopes if isinstance(scope, str)],
        "versions": versions,
        "links": [list(link) for link in rows(db, "SELECT type, target FROM links WHERE source = ?", note["id"])],
        "work": _select(db, _WORK_COLUMNS, "work WHERE goal = ? ORDER BY seq", seq),
        "uses": _select(db, _USE_COLUMNS, "note_uses WHERE note = ?", seq),
    }


def _select(db: Database, names: Iterable[str], source: str, seq: int) -> list[Record]:
    return [dict(zip(names, row, strict=True)) for row in rows(db, f"SELECT {', '.join(names)} FROM {source}", seq)]


@dataclass(frozen=True, slots=True)
class AdmittedNote:
    """A note's record, without the versions and the work that the gate refused."""

    record: Record
    # The words of each of the record's versions, and the title of each piece of its work.
    drafts: list[AdmittedDraft]
    titles: list[AdmittedText]


def admit_record(gate: Gate, note: Record) -> AdmittedNote | None:
    """Return None if the gate refuses the note's present words."""
    gated = [(version, _admitted(gate, version["content"], note["platforms"])) for version in note["versions"]]
    if not gated or gated[-1][1] is None:
        return None
    versions = [(version, draft) for version, draft in gated if draft]
    gated_work = ((item, _admitted(gate, {"headline": item["title"]}, [])) for item in note["work"])
    work = [(item, admitted_headline(draft)) for item, draft in gated_work if draft]
    record = note | {
        "versions": [version | {"content": version["content"] | _words_of(draft)} for version, draft in versions],
        "work": [item | {"title": title} for item, title in work],
        "platforms": list(versions[-1][1].platforms),
    }
    return AdmittedNote(record, [draft for _, draft in versions], [title for _, title in work])


def _words_of(draft: Draft) -> dict[str, str | list[str]]:
    return {name: value if isinstance(value := getattr(draft, name), str) else list(value) for name in _WORDS}


def _admitted(gate: Gate, content: dict[str, Any], platforms: list[str]) -> AdmittedDraft | None:
    words = {name: value for name, value in content.items() if name in _WORDS}
    try:
        # The kind is checked with the record's shape. A lesson's evidence is among its links, and not here.
        return admit_whole_note([gate], Draft(**words, platforms=tuple(platforms), kind=GOAL, confidence="high"))
    except HardwonError:
        return None


def write_note(db: Database, admitted: AdmittedNote, project: int, key: bytes) -> str:
    """Store a gated note, and return `added`, `updated`, `same` or `differs`.

    A note that is here already changes only where the bundle's has gone on from its present version.
    """
    note = admitted.record
    stored, prints = note_row(db, note["id"]), {v["revision"]: _fingerprint(v, key) for v in note["versions"]}
    if stored is None:
        stored = insert_note(db, note["id"], project if note["written_here"] else None, "", 0)
        _write_state(db, stored, admitted, project, key)
        return "added"
    own = dict(rows(db, "SELECT revision, print FROM note_versions WHERE note = ?", stored.seq))
    shared = min(stored.revision, max(prints))
    if own.get(shared) != prints.get(shared):
        return "differs"
    if stored.revision < max(prints):
        _write_state(db, stored, admitted, project, key)
        return "updated"
    # It may have come in the bundle of another project that it reaches, before this one was here.
    if None in note["projects"] and stored.revision == max(prints):
        add_project_scope(db, stored, project)
    return "same"


def _write_state(db: Database, row: NoteRow, admitted: AdmittedNote, project: int, key: bytes) -> None:
    note = admitted.record
    update_note(db, row.id, **{name: note[name] for name in _NOTE_COLUMNS if name != "id"})
    projects = [project if other is None else same_project(db, other) for other in note["projects"]]
    scopes = {"project": projects, "platform": note["platforms"], "general": []}
    for version, words in zip(note["versions"], admitted.drafts, strict=True):
        content = version["content"]
        draft = replace(words, kind=content["kind"], confidence=content["confidence"])
        reach = Reach(content["claimed_reach"], content["reach"], tuple(filter(None, scopes[content["reach"]])))
        add_version(db, row, version["revision"], draft, reach, version["author"], key, version["at"])
        if version is note["versions"][-1]:
            set_current_version(db, row, version["revision"], draft, reach)
    for kind, target in note["links"]:
        add_link(db, row.id, kind, target)
    for item, title in zip(note["work"], admitted.titles, strict=True):
        if not has_tombstone(db, item["id"]):
            insert_work(db, item["id"], row.id, item["kind"], item["milestone"], title, item["author"], item["done_at"])
    for use in note["uses"]:
        add_imported_use(db, row, use["how"], use["times"], use["last_at"])


def same_project(db: Database, named: Record) -> int | None:
    """Return the project here that another machine's is, by where it was first stored or by its remote."""
    found: int | None = db.execute(
        "SELECT coalesce((SELECT seq FROM projects WHERE salt = ? AND length(salt) = 16), "
        "(SELECT project FROM worktrees WHERE remote = ? AND remote != '' ORDER BY seq DESC))",
        (named["salt"], named["remote"].encode(errors="replace").decode()),
    ).get
    return found


def _fingerprint(version: Record, key: bytes) -> str:
    return note_fingerprint(version["content"]["headline"], version["content"]["body"], key)
