"""Works out what a shell call ran, how it ended and which errors it showed."""

from __future__ import annotations

import os
from collections.abc import Callable

from hardwon.engine.base.calls import MAX_OUTPUT, ShellCall
from hardwon.engine.base.events import CHANGES, MAY_CHANGE, CommandStep, Event, RunCounts, RunDetail
from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.private_spans import drop_recalls
from hardwon.engine.base.text import MASK, plain
from hardwon.engine.capture.excerpt import excerpt
from hardwon.engine.chains.fingerprints import execution_key, hashed_error, main_step, name_hash
from hardwon.engine.privacy.gate import MAX_SCANNED, Gate
from hardwon.engine.privacy.quotations import WITHHELD
from hardwon.engine.shell.effects import mends_findings
from hardwon.engine.shell.outcome import Outcome, decide_outcome
from hardwon.engine.shell.reduce import Execution, reduce_line
from hardwon.engine.shell.refusals import find_refusal
from hardwon.engine.shell.roles import CHECKS, LOOKS_ONLY, role_of
from hardwon.engine.shell.typed import TypedCall, decide_typed_outcome
from hardwon.engine.toolchains.model import Error, Reading
from hardwon.engine.toolchains.read import read_output
from hardwon.engine.toolchains.report import ERROR_LIMIT

_MAX_STEPS = 20
_STARTED = pattern(r"(?m)^(?:\[[\w:-]+\] )?[>$] (?:npx |bunx |python3? -m )?([a-z]{2,12})\b(?![@/:.-])")
_FAILS_FAST = pattern(r"\s(?:-[a-z]?[a-z]?x[a-z]?[a-z]?|--?fail-?fast|--maxfail|--bail|--exitfirst|--stop-on-\w+)\b")
# RSpec's `--next-failure` and unittest's `-f` leave no trace in the output either.
_OWN_FAILS_FAST = pattern(r"(?m)^(?:(?>.*?\bunittest\b).* -v?fv?|(?>.*?\brspec\b).* (?:-n|--next-failure))\b")
# As in `[main (root-commit) 9f3c2ab] Its subject`.
_COMMITTED = pattern(r"(?m)^\[[^\s\]]+ (?:HEAD |\(root-commit\) )?([0-9a-f]{7,40})\] ")
_MASK_AS_WORD = "‹redacted›"


def describe_command(
    event: Event,
    call: ShellCall,
    steps: list[Execution],
    gate: Gate,
    key: bytes,
    keys: list[str] | None = None,
) -> Callable[[], None]:
    """Fill in `event`. `keys` are those of its working steps, where they were taken earlier.

    Return what adds the output's own report: the tests that it names, and their numbers. For a pass that matters
    only to a chain that waits for one, and reading it would be a tenth of a hook's time.
    """
    place = gate.place
    directory = place.relative(main_step(steps).directory)
    output = _Output(call.output, place.root, directory)
    if isinstance(call, TypedCall):
        outcome = decide_typed_outcome(call, steps, output.read)
    else:
        outcome = decide_outcome(steps, call.status, output.text, output.read, benign=call.benign)
    event.command, event.path = call.command, directory
    if outcome.outcome == "failed" and len(steps) > 1:
        # A tool names files from where it ran. Where that is not known, no one folder may be blamed.
        suspects = steps if outcome.blame is None else [steps[outcome.blame]]
        if folders := [step.directory for step in suspects if step.role not in LOOKS_ONLY]:
            output.move(place.relative(os.path.commonpath(folders)))
    event.outcome, event.basis = outcome.outcome, outcome.basis
    event.exit_code, event.duration_ms = call.status, call.duration_ms

    working = [index for index, step in enumerate(steps) if step.role not in LOOKS_ONLY][:_MAX_STEPS]
    if keys is None or len(keys) != len(working):
        keys = [execution_key(steps[i], place, key) for i in working]
    texts = _gated_texts(call.command, steps, gate)
    by_position = {i: CommandStep(keys[n], steps[i].role, outcome.steps[i], texts[i]) for n, i in enumerate(working)}
    roles = {step.role for step in by_position.values() if step.outcome != "failed"}
    may_change = roles & {"run", "build", "script"} or any(map(mends_findings, texts))
    event.changes = CHANGES if roles & {"change", "format"} else MAY_CHANGE if may_change else 0
    event.author = "person" if isinstance(call, TypedCall) else "agent"
    remark = call.remark or _remark(call, outcome)
    event.detail = RunDetail(list(by_position.values()), remark=remark, output_file=call.task)
    if any(step.role == "vcs" and " commit" in step.text for step in steps):
        event.run.made_commits = _COMMITTED.findall(output.text)[:_MAX_STEPS]
    if outcome.outcome == "failed":
        blamed = [steps[index] for index in working if outcome.blame in (index, None)]
        output.replace(drop_recalls(output.text))
        _add_report(event.run, output.read(True), output.text, key)
        event.run.shows_every_error = _shows_every_error(call, blamed, output)
        _describe_failure(event, output, outcome, by_position, gate, key)
    elif refusal := find_refusal(output.text, [words for step in steps for words in (step.words, *step.filters)]):
        # A pipe or a later step hid that one program would not run. That line alone is kept, to learn a recipe from.
        event.body = refusal.line

    def add_report() -> None:
        runs_check = any(step.role in (*CHECKS, "vcs") for step in steps)
        if runs_check and call.status is not None and outcome.outcome != "failed":
            _add_report(event.run, output.read(False), output.text, key)

    return add_report


def _add_report(run: RunDetail, reading: Reading, output: str, key: bytes) -> None:
    # A task runner prints the command that it starts, which tells a tool that passes in silence.
    started = [word for word in _STARTED.findall(output[:2000]) if role_of([word]) in CHECKS]
    run.tools = list(dict.fromkeys([*reading.tools, *started]))
    run.passed_names = [name_hash(name, key) for name in reading.passed]
    run.skipped_names = [name_hash(name, key) for name in reading.skipped]
    if counts := reading.counts:
        run.counts = RunCounts(counts.passed + counts.failed + counts.skipped, counts.skipped, counts.deselected)


def _shows_every_error(call: ShellCall, steps: list[Execution], output: _Output) -> bool:
    reading = output.read(True)
    if reading.stopped_early or call.remark or any(_fails_fast(step.text) for step in steps):
        return False
    if reading.lists_every_error is not None:
        return reading.lists_every_error
    is_cut = (
        call.is_partial or call.is_middle_cut or len(call.output) > MAX_OUTPUT or len(reading.errors) >= ERROR_LIMIT
    )
    lines = output.text.count("\n") + 1
    return not is_cut and all(
        not step.silenced and all(_keeps(words, lines) for words in step.filters) for step in steps
    )


def _fails_fast(step: str) -> bool:
    return bool(_FAILS_FAST.search(step) or _OWN_FAILS_FAST.search(step))


def _keeps(output_filter: list[str], lines: int) -> bool:
    """Whether a filter let all of an output through, given how many lines came out."""
    program, *arguments = output_filter
    if program in ("head", "tail"):
        numbers = [word.lstrip("-n") for word in arguments]
        # A client trims blank lines off the ends.
        return "-c" not in arguments and lines + 3 < next((int(word) for word in numbers if word.isdecimal()), 10)
    return program in ("cat", "tee")


class _Output:
    """A command's output, read at most once, and only if something depends on it."""

    def __init__(self, text: str, root: str, directory: str) -> None:
        if len(text) > MAX_OUTPUT:
            half = MAX_OUTPUT // 2
            # Whole words only, since half a secret no longer looks like one.
            head, tail = text[:half].rsplit(None, 1)[:-1], text[-half:].split(None, 1)[1:]
            text = "\n".join([*head, "[…]", *tail])
        self.text = plain(text)
        self.root = root
        self.directory = directory
        self._reading: Reading | None = None

    def read(self, failed: bool) -> Reading:
        if self._reading is None:
            self._reading = read_output(self.text, root=self.root, directory=self.directory, failed=failed)
        return self._reading

    def move(self, directory: str) -> None:
        if directory != self.directory:
            self.directory, self._reading = directory, None

    def replace(self, text: str) -> None:
        if text != self.text:
            self.text, self._reading = text, None


def _describe_failure(
    event: Event, output: _Output, outcome: Outcome, steps: dict[int, CommandStep], gate: Gate, key: bytes
) -> None:
    blamed = [step for index, step in steps.items() if outcome.blame in (index, None)]
    errors = output.read(True).errors if blamed else []
    output.replace(gate.clean_output(output.text, output.directory, event.command))
    if errors:
        _use_redacted_wording(errors, output)
    event.body = excerpt(output.text, [error.line for error in errors])
    if blamed:
        role = next((step.role for step in blamed if step.role in ("test", "lint", "build")), blamed[-1].role)
        keys, texts = "+".join(step.key for step in blamed), " && ".join(step.text for step in blamed)
        event.run.failed_step = CommandStep(keys, role, "failed", texts)
    event.run.errors = [hashed_error(error, key) for error in errors]


def _use_redacted_wording(errors: list[Error], gated: _Output) -> None:
    """Give each error the words that it has in the gated output, so that none quotes what the gate took out.

    Its identity stays that of the output as it was printed, so two errors that redact alike stay two.
    """
    gated_errors = gated.read(True).errors
    if gated_errors is errors:
        return
    by_line, lines = {error.line: error for error in gated_errors}, gated.text.split("\n")
    for error in errors:
        if same := by_line.get(error.line):
            error.text, error.path, error.files = same.text, same.path, same.files
            error.test_name, error.test_group = same.test_name, same.test_group
        else:
            error.text = " ".join(lines[error.line].split()) or WITHHELD
            error.path = error.path if os.path.basename(error.path) in gated.text else ""
            error.files, error.test_name, error.test_group = (), "", ""


def _gated_texts(command: str, steps: list[Execution], gate: Gate) -> list[str]:
    """Return each step's text, from the gated line: what marks a value as secret may lie in another step."""
    cleaned = gate.clean_command(command[:MAX_SCANNED])
    if cleaned == command:
        return [step.text for step in steps]
    # The mask's brackets would be read as redirections.
    again = reduce_line(cleaned.replace(MASK, _MASK_AS_WORD), "/")[1]
    texts = [step.text.replace(_MASK_AS_WORD, MASK) for step in again]
    return texts if len(again) == len(steps) else [cleaned] * len(steps)


def _remark(call: ShellCall, outcome: Outcome) -> str:
    if call.status is None:
        return ""
    if outcome.basis != "exit":
        return "status hidden"
    return "no match" if outcome.outcome == "passed" and call.status else ""
