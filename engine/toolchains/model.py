"""What reading a command's output yields."""

from __future__ import annotations


class Error:
    """One error of a failed run."""

    __slots__ = ("identity", "kind", "line", "outline", "path", "routine", "rule", "subjects", "text")

    def __init__(
        self,
        kind: str,
        text: str,
        identity: str,
        line: int,
        *,
        path: str = "",
        rule: str = "",
        subjects: tuple[str, ...] = (),
        routine: bool = False,
        outline: str = "",
    ) -> None:
        # `test`, `diagnostic`, `exception`, `missing` (a program that is not there) or `other`.
        self.kind = kind
        # One line for a person or an agent to read.
        self.text = text
        # Equal for the same error in another run, session or worktree, and for no other.
        self.identity = identity
        # Where the output states it, counted from 0, so that an excerpt can keep it.
        self.line = line
        # The file that it names, relative to the worktree's root where that is known.
        self.path = path
        # Equal for the same complaint about another file. Only diagnostics with a rule code have one.
        self.rule = rule
        # For a test: its own name, then the file or package that holds it, as `Reading.passed` spells them.
        # For a slip that a compiler found: the package that it broke.
        self.subjects = subjects
        # A slip that an agent mends at sight: unused, undefined, type mismatch, syntax.
        self.routine = routine
        # For a test: the identity that it has in a runner's summary, which may cut or drop the assertion.
        # For an exception that is tied to its file: the identity that it has with its frames cut off.
        # It equals `identity` where the output showed no more than that.
        self.outline = outline


class Reading:
    """Everything that one output says about its run."""

    __slots__ = ("errors", "passed", "passers", "signs", "verdict")

    def __init__(self) -> None:
        # A runner's own word: `failed`, `passed`, or None where the output has none.
        self.verdict: str | None = None
        # For a pass, what kinds of runner said so: `test`, `lint` or `build`.
        self.passers: set[str] = set()
        self.errors: list[Error] = []
        # Tests, files and packages that the output names as passed.
        self.passed: list[str] = []
        # Words that tell which step of `a && b` failed, the most telling first: a task runner's
        # label for the failed task, the programs that print such output, then `test`, `lint` or `build`.
        self.signs: list[str] = []
