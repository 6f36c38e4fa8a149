"""Finds changes made outside the edit tools, by comparing snapshots of the working tree.

A snapshot is the commit, and for each dirty file a fingerprint and a gated, bounded diff against
that commit. Each worktree keeps only its latest; what changed since the one before becomes edits.
"""

from __future__ import annotations

import os

from hardwon.engine.diffs.hunks import invert, is_cut, substance
from hardwon.engine.history.shells import SHELLS
from hardwon.engine.privacy.spans import has_span
from hardwon.engine.projects.git import run_git
from hardwon.engine.projects.place import read_file
from hardwon.engine.quick import digest, loads
from hardwon.engine.sharing.paths import is_published_note
from hardwon.engine.shell.reduce import reduce_line
from hardwon.engine.shell.roles import CHECKS
from hardwon.engine.sources.edits import describe_edit
from hardwon.engine.store.events import now, select_events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.engine.privacy.gate import Gate
    from hardwon.engine.sources.entries import Entry
    from hardwon.engine.store.events import Event
    from hardwon.engine.store.store import Store

_MAX_DIRTY = 2_000
_MAX_DIFFED = 100
_MAX_FILE_DIFF = 48_000
_MAX_SNAPSHOT = 400_000
# More changed files than this is a checkout or a generator's run, which no one would call a fix.
_MAX_CHANGED = 60
_PATCH = ("-p", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules")
# What running tests leaves behind in a repository that does not ignore it.
_LITTER_FOLDERS = frozenset(
    "__pycache__ node_modules .venv venv .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .cache "
    ".gradle .next .turbo .claude htmlcov coverage target test-results .nyc_output playwright-report CMakeFiles".split()
)
_LITTER_ENDINGS = (
    *(".pyc", ".log", ".out", ".tmp", ".swp", ".o", ".class", ".tsbuildinfo", ".coverage", "~"),
    *(".eslintcache", "coverage.xml", "junit.xml", "lcov.info"),
)
_REPORT_FLAGS = ("--junitxml", "--junit-xml", "--junitfile", "--html", "--outputFile", "-coverprofile")
_MAX_LOGS = 50


def compare_tree(
    store: Store, entry: Entry, gate: Gate, deadline: float, *, continued: bool, spooled: dict[str, Any] | None = None
) -> None:
    """Give `entry` a snapshot and, if a chain is `continued` here, the edits that no tool reported.

    `spooled` is a snapshot that the store has yet to take.
    """
    event = entry.event
    with store.reading() as db:
        stored = db.execute("SELECT snapshot FROM trees WHERE worktree = ?", (event.worktree,)).get
    earlier = spooled or (loads(stored) if stored else None)
    is_typed = event.client in SHELLS
    if is_typed and earlier and event.at < earlier["at"] <= now():
        return  # A later run has looked already.
    # A file that once took a run's output changes with every run, and mends nothing.
    logs = list(dict.fromkeys([*(earlier or {}).get("logs", ()), *_logs_of(event.command)]))[-_MAX_LOGS:]
    tree = _Tree(gate, store.home.key, deadline, logs)
    # No prompt waits for its hook, so the person's next command may be changing files already.
    snapshot = tree.snapshot(earlier, event.at if is_typed else None)
    if snapshot is None:
        return
    snapshot.update(at=event.at, branch=event.branch, epoch=event.id, logs=logs)
    changes = tree.changes(earlier, snapshot) if earlier and continued else None
    if earlier and changes is not None:
        snapshot["epoch"] = earlier["epoch"]
        _report(store, entry, gate, changes, earlier["at"])
    entry.snapshot = snapshot
    event.detail["head"] = snapshot["head"]
    if not tree.has_moved_on:
        event.detail["tree"] = snapshot["epoch"]


def _logs_of(command: str) -> list[str]:
    """Return the names of the files that a line's checks wrote their output or reports to."""
    names: list[str] = []
    if any(mark in command for mark in (">", "tee", *_REPORT_FLAGS)):
        for step in reduce_line(command, "/")[1]:
            words = [part for word in step.words for part in word.split("=", 1)]
            names += [words[at + 1] for at, word in enumerate(words[:-1]) if word in _REPORT_FLAGS]
            # Any other program's output may be a generated source.
            names += step.logs if step.role in CHECKS else []
    return [os.path.basename(name) for name in names]


def _report(store: Store, entry: Entry, gate: Gate, changes: dict[str, str], since: int) -> None:
    event = entry.event
    with store.reading() as db:
        edits = select_events(db, "worktree = ? AND changes AND at > ? ORDER BY at, seq", event.worktree, since)
    reported: dict[str, list[Event]] = {}
    for edit in edits:
        if edit.kind == "edit":
            reported.setdefault(edit.path, []).append(edit)
    for path in sorted(changes.keys() | reported.keys()):
        known = _sum([edit.body for edit in reported.get(path, [])])
        diff = changes.get(path)
        if diff is None:
            # git shows no change: the file is ignored, or something took the edit back.
            if not _is_undone(gate, reported[path][-1], known):
                continue
        elif path in reported and (not diff or substance(diff) == substance(known)):
            continue
        found = event.sibling(digest(entry.place.root, path, str(since), diff or ""), "edit")
        describe_edit(found, path, invert(known) if diff is None else diff, store.home.key)
        found.detail.update({"outside": True} if diff is None else {"outside": True, "since": since})
        found.detail.update({"by": "person"} if event.client in SHELLS else {})
        if gate.admit(found):
            entry.found.append(found)


def _sum(diffs: list[str]) -> str:
    if len(diffs) < 2:
        return "".join(diffs)
    from hardwon.engine.diffs.net import NetChange

    return NetChange(diffs).diff()


def _is_undone(gate: Gate, last: Event, diff: str) -> bool:
    from hardwon.engine.chains.checking import presence, written_since

    return written_since(gate, last.path, last.at) and set(presence(gate, last.path, diff)) == {False}


class _Tree:
    def __init__(self, gate: Gate, key: bytes, deadline: float, logs: list[str]) -> None:
        self.logs = logs
        self.gate = gate
        self.root = gate.place.root
        self.key = key
        self.deadline = deadline
        self.has_moved_on = False

    def snapshot(self, earlier: dict[str, Any] | None, as_of: int | None) -> dict[str, Any] | None:
        """Return None where git cannot say in time. A file's diff is None where it is not kept.

        A file that was written after `as_of` is taken to have been as it was last seen.
        """
        flags = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "-uall", "--no-renames")
        status = self._git("status", *flags, "--ignore-submodules")
        if status is None:
            return None
        head, tracked = self._parse_status(status)
        if len(tracked) > _MAX_DIRTY:
            return None
        known = earlier["files"] if earlier and earlier["head"] == head else {}
        files: dict[str, list[str | None]] = {}
        wanted: dict[str, str] = {}
        for number, path in enumerate(sorted(tracked, key=lambda path: not tracked[path])):
            text = self._text(path) if number < _MAX_DIFFED else None
            if text is None and number < _MAX_DIFFED and not tracked[path]:
                continue  # An untracked binary is a build's product.
            files[path] = [self._fingerprint(path, text), None]
            if path in known and known[path][0] == files[path][0]:
                files[path] = known[path]
            elif text is not None and not has_span(text):
                wanted[path] = text
        if not self._add_diffs(files, wanted, tracked, head):
            return None
        for path in files.keys() | known.keys():
            if as_of and as_of < self._written_at(path) <= now():
                self.has_moved_on = True
                files.pop(path, None)
                files.update({path: known[path]} if path in known else {})
        return {"head": head, "files": files}

    def changes(self, earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, str] | None:
        """Return each changed file's diff, empty where unknown; or None if the two cannot be compared."""
        committed: dict[str, str | None] = {}
        if earlier["head"] != later["head"]:
            # Before the first commit there is only the empty tree, whose name depends on the hash in use.
            base = earlier["head"] or (self._git("hash-object", "-t", "tree", "--stdin") or "").strip()
            patch = self._git("diff-tree", "-r", *_PATCH, base, later["head"])
            if patch is None or (earlier["branch"] != later["branch"] and patch.count("\ndiff --git ") > 10):
                return None
            for path, diff in _split_patch(patch).items():
                if self._is_watched(path):
                    committed[path] = None if has_span(self._text(path) or "") else self._gated(path, diff)
        changes = {}
        for path in earlier["files"].keys() | later["files"].keys() | committed.keys():
            if os.path.basename(path) in self.logs:
                continue
            was, latest = earlier["files"].get(path), later["files"].get(path)
            if was and was[0] == (latest[0] if latest else self._fingerprint(path, self._text(path))):
                continue
            parts = [was[1] and invert(was[1]) if was else "", committed.get(path, ""), latest[1] if latest else ""]
            diff = "" if None in parts else _sum([part for part in parts if part])
            if diff or was or None in parts:
                changes[path] = diff
            if len(changes) > _MAX_CHANGED:
                return None
        return changes

    def _parse_status(self, status: str) -> tuple[str, dict[str, bool]]:
        """Return the commit, and for each dirty file whether git tracks it."""
        head, tracked = "", {}
        for record in status.split("\0"):
            if record.startswith("# branch.oid "):
                head = record[13:].replace("(initial)", "")
            elif record.startswith(("1 ", "u ")):
                tracked[record.split(" ", 8 if record[0] == "1" else 10)[-1]] = bool(head)
            elif record.startswith("? ") and not _is_litter(record[2:]):
                tracked[record[2:]] = False
        return head, {path: known for path, known in tracked.items() if self._is_watched(path)}

    def _is_watched(self, path: str) -> bool:
        # A snapshot names its files, so it leaves out any whose very name may not be stored.
        is_storable = not self.gate.bars(path) and self.gate.clean(path, code=True) == path
        # Shared notes are read as notes, which wait for review.
        return is_storable and os.path.basename(path) not in self.logs and not is_published_note(path)

    def _add_diffs(
        self, files: dict[str, list[str | None]], texts: dict[str, str], tracked: dict[str, bool], head: str
    ) -> bool:
        asked = [path for path in texts if tracked[path]]
        patch = self._git("diff-index", *_PATCH, head, "--", *asked) if asked else ""
        if patch is None:
            return False
        diffs = _split_patch(patch)
        room = _MAX_SNAPSHOT - sum(len(diff or "") for _, diff in files.values())
        for path, text in texts.items():
            if room > 0 and (tracked[path] or len(text) < _MAX_FILE_DIFF):
                from hardwon.engine.diffs.make import make_diff

                files[path][1] = self._gated(path, diffs.get(path, "") if tracked[path] else make_diff("", text))
                room -= len(files[path][1] or "")
        return True

    def _gated(self, path: str, diff: str) -> str | None:
        gated = self.gate.clean_diff(path, diff, _MAX_FILE_DIFF)
        return gated if gated and not is_cut(gated) else None

    def _text(self, path: str) -> str | None:
        return read_file(os.path.join(self.root, path))

    def _written_at(self, path: str) -> int:
        try:
            return os.lstat(os.path.join(self.root, path)).st_mtime_ns // 1_000_000
        except OSError:
            return 0

    def _fingerprint(self, path: str, text: str | None) -> str:
        if text:
            return digest(text, key=self.key)
        try:
            found = os.lstat(os.path.join(self.root, path))
        except OSError:
            return "deleted"
        return f"{found.st_size} {found.st_mtime_ns}" if found.st_size else "empty"

    def _git(self, *arguments: str) -> str | None:
        return run_git(self.root, *arguments, deadline=self.deadline)


def _is_litter(path: str) -> bool:
    return path.endswith((*_LITTER_ENDINGS, "/")) or not _LITTER_FOLDERS.isdisjoint(path.split("/")[:-1])


def _split_patch(patch: str) -> dict[str, str]:
    """Return the hunks by file. Without renames, a header is "a/PATH b/PATH" with one path twice."""
    diffs = {}
    for section in ("\n" + patch).split("\ndiff --git ")[1:]:
        header, _, rest = section.partition("\n")
        start = rest.find("\n@@ -")
        path = header[2 : len(header) // 2]
        if header.startswith('"'):
            # git quotes a name that has a quote, a backslash or a tab in it.
            path = path[1:-1].encode().decode("unicode_escape").encode("latin-1").decode("utf-8", "replace")
        diffs[path] = rest[start + 1 :].removesuffix("\n") + "\n" if start >= 0 else ""
    return diffs
