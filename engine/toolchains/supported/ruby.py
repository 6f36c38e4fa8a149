"""Ruby: Minitest, RSpec and uncaught exceptions."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import FailedTest, Report, qualified

PROGRAMS = Programs(
    test="rspec",
    lint="rubocop",
    interpreters="ruby",
    subcommands="bundle gem rails",
    targets="rake",
    launchers="bundle exec",
)

_ROUTINE = r"NameError|SyntaxError|syntax error"
_FRAME = pattern(r"\s*(?:# |from )?([^\s:<]+):\d+(?::in [`']|$)")
_MINITEST_HEAD = r"(?: +\d+\) )?(Failure|Error|Skipped):\n([^\n#]+)#(.+?)(?: \[([^\[\]\n]+):\d+\])?:$"
# A spec's title becomes a method with its position in front, which changes as specs are added.
_SPEC_NUMBER = pattern(r"^test_\d{4}_")
_RSPEC_LISTED = r"rspec '?([^\s:\[]+)(?::\d+|\[[\d:]+\])'? # (.+)"


def _minitest(test_class: str, method: str) -> FailedTest:
    method = _SPEC_NUMBER.sub("", method)
    test = FailedTest(f"{test_class}#{method}", bare_name=method)
    test.group, test.subjects = test_class, (test.label, test_class)
    return test


def _read_minitest(report: Report) -> None:
    for _, match in report.find(r"([^\n#]+)#(test_.+?) = \d+\.\d+ s = ([.S])$"):
        names = report.passed_tests if match[3] == "." else report.skipped_tests
        names.append(_minitest(match[1], match[2]).label)
    for line, end, (result, test_class, method, printed) in report.blocks(_MINITEST_HEAD):
        if result == "Skipped":
            continue
        below = _paragraph(report.lines[line + 2 : min(end, line + 100)])
        message = " ".join([text for text in below if not _FRAME.match(text)][:6])
        files = [*report.own_files(_FRAME, below), report.own_path(printed)]
        report.add_test(line, _minitest(test_class, method), message, files)


def _paragraph(lines: list[str]) -> list[str]:
    return lines[: lines.index("")] if "" in lines else lines


def _read_rspec(report: Report) -> None:
    listed = [(line, report.path(match[1]), match[2]) for line, match in report.find(_RSPEC_LISTED, 200)]
    section = ""
    head = r"(Pending|Failures|Finished in|Failed examples)\b|  (\d+)\) (.+)|An error occurred (?:while loading|in a) "
    for line, end, (heading, number, title) in report.blocks(head):
        below = report.lines[line + 1 : min(end, line + 100)]
        files = report.own_files(_FRAME, below)
        if heading:
            section = heading
        elif not number:
            report.add_error("exception", line, _rspec_message(below) or report.lines[line], files)
        elif section == "Pending":
            report.skipped_tests.append(qualified("".join(files[-1:]), title))
        elif any("Failure/Error:" in text for text in below[:3]):
            # The closing list has the spec's own file, which the stack of a shared example may lack.
            entries = [entry for entry in listed if entry[2] == title]
            entry = next((entry for entry in entries if entry[1] in files), entries[-1] if entries else None)
            if entry:
                listed.remove(entry)
            spec_files = [file for file in files if file.endswith("_spec.rb")]
            file = entry[1] if entry else "".join(spec_files[-1:])
            report.add_test(line, FailedTest(title, file), _rspec_message(below), [*files, file])
    for line, file, title in listed:
        report.add_test(line, FailedTest(title, file), "", [file])


def _rspec_message(below: list[str]) -> str:
    """Return what follows the failing source line: an exception, or what was expected."""
    texts = [text.strip() for text in below]
    texts = texts[: next((at for at, text in enumerate(texts) if _FRAME.match(text)), len(texts))]
    if texts and texts[0].startswith("Failure/Error:"):
        # Source that takes several lines starts below the label, and ends at a blank line.
        texts = texts[len(_paragraph(texts)) if texts[0].endswith(":") else 1 :]
    start = next((at for at, text in enumerate(texts) if text), len(texts))
    return " ".join(_paragraph(texts[start:])[:6])


def _read_uncaught(report: Report) -> None:
    raised = r"(\S+):\d+:in [`'][^\n']{1,200}': (.+) \(([A-Z][\w:]*)\)$"
    for line, match in report.find(raised, 20):
        files = [report.own_path(match[1]), *report.own_files(_FRAME, report.lines[line + 1 : line + 60])]
        report.add_error("exception", line, f"{match[3]}: {match[2]}", files)
    for line, match in report.find(r"([^\s:]+\.rb):\d+: (syntax errors?\b.*)", 20):
        report.add_diagnostic(line, match[1], "", match[2])


READERS = (
    Reader(
        "minitest",
        needles=(" assertions, ", "Failure:\n", "Error:\n", " s = ", "# Running:"),
        programs=("ruby", "rake", "rails"),
        role="test",
        failed=r"\d+ runs, \d+ assertions, (?:[1-9]|0 failures, [1-9])|[^\n#]+#test_.+ = \d+\.\d+ s = [FE]$",
        passed=r"[1-9]\d* runs, \d+ assertions, 0 failures, 0 errors",
        started=r"# Running:$",
        summary=r"\d+ runs, \d+ assertions, .*",
        routine=_ROUTINE,
        parser=_read_minitest,
    ),
    Reader(
        "rspec",
        needles=(" examples, ", " example, ", "Failure/Error:", "rspec ./", "rspec './"),
        programs=("rspec",),
        role="test",
        failed=r"\d+ examples?, (?:[1-9]\d* failures?|.*errors? occurred outside)|Failed examples:$",
        passed=r"[1-9]\d* examples?, 0 failures",
        stopped=r"An error occurred (?:while loading|in a) |\d+ examples?, .*errors? occurred outside",
        summary=r"\d+ examples?, \d+ failures?.*",
        routine=_ROUTINE,
        parser=_read_rspec,
    ),
    Reader(
        "ruby",
        needles=(":in `", ":in '", ".rb:"),
        programs=("ruby",),
        routine=_ROUTINE,
        parser=_read_uncaught,
        incidental=True,
    ),
)
