"""Finds where a program would not run as it was typed: it is not installed, or it does not know a word."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon.engine.base.patterns import pattern
from hardwon.engine.shell.roles import program_name, unwrap

# Every call's output is looked through, so only its ends are, and only if they hold one of these.
_END = 1_500
_NEEDLES = (
    *("not found", "nrecogni", "nknown ", "nexpected arg", "nvalid option", "nvalid choice", "llegal option"),
    *("issing script", "not defined: -", "is not a", "o such ", "No module named", "No rule to make", "to spawn"),
)
_MAX_LINE = 200
_WORD = r"""['"`‘]?(?P<word>[\w@./+-][\w@./:+-]*?)['"`’]?"""
_MISSING = (
    pattern(rf"(?:^|: ){_WORD}: (?:command )?not found$"),
    pattern(rf"(?:command not found:|Failed to spawn:|failed to run command) {_WORD}(?::|$)"),
    pattern(rf"^env: {_WORD}: No such file"),
    pattern(rf"^(?:The term )?{_WORD} is not recognized as"),
)
_UNKNOWN = (
    pattern(
        r"(?i)\b(?:unrecogni[sz]ed|unknown|unexpected|invalid|illegal|no such|missing) (?:shorthand )?(?:sub)?"
        rf"(?:command|option|flag|argument|switch|choice|predicate|task|script)s?:? (?:-- )?{_WORD}(?:[\s=,]|\.?$)"
    ),
    pattern(
        rf"(?:provided but not defined:|Script not found|No module named|No rule to make target) {_WORD}(?:\.? |\.?$)"
    ),
    pattern(rf"(?i)(?:command |task |git: ){_WORD} (?:not found|is not a git command)"),
    pattern(rf": {_WORD}: unknown (?:primary|command)"),
)
# A program, a shell or a launcher speaks first. Any other line is only text that was printed.
_SPEAKER = pattern(
    r"(?i)\s*(?:\W?(?:error|fatal|err_\w+|npm err|usage|unknown|flag provided|the term)|['(]|[\w./+-]+:)"
)


class Refusal(NamedTuple):
    line: str
    # The position of the command that was refused, and of the word in it that the line names.
    command: int
    word: int
    is_missing: bool


def find_refusal(output: str, commands: Sequence[list[str]]) -> Refusal | None:
    """`commands` are the words of each program in a line. A complaint counts only if it names one of those words."""
    ends = output if len(output) <= 2 * _END else f"{output[:_END]}\n{output[-_END:]}"
    if not any(needle in ends for needle in _NEEDLES):
        return None
    for line, named, is_missing in _complaints(ends):
        # The program that speaks is the likeliest to have been refused.
        speaker = program_name(line.partition(":")[0])
        order = sorted(range(len(commands)), key=lambda at: speaker not in map(program_name, commands[at]))
        for at in order:
            if (word := _position_of(named, commands[at], line, is_missing=is_missing)) is not None:
                return Refusal(line, at, word, is_missing)
    return None


def _complaints(output: str) -> Iterator[tuple[str, str, bool]]:
    for line in output.split("\n"):
        if len(line) <= _MAX_LINE and any(needle in line for needle in _NEEDLES) and _SPEAKER.match(line):
            for form in (*_MISSING, *_UNKNOWN):
                if found := form.search(line.rstrip()):
                    yield line.strip(), found["word"], form in _MISSING


def _position_of(named: str, words: list[str], line: str, *, is_missing: bool) -> int | None:
    program = len(words) - len(unwrap(words))
    if is_missing:
        return next((at for at, word in enumerate(words[: program + 1]) if word == named), None)
    if "No module named" in line:
        # Only what `python -m` was asked to run. Any other is a missing dependency.
        return program if words[max(0, program - 1) : program + 1] == ["-m", named] else None
    is_letter = len(named) == 1
    for at, word in enumerate(words):
        is_in_cluster = is_letter and word[:1] == "-" and word[1:2] != "-" and named in word
        is_same = word.partition("=")[0].lstrip("-") == named.lstrip("-") and (word[:1] == "-" or not is_letter)
        # A search prints the lines that hold its pattern, whatever they say.
        if at and (is_in_cluster or is_same) and not _is_only_quoted(line, words):
            return at
    return None


def _is_only_quoted(line: str, words: list[str]) -> bool:
    speaker = line.partition(":")[0]
    return "." in speaker.rpartition("/")[2] and speaker.rpartition("/")[2] not in map(program_name, words[:2])
