"""A snapshot of the working tree: the commit, and keyed fingerprints of what differs from it. It holds no text."""

from __future__ import annotations

import json
from typing import Any

from hardwon.engine.base.text import to_json
from hardwon.engine.store.database import Database
from hardwon.engine.store.withheld_lines import FINGERPRINT_LENGTH

_BRANCHES_KEPT = 4


class DirtyFile:
    def __init__(self, stat: str, content: str, is_tracked: bool, diff: str | None = None) -> None:
        # Fingerprints of its size and times, and of all of its text.
        self.stat = stat
        self.content = content
        self.is_tracked = is_tracked
        # Its diff against the commit, with an id in place of each line; None where that was not taken.
        self.diff = diff

    def uncommitted_ids(self) -> set[str]:
        """Return the ids of its lines that the commit's version of it lacks."""
        lines = (self.diff or "").split("\n")
        committed = {line[1:] for line in lines if line[:1] in (" ", "-")}
        return {line[1:] for line in lines if line[:1] == "+"} - committed


class Snapshot:
    def __init__(self, at: int, epoch: str, head: str) -> None:
        self.at = at
        # Equal for two snapshots if every change between them is an event.
        self.epoch = epoch
        self.head = head
        # The worktree's `listed_to`. Where it differs, capture was off between two snapshots.
        self.listed_to = 0
        # The rest are fingerprints: of the branch, of each dirty file's path, of the names of the files that took a
        # check's output, and of the state of all the dirty files that may not even be named.
        self.branch = ""
        self.files: dict[str, DirtyFile] = {}
        self.logs: list[str] = []
        self.denied_files = ""

    def uncommitted_fingerprints(self) -> set[str]:
        return {line_id[:FINGERPRINT_LENGTH] for file in self.files.values() for line_id in file.uncommitted_ids()}

    def to_fields(self) -> dict[str, Any]:
        return {
            "at": self.at,
            "epoch": self.epoch,
            "head": self.head,
            "listed_to": self.listed_to,
            "branch": self.branch,
            "files": {path: [file.stat, file.content, file.is_tracked, file.diff] for path, file in self.files.items()},
            "logs": self.logs,
            "barred": self.denied_files,
        }

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Snapshot:
        snapshot = cls(fields["at"], fields["epoch"], fields["head"])
        snapshot.listed_to, snapshot.branch = fields["listed_to"], fields["branch"]
        snapshot.files = {path: DirtyFile(*file) for path, file in fields["files"].items()}
        snapshot.logs, snapshot.denied_files = fields["logs"], fields["barred"]
        return snapshot


def load_snapshot(db: Database, worktree: int, branch: str = "") -> Snapshot | None:
    """Return the latest of the branch with this fingerprint, or else the worktree's latest."""
    sql = "SELECT snapshot FROM trees WHERE worktree = ? ORDER BY branch = ? DESC, rowid DESC LIMIT 1"
    stored = db.execute(sql, (worktree, branch)).get
    return Snapshot.from_fields(json.loads(stored)) if stored else None


def save_snapshot(db: Database, worktree: int, snapshot: Snapshot) -> None:
    """Each branch keeps its latest, so that a visit to another is not taken for a change to this one."""
    db.execute(
        "INSERT OR REPLACE INTO trees VALUES (?, ?, ?)", (worktree, snapshot.branch, to_json(snapshot.to_fields()))
    )
    recent = "SELECT rowid FROM trees WHERE worktree = ?1 ORDER BY rowid DESC LIMIT ?2"
    db.execute(f"DELETE FROM trees WHERE worktree = ?1 AND rowid NOT IN ({recent})", (worktree, _BRANCHES_KEPT))
