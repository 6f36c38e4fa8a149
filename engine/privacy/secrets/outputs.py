"""What a command prints when it is asked for a secret. The command is given, or stands above its output in the text."""

from collections.abc import Iterable, Iterator

from hardwon.engine.base.patterns import pattern
from hardwon.engine.privacy.secrets.names import find_names, threshold_of
from hardwon.engine.privacy.secrets.passage import REACH, Finder, Passage, Span
from hardwon.engine.privacy.secrets.programs import PRINTERS
from hardwon.engine.privacy.secrets.repeats import find_repeats
from hardwon.engine.privacy.secrets.values import (
    ANY,
    MIXED,
    NO_HASH,
    RANDOM,
    is_expression,
    is_secret,
    looks_like_password,
    split_words,
)

# With one of these words, a command that names a secret prints it.
_READING = frozenset(
    "printenv cat head tail type jq yq cut awk get show read print output reveal view lookup eval "
    "console.log puts get-content get-secret get-item --get -raw --query --raw-output "
    "config generate create hget select node python python3 ruby php "
    "reset rotate issue fetch decode retrieve display".split()
)
_SEARCHING = ("git", "grep", "rg", "find", "ls", "go", "cargo", "pytest", "make")
_ECHOING = ("echo", "printf", "write-output", "write-host")
# How a line starts when it is a command.
_PROGRAMS = frozenset(
    "printenv echo cat jq yq grep terraform tofu pulumi npm yarn pnpm node docker redis-cli curl sudo ssh php ruby "
    "get-content write-output write-host netlify argocd psql mysql".split()
)
_PROMPTS = ("$ ", "% ", "> ", "# ", "❯ ", "PS> ", "PS ")
_FIELD = pattern(r"""(?<![\w.-])([\w.-]{1,80}+)\\?"?(?: ?[:=] ?| {2,80}+|\t|: {2,80}+)\\?["']?([^\s"'\\,]{4,}+)""")
_CELL = pattern(r"""(?<![^\s"'])[^\s"':=<]{8,40}+(?![^\s"'])""")
_VALUE_FIELDS = ("value", "plaintext", "secretstring", "data", "computed")
_METADATA = frozenset(
    "id name arn version uid time date at created updated expires expiration etag accessor type path url uri "
    "namespace region kind tenant subscription digest checksum host user username error".split()
)
_INLINE = pattern(
    r"(?:prints|printed|gives|gave|returns|returned|shows|showed|outputs|[-=]>|→|#):? ++[`\"']?([^\s`\"']++)"
)
_MAX_LINES = 60
_MAX_COMMAND = 8_000


class Printer:
    """A command that prints a secret."""

    def __init__(self, command: str, *, is_known: bool) -> None:
        # A program of the table prints only secrets and facts about them, so its fields count too.
        self.is_known = is_known
        # Where the output can be only a password or a complaint, one plain word is the password.
        is_compound = any(char in command.strip() for char in (";", "&&", "||", "\n", "$("))
        self.prints_word = not is_compound and "pass" in command.lower()


def find_in_output(passage: Passage, find_secrets: Finder) -> Iterator[Span]:
    if passage.command:
        command = Passage(passage.command[:_MAX_COMMAND])
        if printer := _as_printer(command):
            first = passage.text.partition("\n")[0]
            yield from _find_in_lines([(0, first), *passage.lines_below(len(first))], printer)
        yield from find_repeats(passage.text, [command.text[start:end] for start, end in find_secrets(command)])
    if not passage.is_source and passage.holds("\n", "`", ">", "→", "#"):
        yield from _find_below_commands(passage)


def _as_printer(command: Passage) -> Printer | None:
    if not (_is_known_printer(command) or _asks_for_secret(command)):
        return None
    # The words that say so must stand in one pipeline.
    text = command.text.replace("\\\n", " ").replace("&&", "\n").replace("||", "\n")
    pipelines = [Passage(line) for line in (text if " -c " in text else text.replace(";", "\n")).split("\n")[:50]]
    if any(map(_is_known_printer, pipelines)):
        return Printer(command.text, is_known=True)
    return Printer(command.text, is_known=False) if any(map(_asks_for_secret, pipelines)) else None


def _is_known_printer(command: Passage) -> bool:
    if "urandom" in command.words and not command.words.isdisjoint(("base64", "tr", "xxd")):
        return True
    if command.text.startswith("pass ") and "/" in command.text and command.text.count(" ") == 1:
        return True
    forms = (form for program in command.words & PRINTERS.keys() for form in PRINTERS[program])
    return any(command.words.issuperset(form.split()) for form in forms)


def _asks_for_secret(command: Passage) -> bool:
    # A subcommand may be named for what it prints, as in `docker swarm join-token`.
    subcommands = [word for word in command.lower.split(None, 4)[:4] if word[0].isalpha()]
    is_named = any(word.endswith(("token", "password", "secret")) and "/" not in word for word in subcommands)
    reads = (is_named and subcommands[0] not in _SEARCHING) or not command.words.isdisjoint(_READING)
    if not (reads or "$" in command.text or "%" in command.text):
        return False
    if reads and ("/secrets/" in command.text or any(_is_secret_file(word) for word in command.words)):
        return True
    names = [name for name in find_names(command) if name.threshold in (ANY, MIXED)]
    if reads:
        return bool(names)
    shows = not command.words.isdisjoint(_ECHOING) or command.text.lstrip().startswith("$env:")
    return shows and any(command.line_before(name.start).endswith(("$", "${", "%", "env:")) for name in names)


def _is_secret_file(name: str) -> bool:
    return name.endswith(".txt") and threshold_of(name[-80:-4]) in (ANY, MIXED)


def _find_in_lines(lines: Iterable[tuple[int, str]], printer: Printer) -> Iterator[Span]:
    lines = [(start, line) for start, line in lines if line.strip()]
    for start, line in lines:
        word = line.strip().strip("\"',`")
        if not any(char in word for char in ('":', " ", "\t")) and not _is_assignment(word):
            threshold = ANY if printer.prints_word and len(lines) == 1 else MIXED
            if is_secret(word, threshold) and not is_expression(word):
                yield start + line.index(word), start + line.index(word) + len(word)
        elif printer.is_known:
            yield from _find_in_fields(start, line)


def _is_assignment(word: str) -> bool:
    name, _, value = word.partition("=")
    return name.isidentifier() and bool(value.strip("=")) and (name.isupper() or name.islower())


def _find_in_fields(start: int, line: str) -> Iterator[Span]:
    for word in _CELL.finditer(line):
        if looks_like_password(word[0]):
            yield start + word.start(), start + word.end()
    for field in _FIELD.finditer(line):
        label = split_words(field[1]) or ["id"]
        threshold = MIXED if "".join(label) in _VALUE_FIELDS else RANDOM if field[1].isupper() else NO_HASH
        value = field[2].rstrip("]}")
        if label[-1] not in _METADATA and is_secret(value, threshold) and not is_expression(value):
            yield start + field.start(2), start + field.start(2) + len(value)


def _find_below_commands(passage: Passage) -> Iterator[Span]:
    start, printer = 0, None
    output: list[tuple[int, str]] = []
    for line in passage.text.split("\n"):
        command = _command_in(line) if len(line) < REACH else ""
        if printer and (command or len(output) > _MAX_LINES or (output and not line.strip())):
            yield from _find_in_lines(output, printer)
            printer, output = None, []
        if command and (printer := _as_printer(Passage(command))):
            # Without a prompt this may be a script, where a plain word is the next command.
            printer.prints_word &= line.lstrip().startswith("$ ")
            inline = _INLINE.search(line)
            if inline and is_secret(value := inline[1].rstrip(".,"), MIXED):
                yield start + inline.start(1), start + inline.start(1) + len(value)
        elif printer and line.strip() and not line.lstrip().startswith("```"):
            output.append((start, line))
        start += len(line) + 1
    if printer:
        yield from _find_in_lines(output, printer)


def _command_in(line: str) -> str:
    """Return the command that a line is, or quotes in backticks."""
    line = line.strip()
    if line.count("`") > 1 and not line.startswith("```"):
        line = line.split("`")[1]
    if line.startswith("$ "):
        return line[2:]
    if line.startswith(_PROMPTS):
        line = line.partition("> " if line.startswith("PS ") else " ")[2]
    program = line.partition(" ")[0].lower()
    return line if program in _PROGRAMS or program in PRINTERS or program.startswith("$env:") else ""
