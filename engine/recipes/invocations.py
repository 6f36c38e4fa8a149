"""Each program that a stored command ran: its words, how it was launched and how it ended."""

from __future__ import annotations

from functools import lru_cache

from hardwon.engine.base.events import Event
from hardwon.engine.base.text import MASK
from hardwon.engine.chains.failures import is_wrong_command
from hardwon.engine.chains.fingerprints import main_step
from hardwon.engine.shell.effects import sets_up_shell
from hardwon.engine.shell.reduce import Execution, reduce_line
from hardwon.engine.shell.refusals import Refusal, find_refusal
from hardwon.engine.shell.roles import LOOKS_ONLY, program_name, role_of, unwrap

# A longer line is a script, and no way to run one thing.
_MAX_COMMANDS = 30
# For a step that ran somewhere else than its line's last.
ELSEWHERE = "?"


class Invocation:
    def __init__(self, event: Event, words: list[str], text: str, directory: str) -> None:
        self.event = event
        self.words = words
        self.text = text
        self.role = role_of(words)
        # From the worktree's root.
        self.directory = directory
        # The `export` and `source` steps before it on its line.
        self.setup: list[str] = []
        # For a program that only took another's output: that one's name, and its own place in the pipe.
        self.pipe: tuple[str, int] | None = None
        self.outcome = "unknown"
        self.refusal: Refusal | None = None
        # It may have been refused without a trace, or never have been reached.
        self.is_unseen = False

    @property
    def program(self) -> str:
        return program_name(next(iter(unwrap(self.words)), ""))

    @property
    def could_not_run(self) -> bool:
        """Whether it failed before it got to its work."""
        return self.refusal is not None or (self.outcome == "failed" and is_wrong_command(self.event))

    @property
    def did_run(self) -> bool:
        """Whether it got to its work, although it may have found faults there."""
        if self.outcome == "failed":
            return not self.refusal and any(error.kind in ("test", "diagnostic") for error in self.event.run.errors)
        return not (self.refusal or self.is_unseen)


@lru_cache(200)
def _steps_of(command: str) -> list[Execution]:
    # The mask's brackets would be read as redirections, and leave a command that looks whole.
    return reduce_line(command.replace(MASK, "redacted"), "/")[1]


def invocations_of(event: Event) -> list[Invocation]:
    """Return them in the order of the line, each step before the programs that its output went through."""
    steps = _steps_of(event.command)
    outcomes = iter(step.outcome for step in event.run.steps)
    found: list[Invocation] = []
    setup: list[str] = []
    for step in steps:
        directory = event.path if step.directory == main_step(steps).directory else ELSEWHERE
        own = Invocation(event, step.words, step.text, directory)
        own.setup = list(setup)
        own.outcome = _probe_outcome(event, steps) if step.role in LOOKS_ONLY else next(outcomes, "unknown")
        own.is_unseen = own.outcome != "passed" and (
            step.silenced or event.outcome == "failed" or _is_unfinished(event)
        )
        found.append(own)
        for position, words in enumerate(step.filters):
            piped = Invocation(event, words, " ".join(words), directory)
            piped.pipe, piped.is_unseen = (step.program, position), event.outcome == "failed"
            found.append(piped)
        setup += [step.text] if sets_up_shell(step.text) else []
    suspects = [one for one in found if one.role not in LOOKS_ONLY and not one.pipe and one.words[:2] != ["git", "add"]]
    if event.outcome == "failed" and len(suspects) == 1 and suspects[0].role == "vcs":
        # Staging seldom fails, and a commit's hooks often do.
        suspects[0].outcome = "failed"
    found = [one for one in found if one.words] if len(found) <= _MAX_COMMANDS else []
    if refusal := find_refusal(event.body, [one.words for one in found]):
        found[refusal.command].refusal, found[refusal.command].outcome = refusal, "failed"
        for later in found[refusal.command + 1 :]:
            later.is_unseen = True
    return found


def _probe_outcome(event: Event, steps: list[Execution]) -> str:
    is_alone = len(steps) == 1 and not steps[0].filters
    return (event.outcome or "unknown") if is_alone or event.outcome == "passed" else "unknown"


def _is_unfinished(event: Event) -> bool:
    """A typed command's output is never seen, and nor is that of one which has not ended."""
    return event.author == "person" or event.exit_code is None
