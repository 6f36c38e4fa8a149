"""Finds the lines of an output that quote a file, from the line that names the file.

Tracebacks, compilers, linters and diffs put a file's name on one line, and its source on the lines around it.
"""

import os

from hardwon.engine.base.patterns import pattern
from hardwon.engine.git.place import read_file
from hardwon.engine.privacy.mentions import PathMentions
from hardwon.engine.privacy.secret_files import introduces_secret_file

# Version 0.1.0 also put this in place of a line that named a denied file, and kept the source lines around it.
WITHHELD = "[withheld]"
WITHHELD_LINE = "[line withheld]"

# A source line behind its number and a bar, or the carets that point into one.
_CODE_FRAME = pattern(r"\s*+(?:[>❯→]\s*+)?(?:\d*+\s*+[|│┃┊]|\d++:\s|\d++$|[\^~]++(?:\s|$)|\.\.\.$|·)")
_POINTER = pattern(r"E?\s*+[\^~][\^~\s]*+$")
# What a task runner or Compose puts before each line of one of its tasks.
_TASK_PREFIX = pattern(
    r"\[(?!withheld)[\w:.@/-]{1,60}+\] |[a-z][\w.-]{1,60}+ {1,30}+\| |[\w@/-]{1,60}+:[a-z][\w-]{0,30}+: "
)
_LOCATION = pattern(r"\s*+(?:File \"|[^\s:(]++[:(]\d)")
_GO_FRAME = pattern(r"\s++\S+\.go:\d++(?: \+0x\w++)?$")
_PYTEST_LOCATION = pattern(r"\S[^:]*+:\d++:(?: \w++)?\s*+$")
_PYTEST_LOCAL = pattern(r" {8}[\w@.]++ ++= ")
_GUTTER = pattern(r"\s*+(?:[>❯→E+-]\s++)?(?:\d*+\s*+[|│┃]|\d++[:\s-]|\S+?[:-]\d++[:-](?:\d++:)?)?")
_DIFF_STARTS = ("diff --git ", "diff -", "--- ", "+++ ")
_DIFF_HEADERS = ("index ", "new ", "old ", "deleted ", "similarity ", "rename ", "copy ")
_STACK_FRAMES = ("at ", 'File "', "from ")
_ADVICE = pattern(r"\s*+(?:help:|note: |\d*+\s*+[=+-](?:\s|$))")
_MAX_PYTEST_FRAME = 400
_MAX_MESSAGE = 4
_MAX_FILES_READ = 10
_MIN_SOURCE_LINE = 8


class Quotations:
    """Quotations of the files that one policy denies, and of files of secrets."""

    def __init__(self, mentions: PathMentions, root: str) -> None:
        self._mentions = mentions
        self._root = root

    def blank(self, output: str, directory: str) -> str:
        lines = output.split("\n")
        for at in self._find(lines, directory):
            lines[at] = lines[at].strip() and WITHHELD_LINE
        return "\n".join(lines)

    def were_left_in(self, stored: str) -> bool:
        lines = stored.split("\n") if self._mentions.denies_any_path and WITHHELD in stored else []
        return any(lines[at].strip() not in ("", WITHHELD) for at in self._find(lines, ""))

    def _find(self, lines: list[str], directory: str) -> set[int]:
        """Return the positions of the lines that name such a file, and of those that quote it."""
        paths: dict[str, None] = {}
        named: set[int] = set()
        for at, line in enumerate(lines):
            denied = self._mentions.in_text(line, directory)
            paths.update(dict.fromkeys(denied))
            if denied or introduces_secret_file(line) or (line == WITHHELD and self._mentions.denies_any_path):
                named.add(at)
        found = _cut_from_their_names(lines) if self._mentions.denies_any_path else set()
        for positions, texts in _tasks(lines) if named else ():
            quoting = _quoting(texts, [index for index, at in enumerate(positions) if at in named])
            found.update(positions[index] for index in quoting)
        # Where a tool lays its quotations out in some other way, the file itself tells.
        files = (read_file(os.path.join(self._root, path)) or "" for path in list(paths)[:_MAX_FILES_READ])
        source = {line.strip() for text in files for line in text.split("\n") if len(line.strip()) >= _MIN_SOURCE_LINE}
        if source:
            found.update(at for at, line in enumerate(lines) if not source.isdisjoint(quoted_texts(line)))
        return found


def quoted_texts(line: str) -> set[str]:
    """Return what a line of output may be quoting: all of it, or what follows a line number or a sign."""
    gutter = _GUTTER.match(line[:2000])
    return {line.strip(), line.strip()[1:].strip(), line[gutter.end() if gutter else 0 :].strip()}


def _tasks(lines: list[str]) -> list[tuple[list[int], list[str]]]:
    """Return the lines of each task whose output is mixed in, without their prefix, and their positions."""
    tasks: dict[str, tuple[list[int], list[str]]] = {}
    for at, line in enumerate(lines):
        prefix = found[0] if (found := _TASK_PREFIX.match(line + " ")) else ""
        positions, texts = tasks.setdefault(prefix, ([], []))
        positions.append(at)
        texts.append(line[len(prefix) :])
    return list(tasks.values())


def _quoting(lines: list[str], named: list[int]) -> set[int]:
    found: set[int] = set()
    reached = scanned = 0
    for at in named:
        found.update(_above(lines, at, found))
        if at >= reached:
            reached = _end_below(lines, at)
            found.update(range(at, reached))
            # Each line of a long exception may name the file, and all lead to the same variables.
            if reached >= scanned:
                variables = _locals_below(lines, reached)
                found.update(variables)
                scanned = variables.start
    return found


def _locals_below(lines: list[str], at: int) -> range:
    """In a short traceback, pytest lists a frame's variables after the exception's own words."""
    while at < len(lines) and lines[at].startswith("E   "):
        at += 1
    end = at
    while end < len(lines) and (lines[end].startswith(" ") if end > at else _PYTEST_LOCAL.match(lines[end])):
        end += 1
    return range(at, end)


def _cut_from_their_names(lines: list[str]) -> set[int]:
    """Return the source lines whose file's name `tail` or `head` has cut off. They may be from any file."""
    start = 0
    while start < len(lines) and _CODE_FRAME.match(lines[start]):
        start += 1
    if lines[1:] and lines[0].startswith("    ") and (_POINTER.match(lines[1]) or lines[1].startswith('  File "')):
        start = 1
    last = _pytest_frame(lines, len(lines), set())
    is_named = any(_PYTEST_LOCATION.match(lines[at][:1000]) or lines[at] == WITHHELD_LINE for at in last)
    source = [at for at in last if not lines[at].startswith(("E   ", "_"))]
    return {*range(start), *(() if is_named else source)}


def _end_below(lines: list[str], at: int) -> int:
    if lines[at].startswith(_DIFF_STARTS):
        return _end_of_diff(lines, at)
    if ": Entering directory " in lines[at]:  # What `make` runs there names files from there.
        leaving = lines[at].replace("Entering", "Leaving")
        return next((end for end in range(at + 1, len(lines)) if lines[end] == leaving), len(lines))
    if lines[at].startswith("==> "):  # `head` and `tail`, given several files.
        return next((end for end in range(at + 1, len(lines)) if lines[end].startswith("==> ")), len(lines))
    # pytest marks each line of an exception, and a syntax error has its source among them.
    prefix = "E" if lines[at].startswith("E   ") else ""
    end, indent, in_frame = at + 1, _indent(lines[at].removeprefix(prefix)), False
    while end < len(lines):
        line, following, after_that = [*lines[end : end + 3], "", ""][:3]
        line = line.removeprefix(prefix)
        text = line.lstrip()
        if not text:
            is_source_next = bool(_CODE_FRAME.match(following) or _POINTER.match(after_that))
            is_quoted = is_source_next or (indent == 0 and _indent(following) > 0)
        elif _CODE_FRAME.match(line):
            is_quoted = in_frame = True
        elif text.startswith(_STACK_FRAMES) and " import " not in text:
            is_quoted = False
        else:
            is_advice = in_frame and bool(_ADVICE.match(line))
            is_quoted = _indent(line) > indent or is_advice or _is_pointed_at(lines, end) or _is_assertion(line)
        if not is_quoted:
            break
        end += 1
    return end


def _is_pointed_at(lines: list[str], at: int) -> bool:
    """Whether carets point into this line or one just below, as they do after a message that was wrapped."""
    for line, following in zip(lines[at : at + _MAX_MESSAGE], lines[at + 1 : at + 1 + _MAX_MESSAGE], strict=False):
        if not line.strip() or _LOCATION.match(line[:1000]):
            return False
        if _POINTER.match(following):
            return True
    return False


def _end_of_diff(lines: list[str], at: int) -> int:
    has_hunks = False
    for end in range(at + 1, len(lines)):
        line = lines[end]
        starts_another = has_hunks and line.startswith("--- ") and "".join(lines[end + 1 : end + 2]).startswith("+++ ")
        if starts_another or not (line[:1] in " +-@\\" or line.startswith(_DIFF_HEADERS)):
            return end
        has_hunks |= line.startswith("@@")
    return len(lines)


def _above(lines: list[str], at: int, found: set[int]) -> list[int]:
    text = lines[at].strip()
    # The complaint, or the function, comes first, and names what the file holds.
    if text.startswith(("--> ", "╭─[", ",-[")) or _GO_FRAME.match(lines[at][:1000]):
        return [at - 1] if at else []
    if text.startswith("+++ "):
        return [at - 1] if at and lines[at - 1].startswith("--- ") else []
    follows_source = at >= 2 and not lines[at - 1].strip() and lines[at - 2].startswith((">   ", "E   "))
    if follows_source or _PYTEST_LOCATION.match(lines[at][:1000]):
        return _pytest_frame(lines, at, found)
    return _frame_above_stack(lines, at) if text.startswith(("at ", WITHHELD)) else []


def _pytest_frame(lines: list[str], at: int, found: set[int]) -> list[int]:
    """pytest prints a function, and only then where it is. An exception's own words quote no source."""
    start = at
    while start and at - start < _MAX_PYTEST_FRAME and start - 1 not in found:
        start -= 1
        if lines[start].startswith(("__", "_ _ ", "_ test")):
            break
    frame = range(start, at)
    if not any(lines[index].startswith(">   ") for index in frame):
        return []
    is_assertion = any(_is_assertion(lines[index]) for index in frame)
    return [index for index in frame if is_assertion or not lines[index].startswith(("E   ", "_ _ "))]


def _frame_above_stack(lines: list[str], at: int) -> list[int]:
    """Jest and Bun print the source of the topmost frame of the project's own, and then the stack."""
    end = at
    while end and at - end < _MAX_MESSAGE and not _CODE_FRAME.match(lines[end - 1]):
        end -= 1
        if lines[end].lstrip().startswith("at ") and "node_modules" not in lines[end]:
            return []
    start = end
    while start and _CODE_FRAME.match(lines[start - 1]):
        start -= 1
    return list(range(start, end))


def _is_assertion(line: str) -> bool:
    """pytest spells out a failed assertion's source and values."""
    return line.startswith("E   ") and line[1:].lstrip().startswith(("assert ", "AssertionError: assert ", "+ ", "- "))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
