"""Which edits can bear on an error, and which of them most likely mended it."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence

from hardwon.engine.base.chains import Fix
from hardwon.engine.base.events import RunError
from hardwon.engine.base.patterns import pattern
from hardwon.engine.diffs.hunks import substance
from hardwon.engine.diffs.presence import is_only_formatting

_IDENTIFIER = pattern(r"[^\W\d]\w+")
# Words that any error or any code may hold.
_COMMON = frozenset(
    "a an and are as assert assertionerror at async await be bool but by cannot class const def else equal err error "
    "errorf expect expected export fail failed false fmt fn for from func function got has have if import in int is "
    "it let new nil no none not null of on or pub received return self should str string test tests that the this to "
    "true type undefined use value var want was when with".split()
)
_PROSE_ENDINGS = (".md", ".mdx", ".rst", ".adoc", ".txt")
_PROSE_NAMES = ("readme", "changelog", "changes", "contributing", "license", "notes", "todo", "claude", "agents")
_PROSE_FOLDERS = frozenset("docs doc .changeset .planning .github .claude plans specs".split())
_FIXTURE_FOLDERS = frozenset("test tests testdata fixtures __fixtures__ golden snapshots __snapshots__".split())
_TEST_FILE = pattern(r"(?:^|[/._-])(?:tests?|specs?|__tests__)[/._-]|Tests?\.|conftest\.py$")
_TEST_MARKS = pattern(r"^test_|[._-](?:test|spec)s?$|Tests?$")


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def is_prose(path: str) -> bool:
    """Whether a file is only read by people. Markdown among sources or fixtures may be a template or an input."""
    *folders, name = path.lower().split("/")
    stem, ending = posixpath.splitext(name)
    if ending not in (*_PROSE_ENDINGS, "") or not _FIXTURE_FOLDERS.isdisjoint(folders):
        return False
    if stem in _PROSE_NAMES:
        return True
    is_in_docs = not _PROSE_FOLDERS.isdisjoint(folders) and not stem.startswith("requirements")
    return bool(ending) and (is_in_docs or (not folders and ending != ".txt"))


def identifiers(text: str) -> set[str]:
    return {word for word in _IDENTIFIER.findall(text) if word.lower() not in _COMMON}


def error_identifiers(error: RunError) -> set[str]:
    """Return the names in an error's message, and what its test is named for: `rate` for `test_rate`."""
    words = identifiers(error.text.replace(error.path, " ") if error.path else error.text)
    return words | {subject for word in words if len(subject := word.removeprefix("test_").removeprefix("Test")) > 2}


def changed_identifiers(diff: str) -> set[str]:
    return identifiers("\n".join(line[1:] for line in diff.split("\n") if line[:1] in ("+", "-")))


def _introduced_identifiers(diff: str) -> set[str]:
    added, removed = ("\n".join(line[1:] for line in diff.split("\n") if line[:1] == mark) for mark in "+-")
    return identifiers(added) - identifiers(removed)


def names_file(error: RunError, path: str) -> bool:
    """Whether an error names a file, or is in the test that is named for it."""
    named = {error.path, *error.files} - {""}
    is_mentioned = posixpath.basename(path) in error.text or f"'{_subject(path)}'" in error.text
    is_mentioned |= error.test_name.lower().removeprefix("test").strip("_") == _subject(path).lower() != ""
    return is_mentioned or path in named or any(is_test_file(own) and _subject(own) == _subject(path) for own in named)


def _subject(path: str) -> str:
    return _TEST_MARKS.sub("", posixpath.splitext(posixpath.basename(path))[0])


def shares_identifiers(error: RunError, diff: str) -> bool:
    return not error_identifiers(error).isdisjoint(changed_identifiers(diff))


def is_related(error: RunError, path: str, diff: str) -> bool:
    return names_file(error, path) or shares_identifiers(error, diff)


def builds_on(diff: str, path: str, others: Iterable[str]) -> bool:
    """Whether an edit holds a name that one of the `others` has just begun to use."""
    introduced = {word for other in others for word in _introduced_identifiers(other)}
    return _subject(path) in introduced or not introduced.isdisjoint(changed_identifiers(diff))


def core_paths(files: dict[str, str], errors: Sequence[RunError]) -> list[str]:
    """Return the files that the errors name, then those that share their identifiers, then those that these use."""
    if not any(error.kind == "diagnostic" or error.routine for error in errors):
        # A comma or a bracket mends a syntax error or a linter's finding, and seldom anything else.
        files = {path: diff for path, diff in files.items() if not is_only_formatting(diff)} or files
    named = [path for path in files if any(names_file(error, path) for error in errors)]
    sharing = [path for path in files if any(shares_identifiers(error, files[path]) for error in errors)]
    core = list(dict.fromkeys([*named, *sharing]))
    diffs = [files[path] for path in core]
    names = [posixpath.basename(path) for path in core]
    for path, diff in files.items():
        # A build file takes a new source in by its name.
        lists_core = any(name in line for name in names for line in diff.split("\n") if line[:1] == "+")
        if path not in core and (lists_core or builds_on(diff, path, diffs)):
            core.append(path)
    if all(map(is_test_file, core)) and not (core and all(error.kind == "diagnostic" for error in errors)):
        # A failing test names its own file, wherever the fault was.
        core += [path for path in files if path not in core]
    return core


def is_part_of(path: str, diff: str, fix: Fix) -> bool:
    """Whether a fix adds all the lines that an edit adds, or removes all that an edit only removes."""
    changed = set(substance(diff))
    lines = {line for line in changed if line[0] == "+"} or changed
    return bool(lines) and lines <= set(substance(fix.files.get(path, "")))
