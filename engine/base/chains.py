"""A chain as the rules see it. All of it derives from events, and can be rebuilt from them."""

from __future__ import annotations

from hardwon.engine.base.clock import DAY, HOUR
from hardwon.engine.base.events import Event, RunError, Value
from hardwon.engine.base.hashing import digest

# Runs on one branch that are further apart than this are about the same problem only within one session.
SAME_PROBLEM_MS = 12 * HOUR
_GATED = ("<redacted>", "withheld]", "[private]")


class TimelineMark(Value):
    """A point on a chain's timeline: `fail`, `pass`, `undone` or `restored`."""

    def __init__(
        self, role: str, at: int, seq: int, observer: str, tree: str, attempts: list[int], remark: str
    ) -> None:
        self.role = role
        self.at = at
        self.seq = seq
        self.observer = observer
        self.tree = tree
        # The numbers of the edits and commands since the mark before that could bear on the chain.
        self.attempts = attempts
        self.remark = remark

    @classmethod
    def of(cls, role: str, event: Event, attempts: list[int], remark: str = "") -> TimelineMark:
        return cls(role, event.at, event.seq, event.observer, event.run.tree, attempts, remark)


class FailedCheck(Value):
    """A command that failed in a chain, as it last did."""

    def __init__(self, key: str, steps: list[str], directory: str, tests: int | None, skipped: int | None) -> None:
        # Where it is not known which of several steps failed, their keys are joined by "+", and all are in `steps`.
        self.key = key
        self.steps = steps
        self.directory = directory
        # How many tests it had, and how many of those it skipped, where it ran to its end and said so.
        self.tests = tests
        self.skipped = skipped


class ChainError(RunError):
    """One of a chain's errors. Its numbers are positions in the chain's marks."""

    def __init__(self, error: RunError, first_at: int) -> None:
        vars(self).update(vars(error))
        self.first_at = first_at
        # The first and the last run that showed it this time, and the first run after that which showed it gone.
        self.since = 0
        self.shown: int | None = None
        self.gone: int | None = None
        # Why it ended without passing: its test was `removed` or `skipped`, or the work was `discarded`.
        self.abandoned = ""
        # Every fix that it has had, oldest first, as positions in the chain's fixes.
        self.fixes: list[int] = []
        # The first and last mark of each attempt that it still failed after, and that is no part of its fix.
        self.tried: list[list[int]] = []
        # The last marks of those attempts that were taken back: its dead ends.
        self.taken_back: list[int] = []
        # The keys of the checks that showed it.
        self.executions: list[str] = []

    def take_details_from(self, error: RunError) -> None:
        """Take on the words of a run that shows more of it than a summary did."""
        vars(self).update(vars(error))


class Fix:
    """What had changed, and still stood, when a run showed an error to be gone."""

    def __init__(self, files: dict[str, str], commands: list[str], invocation: str) -> None:
        self.id = digest(*files, *files.values(), *commands, *filter(None, [invocation]))
        self.files = files
        self.commands = commands
        # The command that passed, if it was launched otherwise than the one that failed.
        self.invocation = invocation
        # The files that most likely did it. A revert is judged on these.
        self.core = list(files)
        # It was shown only by a narrower run than the one that failed.
        self.is_narrow = False
        # From `at` to `head`, these are of the run that showed it.
        self.at = 0
        self.live = False
        self.observer = ""
        self.worktree = 0
        self.branch = ""
        self.head = ""
        # The parts of its core that are undone, as "number:path"; and in which file, by whom and where the last was.
        self.undone: list[str] = []
        self.undone_in = ""
        self.undone_by = ""
        self.undone_location = ""
        # Set once all of its core is undone, or once its error is back with a part undone.
        self.undone_at: int | None = None
        # When its error first came back although its core was in place.
        self.stale_at: int | None = None

    def shown_by(self, run: Event) -> Fix:
        self.at, self.live, self.observer = run.at, run.live, run.observer
        self.worktree, self.branch, self.head = run.worktree, run.branch, run.run.head or ""
        return self

    @property
    def core_files(self) -> dict[str, str]:
        return {path: self.files[path] for path in self.core}

    @property
    def is_only_edits(self) -> bool:
        """Whether the working tree holds all of it. An install or a variable can be missing without a trace."""
        return bool(self.files) and not (self.commands or self.invocation)

    def was_made_in_location_of(self, event: Event) -> bool:
        return event.worktree == self.worktree and event.branch == self.branch


class Chain:
    def __init__(self, id: str, project: int, command: str) -> None:
        self.id = id
        self.project = project
        self.command = command
        # None for a failure that becomes a chain only if it later passes after a change.
        self.status: str | None = None
        self.marks: list[TimelineMark] = []
        self.errors: list[ChainError] = []
        self.checks: list[FailedCheck] = []
        self.fixes: list[Fix] = []
        # All that it took to end the chain, as a position in `fixes`.
        self.fix: int | None = None
        # Hashes of what its failures printed, for those with no readable error; "" for no output.
        self.outputs: list[str] = []
        # By the key of each edit that an error still failed after, the mark that showed so.
        self.failed_edits: dict[str, int] = {}
        # The later chain whose resolution this one took.
        self.resolved_by = ""
        # So far only the command itself was wrong, which no edit mends.
        self.is_wrong_command = False
        # The rest is about the latest stretch from a failure to the pass that it waits for.
        self.waiting = True
        self.waiting_from = 0
        self.worktree = 0
        self.branch = ""
        self.sessions: list[str] = []
        # The state-changing steps of the latest failing line, which a rerun of that line repeats.
        self.repeated: list[str] = []

    def start_waiting(self, event: Event) -> None:
        """Start to wait for a pass, at the mark that comes next."""
        self.waiting, self.waiting_from = True, len(self.marks)
        self.worktree, self.branch, self.sessions = event.worktree, event.branch, [event.session]
        self.repeated = []
        for error in self.errors:
            error.shown = error.gone = None

    @property
    def last_at(self) -> int:
        return self.marks[-1].at

    @property
    def executions(self) -> list[str]:
        return [check.key for check in self.checks]

    @property
    def unresolved_errors(self) -> list[ChainError]:
        """The errors that no run has yet shown to be gone."""
        return [error for error in self.errors if error.shown is not None and error.gone is None]

    @property
    def whole_fix(self) -> Fix | None:
        return None if self.fix is None else self.fixes[self.fix]

    @property
    def status_once_fixed(self) -> str:
        """A test that was dropped has not passed, however often the chain's other errors have."""
        return "abandoned" if any(error.abandoned in ("removed", "skipped") for error in self.errors) else "resolved"

    @property
    def current_fixes(self) -> list[Fix]:
        """The latest fix of each error, or the chain's own where it has no readable one."""
        latest = [self.fix_of(error) for error in self.errors] if self.errors else [self.whole_fix]
        return list({fix.id: fix for fix in latest if fix is not None}.values())

    def find(self, error: RunError) -> ChainError | None:
        """Return this chain's own record of `error`."""
        same = [own for own in self.errors if own.is_same(error)]
        return next((own for own in same if own.key == error.key), same[-1] if same else None)

    def is_near(self, event: Event) -> bool:
        """Whether `event` is near enough to be about the same problem."""
        if event.worktree != self.worktree:
            return False
        is_recent = event.branch == self.branch and abs(event.at - self.last_at) <= SAME_PROBLEM_MS
        return is_recent or (bool(event.session) and event.session in self.sessions)

    def fix_of(self, error: ChainError) -> Fix | None:
        """Return the error's latest fix."""
        return self.fixes[error.fixes[-1]] if error.fixes else None

    def fixes_of(self, error: ChainError) -> list[Fix]:
        """Return every fix that the error has had, the latest first."""
        return [self.fixes[position] for position in reversed(error.fixes)]

    def add_fix(self, fix: Fix) -> int:
        """Return its position. The same change, made again, takes the place of its earlier self."""
        for position, other in enumerate(self.fixes):
            if other.id == fix.id and other.core == fix.core:
                self.fixes[position] = fix
                return position
        self.fixes.append(fix)
        return len(self.fixes) - 1


def output_fingerprint(event: Event) -> str:
    """Return what is equal for two runs that printed the same. Where the gate took anything out, none can tell."""
    if any(mark in event.body for mark in _GATED):
        return digest(event.id)
    words = "".join(char for char in event.body if char.isalpha())
    return words and digest(words)


def location_key(event: Event) -> str:
    return f"{event.worktree} {event.branch}"


def began_before(event: Event, at: int) -> bool:
    """Whether a run had already begun by then, as one in the background or in another session may have."""
    return event.at - (event.duration_ms or 0) < at and not is_far_ahead(at, event)


def is_far_ahead(at: int, event: Event) -> bool:
    """Whether a time that is already stored lies so long after `event` that a wrong clock must have given it."""
    return at - event.at > DAY
