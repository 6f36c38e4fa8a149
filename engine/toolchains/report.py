"""One tool's report: the lines that a reader reads, and the errors and results that it finds in them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from hardwon.engine.base.hashing import digest
from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.model import Error, TestCounts
from hardwon.engine.toolchains.normalising import (
    as_one_word,
    slashed,
    without_own_names,
    without_root,
    without_volatile,
)
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.streams import Stream

ERROR_LIMIT = 20
NAME_LIMIT = 200
# For lists that hold every test, where a failure may come after thousands of passes.
RESULT_LIMIT = 10_000
_FILE_LIMIT = 5
_TEXT_LIMIT = 240
# Bounds the work on an output that repeats one error without end.
_MATCH_LIMIT = 2000

_FOREIGN = ("site-packages/", "dist-packages/", "node_modules/", "/lib/python", "/pkg/mod/", "/.cargo/")
_MISSING_MODULE = pattern(
    r"(?i)no module named|cannot find (?:module|package|crate)|can't find crate|unable to import"
    r"|library stub|could not be resolved|no such file|file not found|unlinked crate|undeclared crate"
    r"|^package \S+ does not exist"
)
_patterns: dict[str, re.Pattern[str]] = {}


def _compiled(source: str) -> re.Pattern[str]:
    if source not in _patterns:
        _patterns[source] = pattern(source)
    return _patterns[source]


def qualified(group: str, name: str) -> str:
    """Join a test's name to the file or package that holds it, where that is known."""
    return f"{group}::{name}" if group else name


class FailedTest:
    """How a failing test is named. A parser changes what its runner spells otherwise."""

    def __init__(self, name: str, group: str = "", *, bare_name: str = "") -> None:
        # As the runner prints it, with its suites.
        self.label = name
        self.bare_name = bare_name or name.rpartition(" > ")[2]
        self.group = group
        # As a pass of the test, and of all that its file or package holds, would be named.
        self.subjects: tuple[str, ...] = (qualified(group, name), group) if group else (name,)
        # What tells it from every other test, and as much of that as the runner's summary shows.
        self.key = self.summary_key = qualified(group, name)


class Report:
    """What a reader reads from and adds its findings to. Lines are counted within one task's stream."""

    def __init__(self, reader: Reader, stream: Stream, text: str, root: str, directory: str, run_failed: bool) -> None:
        self.reader = reader
        self.stream = stream
        self.lines = stream.lines
        # The lines, each after a line break, which a pattern finds much faster than it does `^`.
        self.text = text
        # The worktree's root as the lines spell it, and as the file system does.
        self.root = as_one_word(root.replace(os.sep, "/"))
        self.root_on_disk = root
        self.directory = directory
        # A real exit status has failed the run.
        self.run_failed = run_failed
        self.errors: dict[str, Error] = {}
        # Each error with the lines that state it. One error on two lines of a file is two to the tool,
        # and a report that the tool prints twice is one.
        self.occurrences: set[tuple[str, ...]] = set()
        # How many errors the tool says there are.
        self.errors_announced: int | None = None
        self.summaries: list[TestCounts] = []
        self.stopped_early = self.ran_no_tests = False
        # How many lines say that a run passed.
        self.pass_count = 0
        # The last line of the whole output that fails the run, that passes it, and that starts more work.
        self.failed_at = self.passed_at = self.started_at = -1
        self.failed_tasks: list[str] = []
        self.passed_groups: list[str] = []
        self.passed_tests: list[str] = []
        self.skipped_tests: list[str] = []

    def find(self, source: str, limit: int = _MATCH_LIMIT) -> Iterator[tuple[int, re.Match[str]]]:
        """Yield each line that starts with a match of `source`, if there is such an expression."""
        if not source:
            return
        line = position = 0
        for count, match in enumerate(_compiled(f"(?m)\\n(?:{source})").finditer(self.text)):
            if count == limit:
                return
            line += self.text.count("\n", position, match.start())
            position = match.start()
            yield line, match

    def blocks(self, head: str, limit: int = 200) -> Iterator[tuple[int, int, tuple[str, ...]]]:
        """Yield the first line, the end and the groups of each block that opens with `head`."""
        heads = [(line, match.groups("")) for line, match in self.find(head, limit)]
        ends = [line for line, _ in heads[1:]] + [len(self.lines)]
        for (line, groups), end in zip(heads, ends, strict=False):
            if not self.is_full:
                yield line, end, groups

    def last(self, source: str) -> int:
        """Return the place in the whole output of the last line that starts with `source`, or -1."""
        if not source:
            return -1
        matches = list(_compiled(f"(?m)\\n(?:{source})").finditer(self.text))
        return self.stream.numbers[self.text.count("\n", 0, matches[-1].start())] if matches else -1

    def has(self, source: str) -> bool:
        return any(self.find(source, 1))

    def fail(self, line: int) -> None:
        self.failed_at = max(self.failed_at, self.stream.numbers[line])

    def announce(self, errors: int) -> None:
        self.errors_announced = (self.errors_announced or 0) + errors

    def add_summary(self, counts: TestCounts) -> None:
        self.summaries.append(counts)
        self.announce(counts.failed)

    @property
    def is_full(self) -> bool:
        return len(self.errors) >= ERROR_LIMIT

    def path(self, printed: str) -> str:
        """Spell a printed path relative to the worktree's root, unless it lies outside."""
        path = printed.removeprefix("file://").replace("\\", "/")
        if not path or path[0] == "<":
            return ""
        if path[0] == "/" or path[1:3] == ":/":
            return without_root(slashed(path), self.root)
        if self.root and path.startswith("../") and (inside := path.partition(self.root + "/")[2]):
            return inside
        # Some tools print paths from the workspace's root wherever they run.
        if not path.startswith(self.directory + "/"):
            path = os.path.join(self.directory, path)
        return slashed(path)

    def own_path(self, printed: str) -> str:
        """Return the path of a stack frame if it is the project's own code, else nothing."""
        if printed.startswith("node:") or any(part in printed for part in _FOREIGN):
            return ""
        path = self.path(printed)
        is_outside = path.startswith(("/", "../")) or os.path.isabs(path)
        return "" if self.root and is_outside else path

    def own_files(self, frame: re.Pattern[str], lines: Iterable[str]) -> list[str]:
        """Return the project's files in a stack, in its order. The first group of `frame` captures a path."""
        paths = [self.own_path(match[1]) for line in lines if (match := frame.match(line))]
        return [path for path in paths if path]

    def add_diagnostic(self, line: int, printed_path: str, code: str, message: str, package: str = "") -> None:
        """Add a compiler's or linter's finding in a file, which keeps `package` from compiling."""
        path, message = self.path(printed_path), self._tidy(message)
        stable_path = without_volatile(path) if path.startswith("/") else path
        stable_message = without_volatile(message)
        text = f"{code} {message}".strip()
        identity = digest("diagnostic", stable_path, code, stable_message)
        error = Error("diagnostic", f"{path}: {text}" if path else text, identity, line, path=path)
        lacks_module = _MISSING_MODULE.search(message) is not None
        if code:
            error.rule = digest("rule", code, stable_message if lacks_module else without_own_names(stable_message))
        error.routine = not lacks_module and self._is_routine(text)
        # A compiler's error cannot outlive a pass of its package's tests; a linter's finding can.
        if package and error.routine:
            error.subjects = (package,)
        self._add(error)

    def add_test(
        self, line: int, test: FailedTest, assertion: str, files: Sequence[str] = (), *, summarised: str = ""
    ) -> None:
        """Add a failing test. `summarised` is as much of the assertion as the runner's summary would show."""
        assertion = self._tidy(assertion)
        text = f"{test.label}: {assertion}" if assertion else f"{test.label} failed"
        identity = digest("test", self._stable(test.key), without_volatile(assertion))
        error = Error("test", text, identity, line)
        error.outline = digest("test", self._stable(test.summary_key), self._stable(summarised))
        error.subjects, error.test_name, error.test_group = test.subjects, test.bare_name, test.group
        error.routine = self._is_routine(assertion)
        # A runner may show one failure twice, and counts it once.
        if identity not in self.errors:
            self._add(error, files)

    def add_error(
        self, kind: str, line: int, message: str, files: Sequence[str] = (), *, place: str = "", local: bool = False
    ) -> None:
        """Add an error known by its message, and by `place` where that alone says too little.

        A `local` one is another error in another file, but matches a run whose output names no file.
        """
        message = self._tidy(message)
        identity = digest(kind, without_volatile(message), without_volatile(place))
        error = Error(kind, f"{message} (in {place})" if place else message, identity, line)
        error.routine = self._is_routine(message)
        if local:
            error.outline = identity
            if path := next(filter(None, files), ""):
                error.identity = digest(identity, path)
        self._add(error, files)

    def _tidy(self, message: str) -> str:
        return " ".join(without_root(message, self.root).split())

    def _stable(self, text: str) -> str:
        return without_volatile(without_root(text, self.root))

    def _is_routine(self, text: str) -> bool:
        return bool(text and self.reader.routine and _compiled(self.reader.routine).match(text))

    def _add(self, error: Error, files: Sequence[str] = ()) -> None:
        self.fail(error.line)
        # Some tools give the position on a line of its own, below the message.
        stated, *below = [text.strip() for text in self.lines[error.line : error.line + 2]] or [""]
        occurrence = (error.identity, stated, *(text for text in below if text.startswith("--> ")))
        error.line = self.stream.numbers[error.line]
        error.tool = self.reader.name
        if files := tuple(dict.fromkeys(filter(None, files))):
            error.path = files[0]
            if error.kind in ("test", "exception"):
                # The outermost file is the test or the script, which matters more than those between.
                error.files = files if len(files) <= _FILE_LIMIT else (*files[: _FILE_LIMIT - 1], files[-1])
        if len(error.text) > _TEXT_LIMIT:
            error.text = error.text[: _TEXT_LIMIT - 1] + "…"
        if error.identity in self.errors or not self.is_full:
            self.errors.setdefault(error.identity, error)
            self.occurrences.add(occurrence)
