"""Stores what another tool remembered as candidates, through the write gate."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from hardwon.engine.base.clock import now
from hardwon.engine.base.drafts import (
    MAX_BODY,
    MAX_HEADLINE,
    MAX_LABEL,
    MAX_LABELS,
    Draft,
    Reach,
    check_draft,
    split_headline,
)
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.text import counted, one_line
from hardwon.engine.git.place import Place
from hardwon.engine.privacy.gate import MAX_SCANNED, Gate
from hardwon.engine.privacy.note_gate import admit_note
from hardwon.engine.projects.identity import find_worktree, get_or_create_project
from hardwon.engine.store.admitted import AdmittedDraft
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import Database
from hardwon.engine.store.notes import insert_note, note_fingerprint, save_next_version
from hardwon.engine.store.tombstones import has_tombstone
from hardwon.engine.sync.sections import parts
from hardwon.engine.sync.sources import ImportJob

AUTHOR = "import"

_BATCH = 100
# A note keeps its earlier versions, so one that was edited or rejected since is still known.
_IS_KNOWN = (
    "SELECT 1 FROM note_versions JOIN notes ON seq = note WHERE print = ?1 AND "
    "(project = ?2 OR reach != 'project' OR EXISTS (SELECT 1 FROM note_scopes WHERE note = seq AND scope = ?2))"
)


@dataclass(frozen=True, slots=True)
class ForeignMemory:
    """One memory as its tool had it: of any size, and not yet gated. With no headline, its text opens with one."""

    draft: Draft
    at: int | None


def require_person(job: ImportJob, what: str) -> None:
    if job.by_agent:
        raise HardwonError(f"Only the person may import {what}. Ask them to run this in their own terminal.")


def add_candidates(job: ImportJob, filed: Sequence[tuple[Place, Sequence[ForeignMemory]]], tag: str) -> None:
    """Give each place's project its memories, each with `tag`."""
    store, done, total = job.store, 0, sum(len(memories) for _, memories in filed)
    added: Counter[int] = Counter()
    for place, memories in filed:
        gate = Gate(store.home, place)
        for start in range(0, len(memories), _BATCH):
            batch = memories[start : start + _BATCH]
            drafts = [(draft, memory.at) for memory in batch for draft in _admitted(job, gate, memory.draft, tag)]
            with store.writing() as db:
                if gate.is_outdated:
                    gate = Gate(store.home, place)
                    drafts = [(again, at) for draft, at in drafts for again in _admitted(job, gate, draft, tag)]
                project = get_or_create_project(db, gate.admit_place())[0] if drafts else find_worktree(db, place)[0]
                ids = [note for draft, at in drafts if (note := _add(job, db, project, draft, at))]
                if ids:
                    audit(db, "person", "import", project, ids)
                    added[project] += len(ids)
            done += len(batch)
            if job.progress:
                job.progress(done, total)
    if added:
        _say_what_waits(job, added, tag)


def _admitted(job: ImportJob, gate: Gate, draft: Draft, tag: str) -> list[AdmittedDraft]:
    """Return the notes that a memory makes. It is gated whole and then cut to size, so that no cut splits a secret."""
    if len(draft.body) + len(draft.headline) > MAX_SCANNED:
        job.tally.skipped["too long"] += 1
        return []
    try:
        whole = admit_note(gate, replace(draft, tags=(tag, *draft.tags), confidence="medium", reach="project"))
    except HardwonError:
        job.tally.skipped["policy"] += 1
        return []
    headline, body = whole.headline, whole.body
    if not headline or len(headline) > MAX_HEADLINE:
        headline, body = split_headline(f"{headline}\n\n{body}".strip())
    if not headline.strip("[]") or headline + body == "[private]":
        job.tally.skipped["empty"] += 1
        return []
    labels: dict[str, Any] = {
        name: tuple(label for label in getattr(whole, name) if len(label) <= MAX_LABEL)[:MAX_LABELS]
        for name in ("tags", "paths", "triggers")
    }
    whole = replace(whole, headline=headline, body=body, **labels)
    pieces = [whole]
    if len(body) > MAX_BODY:
        bodies, short = list(parts(body, MAX_BODY - 200)), one_line(headline, MAX_HEADLINE - 12)
        pieces = [replace(whole, headline=f"{short} ({n}/{len(bodies)})", body=b) for n, b in enumerate(bodies, 1)]
    return [note for piece in pieces if (note := _whole(job, piece))]


def _whole(job: ImportJob, draft: AdmittedDraft) -> AdmittedDraft | None:
    """A lesson that lacks its sections is a finding."""
    for kind in (draft.kind, "finding"):
        try:
            check_draft(replace(draft, kind=kind))
        except HardwonError:
            continue
        return replace(draft, kind=kind)
    job.tally.skipped["too long"] += 1
    return None


def _add(job: ImportJob, db: Database, project: int, draft: AdmittedDraft, at: int | None) -> str | None:
    key = job.store.home.key
    words = note_fingerprint(draft.headline, draft.body, key)
    # An id that derives from the words lets a tombstone keep a forgotten note out.
    note_id = digest(AUTHOR, str(project), words)
    sql = f"SELECT EXISTS ({_IS_KNOWN} UNION SELECT 1 FROM notes WHERE id = ?3)"
    is_known = db.execute(sql, (words, project, note_id)).get
    if is_known or has_tombstone(db, note_id):
        job.tally.skipped["already stored" if is_known else "forgotten"] += 1
        return None
    at = at if at and 0 < at < now() else now()
    note = insert_note(db, note_id, project, AUTHOR, at)
    save_next_version(db, note, draft, Reach("project", "project", (project,)), AUTHOR, key, at)
    job.tally.added["note"] += 1
    return note_id


def _say_what_waits(job: ImportJob, added: Counter[int], tag: str) -> None:
    with job.store.reading() as db:
        names = dict(db.execute("SELECT seq, name FROM projects"))
        own = find_worktree(db, job.place)[0] if job.place else None
    shares = ", ".join(f"{count:,} in {names[project]}" for project, count in added.most_common(5))
    shares += f", and more in {counted(len(added) - 5, 'other project')}" if len(added) > 5 else ""
    scope = "" if set(added) == {own} else " --all-projects"
    job.tally.remarks += [
        f"Waiting for review: {shares}.",
        f"`hardwon review accept --all --tag {tag}{scope}` accepts them all.",
    ]


def relative_paths(paths: Sequence[str], place: Place, folder: str) -> tuple[str, ...]:
    """Return paths from the root. They may come from a machine where the project lay elsewhere, in a `folder`."""
    found = []
    for path in paths:
        path = place.relative(os.path.normpath(path)).replace("\\", "/")
        if path.startswith(("/", "~")) or path[1:3] == ":/":
            path = path.partition(f"/{folder}/")[2]
        found += [path] if path.strip(" .") else []
    return tuple(dict.fromkeys(found))
