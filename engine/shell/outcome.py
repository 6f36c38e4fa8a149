"""Decides how a command line ended, and which of its executions is to blame."""

from __future__ import annotations

from collections.abc import Callable

from hardwon.engine.shell.echoes import StatusEcho, read_echoes
from hardwon.engine.shell.evidence import Evidence
from hardwon.engine.shell.reduce import Execution
from hardwon.engine.shell.roles import CHECKS, LOOKS_ONLY, program_name
from hardwon.engine.toolchains.model import Reading
from hardwon.engine.toolchains.read import may_have_run_no_tests

# Probes that list things, as against those that print a file, a log or a page.
_LISTERS = ("ls", "ll", "pwd", "which", "wc", "find", "tree", "stat", "test", "[", "ps", "date")
_BROKEN_PIPE = 141


class Outcome:
    def __init__(self, outcome: str, basis: str | None, steps: list[str], blame: int | None = None) -> None:
        self.outcome = outcome
        self.basis = basis
        # The outcome of each execution.
        self.steps = steps
        # The execution that failed; None where the failure belongs to the whole line.
        self.blame = blame


def decide_outcome(
    steps: list[Execution], status: int | None, output: str, read: Callable[[bool], Reading], *, benign: bool
) -> Outcome:
    """Decide for a line that exited with `status`. `read` reads the output, given whether it surely failed.

    `benign` is the client's word that the status only means "no match" or "files differ".
    """
    if status is None:
        return Outcome("unknown", None, ["unknown"] * len(steps))
    last = steps[-1]
    found_nothing = status == 1 and last.ends_in_search and (bool(last.filters) or not output.strip())
    # With `pipefail`, `head` ends the program before it by leaving.
    head_left = status == _BROKEN_PIPE and any(program_name(words[0]) == "head" for words in last.filters)
    says_nothing = benign or found_nothing or head_left
    working = [index for index, step in enumerate(steps) if step.role not in LOOKS_ONLY]
    if status != 0 and not says_nothing:
        return _failed_by_status(Evidence(steps, output, read(True) if working else Reading()), working)
    hidden = [index for index in working if steps[index].hidden or says_nothing]
    outcomes = ["unknown" if index in hidden else "passed" for index in range(len(steps))]
    if hidden:
        return _decide_hidden(Evidence(steps, output, read(False)), hidden, outcomes)
    is_doubtful = any(step.role == "test" for step in steps) and may_have_run_no_tests(output)
    return _passed(Evidence(steps, output, read(False) if is_doubtful else Reading()), "exit", outcomes)


def _passed(evidence: Evidence, basis: str, outcomes: list[str]) -> Outcome:
    """A run of no tests is no pass, whatever its status."""
    empty = [index for index, step in enumerate(evidence.steps) if evidence.ran_no_tests(step)]
    if empty:
        return Outcome("unknown", None, ["unknown" if at in empty else known for at, known in enumerate(outcomes)])
    return Outcome("passed", basis, outcomes)


def _decide_hidden(evidence: Evidence, hidden: list[int], outcomes: list[str]) -> Outcome:
    """Decide for a line that exited 0, although the `hidden` steps may have failed."""
    steps, reading = evidence.steps, evidence.reading
    echoed = _echoed_results(evidence, hidden)
    for index in hidden:
        if echoed.get(index) == "passed" or (index not in echoed and evidence.shows_pass(steps[index])):
            outcomes[index] = "passed"
    unsettled = [index for index in hidden if outcomes[index] != "passed"]
    if failed := [index for index in hidden if echoed.get(index) == "failed"]:
        return _failed(evidence, "output", outcomes, _blame_by_output(evidence, failed))
    hidden_checks = [index for index in hidden if steps[index].role in CHECKS]
    if not hidden_checks and any(step.role in CHECKS for step in steps):
        # Any verdict in the output is that of the check, whose real status is known.
        return _passed(evidence, "exit", outcomes)
    if unsettled and evidence.shows_failure():
        if _is_quoted(steps, unsettled, reading):
            return Outcome("passed", "exit", outcomes)
        return _failed(evidence, "output", outcomes, _blame_by_output(evidence, unsettled))
    if all(outcomes[index] == "passed" for index in hidden_checks or hidden):
        return _passed(evidence, "output", ["passed"] * len(steps))
    has_real_status = any(step.role not in LOOKS_ONLY for index, step in enumerate(steps) if index not in hidden)
    if not hidden_checks and has_real_status:
        return Outcome("passed", "exit", outcomes)
    return Outcome("unknown", None, outcomes)


def _echoed_results(evidence: Evidence, hidden: list[int]) -> dict[int, str]:
    echoes = {index: echo for index in hidden if (echo := evidence.steps[index].echo)}
    results = read_echoes(list(echoes.values()), evidence.output)
    trusted = {echo: result for echo, result in results.items() if _is_trusted(echo, result, evidence)}
    return {index: trusted[echo] for index, echo in echoes.items() if echo in trusted}


def _is_trusted(echo: StatusEcho, result: str, evidence: Evidence) -> bool:
    has_failure = evidence.reading.verdict == "failed"
    if result == "passed":
        # A runner may print the word for success itself, as `go test` does for each package.
        return not (has_failure and echo.is_one_sided)
    if has_failure or echo.label is not None:
        return True
    roles = {step.role for step in evidence.steps if step.echo is echo}
    # `which ruff && ruff check || echo missing` may never have run, and `rm a || echo gone` is meant to go on.
    return "probe" not in roles and not (echo.is_one_sided and roles.isdisjoint(CHECKS))


def _is_quoted(steps: list[Execution], suspects: list[int], reading: Reading) -> bool:
    """Whether the failure in the output is only shown by a probe, as in `git fetch; cat ci.log`."""
    for step in (steps[index] for index in suspects):
        if step.role not in ("change", "vcs") or step.silenced or step.program in reading.failure_hints:
            return False
        if step.role == "vcs" and not {"commit", "push"}.isdisjoint(step.words):
            return False  # Its hooks run checks.
    return any(step.role == "probe" and step.program not in _LISTERS for step in steps)


def _failed_by_status(evidence: Evidence, working: list[int]) -> Outcome:
    steps, reading = evidence.steps, evidence.reading
    if len(steps) == 1:
        return Outcome("failed", "exit", ["failed"], 0)
    # The last step's status is the line's, unless something hides it.
    cleared = [index for index in working if index < len(steps) - 1 and evidence.shows_pass(steps[index])]
    outcomes = ["passed" if index in cleared else "unknown" for index in range(len(steps))]
    suspects = [index for index in working if index not in cleared]
    if not working:
        blame = None
    elif reading.verdict == "failed" or any(error.kind != "other" for error in reading.errors):
        blame = _blame_by_output(evidence, suspects or working)
    else:
        blame = _blame_by_position(evidence, suspects, after=max(cleared, default=-1))
    return _failed(evidence, "exit", outcomes, blame)


def _failed(evidence: Evidence, basis: str, outcomes: list[str], blame: int | None) -> Outcome:
    steps = evidence.steps
    if blame is None:
        return Outcome("failed", basis, outcomes)
    for index, step in enumerate(steps[:blame]):
        if not step.hidden:
            outcomes[index] = "passed"
    outcomes[blame] = "failed"
    for index, step in enumerate(steps):
        if outcomes[index] == "passed" and evidence.ran_no_tests(step):
            outcomes[index] = "unknown"
    return Outcome("failed", basis, outcomes, blame)


def _blame_by_position(evidence: Evidence, suspects: list[int], after: int) -> int | None:
    """Return the step that gave the line its status, where no tool reported a failure.

    The step at `after` passed, so all that the shell ran before it is cleared too.
    """
    steps = evidence.steps
    candidates = [index for index in range(after + 1, len(steps)) if not steps[index].hidden]
    speakers = {error.text.partition(": ")[0] for error in evidence.reading.errors}
    for index in candidates:
        if steps[index].role == "probe" and steps[index].program in speakers:
            return index
    if len(candidates) == 1:
        return candidates[0]
    if after >= 0 and candidates and all(steps[index].role in (*LOOKS_ONLY, "vcs") for index in candidates):
        # Staging seldom fails, and what follows the step that did never ran.
        return next((index for index in candidates if "add" not in steps[index].words[:2]), candidates[0])
    if steps[-1].role in LOOKS_ONLY:
        return len(steps) - 1 if all(steps[index].hidden for index in suspects) else None
    return _blame_by_output(evidence, suspects)


def _blame_by_output(evidence: Evidence, suspects: list[int]) -> int | None:
    steps, reading = evidence.steps, evidence.reading
    if len(suspects) == 1:
        return suspects[0]
    counted = [index for index in suspects if (counts := evidence.own_summary(steps[index])) and counts.failed]
    if len(counted) == 1:
        return counted[0]
    if named := evidence.named_by_failure([steps[index] for index in suspects]):
        return steps.index(named)
    checks = [index for index in suspects if steps[index].role in CHECKS]
    has_finding = any(error.kind in ("test", "diagnostic") for error in reading.errors)
    return checks[0] if len(checks) == 1 and has_finding else None
