"""Splits a shell line into commands. What it cannot follow for certain, it leaves whole."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern

MAX_LINE = 100_000
MAX_NESTING = 32
# Each step of a group gets every filter that follows it, so their product must stay small.
MAX_COMMANDS = 1_000

_TOKEN = pattern(
    r"(?P<space>(?:[ \t\r]|\\\n)++|#[^\n]*+)"
    r"|(?P<redirect>&>>?|\d?(?:<<<|<<-?|>>|>&|<&|>\||[<>](?!\()))"
    r"|(?P<operator>&&|\|\||\|&|[;|&\n()])"
)
_PLAIN = pattern(r"[^\s;|&()<>'\"\\`$]++")
_IN_QUOTES = pattern(r"[^\"\\`$]++")
_IN_PARENTHESES = pattern(r"[^()'\"\\`<\n]++")
_HEREDOC = pattern(r"<<-?[ \t]*+['\"\\]?([\w.-]++)['\"]?")
_KEYWORDS = frozenset(("if", "for", "while", "until", "case", "select", "function", "{", "[[", "!", "coproc"))


class TooTangledError(Exception):
    """The line uses more of the shell's grammar than this parser follows."""


class Command:
    """One program with its arguments, or a group in parentheses."""

    __slots__ = ("group", "inputs", "outputs", "source", "words")

    def __init__(self) -> None:
        # With quotes removed, and as they were typed.
        self.words: list[str] = []
        self.source: list[str] = []
        # Redirections of its input, as typed, and the files that take its output.
        self.inputs: list[str] = []
        self.outputs: list[str] = []
        self.group: list[Pipeline] | None = None


class Pipeline:
    __slots__ = ("commands", "then")

    def __init__(self, commands: list[Command], then: str) -> None:
        self.commands = commands
        # What follows it: `&&`, `||`, `;` or `&`.
        self.then = then


def parse_line(line: str) -> list[Pipeline]:
    """Raises `TooTangledError` for loops, conditions, functions, open quotes and very long lines."""
    if len(line) > MAX_LINE:
        raise TooTangledError
    return _Parser(line).pipelines(0)


class _Parser:
    def __init__(self, line: str) -> None:
        self.line = line
        self.at = 0
        self.commands = 0
        self.heredocs: list[tuple[Command, str]] = []

    def pipelines(self, depth: int) -> list[Pipeline]:
        found: list[Pipeline] = []
        commands: list[Command] = []
        while True:
            command, operator = self._command(depth)
            if command.words or command.group or command.outputs:
                commands.append(command)
                self.commands += 1
                if self.commands > MAX_COMMANDS:
                    raise TooTangledError
            elif operator == "\n":
                continue
            if operator in ("|", "|&"):
                continue
            if commands:
                found.append(Pipeline(commands, operator if operator in ("&&", "||", "&") else ";"))
                commands = []
            if operator in ("", ")"):
                if (operator == ")") != (depth > 0):
                    raise TooTangledError
                return found

    def _command(self, depth: int) -> tuple[Command, str]:
        command = Command()
        while self.at < len(self.line):
            token = _TOKEN.match(self.line, self.at)
            if token is None:
                value, source = self._word()
                if command.group or (source in _KEYWORDS and not command.words):
                    raise TooTangledError
                command.words.append(value)
                command.source.append(source)
                continue
            self.at = token.end()
            if token.lastgroup == "redirect":
                self._redirect(command, token[0])
            elif token[0] == "(":
                if command.words or depth >= MAX_NESTING:
                    raise TooTangledError
                command.group = self.pipelines(depth + 1)
            elif token.lastgroup == "operator":
                while token[0] == "\n" and self.heredocs:
                    owner, marker = self.heredocs.pop(0)
                    owner.inputs.append(self._heredoc(marker))
                return command, token[0]
        return command, ""

    def _redirect(self, command: Command, operator: str) -> None:
        while self.line[self.at : self.at + 1] in (" ", "\t"):
            self.at += 1
        value, source = self._word()
        if "<" in operator:
            command.inputs.append(operator + source)
            if operator.lstrip("0123456789") in ("<<", "<<-"):
                self.heredocs.append((command, value))
        elif not (operator.endswith("&") and (value.isdigit() or value == "-")):
            command.outputs.append(value)

    def _heredoc(self, marker: str) -> str:
        start = self.at
        while self.at < len(self.line):
            end = self.line.find("\n", self.at)
            end = len(self.line) if end < 0 else end
            text, self.at = self.line[self.at : end], end + 1
            if text.strip() == marker:
                break
        return self.line[start : self.at].rstrip("\n")

    def _word(self) -> tuple[str, str]:
        start, parts = self.at, []
        while self.at < len(self.line):
            char = self.line[self.at]
            if run := _PLAIN.match(self.line, self.at):
                parts.append(run[0])
                self.at = run.end()
            elif char == "'":
                parts.append(self._until("'")[1:-1])
            elif char == '"':
                parts.append(self._quoted(0))
            elif char in "\\`$" or self.line.startswith(("<(", ">("), self.at):
                parts.append(self._special(0))
            else:
                break
        if self.at == start:
            raise TooTangledError
        return "".join(parts), self.line[start : self.at]

    def _until(self, closer: str) -> str:
        start, end = self.at, self.line.find(closer, self.at + 1)
        if end < 0:
            raise TooTangledError
        self.at = end + 1
        return self.line[start : self.at]

    def _quoted(self, depth: int) -> str:
        self.at += 1
        parts = []
        while not self.line.startswith('"', self.at):
            if run := _IN_QUOTES.match(self.line, self.at):
                parts.append(run[0])
                self.at = run.end()
            elif self.at >= len(self.line):
                raise TooTangledError
            elif self.line[self.at] == "\\" and self.line[self.at + 1 : self.at + 2] not in '"\\`$\n':
                parts.append("\\")
                self.at += 1
            else:
                parts.append(self._special(depth))
        self.at += 1
        return "".join(parts)

    def _special(self, depth: int) -> str:
        """Read an escape or a substitution. The latter stays as typed, since its value is unknown."""
        start = self.at
        char, following = self.line[start], self.line[start + 1 : start + 2]
        if char == "`":
            return self._until("`")
        if char == "\\":
            self.at += 2
            return following.strip("\n")
        if following == "{":
            return self._until("}")
        self.at += 1
        if following == "(":
            self._skip_parentheses(depth + 1)
        return self.line[start : self.at]

    def _skip_parentheses(self, depth: int) -> None:
        if depth > MAX_NESTING:
            raise TooTangledError
        self.at += 1
        markers: list[str] = []
        while not self.line.startswith(")", self.at):
            char = self.line[self.at : self.at + 1]
            if run := _IN_PARENTHESES.match(self.line, self.at):
                self.at = run.end()
            elif not char:
                raise TooTangledError
            elif char == "(":
                self._skip_parentheses(depth + 1)
            elif char == '"':
                self._quoted(depth)
            elif char in "'`":
                self._until(char)
            elif heredoc := _HEREDOC.match(self.line, self.at):
                markers.append(heredoc[1])
                self.at = heredoc.end()
            else:
                self.at += 3 if self.line.startswith("<<<", self.at) else 2 if char == "\\" else 1
                while char == "\n" and markers:
                    self._heredoc(markers.pop(0))
        self.at += 1
