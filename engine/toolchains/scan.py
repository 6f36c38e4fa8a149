"""One reader's pass over one task's lines, and the fingerprints that it makes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from hardwon.engine.base.hashing import digest
from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.model import Error
from hardwon.engine.toolchains.normalising import complaint, slashed, steady, without_root
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.streams import Stream

ERROR_LIMIT = 20
NAME_LIMIT = 200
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


class Scan:
    """What a reader reads from and reports to. Lines are counted within the task's stream."""

    def __init__(self, reader: Reader, stream: Stream, text: str, root: str, directory: str, run_failed: bool) -> None:
        self.reader = reader
        self.stream = stream
        self.lines = stream.lines
        # The lines, each after a line break, which a pattern finds much faster than it does `^`.
        self.text = text
        self.root = root.replace(os.sep, "/")
        self.directory = directory
        # A real exit status has failed the run.
        self.run_failed = run_failed
        self.errors: dict[str, Error] = {}
        # The last line of the whole output that fails the run, that passes it, and that starts more work.
        self.failed_at = self.passed_at = self.started_at = -1
        self.tasks: list[str] = []
        self.passed_groups: list[str] = []
        self.passed_tests: list[str] = []

    def find(self, source: str, limit: int = _MATCH_LIMIT) -> Iterator[tuple[int, re.Match[str]]]:
        """Yield each line that starts with a match of `source`."""
        line = position = 0
        for count, match in enumerate(_compiled(f"(?m)\\n(?:{source})").finditer(self.text)):
            if count == limit:
                return
            line += self.text.count("\n", position, match.start())
            position = match.start()
            yield line, match

    def last(self, source: str) -> int:
        """Return the place in the whole output of the last line that starts with `source`, or -1."""
        matches = list(_compiled(f"(?m)\\n(?:{source})").finditer(self.text))
        return self.stream.numbers[self.text.count("\n", 0, matches[-1].start())] if matches else -1

    def fail(self, line: int) -> None:
        self.failed_at = max(self.failed_at, self.stream.numbers[line])

    @property
    def full(self) -> bool:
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
        return "" if self.root and (path.startswith(("/", "../")) or os.path.isabs(path)) else path

    def diagnostic(self, line: int, printed_path: str, code: str, message: str, package: str = "") -> None:
        """Report a compiler's or linter's complaint about a file, which keeps `package` from compiling."""
        path, message = self.path(printed_path), self._tidy(message)
        stable = steady(message)
        missing = _MISSING_MODULE.search(message) is not None
        text = f"{code} {message}".strip()
        error = Error(
            "diagnostic",
            f"{path}: {text}" if path else text,
            digest("diagnostic", steady(path) if path[:1] == "/" else path, code, stable),
            line,
            path=path,
            rule=digest("rule", code, stable if missing else complaint(stable)) if code else "",
            routine=not missing and self._is_routine(text),
        )
        # A slip cannot outlive a pass of its package's tests; a linter's finding can.
        error.subjects = (package,) if package and error.routine else ()
        self._add(error)

    def test(
        self,
        line: int,
        name: str,
        assertion: str,
        *,
        group: str = "",
        path: str = "",
        label: str = "",
        key: str = "",
        summarised: str = "",
    ) -> None:
        """Report a failing test, held by the file or package `group`.

        `label` replaces its name in the text, and `key` in the identity. `summarised` is as much of
        the assertion as the runner's summary would show.
        """
        assertion, key = self._tidy(assertion), steady(key or name)
        error = Error(
            "test",
            f"{label or name}: {assertion}" if assertion else f"{label or name} failed",
            digest("test", key, steady(assertion)),
            line,
            path=path,
            subjects=(name, group) if group else (name,),
            routine=self._is_routine(assertion),
            outline=digest("test", key, steady(self._tidy(summarised))),
        )
        self._add(error)

    def error(
        self, kind: str, line: int, message: str, *, path: str = "", place: str = "", local: bool = False
    ) -> None:
        """Report an error known by its message, and by `place` where that alone says too little.

        A `local` one is another error in another file, but matches a run whose output names no file.
        """
        message = self._tidy(message)
        error = Error(
            kind,
            f"{message} (in {place})" if place else message,
            digest(kind, steady(message), steady(place)),
            line,
            path=path,
            routine=self._is_routine(message),
        )
        if local:
            error.outline = error.identity
            error.identity = digest(error.outline, path) if path else error.outline
        self._add(error)

    def _tidy(self, message: str) -> str:
        return " ".join(without_root(message, self.root).split())

    def _is_routine(self, text: str) -> bool:
        return bool(text and self.reader.routine and _compiled(self.reader.routine).match(text))

    def _add(self, error: Error) -> None:
        self.fail(error.line)
        error.line = self.stream.numbers[error.line]
        if len(error.text) > _TEXT_LIMIT:
            error.text = error.text[: _TEXT_LIMIT - 1] + "…"
        if not self.full:
            self.errors.setdefault(error.identity, error)
