"""Reads claude-mem's database. Its tables have gained columns, so each is taken by name if it is there.

They were checked against the source of versions 4.0.2 and 13.15.3.
"""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home
from hardwon.engine.base.text import one_line
from hardwon.engine.clients.databases import ClientDatabase, is_database
from hardwon.engine.git.place import Place, main_root, placeholder_place
from hardwon.engine.memories.projects import read_projects
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.sync.sources import ImportJob
from hardwon.engine.transfer.candidates import ForeignMemory, add_candidates, relative_paths, require_person

TAG = "claude-mem"

Row = dict[str, str]

_FILE = "claude-mem.db"
_SUMMARY_PARTS = ("learned", "investigated", "completed", "next_steps", "notes")
# Times before this many milliseconds, in 1973, are taken as seconds.
_EARLIEST_MS = 10**11


@dataclass(frozen=True, slots=True)
class FiledMemory:
    # The name of the repository's folder, which is all that claude-mem knows of a project.
    folder: str
    memory: ForeignMemory


def _observation(row: Row) -> Draft:
    subtitle = "" if row.get("subtitle") == "Manual memory" else row.get("subtitle", "")
    facts = "\n".join(f"- {fact}" for fact in _listed(row.get("facts", "")))
    texts = dict.fromkeys([subtitle, row.get("narrative") or row.get("text", ""), facts])
    kind = row.get("type", "")
    paths = (_listed(row.get(name, "")) for name in ("files_modified", "files_touched", "files_read"))
    return Draft(
        row.get("title", ""),
        "\n\n".join(text for text in texts if text and text != row.get("title")),
        kind="decision" if kind == "decision" else "finding",
        tags=tuple(filter(None, [kind, *_listed(row.get("concepts", ""))])),
        paths=next(filter(None, paths), ()),
    )


def _summary(row: Row) -> Draft:
    sections = [f"{name.replace('_', ' ').capitalize()}: {row[name]}" for name in _SUMMARY_PARTS if row.get(name)]
    paths = _listed(row.get("files_edited", ""))
    return Draft(row.get("request", ""), "\n\n".join(sections), kind="finding", tags=("summary",), paths=paths)


def _overview(row: Row) -> Draft:
    return Draft("", row["content"], kind="finding", tags=("summary",))


# Each table with the columns that tell it from another program's. The last two are version 3's.
_TABLES: dict[str, tuple[str, Callable[[Row], Draft]]] = {
    "observations": ("project type created_at_epoch", _observation),
    "session_summaries": ("project request learned created_at_epoch", _summary),
    "memory_items": ("project_id kind narrative facts created_at_epoch", _observation),
    "memories": ("project session_id text created_at_epoch", _observation),
    "overviews": ("project session_id content created_at_epoch", _overview),
}


def find(path: str, skipped: Counter[str]) -> list[list[FiledMemory]]:
    """All of it is read here, so that damage is met before anything is stored."""
    path = os.path.join(path, _FILE) if os.path.isdir(path) else path
    if not (os.path.isfile(path) and (_is_own_store(path) or is_database(path))):
        return []
    with closing(ClientDatabase(path)) as db:
        columns = {} if _is_own_store(path) else _columns(db)
        tables = [
            table for table, (required, _) in _TABLES.items() if set(required.split()) <= columns.get(table, set())
        ]
        if _is_own_store(path) or {"events", "chains", "worktrees"} <= columns.keys():
            raise HardwonError(f"{path} is a Hardwon store. Run `hardwon project export` with it, and import that.")
        if not tables:
            return []
        has_names = {"id", "name"} <= columns.get("projects", set())
        names = {row["id"]: row["name"] for row in _rows(db, "projects", {"id", "name"})} if has_names else {}
        found = []
        for table in tables:
            for row in _rows(db, table, columns[table]):
                if row.get("type") == "sensitive":
                    skipped["marked sensitive"] += 1
                elif row.get("kind") != "prompt":
                    memory = ForeignMemory(_TABLES[table][1](row), _time(row["created_at_epoch"]))
                    found.append(FiledMemory(_folder_name(row, names), memory))
    return [sorted(found, key=lambda item: item.memory.at or 0)]


def _folder_name(row: Row, names: dict[str, str]) -> str:
    project = row.get("merged_into_project") or row.get("project") or names.get(row.get("project_id", ""), "")
    # A worktree's is `repository/worktree`.
    return project.strip("/").partition("/")[0] or "unknown-project"


def read(job: ImportJob, found: list[list[FiledMemory]]) -> None:
    require_person(job, "claude-mem's database")
    by_folder: dict[str, list[ForeignMemory]] = {}
    for item in (item for database in found for item in database):
        by_folder.setdefault(item.folder, []).append(item.memory)
    filed = []
    for folder, memories in by_folder.items():
        place = job.here or _place_called(job, folder)
        paths = [relative_paths(memory.draft.paths, place, folder) for memory in memories]
        moved = [ForeignMemory(replace(m.draft, paths=p), m.at) for m, p in zip(memories, paths, strict=True)]
        filed.append((place, moved))
    add_candidates(job, filed, TAG)


def _place_called(job: ImportJob, folder: str) -> Place:
    """Return the working directory's place or a known project's, if its folder has this name; else a stand-in."""
    with job.store.reading() as db:
        projects = read_projects(db)
    places = [*filter(None, [job.place]), *(Place(p.root, p.repository, p.remote, p.fingerprints) for p in projects)]
    same = [place for place in places if os.path.basename(main_root(place.root)) == folder]
    named = [project.place for project in projects if project.name == folder]
    if known := same + named:
        return known[0]
    return placeholder_place(one_line(Gate(job.store.home, Place("")).clean_name(folder), 100))


def _columns(db: ClientDatabase) -> dict[str, set[str]]:
    sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND sql NOT LIKE 'CREATE VIRTUAL%'"
    return {table: set(filter(str.isidentifier, db.columns(table))) for (table,) in db.rows(sql)}


def _rows(db: ClientDatabase, table: str, columns: set[str]) -> Iterator[Row]:
    """As bytes, since text that was cut within a character is no longer UTF-8."""
    names, [(encoding,)] = sorted(columns), db.rows("PRAGMA encoding")
    blobs = ", ".join(f'CAST("{name}" AS BLOB)' for name in names)
    for values in db.rows(f"SELECT {blobs} FROM {table}"):
        yield {
            name: (value or b"").decode(encoding, "replace").strip() for name, value in zip(names, values, strict=True)
        }


def _listed(text: str) -> tuple[str, ...]:
    """Read a JSON list, or the one plain value that early versions stored."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = text
    items = value if isinstance(value, list) else [value]
    return tuple(item.strip() for item in items if isinstance(item, str) and item.strip())


def _time(text: str) -> int | None:
    whole = text.partition(".")[0]
    if not (whole.isascii() and whole.isdigit() and len(whole) < 16):
        return None
    return int(whole) * (1000 if int(whole) < _EARLIEST_MS else 1)


def _is_own_store(path: str) -> bool:
    """Opening the store's own file here, and closing it, would drop this process's locks on it."""
    own = Home.locate().store_file
    return os.path.exists(own) and os.path.samefile(own, path)
