"""What an output proves about one step of a line, whatever its exit status was."""

from __future__ import annotations

from hardwon.engine.base.patterns import pattern
from hardwon.engine.shell.filters import Filters
from hardwon.engine.shell.reduce import Execution
from hardwon.engine.shell.roles import CHECKS, LOOKS_ONLY, only_lists_tests
from hardwon.engine.toolchains.model import Reading, TestCounts
from hardwon.engine.toolchains.reader import Reader

# What a package manager prints around a script, however that ends.
_BANNERS = ("> ", "$ ", "yarn run v", "Done in ", "npm warn ", "npm WARN ", "npm notice")
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun")
# How a report of coverage starts or ends. A missed threshold is stated next to it.
_COVERAGE_MARKS = ("overage", "TOTAL ", "-|-")
_COMPLAINT = pattern(r"(?i)error\b|No such file|not found|\*\*\*")
# Bounds the work on a line with very many steps.
_MAX_STEPS = 50


class Evidence:
    """One line's steps, beside its output."""

    def __init__(self, steps: list[Execution], output: str, reading: Reading) -> None:
        self.steps = steps
        self.output = output
        self.reading = reading
        self._working = [step for step in steps if step.role not in LOOKS_ONLY]
        self._tests = [step for step in steps if step.role == "test"]

    def own_summary(self, step: Execution) -> TestCounts | None:
        """Return a step's own numbers, where several steps ran tests and each printed one summary."""
        if step.role == "test" and 1 < len(self._tests) == len(self.reading.summaries):
            return self.reading.summaries[self._tests.index(step)]
        return None

    def named_by_failure(self, suspects: list[Execution]) -> Execution | None:
        """Return the one suspect whose task, program or role the failure in the output names."""
        by_task = [step for step in suspects if step.words and step.words[-1] in self.reading.failed_tasks]
        if by_task and len({step.words[-1] for step in by_task}) == len(by_task):
            # Where several tasks are named, the first has failed, and may have started the others itself.
            return by_task[0]
        for hint in self.reading.failure_hints:
            named = [step for step in suspects if hint in (step.role, step.program) or hint in step.words[:4]]
            if len(named) == 1:
                return named[0]
        return None

    def ran_no_tests(self, step: Execution) -> bool:
        if step.role != "test":
            return False
        counts = self.own_summary(step)
        counts_none = counts is not None and not (counts.passed or counts.failed)
        return counts_none or self.reading.ran_no_tests or only_lists_tests(step.words)

    def shows_pass(self, step: Execution) -> bool:
        if len(self.steps) > _MAX_STEPS or step.in_background or self.ran_no_tests(step):
            return False
        if step.logs and step is not self.steps[0] and _COMPLAINT.search(self.output):
            # A failure before it may have kept it from running, and left an earlier run's log to be printed.
            return False
        filters = self._filters(step)
        if self._has_line_of_success(step):
            return filters.keeps_failures and not self._may_hide_failure(step, filters)
        if self._working != [step] or step.has_timeout or self.reading.verdict or self.reading.stopped_early:
            return False
        return self._is_finished_make(step, filters) or self._passed_in_silence(step, filters)

    def shows_failure(self) -> bool:
        """An exception that `grep` picked out of its traceback may be one that was only logged."""
        reading = self.reading
        is_bare = reading.tools == ["python"] and not any(error.files for error in reading.errors)
        is_picked = is_bare and all(self._filters(step).picks_lines for step in self._working[:_MAX_STEPS])
        is_import_error = any(error.text.startswith(("ModuleNotFound", "Import")) for error in reading.errors)
        return reading.verdict == "failed" and (is_import_error or not is_picked)

    def _filters(self, step: Execution) -> Filters:
        return Filters(step, self.steps[self.steps.index(step) + 1 :], self.output)

    def _has_line_of_success(self, step: Execution) -> bool:
        reading = self.reading
        if self._working == [step]:
            # A task that builds or lints before it tests has not passed until its tests have.
            is_own = step.role != "test" or any(reader.role in ("test", "") for reader in reading.passes)
            return reading.verdict == "passed" and is_own
        if counts := self.own_summary(step):
            # A failure that no summary counts, such as a missed threshold, could be any step's.
            is_counted = reading.verdict != "failed" or any(each.failed for each in reading.summaries)
            return not counts.failed and is_counted and not reading.stopped_early
        if step.role not in CHECKS or (reading.verdict == "failed" and self._may_own_failure(step)):
            return False
        alike = [other for other in self._working if other.role == step.role]
        passes = [reader for reader in reading.passes if reader.role == step.role or _is_build_tool(reader, step)]
        if len(alike) == 1:
            return bool(passes)
        # Among checks of one kind, each needs a line of its own. A task may run any tool.
        own = [reader for reader in passes if step.program in reader.programs]
        if own:
            return len(own) >= sum(other.program == step.program for other in alike)
        return len(passes) >= len(alike)

    def _may_own_failure(self, step: Execution) -> bool:
        """A task can run one tool that passes and another that fails, unless that one is another step's."""
        if any(step.program in reader.programs for reader in self.reading.passes):
            return False
        hints = self.reading.failure_hints
        return step.role in hints or not any(other.role in hints for other in self._working if other.role in CHECKS)

    def _may_hide_failure(self, step: Execution, filters: Filters) -> bool:
        words = step.words
        if self.reading.may_lack_start and not filters.keeps_all:
            return True
        # `go test ./...` prints a line for each package, and none for the whole.
        if step.has_timeout and any(word.endswith("...") for word in words):
            return True
        if any(word.startswith("--max-warnings") for word in words):
            return not filters.keeps_end
        measures_coverage = any(word.startswith("--cov") and not word.endswith("=false") for word in words)
        return measures_coverage and not filters.keeps_all and not any(mark in self.output for mark in _COVERAGE_MARKS)

    def _is_finished_make(self, step: Execution, filters: Filters) -> bool:
        """make has no word for success, but ends every failure with a line of stars."""
        if step.program not in ("make", "gmake") or "-i" in step.words or step is not self.steps[0]:
            return False
        has_stars = "***" in self.output or "not remade" in self.output
        # Its last words can push the stars out of a short tail.
        shows_last_recipe = filters.keeps_all or "Leaving directory" not in self.output
        return bool(self.output.strip()) and filters.keeps_end and shows_last_recipe and not has_stars

    def _passed_in_silence(self, step: Execution, filters: Filters) -> bool:
        """Compilers and linters pass in silence, which counts only if no pipe could have swallowed anything."""
        if step.role not in ("lint", "build") or step.filters or not step.words or step is not self.steps[0]:
            return False
        printed = [line for line in self.output.split("\n", 50) if line.strip()]
        is_banner = step.program in _SCRIPT_RUNNERS and all(line.startswith(_BANNERS) for line in printed)
        return filters.keeps_all and (not printed or (is_banner and len(self.output) < 1_000))


def _is_build_tool(reader: Reader, step: Execution) -> bool:
    """Whether the reader is that of the step's own program, which runs tasks of any kind."""
    return not reader.role and step.program in reader.programs
