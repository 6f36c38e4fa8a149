"""pytest. Each failure's section is joined with its line in the short summary."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import FailedTest, Report, qualified
from hardwon.engine.toolchains.supported.python import ROUTINE_EXCEPTIONS, add_exception

PROGRAMS = Programs(
    test="pytest py.test tox nox", no_test_flags="--co --fixtures --markers --setup-only --setup-plan --notest"
)

_COUNTS = r"(?:\d+ [a-z]+(?: [a-z]+)?, ){0,9}"
# pytest's last line, with or without its ruler.
_TOTALS = r"(?:=+ )?(?=[\d a-z,]{1,200} in \d[\d.]*(?:s| seconds))"
_NODE = r"[^\s:]+\.py(?:::[^\s\[]+(?:\[.*?\](?= |$))?)"
_RESULT = "PASSED|FAILED|ERROR|SKIPPED|XFAIL"
_SUMMARY = rf"(FAILED|ERROR) ({_NODE}?)(?: - (.*))?$"
_PROGRESS = rf"({_NODE}) ({_RESULT})\b|(?:\[gw\d+\] (?:\[ *\d+%\] )?)?({_RESULT}) ({_NODE}) ?$"
_HEAD = r"_+ (?!_ )(\S.*) _+$|ImportError while loading conftest"
_PLACE = pattern(r"([^\s:]+\.py):\d+:?(?: (?:in (\S+)|\w*))?$")
_ROLE = pattern(r"ERROR (?:collecting|at (?:setup|teardown) of) ")
_NATIVE = pattern(r"[A-Za-z_][\w.]*(?:Error|Exception)\b")
# The width that pytest assumes when its output is not a terminal.
_COLUMNS = 80
_SECTION_LIMIT = 200


class _Section:
    """One failure in the long report. Its title is empty if that was cut off."""

    def __init__(self, report: Report, title: str, start: int, end: int) -> None:
        role = _ROLE.match(title)
        self.title = title[role.end() :] if role else title
        self.word = "ERROR" if role else "FAILED"
        self.line = start
        self.message = self.function = ""
        # The project's files in the traceback, outermost first.
        self.files: list[str] = []
        indent = 0
        for number in range(start, end):
            line = report.lines[number]
            if line.startswith(("----", "====")):
                break
            if line.startswith("E  "):
                # The last block counts. In it, source lines and explanations are set further in.
                depth = len(line) - len(line[1:].lstrip())
                if line[1:].strip() and (not indent or depth < indent):
                    self.line, self.message, indent = number, line[1:].strip(), depth
                if line[depth:].startswith('File "'):
                    self.files.append(report.own_path(line.split('"')[1]))
                    self.function = ""
                continue
            if line != "E":
                indent = 0
            if ".py:" in line and (place := _PLACE.match(line)) and (own := report.own_path(place[1])):
                self.files.append(own)
                self.function = place[2] or ""
            elif not self.message and _NATIVE.match(line) and report.lines[number - 1][:2] == "  ":
                self.line, self.message = number, line

    def is_for(self, word: str, node: str) -> bool:
        name = node.partition("::")[2]
        return self.title == (name.replace("::", ".") if name else node) and (word == self.word or not name)


def _read_report(report: Report) -> None:
    if ".py" not in report.text and "E  " not in report.text:
        return
    progress = [(line, match[2] or match[3], match[1] or match[4]) for line, match in report.find(_PROGRESS)]
    _read_passes(report, progress)
    listed = {(word, node): (line, "") for line, word, node in progress if word in ("FAILED", "ERROR")}
    for line, match in report.find(_SUMMARY):
        listed[match[1], match[2]] = (line, match[3] or "")
    entries = sorted(listed, key=listed.__getitem__)[:_SECTION_LIMIT]
    sections = _sections(report)
    explained: dict[tuple[str, str], _Section] = {}
    for entry in entries:
        if section := next((each for each in sections if each.is_for(*entry)), None):
            sections.remove(section)
            explained[entry] = section
    untitled = _untitled(report, [entry for entry in entries if entry not in explained])
    for entry in entries:
        line, shown = listed[entry]
        section = explained.get(entry) or untitled.get(entry)
        if section and section.message and (entry in explained or _agrees(section.message, shown)):
            _add(report, section.line, *entry, section.message, section)
        else:
            _add(report, line, *entry, shown, None)
    for section in sections:
        if section.message or report.failed_at >= 0:
            _add(report, section.line, section.word, _node(report, section), section.message, section)


def _agrees(message: str, shown: str) -> bool:
    shown = shown.removesuffix("...")
    return _plain(message).startswith(_plain(shown)) or message.startswith(shown)


def _sections(report: Report) -> list[_Section]:
    heads = [(line, match[1] or "conftest.py") for line, match in report.find(_HEAD, _SECTION_LIMIT)]
    ends = [line for line, _ in heads[1:]] + [len(report.lines)]
    return [_Section(report, title, line, end) for (line, title), end in zip(heads, ends, strict=False)]


def _untitled(report: Report, entries: list[tuple[str, str]]) -> dict[tuple[str, str], _Section]:
    """Pair reports that have no title with the summary's entries, which come in the same order."""
    if not entries:
        return {}
    failures = [entry for entry in entries if entry[0] == "FAILED"]
    crashes = list(report.find(r"/[^\s:]+\.py:\d+: (.+)", _SECTION_LIMIT))
    if crashes and len(crashes) == len(failures):  # `--tb=line`
        paired = {}
        for entry, (line, match) in zip(failures, crashes, strict=True):
            paired[entry] = _Section(report, "", line, line)
            paired[entry].message = match[1]
        return paired
    # A tail opens inside the report of the last failure that lacks one.
    end = next((line for line, _ in report.find(_HEAD, 1)), len(report.lines))
    start = next((number for number in range(end) if not report.lines[number].startswith("E")), end)
    if start and report.lines[start - 1].startswith("E   SyntaxError"):
        start -= 1
    return {(failures or entries)[-1]: _Section(report, "", start, end)}


def _node(report: Report, section: _Section) -> str:
    """Spell a test as the summary would have, had it not been cut off."""
    name, bracket, parameters = section.title.partition("[")
    if name.endswith(".py"):
        return name
    files = [match[1] for _, match in report.find(r"(\S+\.py) [.sxX]*[FE]", 2)]
    file = files[0] if len(files) == 1 else "".join(section.files[:1]).removeprefix(report.directory + "/")
    return f"{file}::{name.replace('.', '::')}{bracket}{parameters}"


def _add(report: Report, line: int, word: str, node: str, message: str, section: _Section | None) -> None:
    printed, _, name = node.partition("::")
    file = report.path(printed)
    files = [*reversed(section.files if section else []), file]
    if name:
        test = FailedTest(name, file, bare_name=name.partition("[")[0].rpartition("::")[2])
        test.label = qualified(file, name)
        report.add_test(line, test, _plain(message), files, summarised=_plain(_as_summarised(word, node, message)))
    elif message:
        add_exception(report, line, message, files, section.function if section else "")
    else:
        whole_file = FailedTest(file)
        whole_file.bare_name, whole_file.group = "", file
        report.add_test(line, whole_file, "", files)


def _as_summarised(word: str, node: str, message: str) -> str:
    room = _COLUMNS - len(f"{word} {node} - ")
    if len(message) <= room:
        return message
    return message[: room - 3] + "..." if room >= 3 else ""


def _plain(message: str) -> str:
    # pytest drops the type before some assertions and keeps it before others.
    return message.removeprefix("AssertionError: ") if message.startswith("AssertionError: assert") else message


def _read_passes(report: Report, progress: list[tuple[int, str, str]]) -> None:
    for _, word, node in progress:
        file, _, name = node.partition("::")
        if word == "PASSED":
            report.passed_tests.append(qualified(report.path(file), name))
        elif word in ("SKIPPED", "XFAIL"):
            report.skipped_tests.append(qualified(report.path(file), name))
    for _, match in report.find(rf"(?:XFAIL|SKIPPED) ({_NODE}) - "):
        file, _, name = match[1].partition("::")
        report.skipped_tests.append(qualified(report.path(file), name))
    # Dots do not say which tests ran, so a file counts only where none was left out.
    if " deselected" not in report.text:
        for _, match in report.find(r"(\S+\.py) \.+(?: +\[ *\d+%\])?(?:\n\.+ +\[ *\d+%\]){0,50}$(?!\n[.sxXFE]+ +\[)"):
            report.passed_groups.append(report.path(match[1]))


READERS = (
    Reader(
        "pytest",
        needles=(
            *(
                " passed",
                " failed in ",
                " failed, ",
                " error in ",
                " errors in ",
                ".py::",
                "ERROR ",
                "loading conftest",
                "E   ",
                "%]",
                "____ ",
            ),
            *(
                "= FAILURES =",
                "ERROR: file or",
                "test session starts",
                " skipped",
                " deselected",
                " xfailed",
                "no tests ran",
                " collected",
                "Fatal Python error",
                "ERROR: usage",
            ),
        ),
        programs=("pytest", "py.test", "tox", "nox"),
        role="test",
        failed=rf"{_TOTALS}{_COUNTS}[1-9]\d* (?:failed|errors?)\b|=+ (?:FAILURES|ERRORS) =+$"
        r"|!+ (?:Interrupted: \d+ errors?|stopping after \d+ failures)|ImportError while loading conftest"
        r"|(?:\S+\.py )?(?=[.sxX]*[FE])[.sxXFE]+ +\[ *\d+%\]$|FAIL Required test coverage"
        r"|(?:ERROR: )?Coverage failure: total of|(?:\S+\.py )?[.sxXFE]*Fatal Python error: |INTERNALERROR>",
        passed=rf"{_TOTALS}[1-9]\d* passed",
        started=r"=+ test session starts|[.sxX]+ +\[ *\d+%\]$",
        summary=rf"{_TOTALS}(?:no tests ran|\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|error)).*",
        stopped=r"!+ (?:Interrupted|stopping after|KeyboardInterrupt|xdist\.\S+Interrupted|_pytest\.outcomes\.Exit)"
        r"|ImportError while loading conftest|_+ ERROR collecting |ERROR \S+\.py(?: - |$)|INTERNALERROR>"
        r"|ERROR: (?:file or directory )?not found: |(?:\S+\.py )?[.sxXFE]*Fatal Python error: |\++ Timeout \++$",
        errors=(
            r"ERROR: (?P<message>(?:file or directory not found|not found): .+)",
            r"\S*(?:pytest|py\.test|__main__\.py): error: (?P<message>unrecognized arguments: .+)",
        ),
        no_tests=r"(?:=+ )?(?:\d+(?:/\d+)?|no) tests? collected\b",
        kind="other",
        routine=ROUTINE_EXCEPTIONS + "|(?:file or directory )?not found: |unrecognized arguments",
        parser=_read_report,
    ),
)
