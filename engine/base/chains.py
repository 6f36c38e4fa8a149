"""A chain as the rules see it. All of it derives from events, and can be rebuilt from them."""

from __future__ import annotations

from hardwon.engine.base.clock import HOUR
from hardwon.engine.base.events import Event, RunError, Value
from hardwon.engine.base.hashing import digest

SAME_PROBLEM_MS = 12 * HOUR
_GATED = ("<redacted>", "withheld]", "[private]")


class TimelineMark(Value):
    """A point on the timeline: `fail`, `pass`, `undone` or `restored`."""

    def __init__(
        self, role: str, at: int, seq: int, observer: str, tree: str, attempts: list[int], remark: str
    ) -> None:
        self.role = role
        self.at = at
        self.seq = seq
        self.observer = observer
        self.tree = tree
        # The numbers of the edits and state-changing commands since the mark before.
        self.attempts = attempts
        self.remark = remark

    @classmethod
    def of(cls, role: str, event: Event, attempts: list[int], remark: str = "") -> TimelineMark:
        return cls(role, event.at, event.seq, event.observer, event.run.tree, attempts, remark)


class ChainError(RunError):
    """One of a chain's errors. Its numbers are positions in the chain's marks."""

    def __init__(self, error: RunError, first_at: int) -> None:
        hashes = (error.key, error.outline, error.rule)
        super().__init__(*hashes, error.kind, error.text, error.path, error.routine, error.subjects)
        self.first_at = first_at
        # The last run that showed it, until a pass ends it; and the first run after that which did not.
        self.shown: int | None = None
        self.gone: int | None = None
        # Its latest fix, as a position in the chain's fixes.
        self.fix: int | None = None
        # The first and last mark of each stretch of attempts that did not fix it.
        self.tried: list[list[int]] = []
        self.executions: list[str] = []

    def take_details_from(self, error: RunError) -> None:
        """Take on the words of a run that shows more of it than a summary did."""
        self.key, self.outline, self.rule, self.subjects = error.key, error.outline, error.rule, error.subjects
        self.kind, self.text, self.path, self.routine = error.kind, error.text, error.path, error.routine


class Fix:
    """The net change that a pass confirmed. From `at` to `head`, the fields are those of that pass."""

    def __init__(
        self,
        id: str,
        files: dict[str, str],
        commands: list[str],
        at: int,
        live: bool,
        observer: str,
        worktree: int,
        branch: str,
        head: str,
    ) -> None:
        self.id = id
        self.files = files
        self.commands = commands
        self.at = at
        self.live = live
        self.observer = observer
        self.worktree = worktree
        self.branch = branch
        self.head = head
        # Its parts that are undone so far, as "number:path".
        self.undone: list[str] = []
        # Set when all of it is undone: when, in which file, by which agent, and in which worktree and branch.
        self.undone_at: int | None = None
        self.undone_in = ""
        self.undone_by = ""
        self.undone_location = ""
        # When its error first came back although it was in place.
        self.stale_at: int | None = None

    @classmethod
    def of(cls, fix_id: str, files: dict[str, str], commands: list[str], passed: Event) -> Fix:
        place = (passed.worktree, passed.branch, passed.run.head or "")
        return cls(fix_id, files, commands, passed.at, passed.live, passed.observer, *place)

    def was_made_in_location_of(self, event: Event) -> bool:
        """Whether `event` happened where this fix surely was: an install stays on every branch."""
        return event.worktree == self.worktree and (event.branch == self.branch or not self.files)


class Chain:
    def __init__(self, id: str, project: int, command: str) -> None:
        self.id = id
        self.project = project
        self.command = command
        # None for a failure that becomes a chain only if it later passes after a change.
        self.status: str | None = None
        self.marks: list[TimelineMark] = []
        self.errors: list[ChainError] = []
        self.fixes: list[Fix] = []
        # The sum of its errors' fixes, as a position in `fixes`.
        self.fix: int | None = None
        self.executions: list[str] = []
        # Hashes of what its failures printed, for those with no readable error; "" for no output.
        self.outputs: list[str] = []
        # By the key of each edit that did not fix an error, the mark that showed so.
        self.failed_edits: dict[str, int] = {}
        # The chain whose resolution this one took.
        self.resolved_by = ""
        # The rest is about the latest round: from a failure to the pass that it waits for.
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
    def unresolved_errors(self) -> list[ChainError]:
        """The errors that no run has yet shown to be gone."""
        return [error for error in self.errors if error.shown is not None and error.gone is None]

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
        """Return the error's fix. One that never touched a diagnostic's file only hid it."""
        fix = None if error.fix is None else self.fixes[error.fix]
        if fix and error.kind == "diagnostic" and error.path and error.path not in fix.files:
            # A missing package is reported in a file, and mended by an install.
            return fix if fix.commands and not error.rule else None
        return fix


def output_fingerprint(event: Event) -> str:
    """Return what is equal for two runs that printed the same. Where the gate took anything out, none can tell."""
    if any(mark in event.body for mark in _GATED):
        return digest(event.id)
    words = "".join(char for char in event.body if char.isalpha())
    return words and digest(words)


def location_key(event: Event) -> str:
    return f"{event.worktree} {event.branch}"
