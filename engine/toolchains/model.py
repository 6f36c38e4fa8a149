"""What reading a command's output yields."""

from __future__ import annotations

from hardwon.engine.toolchains.reader import Reader


class Error:
    """One error of a failed run."""

    def __init__(self, kind: str, text: str, identity: str, line: int, *, path: str = "") -> None:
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
        # The name of the reader that found it. Empty for the general fallback.
        self.tool = ""
        # Equal for the same finding in another file. Only diagnostics with a rule code have one.
        self.rule = ""
        # For a test: its fully qualified name, then the file or package that holds it, as `Reading.passed`
        # spells them. For a routine error that a compiler found: the package that it broke.
        self.subjects: tuple[str, ...] = ()
        # A mistake that an agent mends at sight: unused, undefined, type mismatch, syntax.
        self.routine = False
        # For a test: the identity that it has in a runner's summary, which may cut or drop the assertion.
        # For an exception that is tied to its file: the identity that it has with its frames cut off.
        # It equals `identity` where the output showed no more than that.
        self.outline = ""
        # For a test: its bare name, as its source file and a filter flag spell it.
        self.test_name = ""
        # For a test: its file, class or package as a command line would name it, if the output shows that.
        self.test_group = ""
        # For a test or an exception: the project's own files in its traceback or report, innermost first.
        self.files: tuple[str, ...] = ()


class TestCounts:
    """The numbers in a test runner's summaries, added up."""

    __test__ = False  # Not a test class, whatever pytest makes of its name.

    def __init__(self, passed: int = 0, failed: int = 0, skipped: int = 0, deselected: int = 0) -> None:
        self.passed = passed
        self.failed = failed
        # Ignored, pending and unwritten tests too, and those that failed as expected.
        self.skipped = skipped
        # Left out by a filter.
        self.deselected = deselected

    def __add__(self, other: TestCounts) -> TestCounts:
        return TestCounts(
            self.passed + other.passed,
            self.failed + other.failed,
            self.skipped + other.skipped,
            self.deselected + other.deselected,
        )


class Reading:
    """Everything that one output says about its run."""

    def __init__(self) -> None:
        # A runner's own word: `failed`, `passed`, or None where the output has none.
        self.verdict: str | None = None
        # The readers that gave a verdict or an error: a runner before a wrapper such as make or npm.
        self.tools: list[str] = []
        # The reader of each line of success that stands, even where another tool failed the run.
        self.passes: list[Reader] = []
        # A pass counts only if no filter cut the output's start, where this tool may have stated a failure.
        self.may_lack_start = False
        self.errors: list[Error] = []
        # Tests, files and packages that the output names as passed, and tests that it names as skipped.
        self.passed: list[str] = []
        self.skipped: list[str] = []
        # The numbers in each summary of a test runner.
        self.summaries: list[TestCounts] = []
        # The runner says that it found, chose or ran no test, or skipped them all.
        self.ran_no_tests = False
        # The output shows that the run did not get to everything.
        self.stopped_early = False
        # Whether as many errors were read as the tools themselves count. None where they give no count.
        self.lists_every_error: bool | None = None
        # The tasks that a task runner names as failed. One may have been started by another.
        self.failed_tasks: list[str] = []
        # Words that tell which step of `a && b` failed, the most telling first: a task runner's
        # label for the failed task, the programs that print such output, then `test`, `lint` or `build`.
        self.failure_hints: list[str] = []

    @property
    def counts(self) -> TestCounts | None:
        """The sum of the summaries. None where no test runner printed one with numbers."""
        return sum(self.summaries, TestCounts()) if self.summaries else None
