"""Rust: rustc's and clippy's diagnostics, `cargo test`, `cargo fmt` and panics."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import FailedTest, Report, qualified

PROGRAMS = Programs(build="rustc", format="rustfmt", subcommands="cargo rustup", run_starts_program="cargo")

_LONG = r"error(?:\[(E\d+)\])?: (.+)\n +--> ([^\s:]+\.rs):\d"
_SHORT = r"([^\s:]+\.rs):\d+:\d+: error(?:\[(E\d+)\])?: (.+)"
_LABEL = pattern(r" +\|[ |_-]*\^+[ -]* (\w.*|`.*)")
_PANIC = r"thread '([^'\n]+)'(?: \(\d+\))? panicked at (?:'(.*)', )?([^\s:]+):\d+:\d+:?$"
_TARGET_EVENT = (
    r" +Running (?P<unit>unittests )?(?P<source>\S+\.rs) \(\S*/(?P<binary>\w+)-[0-9a-f]+(?:\.exe)?\)"
    r"| +Doc-tests (?P<documented>\S+)|error: (?:doc)?test failed, to rerun pass `(?P<rerun>[^`\n]+)`"
    r"|running \d+ tests?$|(?P<result>test result: )"
)
_GENERIC = (
    "called `Option::unwrap()`",
    "index out of bounds",
    "attempt to ",
    "explicit panic",
    "not yet impl",
)


def _read_diagnostics(report: Report) -> None:
    for line, match in report.find(_LONG, 200):
        code, message, label = match[1] or "", match[2], ""
        for below in report.lines[line + 2 : line + 60]:
            if not below:
                break
            if not label and (marked := _LABEL.match(below)):
                label = marked[1]
            if "rust-clippy" in below and "#" in below:
                code = "clippy::" + below.rpartition("#")[2]
        # Joined as `--message-format short` joins them.
        report.add_diagnostic(line, match[3], code, f"{message}: {label}" if label else message)
    for line, match in report.find(_SHORT, 200):
        report.add_diagnostic(line, match[1], match[2] or "", match[3])
    # A crate's library and its tests are compiled apart, and cargo prints the errors that they share once.
    by_crate: dict[str, int] = {}
    for _, match in report.find(r"error: (?:could not compile `(\S+)`.{0,100}|aborting) due to (\d{1,9}) previous"):
        by_crate[match[1]] = max(by_crate.get(match[1], 0), int(match[2]))
    for count in by_crate.values():
        report.announce(count)


def _panics(report: Report) -> Iterator[tuple[int, str, str, str]]:
    """Yield each panic's line, thread, message and project file."""
    for line, match in report.find(_PANIC, 200):
        below = report.lines[line + 1 : line + 4]
        values = [text for text in below if text.startswith(("  left: ", " right: "))]
        yield line, match[1], " ".join([match[2] or "".join(below[:1]), *values]), report.own_path(match[3])


class _Target:
    """The lines of one test binary."""

    def __init__(self, start: int, name: str = "", flags: str = "") -> None:
        self.start = start
        # The crate or the integration test, and the flags that run it alone, where the output shows them.
        self.name = name
        self.flags = flags


def _targets(report: Report) -> list[_Target]:
    targets = [_Target(0)]
    has_ended = False
    for line, match in report.find(_TARGET_EVENT):
        if match["source"]:
            name = match["binary"]
            kind = "--bin" if match["unit"] else "--test"
            targets.append(_Target(line, name, "--lib" if match["source"].endswith("lib.rs") else f"{kind} {name}"))
        elif match["documented"]:
            targets.append(_Target(line, match["documented"], "--doc"))
        elif match["rerun"]:
            # Only this line tells the crates of a workspace apart in a tail as well.
            targets[-1].flags = match["rerun"]
            names = [word for word in match["rerun"].split() if not word.startswith("-")]
            targets[-1].name = targets[-1].name or "".join(names[-1:]).replace("-", "_")
        elif has_ended and not match["result"]:
            targets.append(_Target(line))
        has_ended = bool(match["result"] or match["rerun"])
    return targets


def _read_tests(report: Report) -> None:
    # Most crates end with a target that has no tests, which may be all that a tail shows.
    left_out = any(counts.skipped or counts.deselected for counts in report.summaries)
    report.ran_no_tests &= left_out or " Finished " in report.text
    if "to rerun pass" in report.text:
        went_on = report.last(r"error: \d+ targets? failed") >= 0
        report.stopped_early = not went_on or "process didn't exit successfully" in report.text
    targets = _targets(report)
    starts = [target.start for target in targets]

    def target_at(line: int) -> _Target:
        return targets[bisect_right(starts, line) - 1]

    passed = set()
    for line, match in report.find(r"test (\S.*?)(?: - should panic)? \.\.\. (?:(ok)$|ignored)"):
        names = report.passed_tests if match[2] else report.skipped_tests
        names.append(qualified(target_at(line).name, match[1]))
        passed.add((target_at(line), match[1]))
    listed = r"test (\S.*?)(?: - should panic)? \.\.\. FAILED$|(\S+) --- FAILED$|---- (.+) stdout ----$"
    failed = {(target_at(line), match[1] or match[2] or match[3]): line for line, match in report.find(listed, 200)}
    for line, match in report.find(r"failures:((?:\n    \S.*){1,100})\n\ntest result"):
        for offset, name in enumerate(match[1].split("\n")[1:], 1):
            failed.setdefault((target_at(line), name.strip()), line + offset)
    if not failed:
        return
    panics = {(target_at(line), thread): (line, message, path) for line, thread, message, path in _panics(report)}
    for (target, name), line in failed.items():
        if (target, name) in passed:
            continue  # `--show-output` prints what passing tests wrote, too.
        line, message, path = panics.get((target, name), (line, _returned_error(report, line), ""))
        test = FailedTest(name, target.name, bare_name=name.rpartition("::")[2])
        test.key = test.summary_key = qualified(target.flags, name)
        report.add_test(line, test, message, [path])


def _returned_error(report: Report, line: int) -> str:
    """A test that returns `Err` ends its captured output with the value."""
    returned = ""
    for below in report.lines[line + 1 : line + 100] if report.lines[line].startswith("----") else ():
        if below.startswith(("----", "failures:")):
            break
        if below.startswith(("Error: ", "note: test did not panic")):
            returned = below
    return returned


def _read_panics(report: Report) -> None:
    for line, thread, message, path in _panics(report):
        if thread == "main":
            place = path if message.startswith(_GENERIC) else ""
            report.add_error("exception", line, f"panic: {message}", [path], place=place)


READERS = (
    Reader(
        "cargo-test",
        needles=(
            "test result: ",
            "FAILED",
            " stdout ----",
            " ... ok",
            " ... ignored",
            "to rerun pass",
            " tests\n",
            " test\n",
        ),
        programs=("cargo",),
        role="test",
        failed=r"test result: FAILED|error: (?:doc)?test (?:run )?failed|error: \d+ targets? failed",
        passed=r"test result: ok\. ",
        started=r"running \d+ tests?$",
        summary=r"test result: (?:ok|FAILED)\. .*",
        parser=_read_tests,
    ),
    Reader(
        "cargo",
        needles=("error[E", "error: ", "  Finished ", "  Running ", "  Doc-tests ", "warning: build failed"),
        programs=("cargo", "clippy", "rustc"),
        role="build",
        failed=r"error: (?:could not compile|aborting due to)|For more information about (?:this"
        r"|an) error, try `rustc|warning: build failed, waiting",
        passed=r" +Finished (?:`(?!test)[\w-]+` profile|dev|release) \[",
        started=r" +(?:Running (?:`|unittests|tests/|benches/)|Doc-tests )",
        stopped=r"error: could not compile ",
        errors=(
            r"error: (?P<message>(?:no matching package|failed to (?:select a version|parse manifest"
            r"|load manifest|run custom build command)|could not find `Cargo.toml`"
            r"|linker `\S+` not found).*)",
        ),
        kind="other",
        routine=r"E0(?:061|063|106|107|308|384|40[57]|412|42[258]|433|560|596|599|609|614) "
        r"|(?:expected|unexpected|unused|unclosed|mismatched closing|this file contains an unclosed) "
        r"|cannot find macro|variable does not need|.* never (?:used|read|constructed)",
        parser=_read_diagnostics,
    ),
    Reader(
        "rustfmt",
        needles=("Diff in ",),
        programs=("rustfmt", "fmt"),
        role="lint",
        errors=(r"Diff in (?P<path>[^\s:]+\.rs)(?::| at line )\d+:$",),
        message="not formatted",
        routine="not formatted",
    ),
    Reader(
        "rust-panic",
        needles=(" panicked at ",),
        programs=("cargo",),
        parser=_read_panics,
        incidental=True,
    ),
)
