"""Readers for JavaScript, TypeScript and their tools."""

from hardwon.engine.toolchains.reader import Reader

_SLIPS = r"SyntaxError: (?!.*JSON)|ReferenceError: |\S+ is not defined$"
# Syntax, unused and undefined names, and types that do not fit.
_TYPE_SLIPS = (
    r"TS(?:1(?:00\d|1[0-3]\d|16[01]|38[12]|43[45])|1700\d|613[38]|619[268]|230[045]|232[02]|233[59]|234[59]"
    r"|235[35]|236[23567]|2393|2451|253[12]|255[1245]|2724|27(?:39|4[01])|2769|70(?:06|31|53)"
    r"|1804[678]|18004) "
)
_SCRIPT = r"\S+\.[cm]?[jt]sx?"

READERS = (
    Reader(
        "jest",
        summary=r"Tests: +\d+ (?:failed|skipped|todo|passed|total).*",
        stopped=r"Test Suites: .*failed.*, \d+ of \d+ total|  ● Test suite failed to run",
        needles=("Tests: ", "Test Suites: ", "● ", "✕ ", "FAIL ", "PASS "),
        programs=("jest",),
        step="test",
        failed=rf"(?:Tests|Test Suites): +[1-9]\d* failed| ?FAIL (?:\S+ )?{_SCRIPT}(?: \(.*\))?$"
        r"|Jest: .{0,80}coverage threshold.{0,80} not met",
        passed=r"Test Suites: +(?:\d+ skipped, )?[1-9]\d* passed",
        names=rf" ?PASS +(?:\S+ +)?(?P<file>{_SCRIPT})(?: \(.*\))?$",
        routine=_SLIPS,
        parser="javascript.read_jest",
    ),
    Reader(
        "vitest",
        summary=r" +Tests  (?:\d+ (?:failed|passed|skipped|todo)|no tests).*",
        stopped=r"⎯+ (?:Failed Suites|Startup Error)",
        needles=("Test Files ", " Tests  ", " FAIL  ", " × ", " ✓ ", " failed)", "⎯⎯⎯"),
        programs=("vitest",),
        step="test",
        failed=r" +(?:Test Files|Tests)  [1-9]\d* failed| +Errors  [1-9]\d* errors?$"
        r"|⎯+ (?:Failed (?:Tests|Suites)|Unhandled Errors|Startup Error)"
        r"| ❯ .{1,300}\(\d+ tests? \| \d+ failed",
        passed=r" +Test Files  [1-9]\d* passed| +Tests  [1-9]\d* passed",
        names=rf" ✓ (?:\|\S+\| )?(?P<file>{_SCRIPT}) +\(\d+(?: tests?)?\)",
        routine=_SLIPS,
        parser="javascript.read_vitest",
    ),
    Reader(
        "mocha",
        summary=r"  \d+ passing \(\d+m?s?\)(?:\n  \d+ pending)?(?:\n  \d+ failing)?$",
        needles=(" passing (", " failing"),
        programs=("mocha",),
        step="test",
        failed=r"  [1-9]\d* failing$",
        passed=r"  [1-9]\d* passing \(\d+m?s?\)$",
        routine=_SLIPS,
        parser="javascript.read_mocha",
    ),
    Reader(
        "node-test",
        summary=r"[#ℹ] pass \d+(?:\n[#ℹ] (?:fail|cancelled|skipped|todo) \d+){1,4}",
        needles=("not ok ", "# fail ", "ℹ fail ", "✖ "),
        programs=("node", "tsx"),
        step="test",
        failed=r"[#ℹ] (?:fail|cancelled) +[1-9]\d*$|✖ failing tests:",
        passed=r"[#ℹ] pass [1-9]\d*\n[#ℹ] fail 0$|[#ℹ] fail 0\n[#ℹ] cancelled 0$",
        routine=_SLIPS,
        parser="node_test.read_report",
    ),
    Reader(
        "tsc",
        error_count=r"Found (\d{1,9}) errors? in (?:\d+ files\.$|the same file|\S+:\d+$)",
        needles=("error TS", "Found "),
        programs=("tsc", "vue-tsc", "typecheck"),
        step="build",
        failed=r"Found [1-9]\d* errors? in (?:\d+ files\.$|the same file|\S+:\d+$)",
        errors=(
            r"(?:(?P<path>\S[^:\n]{0,300}?)(?:\(\d+,\d+\):|:\d+:\d+ -) )?error (?P<code>TS\d+): "
            r"(?P<message>.+)",
        ),
        routine=_TYPE_SLIPS,
    ),
    Reader(
        "eslint",
        error_count=r"✖ (\d{1,9}) problems? \(.*\n(?:.*\n){0,3}ESLint found too many|✖ \d+ problems? \((\d{1,9}) error",
        needles=("  error  ", " problem", "  Error: ", "too many warnings"),
        programs=("eslint",),
        step="lint",
        failed=r"✖ \d+ problems? \([1-9]|ESLint found too many warnings|Oops! Something went wrong",
        routine=r"(?:[@\w-]+/)?(?:no-unused-\S+|no-undef|no-redeclare|prefer-const|prettier|semi|quotes"
        r"|indent"
        r"|comma-dangle|eol-last|no-trailing-spaces|max-len|order|sort-imports) |@stylistic/|Parsing error",
        parser="javascript.read_eslint",
    ),
    Reader(
        "prettier",
        error_count=r"\[warn\] Code style issues found in (?:(\d{1,9}) files|the above file\.)",
        needles=("Code style issues", "Prettier code style"),
        programs=("prettier", "format"),
        step="lint",
        failed=r"\[warn\] Code style issues found",
        passed=r"All matched files use Prettier code style",
        errors=(r"\[warn\] (?P<path>\S+\.\w+)$",),
        message="not formatted",
        routine="not formatted",
    ),
    Reader(
        "node",
        needles=("Node.js v", "    at "),
        programs=("node", "tsx", "ts-node"),
        failed=r"Node\.js v\d+\.\d+\.\d+$",
        routine=_SLIPS,
        parser="javascript.read_uncaught",
        loose=True,
    ),
    Reader(
        "npm",
        needles=("npm error", "npm ERR!"),
        programs=("npm", "npx"),
        failed=r"npm (?:error|ERR!)(?: Lifecycle script `([^`\n]+)`| |$)",
        errors=(
            r"npm (?:error|ERR!) (?:notarget |404 +|enoent |engine )?(?P<message>(?:Missing script: "
            r"|No matching version|Not Found - GET|Could not read package\.json"
            r"|Not compatible with your version"
            r"|The `npm ci` command can only|`npm ci` can only|could not determine executable"
            r"|JSON\.parse Invalid"
            r"|Error: EACCES|Unsupported URL Type).*|peer(?:Optional)? \S[^\s@]*+@.+ from \S+"
            r"(?=\nnpm \S+ node_modules/))",
        ),
        kind="other",
        routine="Missing script: ",
    ),
    Reader(
        "pnpm",
        needles=("ERR_PNPM_", "ELIFECYCLE"),
        programs=("pnpm",),
        failed=r"[ \u2009\[]?(?:ELIFECYCLE|ERR_PNPM_RECURSIVE_\w+(?:[ \u2009\]]++\S+ ([\w:-]+): )?)",
        errors=(r"[ \u2009\[]?(?P<message>ERR_PNPM_(?!RECURSIVE_RUN|RECURSIVE_EXEC|RECURSIVE_FAIL)\w+.*)",),
        kind="other",
    ),
)
