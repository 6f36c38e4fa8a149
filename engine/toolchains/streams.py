"""Sorts a task runner's interleaved, prefixed lines back into the output of each task.

Where the runner does not print a package's folder, paths stay relative to that package.
"""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern

LINE_LIMIT = 1000
_STREAM_LIMIT = 64

_PREFIX = pattern(
    r"(?mx) \n (?:"
    # mise and concurrently. Log levels and pytest's workers look alike, and stay.
    r"  \[ (?!(?i:error|warn|warning|info|debug|fatal|gw\d+)\]) (?P<bracket>[\w@/][\w@/:.-]{0,60}) \]"
    r"| (?:[@\w][\w@/.-]{0,60}|//) : (?P<turbo>[a-z][\w-]{0,40} (?::[a-z][\w-]{0,40}){0,3}) :"
    r"| (?P<folder>\.|(?:\.\.\.)?[\w@-]{0,40}(?:/[\w@-]{1,40}){1,4}) [ ] (?P<pnpm>[a-z][\w:-]{0,40}) :"
    r"| (?P<compose>[a-z][\w.-]{0,60}) [-_]\d{1,2} [ ]{1,40} \|"
    r"| \#\d{1,3} (?=[ ]\d+\.\d+(?:[ ]|$)) (?P<clock>[ ][\d.]+)"
    r"| @[\w.-]{1,40}/[\w.-]{1,60} :"
    r") (?:[ ]|$)"
)
# A bare `name: ` or `name task: ` is a prefix only once the runner has announced that task.
_ANNOUNCED = pattern(r"\n(?:([a-z][\w.-]{0,60}): (?:> \S+@\d|\$ \w)|([\w.-]{1,60} [a-z][\w:-]{0,40})\$ )")


class Stream:
    """The lines of one task, without their prefix."""

    __slots__ = ("folder", "lines", "numbers", "task")

    def __init__(self, task: str = "", folder: str = "") -> None:
        self.task = task
        # Where the task ran, relative to the command's directory.
        self.folder = folder
        self.lines: list[str] = []
        # Each line's place in the whole output.
        self.numbers: list[int] = []


def split_streams(output: str) -> list[Stream]:
    """Return the unprefixed lines first, then each task's."""
    plain = Stream()
    lines = output.split("\n")
    if max(map(len, lines)) > LINE_LIMIT:
        lines = [line[:LINE_LIMIT] for line in lines]
    text = "\n" + "\n".join(lines)
    announced = {package or task for package, task in _ANNOUNCED.findall(text)}
    if not announced and not _PREFIX.search(text):
        plain.lines, plain.numbers = lines, list(range(len(lines)))
        return [plain]
    streams = {"": plain}
    for number, line in enumerate(lines):
        key = task = folder = ""
        if match := _PREFIX.match("\n" + line):
            key = match[0][: match.start("clock")] if match["clock"] else match[0].rstrip()
            task = match["bracket"] or match["turbo"] or match["pnpm"] or match["compose"] or ""
            folder = match["folder"] or ""
            line = line[match.end() - 1 :]
        elif announced and (head := line.partition(": ")[0].removesuffix(":")) in announced:
            key, line = head, line[len(head) + 2 :]
            if " " in head:
                folder, _, task = head.partition(" ")
        if key not in streams and len(streams) < _STREAM_LIMIT:
            streams[key] = Stream("" if task.isdigit() else task, "" if ".." in folder else folder)
        stream = streams.get(key, plain)
        stream.lines.append(line)
        stream.numbers.append(number)
    return list(streams.values())
