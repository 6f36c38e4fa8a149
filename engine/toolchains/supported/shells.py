"""Shells: ShellCheck, and what a shell says of a command that it could not start or that a signal ended."""

from __future__ import annotations

from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import Report

PROGRAMS = Programs(test="bats", lint="shellcheck", format="shfmt", interpreters="bash sh zsh")

_MISSING = (
    r"[^\s:]+:(?:\d+:)? command not found: (\S+)$"  # zsh
    r"|(?:[^\s:]+: (?:eval: )?(?:line \d+: )?)?([^\s:]+): [Cc]ommand not found$"  # bash
    r"|[^\s:]+: \d+: (?:exec: |eval: )?([^\s:]+): not found$|(?:/bin/)?a?sh: ([^\s:]+): not found$"  # dash
    r"|fish: Unknown command:? '?([^\s']+)"
    r"|(?:g?make(?:\[\d+\])?|(?:/usr/bin/)?env|xargs): ['‘]?([\w.+-]+)['’]?: No such file or directory$"
)


def _read_missing(report: Report) -> None:
    for line, match in report.find(_MISSING):
        if report.is_full:
            break
        program = next(filter(None, match.groups()))
        report.add_error("missing", line, f"{program}: command not found")
        report.failed_tasks.append(program.rpartition("/")[2])


def _read_shellcheck(report: Report) -> None:
    file = ""
    for line, match in report.find(r"In (\S.*) line \d+:$| *\^[-^]+ (SC\d+)(?: \(\w+\))?: (.+)"):
        if match[1]:
            file = match[1]
        elif file:
            report.add_diagnostic(line, file, match[2], match[3])
        else:
            report.fail(line)


READERS = (
    Reader(
        "shellcheck",
        needles=(" [SC", "^ SC", "- SC", "shellcheck.net/wiki/"),
        programs=("shellcheck",),
        role="lint",
        failed=r"  https://www\.shellcheck\.net/wiki/SC\d+ -- ",
        errors=(r"(?P<path>[^\s:]+):\d+:\d+: (?:error|warning|note): (?P<message>.+) \[(?P<code>SC\d+)\]$",),
        routine=r"SC(?:2034|2154|10(?:09|4[67]|7[23])) ",
        parser=_read_shellcheck,
    ),
    Reader(
        "signal",
        needles=("Killed", "Terminated", "Segmentation fault", "Aborted", "timed out", "timeout: ", "KeyboardInt"),
        stopped=r"(?:\S+: line \d+: +\d+ )?(?:Killed|Terminated|Segmentation fault|Aborted)(?:$|: \d| +\(core|  )"
        r"|Command timed out after |timeout: (?:sending signal|the monitored command)|KeyboardInterrupt$",
        failed=r"(?:\S+: line \d+: +\d+ )?(?:Segmentation fault|Aborted)(?:: \d| +\(core|  )|Segmentation fault$",
        incidental=True,
    ),
    Reader(
        "shell",
        needles=(
            "not found",
            "Unknown command",
            "o such file or dir",
            "parse error",
            "yntax error",
            "can't cd",
        ),
        # The shell could not start the command, which says nothing of the project.
        errors=(
            r"(?:\(eval\)|(?:/\S{1,30}/)?(?:ba|z|da)?sh):(?: (?:eval|-c):)?(?: line \d+:| ?\d+:)? ?"
            r"(?P<message>cd:.*(?:o such file or directory|can't cd).*|(?:parse|[Ss]yntax) error.*)",
        ),
        kind="other",
        routine=r"cd:|(?:parse|[Ss]yntax) error",
        parser=_read_missing,
        incidental=True,
    ),
)
