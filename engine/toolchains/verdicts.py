"""Runs the readers whose needles an output holds, and weighs what they found."""

from __future__ import annotations

import os

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.counts import read_counts
from hardwon.engine.toolchains.fallback import FALLBACK
from hardwon.engine.toolchains.model import Error, Reading
from hardwon.engine.toolchains.normalising import as_one_word, slashed
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import ERROR_LIMIT, NAME_LIMIT, Report
from hardwon.engine.toolchains.streams import Stream, split_streams

_NAMED_FOLDER = pattern(r"\n(?:> \S+ \S+ (/.+)|make: Entering directory '(/.+)')")


def run_readers(output: str, readers: list[Reader], root: str, directory: str, failed: bool) -> Reading:
    if root and os.sep != "/":
        # No reader expects a drive's letter in a path.
        output = output.replace(root + os.sep, "")
    if " " in root:
        output = output.replace(root, as_one_word(root))
    streams = split_streams(output)
    root = root.rstrip("/")
    reports = _read_streams(readers, streams, root, directory, failed)
    tests = [report for report in reports if report.reader.role == "test"]
    failures = _failures(reports, tests, failed)

    reading = Reading()
    reading.errors = _errors(failures)
    if failed and not reading.errors:
        reading.errors = _errors(_read_streams([FALLBACK], streams, root, directory, failed))
    reading.summaries = [counts for report in tests for counts in report.summaries]
    reading.passed = _passed_names(reports, reading.errors)
    reading.skipped = list(dict.fromkeys(name for report in tests for name in report.skipped_tests))[:NAME_LIMIT]
    reading.stopped_early = _stopped_early(reports, tests)
    reading.lists_every_error = _lists_every_error(reports, failures)
    reading.ran_no_tests = _ran_no_tests(tests)
    reading.failed_tasks = [task for report in failures for task in report.failed_tasks][:ERROR_LIMIT]
    reading.failure_hints = _failure_hints(failures)

    passes = _passes(reports, failures, reading)
    reading.passes = [report.reader for report in passes for _ in range(report.pass_count)]
    reading.may_lack_start = any(_starts_with(report, report.reader.cut_summary) for report in passes)
    runners_first = sorted([*failures, *passes], key=lambda report: not report.reader.role)
    reading.tools = list(dict.fromkeys(report.reader.name for report in runners_first))
    if failures:
        reading.verdict = "failed"
    elif passes and not (reading.stopped_early or reading.ran_no_tests or _is_cut_short(reports, reports)):
        reading.verdict = "passed"
    return reading


def _read_streams(
    readers: list[Reader], streams: list[Stream], root: str, directory: str, failed: bool
) -> list[Report]:
    texts = ["\n" + "\n".join(stream.lines) for stream in streams]
    folders = [_folder(stream, text, as_one_word(root), directory) for stream, text in zip(streams, texts, strict=True)]
    reports = []
    for reader in readers:
        for stream, text, folder in zip(streams, texts, folders, strict=True):
            if len(streams) > 1 and not any(needle in text for needle in reader.needles):
                continue
            report = Report(reader, stream, text, root, folder, failed)
            _find_verdict(reader, report)
            _find_numbers(reader, report)
            _find_names_and_errors(reader, report)
            if reader.parser:
                reader.parser(report)
            reports.append(report)
    return reports


def _folder(stream: Stream, text: str, root: str, directory: str) -> str:
    """Return where a task ran, relative to the root: the place that its runner names, else the command's."""
    folder = os.path.join(directory, stream.folder)
    if root and ("\n> " in text or "Entering directory" in text):
        named = {script or make for script, make in _NAMED_FOLDER.findall(text)}
        if len(named) == 1 and (path := named.pop() + "/").startswith(root + "/"):
            folder = path[len(root) + 1 :]
    folder = slashed(folder)
    return "" if folder == "." else folder


def _find_verdict(reader: Reader, report: Report) -> None:
    for line, match in report.find(reader.failed):
        report.fail(line)
        report.failed_tasks += filter(None, match.groups())
    report.passed_at = report.last(reader.passed)
    if report.passed_at >= 0:
        report.pass_count = len(list(report.find(reader.passed, NAME_LIMIT)))
    report.started_at = report.last(reader.started)
    report.stopped_early = report.has(reader.stopped)


def _find_numbers(reader: Reader, report: Report) -> None:
    for _, match in report.find(reader.summary):
        report.add_summary(read_counts(match[0]))
    for _, match in report.find(reader.error_count):
        report.announce(int(next(filter(None, match.groups()), "1")))
    counts_none = bool(report.summaries) and not any(counts.passed or counts.failed for counts in report.summaries)
    report.ran_no_tests = counts_none or (report.passed_at < 0 and report.has(reader.no_tests))


def _find_names_and_errors(reader: Reader, report: Report) -> None:
    for _, match in report.find(reader.passed_names):
        for group, name in match.groupdict().items():
            if name and group == "test":
                report.passed_tests.append(name)
            elif name:
                report.passed_groups.append(report.path(name) if group == "file" else name)
    for source in reader.errors:
        for line, match in report.find(source):
            if report.is_full:
                break
            parts = {"message": reader.message, "path": "", "code": "", **match.groupdict("")}
            if reader.kind == "diagnostic":
                report.add_diagnostic(line, parts["path"], parts["code"], parts["message"])
            else:
                report.add_error(reader.kind, line, parts["message"], [report.path(parts["path"])])


def _failures(reports: list[Report], tests: list[Report], run_failed: bool) -> list[Report]:
    """Leave out the tracebacks and the like that are only part of what tests printed."""
    failures = [report for report in reports if report.failed_at >= 0]
    if any(report.errors for report in tests):
        return [report for report in failures if not report.reader.incidental]
    tests_passed_at = -1 if run_failed else _last_pass(tests)
    return [report for report in failures if not report.reader.incidental or report.failed_at > tests_passed_at]


def _last_pass(reports: list[Report]) -> int:
    return max((report.passed_at for report in reports), default=-1)


def _stopped_early(reports: list[Report], tests: list[Report]) -> bool:
    for report in reports:
        is_printed_by_test = report.reader.incidental and report.last(report.reader.stopped) < _last_pass(tests)
        if report.stopped_early and not is_printed_by_test:
            return True
    return False


def _ran_no_tests(tests: list[Report]) -> bool:
    others = [report for report in tests if not report.ran_no_tests]
    some_ran = any(report.passed_at >= 0 or report.failed_at >= 0 or report.summaries for report in others)
    return len(others) < len(tests) and not some_ran and all(report.failed_at < 0 for report in tests)


def _passes(reports: list[Report], failures: list[Report], reading: Reading) -> list[Report]:
    """Return the reports whose line of success stands, whatever other tools did."""
    failed_readers = {report.reader for report in failures}
    passes = []
    for report in reports:
        if report.passed_at < 0 or report.reader in failed_readers or report.stopped_early:
            continue
        is_empty = reading.ran_no_tests and report.reader.role in ("test", "")
        if not is_empty and not _is_cut_short([report], reports):
            passes.append(report)
    return passes


def _starts_with(report: Report, source: str) -> bool:
    return any(line == 0 for line, _ in report.find(source, 1))


def _is_cut_short(asked: list[Report], reports: list[Report]) -> bool:
    """Whether one of `asked` began some work whose end the output does not show."""
    for report in asked:
        # Tasks run side by side, so one's pass says nothing of another's.
        in_task = [other for other in reports if other.stream is report.stream]
        if report.started_at > _last_pass(in_task if report.stream.task else reports):
            return True
    return False


def _errors(reports: list[Report]) -> list[Error]:
    unique: dict[str, Error] = {}
    # Where two readers claim one line, the earlier in the list knows it better.
    claimed: set[int] = set()
    for report in reports:
        for identity, error in report.errors.items():
            if error.line not in claimed:
                unique.setdefault(identity, error)
        claimed.update(error.line for error in report.errors.values())
    return sorted(unique.values(), key=lambda error: error.line)[:ERROR_LIMIT]


def _passed_names(reports: list[Report], errors: list[Error]) -> list[str]:
    names = [name for report in reports for name in report.passed_groups]
    names += [name for report in reports for name in report.passed_tests]
    failing = {subject for error in errors for subject in error.subjects}
    return [name for name in dict.fromkeys(names) if name not in failing][:NAME_LIMIT]


def _failure_hints(failures: list[Report]) -> list[str]:
    hints = [task for report in failures for task in (report.stream.task, *report.failed_tasks)]
    hints += [program for report in failures for program in report.reader.programs]
    hints += [report.reader.role for report in failures]
    return [hint for hint in dict.fromkeys(hints) if hint][:ERROR_LIMIT]


def _lists_every_error(reports: list[Report], failures: list[Report]) -> bool | None:
    counted = [report for report in reports if report.errors_announced is not None]
    if not counted:
        return None
    identities = {identity for report in failures for identity in report.errors}
    read_fewer = any(len(report.occurrences) < (report.errors_announced or 0) for report in counted)
    if read_fewer or len(identities) > ERROR_LIMIT:
        return False
    # One tool's count does not speak for another's errors.
    counted_lines = {error.line for report in counted for error in report.errors.values()}
    lines = {error.line for report in failures if report.reader.role for error in report.errors.values()}
    return True if lines <= counted_lines else None
