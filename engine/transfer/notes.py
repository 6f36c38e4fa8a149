"""A note as a bundle holds it, with its versions, links, work and use: read from the store, gated, and written."""

import json
from collections.abc import Iterable
from typing import Any

from hardwon.engine.base.drafts import GOAL, Draft, check
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.json_text import to_json
from hardwon.engine.notes.table import add_link, fingerprint, note_row, set_fields
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.privacy.note_gate import admit_note
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.events import is_buried
from hardwon.engine.store.word_index import index_note
from hardwon.engine.transfer.bundle import Record
from hardwon.engine.transfer.shapes import CONTENT, NOTE, USE, VERSION, WORK

_WORDS = ("headline", "body", "tags", "paths", "triggers")
_OTHER_PROJECT = (
    "SELECT salt, coalesce((SELECT max(remote) FROM worktrees WHERE project = projects.seq), '') "
    "FROM projects WHERE seq = ?"
)


def read_note(db: Database, seq: int, project: int) -> Record:
    [note] = _select(db, NOTE, "notes WHERE seq = ?", seq)
    versions = _select(db, VERSION, "note_versions WHERE note = ? ORDER BY revision", seq)
    for version in versions:
        content = json.loads(version["content"])
        version["content"] = {name: content[name] for name in CONTENT}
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
        "work": _select(db, WORK, "work WHERE goal = ? ORDER BY seq", seq),
        "uses": _select(db, USE, "note_uses WHERE note = ?", seq),
    }


def _select(db: Database, names: Iterable[str], source: str, seq: int) -> list[Record]:
    return [dict(zip(names, row, strict=True)) for row in rows(db, f"SELECT {', '.join(names)} FROM {source}", seq)]


def admit(gate: Gate, note: Record) -> Record | None:
    """Return the note without the versions and work that the gate refuses, or None if it refuses its present words."""
    drafts = [_admitted(gate, version["content"], note["platforms"]) for version in note["versions"]]
    if not drafts or drafts[-1] is None:
        return None
    versions = [
        version | {"content": version["content"] | _words_of(draft)}
        for version, draft in zip(note["versions"], drafts, strict=True)
        if draft is not None
    ]
    titles = [_admitted(gate, {"headline": work["title"]}, []) for work in note["work"]]
    work = [item | {"title": draft.headline} for item, draft in zip(note["work"], titles, strict=True) if draft]
    return note | {"versions": versions, "work": work, "platforms": list(drafts[-1].platforms)}


def _words_of(draft: Draft) -> dict[str, str | list[str]]:
    return {name: value if isinstance(value := getattr(draft, name), str) else list(value) for name in _WORDS}


def _admitted(gate: Gate, content: dict[str, Any], platforms: list[str]) -> Draft | None:
    words = {name: value for name, value in content.items() if name in _WORDS}
    try:
        # The kind is checked with the record's shape. A lesson's evidence is among its links, and not here.
        draft = admit_note(gate, Draft(**words, platforms=tuple(platforms), kind=GOAL, confidence="high"))
        check(draft)
    except HardwonError:
        return None
    return draft


def write_note(db: Database, note: Record, project: int, key: bytes) -> str:
    """Store a gated note, and return `added`, `updated`, `same` or `differs`.

    A note that is here already changes only where the bundle's has gone on from its present version.
    """
    stored, prints = note_row(db, note["id"]), {v["revision"]: _print(v, key) for v in note["versions"]}
    if stored is None:
        db.execute(
            "INSERT INTO notes (id, project, author, status, revision, created_at, pinned, done, reach, content) "
            "VALUES (?, ?, '', '', 0, 0, 0, 0, '', '{}')",
            (note["id"], project if note["written_here"] else None),
        )
        _write_state(db, db.last_insert_rowid(), note, project, key)
        return "added"
    own = dict(rows(db, "SELECT revision, print FROM note_versions WHERE note = ?", stored.seq))
    shared = min(stored.revision, max(prints))
    if own.get(shared) != prints.get(shared):
        return "differs"
    if stored.revision < max(prints):
        _write_state(db, stored.seq, note, project, key)
        return "updated"
    # It may have come in the bundle of another project that it reaches, before this one was here.
    if None in note["projects"] and stored.revision == max(prints):
        db.execute("INSERT OR IGNORE INTO note_scopes VALUES (?, ?)", (stored.seq, project))
    return "same"


def _write_state(db: Database, seq: int, note: Record, project: int, key: bytes) -> None:
    latest = note["versions"][-1]
    content, fields = latest["content"], {name: note[name] for name in NOTE}
    set_fields(db, note["id"], **fields, revision=latest["revision"], reach=content["reach"], content=to_json(content))
    db.executemany(
        "INSERT OR IGNORE INTO note_versions (note, revision, at, author, print, content) VALUES (?, ?, ?, ?, ?, ?)",
        [(seq, v["revision"], v["at"], v["author"], _print(v, key), to_json(v["content"])) for v in note["versions"]],
    )
    projects = [project if other is None else same_project(db, other) for other in note["projects"]]
    scopes = {"project": projects, "platform": note["platforms"], "general": []}[content["reach"]]
    db.execute("DELETE FROM note_scopes WHERE note = ?", (seq,))
    db.executemany("INSERT OR IGNORE INTO note_scopes VALUES (?, ?)", [(seq, scope) for scope in scopes if scope])
    db.execute("DELETE FROM links WHERE source = ? AND type = 'evidence'", (note["id"],))
    for kind, target in note["links"]:
        add_link(db, note["id"], kind, target)
    work = [item for item in note["work"] if not is_buried(db, item["id"])]
    for table, owner, names, items in (("work", "goal", WORK, work), ("note_uses", "note", USE, note["uses"])):
        sql = f"INSERT OR IGNORE INTO {table} ({owner}, {', '.join(names)}) VALUES (?{', ?' * len(names)})"
        db.executemany(sql, [(seq, *(item[name] for name in names)) for item in items])
    index_note(db, seq, content)


def same_project(db: Database, named: Record) -> int | None:
    """Return the project here that another machine's is, by where it was first stored or by its remote."""
    found: int | None = db.execute(
        "SELECT coalesce((SELECT seq FROM projects WHERE salt = ? AND length(salt) = 16), "
        "(SELECT project FROM worktrees WHERE remote = ? AND remote != '' ORDER BY seq DESC))",
        (named["salt"], named["remote"].encode(errors="replace").decode()),
    ).get
    return found


def _print(version: Record, key: bytes) -> str:
    return fingerprint(version["content"]["headline"], version["content"]["body"], key)
