"""Works out which line bash has just run, which only its history can tell.

bash leaves a line out of its history both when it starts with a space and when it repeats the one
before. The first must not be recorded and the second must, since that is how a test is run again.
What tells them apart is the last simple command that ran, which a repeated line has among its own.
A repeated loop or call of a function is missed, as is every repeat in bash 4.0 to 4.3. The line before, typed again
with a leading space, is taken for a repeat.

entry      what `history 1` prints, with the time as seconds
added      not empty if that entry is surely the line that ran
earlier    the entry that was the last when the line began, if other shells' lines have been read since
witness    `$BASH_COMMAND` as the line left it
aliases    what `alias` prints
"""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.shell.parse import Pipeline, TooTangledError, parse_line

_ENTRY = pattern(r"(?s) *\d+[ *] (?:<(\d*)>|\?\?)(.*)")


def entry_that_ran(fields: dict[str, str]) -> tuple[str, int]:
    """Return the line and when it began, or 0 for that. The line is empty where it cannot be told."""
    for name in ("earlier", "entry"):
        if found := _ENTRY.match(fields.get(name, "")):
            stamp, line = found.groups()
            if fields.get("added"):
                return line, int(stamp or 0) * 1000
            if _holds(line, fields.get("witness", ""), fields.get("aliases", "")):
                return line, 0
    return "", 0


def _holds(line: str, last_command: str, aliases: str) -> bool:
    try:
        wanted, typed = _words(parse_line(last_command)), _words(parse_line(line))
        typed += [[*meaning, *words[1:]] for words in typed for meaning in _meanings(words[0], aliases)]
    except TooTangledError:
        return False
    return bool(wanted) and all(words in typed for words in wanted)


def _words(pipelines: list[Pipeline]) -> list[list[str]]:
    """Return the words of each simple command. bash prints it with a spacing of its own, and without `time`."""
    found = []
    for command in (command for pipeline in pipelines for command in pipeline.commands):
        words = command.words[1:] if command.words[:1] == ["time"] else command.words
        if command.group:
            found += _words(command.group)
        elif words:
            found.append(words)
    return found


def _meanings(name: str, aliases: str) -> list[list[str]]:
    _, found, rest = f"\n{aliases}".partition(f"\nalias {name}=")
    quoted = _words(parse_line(rest.partition("\nalias ")[0])) if found else []
    return _words(parse_line(quoted[0][0])) if quoted else []
