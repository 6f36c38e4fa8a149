"""Whether a run would have shown an error, were that error still there."""

from __future__ import annotations

import posixpath

from hardwon.engine.base.chains import Chain, ChainError, FailedCheck
from hardwon.engine.base.events import CommandStep, Event
from hardwon.engine.chains.experiments import is_undone_later_in_line
from hardwon.engine.shell.checks import Check, is_inside, path_as_target, read_check

# A failure that needs one of these to show says nothing of a run without it, even one that names its test.
_STRICT_OPTIONS = ("-race", "-msan", "-asan", "-W", "--release", "--strict", "-tags", "--features")
_MATCHES_PATHS_BY_PART = ("jest", "vitest", "bun test", "playwright test")


class CheckRun:
    """One step of a command, as evidence."""

    def __init__(self, event: Event, step: CommandStep) -> None:
        self.event = event
        self.step = step
        self.directory = _directory_of(event, step)
        self.check = read_check(step.text, self.directory)
        # The numbers in an output are one step's only if no other ran tests.
        is_alone = sum(other.role == "test" for other in event.run.steps) <= 1
        self.counts = event.run.counts if is_alone else None

    def covers(self, error: ChainError, failed: FailedCheck) -> bool:
        """Whether it ran the test, or looked at the file, that `error` was found in when `failed` failed."""
        if self.step.key == failed.key:
            return not self._may_have_skipped(error, failed)
        # Where the step that showed it is not known, the run must answer each one that may have.
        suspects = _checks_that_may_have_shown(error, failed)
        return bool(suspects) and all(self._covers_check(error, failed, earlier) for earlier in suspects)

    def _covers_check(self, error: ChainError, failed: FailedCheck, earlier: Check) -> bool:
        if self.names_as_passed(error):
            return not any(option.startswith(_STRICT_OPTIONS) for option in earlier.options - self.check.options)
        if not earlier.options <= self.check.options or self._may_have_skipped(error, failed):
            return False
        if self.check.tool == earlier.tool:
            return self.check.includes(earlier) or self._selects(error, earlier)
        if not earlier.tool:
            # A file of tests was run as a script, and is now given to a runner.
            return self.step.role == "test" and self.check.targets >= earlier.scope and not self.check.name_filters
        if self._compiles_for_tests(error, earlier):
            return self._names_group(error) or self._covers_through_task(error, earlier)
        return self._runs_tool_of(error) and self._covers_through_task(error, earlier)

    def repeats(self, failed: FailedCheck) -> bool:
        """Whether it runs all that a failed check did, by the same tool."""
        if self.step.key == failed.key:
            return True
        if len(failed.steps) != 1:
            return False
        earlier = read_check(failed.steps[0], failed.directory)
        return (
            self.check.tool == earlier.tool and self.check.includes(earlier) and earlier.options <= self.check.options
        )

    def is_same_check(self, failed: FailedCheck) -> bool:
        """Whether it runs what a failed check did, and no more."""
        return self.repeats(failed) and (
            self.step.key == failed.key or read_check(failed.steps[0], failed.directory).includes(self.check)
        )

    def is_launched_otherwise(self, failed: FailedCheck) -> bool:
        """Whether its variables, its launcher or its flags differ in a way that can change a result."""
        if self.step.key in failed.key.split("+") or len(failed.steps) != 1:
            return False
        earlier = read_check(failed.steps[0], failed.directory)
        if self.check.tool != earlier.tool:
            # A task has a launcher and flags of its own, which nothing here shows.
            return not earlier.tool or any("=" in word for word in set(self.check.launch) - set(earlier.launch))
        return not self.check.is_launched_like(earlier)

    def names_as_passed(self, error: ChainError) -> bool:
        return bool(error.subjects) and error.kind == "test" and error.subjects[0] in self.event.run.passed_names

    def has_fewer_tests(self, failed: FailedCheck) -> bool:
        return self.counts is not None and self.repeats(failed) and self.counts.total < (failed.tests or 0)

    def _may_have_skipped(self, error: ChainError, failed: FailedCheck) -> bool:
        run, counts = self.event.run, self.counts
        if error.kind != "test" or self.names_as_passed(error):
            return False
        if error.subjects and error.subjects[0] in run.skipped_names:
            return True
        if counts is None or not counts.skipped:
            return False
        # A wider run has skips of its own. Those hide this test only if something else was changed to cause it.
        if self.is_same_check(failed) and failed.skipped is not None:
            return counts.skipped > failed.skipped
        return self.is_launched_otherwise(failed)

    def _runs_tool_of(self, error: ChainError) -> bool:
        tools = {*self.event.run.tools, self.check.tool, self.check.tool.partition(" ")[0]}
        return bool(error.tool) and (error.tool in tools or error.tool == self.check.tool.replace(" ", "-"))

    def _compiles_for_tests(self, error: ChainError, earlier: Check) -> bool:
        """A passing `go test` has compiled what it tests, though not with all of vet's checks or for another `GOOS`."""
        is_about_code = error.tool == "go-build" and error.kind == "diagnostic"
        is_plain_build = earlier.tool in ("go build", "go test") and not earlier.launch
        return is_about_code and is_plain_build and self.step.outcome == "passed" and "go-test" in self.event.run.tools

    def _covers_through_task(self, error: ChainError, earlier: Check) -> bool:
        """One of the two commands is a task, which shows its tool only by its output."""
        check = self.check
        if not (check.is_task or earlier.is_task):
            return False
        if earlier.is_task and earlier.tool.startswith("task ") and not earlier.runs_everything:
            # It may set up what its tests need, so only naming them will do.
            return bool(check.targets) and not check.is_task and self._selects(error, earlier)
        if check.runs_everything:
            return is_inside(earlier.directory, check.directory) and not (self.counts and self.counts.deselected)
        return not check.is_task and self._selects(error, earlier)

    def _selects(self, error: ChainError, earlier: Check) -> bool:
        """Whether its targets and filters take in the error's own test or file."""
        check = self.check
        if not check.narrowing <= earlier.narrowing:
            return False
        if error.kind != "test":
            # Another tool may read a file only as another's dependency, and then keeps quiet about it.
            is_read = bool(error.path) and not check.name_filters and error.kind == "diagnostic"
            return self._names_group(error) or (is_read and self._has_target(error, path_as_target(error.path)))
        if not check.selects_name(error.test_name):
            return False
        if self._names_group(error):
            return not any(
                "/" + error.test_name not in target for target in check.targets if self._is_test(target, error)
            )
        group = error.test_group
        if check.tool in _MATCHES_PATHS_BY_PART and any(posixpath.basename(t) in group for t in check.targets):
            return True
        is_module = error.tool == "unittest"
        target = posixpath.join(earlier.directory, group.replace(".", "/")) if is_module else path_as_target(group)
        return bool(group) and self._has_target(error, target)

    def _names_group(self, error: ChainError) -> bool:
        """Whether the output names the error's file or package as passed."""
        group = error.subjects[1:] if error.kind == "test" else error.subjects
        return any(name in self.event.run.passed_names for name in group)

    def _is_test(self, target: str, error: ChainError) -> bool:
        return bool(error.test_group) and target.startswith(path_as_target(error.test_group) + "/")

    def _has_target(self, error: ChainError, location: str) -> bool:
        for target in self.check.scope:
            # A target may be absolute, or a Go package.
            is_its_package = target == posixpath.join(posixpath.dirname(location), ".")
            if is_inside(location, target) or target.endswith(f"/{location}") or is_its_package:
                return True
            if target.startswith(f"{location}/") and _is_named_by(target[len(location) + 1 :], error):
                return True
        return False


def _is_named_by(within_file: str, error: ChainError) -> bool:
    """Whether a class or a test, as a command names it within a file, takes in the error's test."""
    label = error.text.removesuffix(" failed").partition(": ")[0]
    own = path_as_target(label).replace(".", "/").replace("(", "/").replace(")", "/")
    return within_file == error.test_name or f"/{within_file}/" in f"/{own}/" or f"/{within_file}[" in f"/{own}"


def _checks_that_may_have_shown(error: ChainError, failed: FailedCheck) -> list[Check]:
    checks = [read_check(step, failed.directory) for step in failed.steps]
    return [check for check in checks if error.tool and check.tool.startswith(error.tool.replace("-", " "))] or checks


def _directory_of(event: Event, step: CommandStep) -> str:
    """An event knows where its last step ran. A step before another `cd` ran somewhere that equals only itself."""
    is_last = not event.run.steps or step.key in event.run.steps[-1].key
    moves_on = "cd " in event.command.partition(step.text)[2]
    return event.path if is_last or not moves_on else f"?{step.key}"


def failed_check(event: Event, failed: CommandStep) -> FailedCheck:
    keys = failed.key.split("+")
    steps = [step.text for step in event.run.steps if step.key in keys] if len(keys) > 1 else [failed.text]
    run = CheckRun(event, failed)
    if run.counts is None or not event.run.shows_every_error:
        return FailedCheck(failed.key, steps, run.directory, None, None)
    return FailedCheck(failed.key, steps, run.directory, run.counts.total, run.counts.skipped)


def passing_runs(event: Event) -> list[CheckRun]:
    """Return the steps that passed on the working tree as the call left it."""
    steps = [step for step in event.run.steps if step.outcome == "passed"]
    return [CheckRun(event, step) for step in steps if not is_undone_later_in_line(event, step)]


def covering_run(runs: list[CheckRun], chain: Chain, error: ChainError) -> tuple[CheckRun, FailedCheck] | None:
    """Return a run that would have shown the error, with the failed check that it answers."""
    for failed in reversed([check for check in chain.checks if check.key in error.executions]):
        if "+" in failed.key and {run.step.key for run in runs}.issuperset(failed.key.split("+")):
            return runs[-1], failed
        for run in runs:
            if run.covers(error, failed):
                return run, failed
    return None


def repeating_run(runs: list[CheckRun], chain: Chain) -> tuple[CheckRun, FailedCheck] | None:
    """Return a run that repeats one of the chain's failed checks, with that check."""
    for failed in reversed(chain.checks):
        if "+" in failed.key and {run.step.key for run in runs}.issuperset(failed.key.split("+")):
            return runs[-1], failed
        for run in runs:
            if run.repeats(failed):
                return run, failed
    return None


def may_resolve(chain: Chain, event: Event) -> bool:
    """Whether `event` passes something that failed in `chain`."""
    runs = passing_runs(event)
    errors = chain.unresolved_errors if chain.waiting else chain.errors
    return bool(repeating_run(runs, chain)) or any(covering_run(runs, chain, error) for error in errors)


def passes_failure(event: Event, failure: Event) -> bool:
    """Whether `event` passed the check that failed in `failure`."""
    if failure.run.failed_step is None:
        return False
    chain = Chain("", failure.project, "")
    chain.checks = [failed_check(failure, failure.run.failed_step)]
    return repeating_run(passing_runs(event), chain) is not None
