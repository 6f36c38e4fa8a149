"""Carries what was forgotten in a bundle, so that the other machine does not read it from the sources again.

A tombstone tells the bundle's holder whether a commit, doc or session that they already have was forgotten. Lines of
shell history have other ids on each machine, so only a rule keeps one out there.
"""

import os
import time
from collections.abc import Iterator
from typing import Any

from hardwon.engine.base.hashing import digest
from hardwon.engine.forget.rule_file import resolve_pending_rules
from hardwon.engine.git.runner import run_git
from hardwon.engine.memories.projects import Project
from hardwon.engine.privacy.rules import read_rules
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.projects import salt_of
from hardwon.engine.store.store import Store
from hardwon.engine.store.tombstones import OTHER_SALTS, commit_id
from hardwon.engine.transfer.bundle import Record

_IDS_A_LINE = 1000
_GIT_SECONDS = 60
# A tombstone names no project, so all travel but those of projects that were forgotten whole.
_EXPORTED = "tombstones WHERE id NOT IN (SELECT id FROM local_tombstones) AND length(id) = 16"


def committed_rules(store: Store) -> list[dict[str, Any]]:
    resolve_pending_rules(store)
    return [rule for rule in read_rules(store.home) if "pending" not in rule]


def count_tombstones(db: Database) -> int:
    return int(db.execute(f"SELECT count(*) FROM {_EXPORTED}").get)


def tombstone_records(db: Database, project: Project, key: bytes) -> Iterator[Record]:
    for (salt,) in rows(db, OTHER_SALTS, project.seq):
        yield {"type": "salt", "salt": salt}
    ids = sorted(
        {forgotten_id for (forgotten_id,) in rows(db, f"SELECT id FROM {_EXPORTED}")} | _commits(db, project, key)
    )
    for start in range(0, len(ids), _IDS_A_LINE):
        yield {"type": "tombstones", "ids": ids[start : start + _IDS_A_LINE]}


def _commits(db: Database, project: Project, key: bytes) -> set[str]:
    """Return the ids that a fresh clone would give the forgotten commits. Here, an amended one kept its old id."""
    sql = "SELECT hash FROM commits WHERE project = ? AND event IN (SELECT id FROM tombstones)"
    forgotten = {hashed for (hashed,) in rows(db, sql, project.seq)}
    if not (forgotten and os.path.isdir(project.root)):
        return set()
    salt = salt_of(db, project.seq)
    history = run_git(project.root, "rev-list", "--all", deadline=time.monotonic() + _GIT_SECONDS) or ""
    return {commit_id(salt, name) for name in history.split() if digest(name, key=key) in forgotten}
