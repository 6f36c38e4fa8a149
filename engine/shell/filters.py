"""How much of a step's output reached the agent, through its pipe or through a log that the line then prints."""

from __future__ import annotations

from hardwon.engine.shell.reduce import Execution
from hardwon.engine.shell.roles import program_name

_PASS_THROUGH = ("tail", "head", "cat", "tee")
# A search for one of these lets a failure through as well.
_TEST_FAILURE_WORDS = ("fail", "passed")
_FAILURE_WORDS = (*_TEST_FAILURE_WORDS, "error", "issue")
# A client trims blank lines off both ends of an output.
_TRIMMED_LINES = 2


class Filters:
    def __init__(self, step: Execution, later_steps: list[Execution], output: str) -> None:
        self._commands = list(step.filters)
        # Some of its output went to a file that nothing printed.
        self.discards = step.silenced and not step.redirects
        for file in step.redirects:
            printers = [later for later in later_steps if later.role == "probe" and file in later.words]
            self._commands += [words for printer in printers[:1] for words in (printer.words, *printer.filters)]
            self.discards |= not printers
        self._lines = output.count("\n") + 1
        self._failure_words = _TEST_FAILURE_WORDS if step.role == "test" else _FAILURE_WORDS

    @property
    def picks_lines(self) -> bool:
        """Whether lines were chosen by what they say, and so lost those around them."""
        return any(program_name(words[0]) not in _PASS_THROUGH for words in self._commands)

    @property
    def keeps_end(self) -> bool:
        """Whether the last lines of the output are there, whatever they say."""
        return not (self.picks_lines or self.discards or self._may_have_cut("head"))

    @property
    def keeps_all(self) -> bool:
        return self.keeps_end and not self._may_have_cut("tail")

    @property
    def keeps_failures(self) -> bool:
        """Whether a failure that followed a line of success would be there too."""
        lets_through = all(_lets_failures_through(words, self._failure_words) for words in self._commands)
        return lets_through and not self._may_have_cut("head")

    def _may_have_cut(self, program: str) -> bool:
        for words in self._commands:
            if program_name(words[0]) != program:
                continue
            # `-c` cuts by bytes, which colours and trimming have since changed.
            by_bytes = any(word.startswith(("-c", "--bytes")) for word in words)
            if by_bytes or self._lines + _TRIMMED_LINES >= _lines_kept(words):
                return True
        return False


def _lets_failures_through(words: list[str], failure_words: tuple[str, ...]) -> bool:
    if program_name(words[0]) in _PASS_THROUGH:
        return True
    searched = " ".join(words).lower()
    if any(word.startswith("-") and not word.startswith("--") and "v" in word for word in words):
        return "fail" not in searched and "error" not in searched
    return any(word in searched for word in failure_words)


def _lines_kept(words: list[str]) -> int:
    numbers = [word.removeprefix("--lines=").lstrip("-n") for word in words[1:]]
    return next((int(number) for number in numbers if number.isdecimal() and len(number) < 9), 10)
