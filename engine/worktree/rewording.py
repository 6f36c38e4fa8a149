"""Follows a withheld line through changes that no call reported, since its new wording repeats the old."""

from __future__ import annotations

import os

from hardwon.engine.base.events import now
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.store.withheld_lines import UNREAD
from hardwon.engine.worktree.kept_text import committed_fingerprints


def follow_rewording(gate: Gate, path: str, lines: list[str], stored_lines: list[str]) -> None:
    """If a withheld line is gone from a file's `lines`, list whatever unobserved lines may have taken its place."""
    withheld = gate.withheld
    listed = withheld.in_file(path)
    present = {withheld.fingerprint(line): line for line in lines} if listed else {}
    if not (missing := listed - present.keys()):
        return
    explained = listed | committed_fingerprints(gate, path) | set(map(withheld.fingerprint, stored_lines))
    unexplained = [line for fingerprint, line in present.items() if fingerprint not in explained]
    withheld.add(path, unexplained, now())
    # What went into the stash will come back.
    has_stash = gate.place.repository and os.path.exists(os.path.join(gate.place.repository, "logs", "refs", "stash"))
    withheld.leave_file(path, [withheld.fingerprint(UNREAD)] if has_stash else missing)
