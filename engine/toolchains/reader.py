"""What one tool prints."""

from __future__ import annotations

from collections.abc import Callable


class Reader:
    """Each regular expression but `routine` is matched at the start of every line, after any task
    runner's prefix has been removed. It crosses a line's end only by an explicit `\\n`.
    """

    def __init__(
        self,
        name: str,
        *,
        needles: tuple[str, ...],
        programs: tuple[str, ...] = (),
        role: str = "",
        failed: str = "",
        passed: str = "",
        cut_summary: str = "",
        started: str = "",
        stopped: str = "",
        no_tests: str = "",
        passed_names: str = "",
        summary: str = "",
        error_count: str = "",
        errors: tuple[str, ...] = (),
        message: str = "",
        kind: str = "diagnostic",
        routine: str = "",
        parser: Callable[..., None] | None = None,
        incidental: bool = False,
    ) -> None:
        # Also the name of its folder of samples.
        self.name = name
        # Literal text, of which an output must hold one for this reader to run at all.
        self.needles = needles
        # The programs that print this, and their role, such as `test`, `lint` or `build`. They tell which step of a
        # line the output is from. A tool that runs tasks of any kind has no role.
        self.programs = programs
        self.role = role
        # A line that says the run failed. A group in it captures the name of the failed task.
        self.failed = failed
        # A line that says the whole run passed.
        self.passed = passed
        # Where a filter has left this as the first line, a failure may have been stated above it.
        self.cut_summary = cut_summary
        # A line that says work has begun. After the last `passed` line, it shows that the end was cut off.
        self.started = started
        # A line that says the run ended before it got to everything.
        self.stopped = stopped
        # A line that says no test ran, where the summary's numbers do not.
        self.no_tests = no_tests
        # A line that names what passed, in a group called `test`, `file` or `package`.
        self.passed_names = passed_names
        # A test runner's summary, in which `counts.py` finds the numbers.
        self.summary = summary
        # A line whose group is a linter's or compiler's own count of its errors. With no group, it counts one.
        self.error_count = error_count
        # Lines that state an error of `kind`, with the groups `message` and, if known, `path` and `code`.
        self.errors = errors
        self.kind = kind
        # Stands in for the group `message`, where a tool only lists files.
        self.message = message
        # Matched against an error's code and message, joined by a space: the mistakes mended at sight.
        self.routine = routine
        # A function that takes the `Report`, for whatever needs more than a regular expression.
        self.parser = parser
        # Passing tests print this too, so a test runner's own word outranks it.
        self.incidental = incidental
