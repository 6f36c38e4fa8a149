"""One entry of the table of readers."""

from __future__ import annotations


class Reader:
    """What one tool prints.

    Each regular expression but `routine` is matched at the start of every line, after any task
    runner's prefix has been removed. It crosses a line's end only by an explicit `\\n`.
    """

    def __init__(
        self,
        name: str,
        *,
        needles: tuple[str, ...],
        programs: tuple[str, ...] = (),
        step: str = "",
        failed: str = "",
        passed: str = "",
        started: str = "",
        names: str = "",
        summary: str = "",
        error_count: str = "",
        stopped: str = "",
        errors: tuple[str, ...] = (),
        message: str = "",
        kind: str = "diagnostic",
        routine: str = "",
        parser: str = "",
        loose: bool = False,
    ) -> None:
        # Also the name of its folder of samples.
        self.name = name
        # Literal text, of which an output must hold one for this reader to run at all.
        self.needles = needles
        # The programs that print this, and whether they `test`, `lint` or `build`: the signs of a failure.
        self.programs = programs
        self.step = step
        # A line that says the run failed. A group in it captures the name of the failed task.
        self.failed = failed
        # A line that says the whole run passed.
        self.passed = passed
        # A line that says work has begun. After the last `passed` line, it shows that the end was cut off.
        self.started = started
        # A line whose groups name a test, file or package that passed.
        self.names = names
        # A test runner's summary, in which `counts.py` finds the numbers.
        self.summary = summary
        # A line whose group is a linter's or compiler's own count of its errors.
        self.error_count = error_count
        # A line that says the run ended before it got to everything.
        self.stopped = stopped
        # Lines that state an error of `kind`, with the groups `message` and, if known, `path` and `code`.
        self.errors = errors
        self.kind = kind
        # Stands in for the group `message`, where a tool only lists files.
        self.message = message
        # Matched against an error's code and message, joined by a space: the slips mended at sight.
        self.routine = routine
        # `module.function` under `parsers/`, for reports that take more than one regular expression.
        self.parser = parser
        # Passing tests print this too, so a test runner's own word outranks it.
        self.loose = loose
