"""Tells an error that went away without ever passing: its test was removed or skipped, or the work thrown away."""

from __future__ import annotations

import posixpath
import re

from hardwon.engine.base.chains import ChainError
from hardwon.engine.base.patterns import pattern
from hardwon.engine.chains.attempts import Attempts
from hardwon.engine.chains.relevance import is_test_file, names_file
from hardwon.engine.diffs.hunks import parse
from hardwon.engine.shell.effects import discards_everything, only_tidies, removes_file, stashes

_SKIP = pattern(
    r"(?i)\bskip(?:if|unless|test|now|f)?\s*[(:]|[@.]skip\b|mark\.(?:skip|xfail)|expectedFailure"
    r"|\bx(?:it|test|describe)\s*[('\"]"
    r"|\.(?:todo|fixme|failing)\(|#\[ignore|@(?:Disabled|Ignore)\b|markTestSkipped|\bSkip\s*=|^\s*(?:skip|pending)\b"
    r"|//\s*(?:go:|\+)build ignore|__test__\s*=\s*False|collect_ignore"
)
_ONLY = pattern(r"\b(?:it|test|describe)\.only\(|\bf(?:it|describe)\(")
_EXCLUSION = pattern(r"(?i)ignore|exclude|deselect|\bnot\b|skip")
_DEFINITION = pattern(
    r"^\s*(?:async |pub |public |export )*"
    r"(?:def test|func Test|fn |void |function test|(?:it|test|t\.Run)\b[.\w]*[( ]\s*['\"`])"
)
_COMMENT = pattern(r"\s*(?:#(?!\[)|//|/\*|\*)")


def how_abandoned(error: ChainError, attempts: Attempts, files: dict[str, str]) -> str:
    """Return `removed`, `skipped` or `discarded`, or "" if nothing shows that the error was only put out of sight."""
    if was_work_discarded(attempts):
        return "discarded"
    own_files = [path for path in (error.path, error.test_group, *error.files) if path and is_test_file(path)]
    steps = [step.text for event in attempts.events for step in event.run.steps if step.role == "change"]
    if error.kind in ("test", "exception") and any(_is_gone(path, steps, files) for path in own_files):
        return "removed"
    if error.kind != "test":
        return ""
    name = _name_pattern(error)
    if _count_definitions(name, files, "-") > _count_definitions(name, files, "+"):
        return "removed"
    return "skipped" if any(_skips(error, name, path, diff) for path, diff in files.items()) else ""


def was_work_discarded(attempts: Attempts) -> bool:
    """Whether the last thing done was to throw every uncommitted change away."""
    for event in reversed(attempts.events):
        if event.kind == "edit" and not event.change.is_outside:
            return False
        for step in reversed(event.run.steps):
            if step.role == "change" and step.outcome != "failed" and not only_tidies(step.text):
                return discards_everything(step.text) or stashes(step.text)
    return False


def removes_other_tests(files: dict[str, str]) -> bool:
    """Whether a change explains a smaller number of tests."""
    removed = (line[1:] for path, diff in files.items() if is_test_file(path) for line in _lines(diff, "-"))
    return any(map(_DEFINITION.match, removed))


def _is_gone(path: str, steps: list[str], files: dict[str, str]) -> bool:
    if path in files:
        return files[path].startswith("@@ -1") and "+0,0 @@" in files[path].partition("\n")[0]
    return any(removes_file(step, path) for step in steps)


def _name_pattern(error: ChainError) -> re.Pattern[str]:
    # Events from before tests were fully named have only their text.
    label = error.test_name or re.split(r"::| > ", error.text.removesuffix(" failed").partition(": ")[0])[-1]
    # A parameter or a subtest is no part of the name in the source.
    name = label.partition("[")[0] if " " in label else re.split(r"[\[/(]", label)[0]
    return re.compile(rf"(?<!\w){re.escape(name.strip())}(?!\w)")


def _count_definitions(name: re.Pattern[str], files: dict[str, str], mark: str) -> int:
    lines = (line[1:] for diff in files.values() for line in _lines(diff, mark))
    return sum(
        bool(name.search(line) and (_DEFINITION.match(line) or _SKIP.search(line))) and not _COMMENT.match(line)
        for line in lines
    )


def _skips(error: ChainError, name: re.Pattern[str], path: str, diff: str) -> bool:
    for hunk in parse(diff):
        added = [line[1:] for line in hunk.lines if line[0] == "+"]
        if not is_test_file(path):
            # A runner's settings can leave a test or its file out by name.
            own_file = posixpath.basename(error.test_group)
            is_settings = path.endswith((".ini", ".toml", ".cfg", ".json", "Makefile")) or ".config." in path
            named = [line for line in added if name.search(line) or (own_file and own_file in line)]
            if is_settings and named and any(map(_EXCLUSION.search, hunk.after)):
                return True
        elif any(map(_ONLY.search, added)) and names_file(error, path):
            return not any(name.search(line) for line in added if _ONLY.search(line))
        elif any(map(_SKIP.search, added)) and _may_apply_to(name, hunk.lines):
            return names_file(error, path) or any(map(name.search, hunk.after)) or path.endswith("conftest.py")
    return False


def _may_apply_to(name: re.Pattern[str], lines: list[str]) -> bool:
    """Whether a hunk's new skip can be this test's: the test that is defined nearest to it is no other."""
    kept = [line for line in lines if line[0] != "-"]
    skip = next(at for at, line in enumerate(kept) if line[0] == "+" and _SKIP.search(line[1:]))
    is_decorator = kept[skip][1:].lstrip().startswith(("@", "#[", "["))
    around = kept[skip:] if is_decorator else kept[skip::-1]
    definition = next((line for line in around if _DEFINITION.match(line[1:]) or name.search(line)), None)
    return definition is None or bool(name.search(definition))


def _lines(diff: str, mark: str) -> list[str]:
    return [line for line in diff.split("\n") if line[:1] == mark]
