"""PHP: PHPUnit and fatal errors. The samples are of PHPUnit 9."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import FailedTest, Report

PROGRAMS = Programs(test="phpunit pest", lint="phpstan", interpreters="php", subcommands="composer artisan")

_ROUTINE = r"(?:Parse ?[Ee]rror|Error: (?:Call to undefined|Undefined))"
_FRAME = pattern(r"^(?:#\d+ )?(?!.*/vendor/)([^\s:(]+\.php)(?::\d+$|\(\d+\): )")
# The list of one kind of result, or one test in it.
_HEAD = r"There (?:was|were) \d+ ([a-z ]+):$|\d+\) ([\w\\]+)::(\w+)( with data set (?:#\d+|\"[^\"\n]*\"))?"
_FATAL = r"(?:PHP )?(Fatal|Parse) error: ++(?:Uncaught )?(.+?) in ([^\s:]+)(?::| on line )\d+$"


def _read_phpunit(report: Report) -> None:
    # A tail can open below the heading, in the last list. That is one of failures only in a failed run.
    section = "failure" if report.failed_at >= 0 and "\nThere w" not in report.text else ""
    for line, end, (heading, test_class, method, data_set) in report.blocks(_HEAD):
        if heading:
            section = heading
            continue
        below = report.lines[line + 1 : min(end, line + 100)]
        test = FailedTest(f"{method}{data_set}", test_class, bare_name=method)
        test.label = test.key
        if section.startswith(("skipped", "incomplete")):
            report.skipped_tests.append(test.key)
        elif section.startswith(("failure", "error")) or (not section and _is_assertion(below)):
            report.add_test(line, test, _message(below), report.own_files(_FRAME, below))


def _is_assertion(below: list[str]) -> bool:
    return any(text.startswith("Failed asserting") for text in below[:2])


def _message(below: list[str]) -> str:
    """Return the first line, with the lines of a diff that differ."""
    changed = [text for text in below[1:] if text.startswith(("-", "+")) and not text.startswith(("--", "+++"))]
    return " ".join([*below[:1], *changed[:4]])


def _read_fatal_error(report: Report) -> None:
    for line, match in report.find(_FATAL, 20):
        message = f"ParseError: {match[2]}" if match[1] == "Parse" else match[2]
        files = [report.own_path(match[3]), *report.own_files(_FRAME, report.lines[line + 1 : line + 60])]
        report.add_error("exception", line, message, files, local=message.startswith("ParseError"))


READERS = (
    Reader(
        "phpunit",
        needles=("PHPUnit ", "Assertions: ", " assertion", "FAILURES!", "ERRORS!", "::test", "No tests executed"),
        programs=("phpunit",),
        role="test",
        failed=r"(?:FAILURES|ERRORS)!$|Tests: \d+, Assertions: \d+, (?:Errors|Failures): "
        r"|There (?:was|were) \d+ (?:failure|error)s?:$",
        passed=r"OK \(\d+ tests?, \d+ assertions?\)|OK, but .*!$",
        started=r"PHPUnit \d\S* by ",
        # The line of progress ends in "(100%)" once every test has run.
        stopped=r"[.A-Z]{0,80}[EFWRSIDN]\n\nTime: ",
        no_tests=r"No tests executed!",
        summary=r"OK \(\d+ tests?, \d+ assertions?\)|Tests: \d+, Assertions: \d+.*",
        routine=_ROUTINE,
        parser=_read_phpunit,
    ),
    Reader(
        "php",
        needles=("Fatal error: ", "Parse error: "),
        programs=("php", "phpunit"),
        stopped=_FATAL,
        routine=_ROUTINE,
        parser=_read_fatal_error,
        incidental=True,
    ),
)
