"""TypeScript's compiler, and JavaScript's linters and formatters."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.report import Report

PROGRAMS = Programs(
    lint="eslint oxlint stylelint biome svelte-check", build="tsc vue-tsc webpack esbuild rollup", format="prettier"
)

# Syntax, unused and undefined names, and types that do not fit.
_ROUTINE_TYPE_ERRORS = (
    r"TS(?:1(?:00\d|1[0-3]\d|16[01]|38[12]|43[45])|1700\d|613[38]|619[268]|230[045]|232[02]|233[59]|234[59]"
    r"|235[35]|236[23567]|2393|2451|253[12]|255[1245]|2724|27(?:39|4[01])|2769|70(?:06|31|53)"
    r"|1804[678]|18004) "
)
_RULE = pattern(r"[@a-z][\w@/-]*$")


def _read_eslint(report: Report) -> None:
    # Warnings fail a run only past `--max-warnings`.
    levels = "error|Error:|warning" if "too many warnings" in report.text else "error|Error:"
    file = ""
    for line, match in report.find(rf"([\w./][^\n:]{{0,300}}\.\w+)$(?=\n *\d+:\d+  )| *\d+:\d+  +(?:{levels}) +(\S.*)"):
        if match[1]:
            file = match[1]
        elif not report.is_full:
            message, _, rule = match[2].rpartition("  ")
            if not (message and _RULE.match(rule)):
                message, rule = match[2], ""
            if file:
                report.add_diagnostic(line, file, rule, message)
            else:
                report.fail(line)


def _read_biome(report: Report) -> None:
    """Warnings and hints look the same but for their mark, and fail nothing."""
    # In a JetBrains terminal, " at " comes before the path.
    head = r"(?: ?at )?([^\s:]+)(?::\d+:\d+)? ([a-z][\w/]*) +(?:FIXABLE +)?━+\n\n  [×✖] (.+)"
    for line, match in report.find(head, 200):
        message = "not formatted" if match[2] == "format" else match[3]
        report.add_diagnostic(line, match[1], "" if match[2] == "format" else match[2], message)


READERS = (
    Reader(
        "tsc",
        needles=("error TS", "Found "),
        programs=("tsc", "vue-tsc", "typecheck"),
        role="build",
        failed=r"Found [1-9]\d* errors? in (?:\d+ files\.$|the same file|\S+:\d+$)",
        error_count=r"Found (\d{1,9}) errors? in (?:\d+ files\.$|the same file|\S+:\d+$)",
        errors=(
            r"(?:(?P<path>\S[^:\n]{0,300}?)(?:\(\d+,\d+\):|:\d+:\d+ -) )?error (?P<code>TS\d+): "
            r"(?P<message>.+)",
        ),
        routine=_ROUTINE_TYPE_ERRORS,
    ),
    Reader(
        "eslint",
        needles=("  error  ", " problem", "  Error: ", "too many warnings", "Oops! Something"),
        programs=("eslint",),
        role="lint",
        failed=r"✖ \d+ problems? \([1-9]|ESLint found too many warnings|Oops! Something went wrong",
        passed=r"✖ \d+ problems? \(0 errors, ",
        stopped=r"Oops! Something went wrong",
        error_count=r"✖ (\d{1,9}) problems? \(.*\n(?:.*\n){0,3}ESLint found too many|✖ \d+ problems? \((\d{1,9}) error",
        routine=r"(?:[@\w-]+/)?(?:no-unused-\S+|no-undef|no-redeclare|prefer-const|prettier|semi|quotes"
        r"|indent"
        r"|comma-dangle|eol-last|no-trailing-spaces|max-len|order|sort-imports) |@stylistic/|Parsing error",
        parser=_read_eslint,
    ),
    Reader(
        "biome",
        needles=("━━━", " fixes applied.", "s. Fixed ", " were emitted while "),
        programs=("biome",),
        role="lint",
        failed=r"Checked \d+ files? in .*\nFound \d+ errors?\.|  [×✖] Some (?:errors|warnings) were emitted",
        passed=r"Checked [1-9]\d* files? in \d\S*\. (?:No fixes applied|Fixed \d+ files?)\.",
        stopped=r"The number of diagnostics exceeds",
        error_count=r"Checked \d+ files? in .*\nFound (\d{1,9}) errors?\.",
        routine=r"not formatted|parse |assist/|lint/(?:style/|correctness/no(?:Unused|Undeclared))",
        parser=_read_biome,
    ),
    Reader(
        "prettier",
        needles=("Code style issues", "Prettier code style"),
        programs=("prettier", "format"),
        role="lint",
        failed=r"\[warn\] Code style issues found",
        passed=r"All matched files use Prettier code style",
        error_count=r"\[warn\] Code style issues found in (?:(\d{1,9}) files|the above file\.)",
        errors=(r"\[warn\] (?P<path>\S+\.\w+)$",),
        message="not formatted",
        routine="not formatted",
    ),
)
