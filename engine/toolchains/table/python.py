"""Readers for Python and its tools."""

from hardwon.engine.toolchains.reader import Reader

_SLIPS = r"(?:SyntaxError|IndentationError|TabError|NameError|UnboundLocalError)\b"
_FILE = r"(?P<path>[^\s:][^:\n]{0,300}\.(?:pyi?|ipynb))"
_COUNTS = r"(?:\d+ [a-z]+(?: [a-z]+)?, ){0,9}"
# pytest's last line, with or without its ruler.
_TOTALS = r"(?:=+ )?(?=[\d a-z,]{1,200} in \d[\d.]*(?:s| seconds))"
# Unused, undefined, syntax, layout and import order, in the codes that ruff shares with flake8.
_STYLE = r"F(?:401|541|811|82\d|841)|E[1-59]\d\d|W[1-3]\d\d|I00\d|Q00\d|COM\d+|RUF(?:059|100)|ARG\d+"

READERS = (
    Reader(
        "pytest",
        summary=rf"{_TOTALS}(?:no tests ran|\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|error)).*",
        stopped=r"!+ (?:Interrupted|stopping after|KeyboardInterrupt|xdist\.\S+Interrupted|_pytest\.outcomes\.Exit)"
        r"|ImportError while loading conftest|_+ ERROR collecting |ERROR \S+\.py(?: - |$)|INTERNALERROR>"
        r"|ERROR: (?:file or directory )?not found: |Fatal Python error: |\++ Timeout \++$",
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
            ),
        ),
        programs=("pytest", "py.test", "tox", "nox"),
        step="test",
        failed=rf"{_TOTALS}{_COUNTS}[1-9]\d* (?:failed|errors?)\b|=+ (?:FAILURES|ERRORS) =+$"
        r"|!+ (?:Interrupted: \d+ errors?|stopping after \d+ failures)|ImportError while loading conftest"
        r"|(?:\S+\.py )?(?=[.sxX]*[FE])[.sxXFE]+ +\[ *\d+%\]$|FAIL Required test coverage",
        passed=rf"{_TOTALS}[1-9]\d* passed",
        started=r"=+ test session starts|[.sxX]+ +\[ *\d+%\]$",
        errors=(r"ERROR: (?P<message>(?:file or directory not found|not found): .+)",),
        kind="other",
        routine=_SLIPS + "|(?:file or directory )?not found: ",
        parser="pytest.read_report",
    ),
    Reader(
        "unittest",
        summary=r"Ran \d+ tests? in [\d.]+s(?:\n\n(?:OK|FAILED|NO TESTS RAN)\b.*)",
        stopped=r"ERROR: (?:\S+ \(unittest\.loader\.|setUp(?:Class|Module) \()",
        needles=("FAILED (", "FAIL: test", "ERROR: test", " ... ", "Ran "),
        programs=("unittest", "python", "manage.py"),
        step="test",
        failed=r"FAILED \((?:failures|errors|unexpected successes)=\d",
        passed=r"Ran [1-9]\d* tests? in [\d.]+s\n\nOK\b",
        routine=_SLIPS,
        parser="python.read_unittest",
    ),
    Reader(
        "python",
        needles=('File "', "Error: ", "No module named", "can't open file"),
        programs=("python", "python3"),
        errors=(r"\S*python[\d.]*: (?P<message>No module named .+|can't open file .+)",),
        kind="exception",
        routine=_SLIPS,
        parser="python.read_tracebacks",
        loose=True,
    ),
    Reader(
        "mypy",
        error_count=r"Found (\d{1,9}) errors? in \d+ files? \(",
        stopped=r"Found .{1,40}\(errors prevented further checking",
        needles=(": error: ", " source file", "(errors prevented"),
        programs=("mypy", "dmypy"),
        step="lint",
        failed=r"Found \d+ errors? in \d+ files? \((?:checked|errors prevented)",
        passed=r"Success: no issues found in \d+ source file",
        errors=(_FILE + r"(?::\d+){0,4}: error: (?P<message>.+?)(?:  \[(?P<code>[a-z-]+)\])?$",),
        routine=r"(?:name-defined|attr-defined|arg-type|assignment|return-value|return|call-arg|operator"
        r"|union-attr|index|list-item|dict-item|syntax|unused-ignore|no-redef|used-before-def"
        r"|no-untyped-def|var-annotated|type-arg) ",
    ),
    Reader(
        "pyright",
        error_count=r"(\d{1,9}) errors?, \d+ warnings?, \d+ (?:information|note)",
        needles=(" - error: ", " warnings, ", " warning, "),
        programs=("pyright", "basedpyright"),
        step="lint",
        failed=r"[1-9]\d* errors?, \d+ warnings?, \d+ (?:information|note)",
        passed=r"0 errors, \d+ warnings?, \d+ (?:information|note)",
        errors=(
            # The rule follows the last line of a message's explanation.
            r" *" + _FILE + r":\d+:\d+ - error: (?P<message>.+?)(?=$| \(report\w+\)$)"
            r"(?:(?:\n[ \xa0]{3}.*?(?=$| \(report\w+\)$)){0,12} \((?P<code>report\w+)\)$)?",
        ),
        routine=r"report(?:Un(?:defined|used|bound)|PossiblyUnbound|Argument|Assignment|Return|Call|Attribute"
        r"|Operator|Optional|Index)|Expected |\S+ was not closed|Unindent|Unexpected indent",
    ),
    Reader(
        "pylint",
        needles=("** Module ", "has been rated", ": E0", ": E1", ": W0", ": C0", ": R0", ": R1", ": W1"),
        programs=("pylint",),
        step="lint",
        passed=r"Your code has been rated at 10\.00/10",
        errors=(_FILE + r":\d+:\d+: (?P<code>[CRWEF]\d{4}): (?P<message>.+)",),
        routine=r"(?:E0001|E060[12]|W061[123]|C03\d\d|W031\d|C041[0-3]) ",
    ),
    Reader(
        "ruff",
        error_count=r"Found (\d{1,9}) errors?\.$|Found \d+ errors? \(\d+ fixed, (\d{1,9}) remaining",
        needles=(".py:", ".pyi:", ".ipynb:", "Found ", "All checks passed!", " fixable with"),
        programs=("ruff", "flake8"),
        step="lint",
        failed=r"Found \d+ errors?(?:\.$| \(\d+ fixed, [1-9]\d* remaining)|\[\*\] \d+ fixable with",
        passed=r"All checks passed!$|Found \d+ errors? \(\d+ fixed, 0 remaining",
        errors=(
            _FILE + r":(?:cell \d+:)?\d+:\d+: (?P<code>[A-Z]{1,5}\d{3,4}(?= )|SyntaxError|[a-z]+(?:-[a-z]+)+(?=:))"
            r":? (?:\[\*\] )?(?P<message>.+)",
            r"(?P<code>[A-Z]{1,5}\d{3,4}|[a-z]+(?:-[a-z]+)+(?=:)):? (?:\[\*\] )?(?P<message>.+)\n +--> " + _FILE,
        ),
        routine=rf"(?:{_STYLE}|SyntaxError|invalid-syntax|unformatted) ",
    ),
    Reader(
        "ruff-format",
        error_count=r"(\d{1,9}) files? would be reformatted",
        needles=("ould reformat", "be reformatted", "already formatted", "would be left unchanged"),
        programs=("ruff", "black", "format"),
        step="lint",
        failed=r"\d+ files? would be reformatted",
        passed=r"\d+ files? (?:already formatted|would be left unchanged\.)$",
        errors=(
            r"[Ww]ould reformat:? (?P<path>.+)",
            r"unformatted: File would be reformatted\n +--> " + _FILE,
        ),
        message="not formatted",
        routine="not formatted",
    ),
    Reader(
        "pip",
        needles=("ERROR: ", "error: ", "Successfully installed"),
        programs=("pip", "pip3", "install"),
        failed=r"ERROR: (?:Could not find a version|ResolutionImpossible|Failed to build)"
        r"| *error: (?:subprocess-exited-with-error|metadata-generation-failed|failed-wheel-build)",
        passed=r"Successfully installed \S",
        errors=(
            r"(?: *ERROR|error): (?P<message>externally-managed-environment|(?:No matching distribution"
            r"|Cannot install|Could not (?:open requirements|install packages|build wheels)"
            r"|Failed building wheel|Invalid requirement|Package \S+ requires a different Python"
            r"|Directory \S+ is not installable|\S+ does not appear to be a Python project).*)",
        ),
        kind="other",
    ),
    Reader(
        "uv",
        needles=("No solution found", "Failed to ", "`pyproject.toml`", "`uv.lock`", "`uv venv`"),
        programs=("uv", "uvx"),
        failed=r"(?:  ×|error:) No solution found when resolving",
        errors=(
            r"(?:  ×|error:) (?P<message>Failed to (?:build|download|download and build) `[^`\n]+`"
            r"|No `pyproject.toml` found.*|The lockfile at `uv.lock` needs.*|No virtual environment found.*)",
            r"(?:  ×|error:) No solution found when resolving.*(?:\n  │.*){0,5}"
            r"\n  (?:╰─▶|[Cc]aused by:|cause:) (?P<message>.+(?:\n {6}.+){0,8})",
        ),
        kind="other",
    ),
)
