"""Decides how a command line ended, and which of its executions is to blame."""

from __future__ import annotations

from collections.abc import Callable

from hardwon.engine.shell.reduce import Execution
from hardwon.engine.shell.roles import CHECKS, program_name
from hardwon.engine.toolchains.model import Reading

LOOKS_ONLY = ("inert", "probe")
_PASS_THROUGH = ("tail", "head", "cat", "tee")
# Probes that list things, as against those that print a file, a log or a page.
_LISTERS = ("ls", "ll", "pwd", "which", "wc", "find", "tree", "stat", "test", "[", "ps", "date")
# What a package manager prints around a script, however that ends.
_BANNERS = ("> ", "$ ", "yarn run v", "Done in ", "npm warn ", "npm WARN ", "npm notice")
_SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun")
_MAX_BANNER = 1_000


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
    """Judge a line that exited with `status`. `read` reads the output, given whether it surely failed.

    `benign` is the client's word that the status only means "no match" or "files differ".
    """
    if status is None:
        return Outcome("unknown", None, ["unknown"] * len(steps))
    last = steps[-1]
    benign = benign or (status == 1 and last.ends_in_search and (bool(last.filters) or not output.strip()))
    workers = [index for index, step in enumerate(steps) if step.role not in LOOKS_ONLY]
    if status != 0 and not benign:
        return _failure(steps, "exit", workers, read(True) if workers else None)
    hidden = [index for index in workers if steps[index].hidden or benign]
    outcomes = ["passed"] * len(steps)
    for index in hidden:
        outcomes[index] = "unknown"
    if not hidden:
        return Outcome("passed", "exit", outcomes)
    echoed = _echoed_status(steps[hidden[-1]], output)
    if echoed:
        return _failure(steps, "output", hidden, read(True), outcomes)
    checks = [index for index in hidden if steps[index].role in CHECKS]
    if not checks and any(steps[index].role in CHECKS for index in workers):
        # Any verdict in the output is that of the check, whose real status is known.
        return Outcome("passed", "exit", outcomes)
    verdict = "passed" if echoed == 0 and len(checks) <= 1 else read(False).verdict
    if verdict == "failed" and _is_quoted(steps, hidden, read(False)):
        return Outcome("passed", "exit", outcomes)
    if verdict == "failed":
        return _failure(steps, "output", hidden, read(False), outcomes)
    # Among several steps, one runner's "passed" does not speak for a check of another kind.
    if len(workers) > 1 and not read(False).passed_roles.issuperset(steps[index].role for index in checks):
        verdict = None
    if (
        echoed == 0
        or _is_finished_make(steps, output)
        or all(_shows_pass(steps[index], verdict, output) for index in checks or hidden)
    ):
        return Outcome("passed", "output", ["passed"] * len(steps))
    if not checks and len(hidden) < len(workers):
        return Outcome("passed", "exit", outcomes)
    return Outcome("unknown", None, outcomes)


def _is_quoted(steps: list[Execution], hidden: list[int], reading: Reading) -> bool:
    """Whether the failure in the output is only shown by a probe, as in `git fetch; cat ci.log`."""
    for step in (steps[index] for index in hidden):
        if step.role not in ("change", "vcs") or step.silenced or step.program in reading.failure_hints:
            return False
        if step.role == "vcs" and not {"commit", "push"}.isdisjoint(step.words):
            return False  # Its hooks run checks.
    return any(step.role == "probe" and step.program not in _LISTERS for step in steps)


def _is_finished_make(steps: list[Execution], output: str) -> bool:
    """make has no word for success, but ends every failure with a line of stars, which `tail` keeps."""
    step = steps[0]
    if len(steps) > 1 or step.words[:1] not in (["make"], ["gmake"]) or step.silenced or not step.filters:
        return False
    keeps_end = all(program_name(words[0]) in ("tail", "cat", "tee") for words in step.filters)
    has_stars = "***" in output or "not remade" in output
    # Its last words can push the stars out of a short tail.
    return keeps_end and not has_stars and "Leaving directory" not in output and "-i" not in step.words


def _echoed_status(step: Execution, output: str) -> int | None:
    if step.echo is None:
        return None
    lines = output.rstrip().split("\n")
    # A bare number could be anyone's, unless it is the very last line.
    for line in reversed(lines[-200:] if step.echo.strip() else lines[-1:]):
        rest = line.removeprefix(step.echo)
        digits = rest[: len(rest) - len(rest.lstrip("0123456789"))]
        if line.startswith(step.echo) and 0 < len(digits) <= 3 and (step.echo or digits == rest):
            return int(digits)
    return None


def _shows_pass(step: Execution, verdict: str | None, output: str) -> bool:
    programs = [program_name(words[0]) for words in step.filters]
    lines = output[:_MAX_BANNER].split("\n")
    if len(output) < _MAX_BANNER and all(line.startswith(_BANNERS) for line in lines if line.strip()):
        # Compilers pass in silence, which counts only if nothing could have swallowed a complaint.
        unfiltered = bool(programs) and all(program in _PASS_THROUGH for program in programs)
        if output.strip() and (step.program not in _SCRIPT_RUNNERS or _is_cut_by_head(step, output, 2)):
            return False
        # A linter ends its report with blank lines, which may be all that a short tail keeps.
        if step.role == "lint" and any(words[0] == "tail" and _lines_kept(words) < 3 for words in step.filters):
            return False
        return step.role in CHECKS and unfiltered and not step.silenced
    if verdict != "passed" or _is_cut_by_head(step, output):
        return False
    for program, words in zip(programs, step.filters, strict=True):
        wanted = " ".join(words).lower()
        keeps_failures = "-v" in words or any(word in wanted for word in ("fail", "error", "passed", "issue"))
        if program not in _PASS_THROUGH and not keeps_failures:
            return False
    return True


def _is_cut_by_head(step: Execution, output: str, trimmed: int = 0) -> bool:
    """`trimmed` is how many blank lines a client may have taken off the ends."""
    heads = [words for words in step.filters if program_name(words[0]) == "head"]
    # `head -c` cuts by bytes, which colours and trimming have since changed.
    by_bytes = any(word.startswith(("-c", "--bytes")) for words in heads for word in words)
    return by_bytes or any(output.count("\n") + 1 + trimmed >= _lines_kept(words) for words in heads)


def _lines_kept(words: list[str]) -> int:
    numbers = [word.lstrip("-n") for word in words[1:]]
    return next((int(number) for number in numbers if number.isdecimal() and len(number) < 9), 10)


def _failure(
    steps: list[Execution],
    basis: str,
    suspects: list[int],
    reading: Reading | None,
    outcomes: list[str] | None = None,
) -> Outcome:
    blame = 0 if len(steps) == 1 else _blame(steps, suspects, reading, hidden=basis == "output")
    outcomes = outcomes or ["unknown"] * len(steps)
    if blame is not None:
        outcomes[:blame] = [
            known if step.hidden else "passed" for step, known in zip(steps[:blame], outcomes, strict=False)
        ]
        outcomes[blame] = "failed"
    return Outcome("failed", basis, outcomes, blame)


def _bystander(steps: list[Execution], reading: Reading) -> int | None:
    """Return the step that failed in `ls nope && pytest`, or in `pytest && git commit` after the tests passed."""
    speakers = {error.text.partition(": ")[0] for error in reading.errors}
    for index, step in enumerate(steps):
        if step.role == "probe" and not step.hidden and step.program in speakers:
            return index
    working = [index for index, step in enumerate(steps) if step.role not in (*LOOKS_ONLY, "vcs")]
    checks = [steps[index].role for index in working if steps[index].role in CHECKS]
    if checks and len(set(checks)) == len(checks) and reading.passed_roles.issuperset(checks):
        after = [index for index in range(working[-1] + 1, len(steps)) if not steps[index].hidden]
        if steps[working[-1]].role in CHECKS and after:
            # Staging seldom fails, and what follows the step that did never ran.
            return next((index for index in after if "add" not in steps[index].words[:2]), after[0])
    return None


def _blame(steps: list[Execution], suspects: list[int], reading: Reading | None, *, hidden: bool) -> int | None:
    if reading is None:
        return None
    spoke = reading.verdict == "failed" or any(error.kind != "other" for error in reading.errors)
    if not (hidden or spoke) and (bystander := _bystander(steps, reading)) is not None:
        return bystander
    if not (hidden or spoke) and steps[-1].role in LOOKS_ONLY:
        # `pytest; ls nope` failed in the probe.
        return len(steps) - 1 if all(steps[index].hidden for index in suspects) else None
    if len(suspects) == 1:
        return suspects[0]
    for sign in reading.failure_hints:
        named = [i for i in suspects if sign in (steps[i].role, steps[i].program) or sign in steps[i].words[:4]]
        if len(named) == 1:
            return named[0]
    checks = [index for index in suspects if steps[index].role in CHECKS]
    found = [error for error in reading.errors if error.kind in ("test", "diagnostic")]
    return checks[0] if len(checks) == 1 and found else None
