"""Sentences for a terminal, which would otherwise break them in the middle of a word."""

import re
import shutil
import sys

import click

# A command in backticks stays whole, so that it can be copied.
_WORD = re.compile(r"( *)((?:`[^`]{1,60}`|[^ ])+)")
# The lines that follow start under the text, past any label or bullet.
_LEAD = re.compile(r" *(?:\S{1,9} {2,}|[-*>] )?")


def say(text: str, *, err: bool = False) -> None:
    click.echo(wrapped(text, err=err), err=err)


def wrapped(text: str, *, err: bool = False) -> str:
    """Break long lines between words. A pipe gets them whole."""
    if not (sys.stderr if err else sys.stdout).isatty():
        return text
    width = shutil.get_terminal_size().columns
    return "\n".join(_wrap_line(line, width) for line in text.split("\n"))


def _wrap_line(line: str, width: int) -> str:
    bare = click.unstyle(line)
    lead = _LEAD.match(bare)
    indent = min(lead.end() if lead else 0, width // 2)
    if len(bare) <= width:
        return line
    parts, column = [], 0
    for gap, word in _WORD.findall(line):
        size = len(click.unstyle(word))
        if column > indent and column + len(gap) + size > width:
            parts.append("\n" + " " * indent + word)
            column = indent + size
        else:
            parts.append(gap + word)
            column += len(gap) + size
    return "".join(parts)
