"""Python's type checkers, linters and formatters."""

from __future__ import annotations

from hardwon.engine.toolchains.programs import Programs
from hardwon.engine.toolchains.reader import Reader

PROGRAMS = Programs(
    lint="mypy pyright basedpyright ty ruff flake8 pylint bandit lint-imports", format="black isort autopep8 yapf"
)

# Biome counts its errors in the same words as ruff, below a line of its own.
_NOT_BIOME = r"(?<!fixes applied\.\n)(?<! file\.\n)(?<! files\.\n)"
_FILE = r"(?P<path>[^\s:][^:\n]{0,300}\.(?:pyi?|ipynb))"
# Unused, undefined, syntax, layout and import order, in the codes that ruff shares with flake8.
_STYLE = r"F(?:401|541|811|82\d|841)|E[1-59]\d\d|W[1-3]\d\d|I00\d|Q00\d|COM\d+|RUF(?:059|100)|ARG\d+"


READERS = (
    Reader(
        "mypy",
        needles=(": error: ", " source file", "(errors prevented"),
        programs=("mypy", "dmypy"),
        role="lint",
        failed=r"Found \d+ errors? in \d+ files? \((?:checked|errors prevented)",
        passed=r"Success: no issues found in \d+ source file",
        error_count=r"Found (\d{1,9}) errors? in \d+ files? \(",
        stopped=r"Found .{1,40}\(errors prevented further checking",
        errors=(_FILE + r"(?::\d+){0,4}: error: (?P<message>.+?)(?:  \[(?P<code>[a-z-]+)\])?$",),
        routine=r"(?:name-defined|attr-defined|arg-type|assignment|return-value|return|call-arg|operator"
        r"|union-attr|index|list-item|dict-item|syntax|unused-ignore|no-redef|used-before-def"
        r"|no-untyped-def|var-annotated|type-arg) ",
    ),
    Reader(
        "pyright",
        needles=(" - error: ", " warnings, ", " warning, "),
        programs=("pyright", "basedpyright"),
        role="lint",
        failed=r"[1-9]\d* errors?, \d+ warnings?, \d+ (?:information|note)",
        passed=r"0 errors, \d+ warnings?, \d+ (?:information|note)",
        error_count=r"(\d{1,9}) errors?, \d+ warnings?, \d+ (?:information|note)",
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
        role="lint",
        passed=r"Your code has been rated at 10\.00/10",
        errors=(_FILE + r":\d+:\d+: (?P<code>[CRWEF]\d{4}): (?P<message>.+)",),
        routine=r"(?:E0001|E060[12]|W061[123]|C03\d\d|W031\d|C041[0-3]) ",
    ),
    Reader(
        "ruff",
        needles=(".py:", ".pyi:", ".ipynb:", "Found ", "All checks passed!", " fixable with"),
        programs=("ruff", "flake8"),
        role="lint",
        failed=rf"{_NOT_BIOME}Found \d+ errors?(?:\.$| \(\d+ fixed, [1-9]\d* remaining)|\[\*\] \d+ fixable with",
        passed=r"All checks passed!$|Found \d+ errors? \(\d+ fixed, 0 remaining",
        error_count=_NOT_BIOME + r"Found (\d{1,9}) errors?\.$|Found \d+ errors? \(\d+ fixed, (\d{1,9}) remaining",
        errors=(
            _FILE + r":(?:cell \d+:)?\d+:\d+: (?P<code>[A-Z]{1,5}\d{3,4}(?= )|SyntaxError|[a-z]+(?:-[a-z]+)+(?=:))"
            r":? (?:\[\*\] )?(?P<message>.+)",
            r"(?P<code>[A-Z]{1,5}\d{3,4}|[a-z]+(?:-[a-z]+)+(?=:)):? (?:\[\*\] )?(?P<message>.+)\n +--> " + _FILE,
        ),
        routine=rf"(?:{_STYLE}|SyntaxError|invalid-syntax|unformatted) ",
    ),
    Reader(
        "ruff-format",
        needles=("ould reformat", "be reformatted", "already formatted", "would be left unchanged"),
        programs=("ruff", "black", "format"),
        role="lint",
        failed=r"\d+ files? would be reformatted",
        passed=r"\d+ files? (?:already formatted|would be left unchanged\.)$",
        error_count=r"(\d{1,9}) files? would be reformatted",
        errors=(
            r"[Ww]ould reformat:? (?P<path>.+)",
            r"unformatted: File would be reformatted\n +--> " + _FILE,
        ),
        message="not formatted",
        routine="not formatted",
    ),
)
