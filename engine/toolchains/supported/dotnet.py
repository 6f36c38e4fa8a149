""".NET: `dotnet build`, `dotnet test` and unhandled exceptions.

The samples are of the runner's own console output, and not of xUnit, NUnit or MSTest.
"""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import RESULT_LIMIT, FailedTest, Report

PROGRAMS = Programs(build="msbuild", subcommands="dotnet", run_starts_program="dotnet", no_test_flags="-t")

_FRAME = pattern(r"^ +at .+ in (\S+):line \d+$")
_RESULT = r"  (Passed|Failed|Skipped) (\S.*?)(?: \[[^\]\n]{1,20}s\])?$"


def _read_tests(report: Report) -> None:
    for line, end, (result, name) in report.blocks(_RESULT, RESULT_LIMIT):
        below = report.lines[line + 1 : min(end, line + 100)]
        if result == "Passed":
            report.passed_tests.append(name)
        elif result == "Skipped":
            report.skipped_tests.append(name)
        elif below[:1] == ["  Error Message:"]:
            test_class, _, method = name.partition("(")[0].rpartition(".")
            files = report.own_files(_FRAME, below)
            # Some frameworks print only the method's name.
            group = test_class or "".join(files[-1:])
            test = FailedTest(name, group, bare_name=method)
            if test_class:
                test.key = test.summary_key = name
                test.subjects = (name, test_class)
            stack_at = below.index("  Stack Trace:") if "  Stack Trace:" in below else len(below)
            report.add_test(line, test, " ".join(below[1 : min(stack_at, 5)]), files)


def _read_unhandled(report: Report) -> None:
    for line, match in report.find(r"Unhandled exception\. ([\w.]+: .+)", 20):
        files = report.own_files(_FRAME, report.lines[line + 1 : line + 60])
        is_generic = match[1].startswith(("System.NullReference", "System.IndexOutOfRange", "System.DivideByZero"))
        report.add_error("exception", line, match[1], files, place=files[0] if files and is_generic else "")


READERS = (
    Reader(
        "dotnet-test",
        needles=("- Failed: ", "Test Run ", "Total tests: ", "  Error Message:", "Test run for ", "No test matches"),
        programs=("dotnet",),
        role="test",
        failed=r"Failed! +- Failed: |Test Run (?:Failed|Aborted)\.|Total tests: \d+\n(?: +Passed: \d+\n)? +Failed: ",
        passed=r"Passed! +- Failed: +0,|Test Run Successful\.",
        started=r"Test run for \S",
        stopped=r"Test Run Aborted\.",
        no_tests=r"No test matches the given |No test is available in ",
        summary=r"\w+! +- Failed: .{1,80}Total: +\d+|Total tests: \d+(?:\n +(?:Passed|Failed|Skipped): \d+){1,3}",
        # Each project has its own summary, and nothing at the end says that an earlier one failed.
        cut_summary=r".*",
        parser=_read_tests,
    ),
    Reader(
        "dotnet",
        needles=(" Error(s)", "Build succeeded", "Build FAILED", "proj]", "proj : error ", "The build failed."),
        programs=("dotnet", "msbuild"),
        role="build",
        failed=r"Build FAILED\.$| +[1-9]\d* Error\(s\)$|The build failed\. Fix",
        passed=r"Build succeeded\.$| +0 Error\(s\)$",
        error_count=r" +(\d{1,9}) Error\(s\)$",
        errors=(
            r"(?P<path>[^\s(:]+)(?:\([\d,]+\)| ): error (?P<code>(?!TS)[A-Z]+\d+): "
            r"(?P<message>.+?)(?: \[[^\[\]\n]+\])?$",
        ),
        routine=r"CS(?:0029|0103|0117|0161|0266|1002|1003|1026|1061|1503|1513|1525|7036) ",
    ),
    Reader(
        "dotnet-crash",
        needles=("Unhandled exception. ",),
        programs=("dotnet",),
        parser=_read_unhandled,
        incidental=True,
    ),
)
