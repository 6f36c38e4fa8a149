"""The paths and commands at which a note is heard: those that it lists, or else those that its words name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from hardwon.engine.base.patterns import pattern
from hardwon.engine.shell.roles import program_name, role_of, runs_tasks, unwrap

# As a note's only path or command, it says that the note has none.
NO_CUE = "-"
_MAX_READ = 1_500
_MOST = 8
_PATH = pattern(
    r"(?<![\w/:@.~-])(?:\.?[\w*-][\w.*-]*/)+(?:[\w*.-]*\.[A-Za-z]\w{0,7}|(?![\w.*-])|[\w-]+/?(?=`))"
    r"|(?<![\w/:@.~-])(?:[\w*-][\w.*-]*\.(?:py|[jt]sx?|go|rs|rb|java|kt|cs|c|h|cpp|php|sh|sql|md|json|ya?ml|toml|lock|tf|css"
    r"|html|proto|cfg|ini|xml|txt)|(?:Docker|Make|Gem|Proc|Just)file)(?![\w/-]|\.\w)"
)
# These look like files, and name a framework.
_PRODUCT = pattern(r"(?i)(?:node|next|vue|nuxt|three|d3|chart|express|react)\.js$")
_MENTION = pattern(r"`([^`\n]{2,80})`|([a-z][a-z0-9-]*)")
_COMMAND = pattern(r"[a-z][a-z0-9_+-]*(?: [^\s(){}=]+(?:=\S*)?){0,5}$")
_AGAINST = pattern(
    r"(?i)(?:\bnot|n't|\bnever|\bavoid|\bno|\bstop|instead of|rather than|\bprefer\b.{1,40} (?:to|over))"
    r"(?: (?:use|using|run|running|call|with|bare|plain))* $"
)
_IN_FAVOUR = pattern(r"(?i)\b(?:use|run|prefer|with|is|always|via|through) $")
_ALSO = pattern(r"(?:,| or| and| nor|, or|/) ?$")
# Programs' names that are ordinary words too.
_WORDS = frozenset(
    "go make just task next install patch touch export source service bundle mix swift rails test".split()
)


class Cues(NamedTuple):
    paths: tuple[str, ...]
    commands: tuple[str, ...]


def cues_of(note: Mapping[str, Any]) -> Cues:
    """`note` has a note's headline, body, paths and commands."""
    text = f"{note['headline']}\n{note['body'][:_MAX_READ]}"
    paths = note["paths"] or [path for path in _PATH.findall(text) if not _PRODUCT.match(path)][:_MOST]
    commands = note.get("commands") or _named_commands(note["headline"])[:_MOST]
    return Cues(*(tuple(cue for cue in dict.fromkeys(cues) if cue != NO_CUE) for cues in (paths, commands)))


def _named_commands(text: str) -> list[str]:
    """Return those that it warns against, as Y in "use X, not Y", or else those that it only speaks of."""
    against, neutral, end = list[str](), [], -1
    for mention in _MENTION.finditer(text):
        command, before = mention[1] or mention[2], text[max(0, mention.start() - 60) : mention.start()]
        is_program = _is_known_program(command.partition(" ")[0])
        if not (_COMMAND.match(command) and (is_program or (mention[1] and (" " in command or "-" in command)))):
            continue
        if _AGAINST.search(before) or (end >= 0 and _ALSO.fullmatch(text[end : mention.start()])):
            against.append(command)
            end = mention.end()
        elif mention[1] and not _IN_FAVOUR.search(before):
            neutral.append(command)
    return against or neutral


def _is_known_program(word: str) -> bool:
    is_known = (
        runs_tasks(word) or role_of([word]) in ("test", "lint", "build", "format") or word in ("git", "sudo", "npx")
    )
    return is_known and word not in _WORDS and word not in ("tests", "lint", "build", "format", "check")


def is_about_path(cues: Cues, path: str) -> bool:
    """`path` is from the root. A cue with no folder is any file of that name."""
    for cue in (cue.strip("/") for cue in cues.paths if cue != "."):
        is_named = "/" not in cue and fnmatchcase(path.rpartition("/")[2], cue)
        if is_named or f"/{cue}/" in f"/{path}/" or fnmatchcase(path, cue) or fnmatchcase(path, cue.replace("**/", "")):
            return True
    return False


def is_about_command(cues: Cues, words: Sequence[str]) -> bool:
    """Whether a command starts as a cue does, behind any launcher, and has that cue's flags anywhere."""
    for cue in map(str.split, cues.commands):
        start = [word for word in cue if word[0] != "-"]
        flags = {word.partition("=")[0] for word in words}
        has_flags = all(word.partition("=")[0] in flags for word in cue if word[0] == "-")
        for typed in (list(words), unwrap(list(words))) if has_flags else ():
            plain = [program_name(typed[0]), *(word for word in typed[1:] if word[:1] != "-")] if typed else []
            # `pip3` is `pip`.
            if (
                start
                and plain
                and start[0] in (typed[0], plain[0], plain[0].rstrip("0123456789."))
                and start[1:] == plain[1 : len(start)]
            ):
                return True
    return False


def describe_cues(note: Mapping[str, Any]) -> str:
    """Say in one line when an active note will be heard."""
    cues, triggers = cues_of(note), [f'"{trigger}"' for trigger in note["triggers"]]
    moments = [f"a prompt is about it{f' or says {_either(triggers)}' if triggers else ''}"]
    moments += [f"they read or edit {_either(cues.paths)}"] if cues.paths else []
    moments += [f"they run {_either([f'`{command}`' for command in cues.commands])}"] if cues.commands else []
    return f"when {', when '.join(moments[:-1])}{', and when ' if moments[1:] else ''}{moments[-1]}"


def _either(things: Sequence[str]) -> str:
    return " or ".join(things[:3]) + (f" or {len(things) - 3} more" if things[3:] else "")
