"""Reads what each commit changed, file by file."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import IO

from hardwon.engine.base.events import ChangeDetail, Event
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.tally import Progress
from hardwon.engine.diffs.hunks import count
from hardwon.engine.git.changes import FILE_SEPARATOR, read_file_diff
from hardwon.engine.git.generated_files import (
    LOCK_FILES,
    PROSE,
    generated_files,
    has_generated_name,
    opens_as_generated,
    private_files,
)
from hardwon.engine.git.plumbing import GitError, output, records, stream
from hardwon.engine.store.sources import mark_patches_read
from hardwon.engine.sync.writer import HistoryWriter

MAX_FILES = 100
_MAX_GAPS = 50
_LACKING = "not in this clone"
# Longer lines than this, on average, are minified.
_MAX_MEAN_LINE = 300
_FORM = (
    *("-r", "-p", "-U2", "--root", "--always", "-M", "-l200", "--no-ext-diff", "--no-textconv"),
    *("--ignore-submodules", "--format=diff --git %H"),
)


@dataclass(slots=True)
class Commit:
    hash: str
    # The id of its event.
    event: str
    at: int
    subject: str
    # The patches that are stored for its old self.
    replaced: Collection[str] = ()


def patch_id(commit_event: str, path: str) -> str:
    return digest(commit_event, path)


def read_patches(writer: HistoryWriter, head: str, commits: list[Commit], progress: Progress) -> None:
    """Read in the order given. Each batch notes its commits as done, so a run that is stopped loses little."""
    if not commits:
        return
    root = writer.place.root
    try:
        reader = _Reader(writer, head, commits, progress)
        try:
            reader.read(list(reader.waiting))
        except GitError:
            _read_around_gaps(writer, head, reader)
    except GitError:
        if not output(root, "config", "--get-regexp", r"^remote\..*\.promisor$", may_miss=True):
            raise
        writer.tally.skipped[_LACKING] += 1
    writer.flush()


def _read_around_gaps(writer: HistoryWriter, head: str, reader: "_Reader") -> None:
    """git stops at the first file that a clone lacks, so find them all, and ask again without them."""
    root = writer.place.root
    listed = output(root, "rev-list", "--objects", "--quiet", "--missing=print", head, "--")
    missing = {line[1:] for line in listed.split() if line.startswith("?")}
    gaps: dict[str, list[str]] = {}
    form = ("--stdin", "-r", "-z", "--root", "--raw", "--no-renames")
    with stream(root, "diff-tree", *form, given=list(reader.waiting)) as printed:
        fields, name = (record.decode("utf-8", "replace") for record in records(printed, b"\0")), ""
        for field in fields:
            if not field.startswith(":"):
                name = field
            elif (path := next(fields)) and not missing.isdisjoint(field.split()):
                gaps.setdefault(name, []).append(path)
    reader.read([name for name in reader.waiting if name not in gaps])
    # Each of these costs a process, and a clone without blobs has them in nearly every commit.
    for name, paths in list(gaps.items())[:_MAX_GAPS]:
        if len(paths) <= MAX_FILES:
            reader.read([name], without=paths)
    writer.tally.skipped[_LACKING] += sum(map(len, gaps.values()))


def _by_commit(printed: IO[bytes]) -> Iterator[tuple[str, Iterator[bytes]]]:
    name = b""

    def owner(record: bytes) -> bytes:
        nonlocal name
        if not record.startswith((b"a/", b'"a/')):
            name = record.removeprefix(FILE_SEPARATOR[1:]).strip()
        return name

    return ((key.decode(), diffs) for key, diffs in groupby(records(printed, FILE_SEPARATOR), owner) if key)


class _Reader:
    def __init__(self, writer: HistoryWriter, head: str, commits: list[Commit], progress: Progress) -> None:
        self.waiting = {commit.hash: commit for commit in commits}
        self._writer = writer
        self._progress = progress
        self._total = len(commits)
        self._generated = generated_files(writer.place.root, head)
        self._private = private_files(writer.place.root, head)
        self._has_generated_name = lru_cache(20_000)(has_generated_name)

    def read(self, names: list[str], without: Collection[str] = ()) -> None:
        paths = [*LOCK_FILES, *(f":(exclude,literal){path}" for path in without)]
        last = None
        with stream(self._writer.place.root, "diff-tree", "--stdin", *_FORM, "--", *paths, given=names) as printed:
            for name, diffs in _by_commit(printed):
                # Until the next one starts, or git ends well, a commit's diffs may have been cut short.
                if last:
                    self._finish(*last)
                last = self.waiting[name], self._put_all(self.waiting[name], diffs)
        if last:
            self._finish(*last)

    def _put_all(self, commit: Commit, diffs: Iterator[bytes]) -> set[str]:
        """Return the ids of the patches that it now has."""
        kept: set[str] = set()
        for record in diffs:
            if (changed := read_file_diff(record)) is None:
                continue
            path, diff = changed.path, changed.diff
            if reason := self._skip_reason(path, diff) or ("too many files" if len(kept) >= MAX_FILES else None):
                self._writer.tally.skipped[reason] += 1
                continue
            event = Event(patch_id(commit.event, path), "patch", commit.at)
            event.commit_hash, event.headline, event.path = commit.hash, commit.subject, path
            event.body = "" if path in self._private else diff
            event.detail, event.author = ChangeDetail(*count(diff)), "person"
            if self._writer.put(event):
                kept.add(event.id)
        return kept

    def _finish(self, commit: Commit, kept: set[str]) -> None:
        writer = self._writer
        writer.drop(patch for patch in commit.replaced if patch not in kept)
        writer.defer(mark_patches_read, writer.project, writer.keyed_hash(commit.hash))
        writer.flush_if_full()
        del self.waiting[commit.hash]
        self._progress(self._total - len(self.waiting), self._total)

    def _skip_reason(self, path: str, diff: str) -> str | None:
        if opens_as_generated(diff):
            self._generated.add(path)
        is_minified = len(diff) > 1000 + _MAX_MEAN_LINE * diff.count("\n") and not path.endswith(PROSE)
        if is_minified or path in self._generated or self._has_generated_name(path):
            return "generated or vendored"
        return self._writer.skip_reason(path)
