"""Tells whether a command line may run a given program, itself or through a script or a Makefile.

It errs towards yes: it reads words, and follows neither quoting nor control flow.
"""

import os
from itertools import pairwise

from hardwon.engine.clients.tails import read_part

_SEPARATORS = str.maketrans(dict.fromkeys(";&|()`", "\n") | dict.fromkeys("'\"", " "))
_LAUNCHERS = frozenset(
    ". bash command dash do else env exec nice node nohup perl python python3 ruby run setsid sh source then time "
    "timeout uv xargs zsh".split()
)
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_MAX_SCRIPT_BYTES = 1 << 16
_MAX_SCRIPTS = 8
_MAX_WORDS = 2000


def words_beside(program: str, line: str, directory: str) -> list[str]:
    """Return the words that could be arguments of `program`, or none if nothing that the line runs names it."""
    texts = [(line[:_MAX_SCRIPT_BYTES], directory)]
    # The list grows as scripts are found, so those that they run are read too.
    for text, start in texts:
        texts += _scripts(text, start, _MAX_SCRIPTS + 1 - len(texts))
    naming = [text for text, _ in texts if program in text]
    if not naming:
        return []
    letters = "".join(char if char.isalpha() else " " for char in " ".join((line, *naming)))
    return list(dict.fromkeys(letters.split()))[:_MAX_WORDS]


def _scripts(text: str, directory: str, limit: int) -> list[tuple[str, str]]:
    """Return the text of each script or recipe that `text` runs, with the folder that it runs in."""
    found: list[tuple[str, str]] = []
    for command in text.translate(_SEPARATORS).split("\n"):
        if len(found) >= limit:
            break
        words = [word.lstrip("@") for word in command.split()]
        while words and _is_preamble(words[0]):
            del words[0]
        if not words:
            continue
        if words[0] == "cd":
            directory = _path(directory, words[-1])
        elif os.path.basename(words[0]) == "make":
            found.append(_recipes(words[1:], directory))
        elif script := _read(_path(directory, words[0])):
            found.append((script, directory))
    return found


def _is_preamble(word: str) -> bool:
    return os.path.basename(word) in _LAUNCHERS or "=" in word or word.startswith("-") or word[:1].isdigit()


def _recipes(arguments: list[str], directory: str) -> tuple[str, str]:
    """Return the variables of a Makefile, and the recipes of the targets asked for and of their prerequisites."""
    options = dict(pairwise(arguments))
    directory = _path(directory, options.get("-C", ""))
    names = [options["-f"]] if "-f" in options else _MAKEFILES
    makefile = next(filter(None, (_read(_path(directory, name)) for name in names)), "")
    lines: list[str] = []
    rules: dict[str, tuple[list[str], list[str]]] = {}
    recipe: list[str] = []
    for line in makefile.replace("\\\n", " ").split("\n"):
        targets, colon, prerequisites = line.partition(":")
        if line.startswith("\t"):
            recipe.append(line)
        elif "=" in targets or prerequisites.startswith("="):
            lines.append(line)
        elif colon and not line.startswith(("#", ".")):
            prerequisites, _, inline = prerequisites.partition(";")
            recipe = [inline]
            rules |= dict.fromkeys(targets.split(), (prerequisites.split(), recipe))
    wanted = [word for word in arguments if word in rules] or list(rules)[:1]
    while wanted:
        needed, recipe = rules.pop(wanted.pop(), ([], []))
        wanted += needed
        lines += recipe
    return "\n".join(lines), directory


def _path(directory: str, name: str) -> str:
    return os.path.join(directory, os.path.expanduser(name.replace("\0", "")))


def _read(file: str) -> str:
    data = read_part(file, _MAX_SCRIPT_BYTES)
    return "" if b"\0" in data else data.decode("utf-8", "replace")
