"""A chain as the rules see it. All of it derives from events, and can be rebuilt from them."""

from __future__ import annotations

from dataclasses import dataclass, field

from hardwon.engine.base.events import Event, RunError
from hardwon.engine.durations import HOUR
from hardwon.engine.quick import digest

REACH_MS = 12 * HOUR
_GATED = ("<redacted>", "withheld]", "[private]")


@dataclass(slots=True)
class Mark:
    """A point on the timeline: `fail`, `pass`, `undone` or `restored`."""

    role: str
    at: int
    seq: int
    viewer: str
    tree: str
    # The numbers of the edits and state-changing commands since the mark before.
    attempts: list[int]
    remark: str

    @classmethod
    def of(cls, role: str, event: Event, attempts: list[int], remark: str = "") -> Mark:
        return cls(role, event.at, event.seq, event.viewer, event.run.tree, attempts, remark)


@dataclass(slots=True)
class ChainError(RunError):
    """One of a chain's errors. Its numbers are positions in the chain's marks."""

    first_at: int = 0
    # The last run that showed it, until a pass ends it; and the first run after that which did not.
    shown: int | None = None
    gone: int | None = None
    # Its latest fix, as a position in the chain's fixes.
    fix: int | None = None
    # The first and last mark of each stretch of attempts that did not fix it.
    tried: list[list[int]] = field(default_factory=list)
    executions: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, error: RunError, first_at: int) -> ChainError:
        hashes = (error.key, error.outline, error.rule)
        return cls(*hashes, error.kind, error.text, error.path, error.routine, error.subjects, first_at)

    def restate(self, error: RunError) -> None:
        """Take on the words of a run that shows more of it than a summary did."""
        self.key, self.outline, self.rule, self.subjects = error.key, error.outline, error.rule, error.subjects
        self.kind, self.text, self.path, self.routine = error.kind, error.text, error.path, error.routine


@dataclass(slots=True, eq=False)
class Fix:
    """The net change that a pass confirmed. From `at` to `head`, the fields are those of that pass."""

    id: str
    files: dict[str, str]
    commands: list[str]
    at: int
    live: bool
    viewer: str
    worktree: int
    branch: str
    head: str
    # Its parts that are undone so far, as "number:path".
    undone: list[str] = field(default_factory=list)
    # Set when all of it is undone: when, in which file, by which agent, and in which worktree and branch.
    undone_at: int | None = None
    undone_in: str = ""
    undone_by: str = ""
    undone_where: str = ""
    # When its error first came back although it was in place.
    stale_at: int | None = None

    @classmethod
    def of(cls, fix_id: str, files: dict[str, str], commands: list[str], passed: Event) -> Fix:
        place = (passed.worktree, passed.branch, passed.run.head or "")
        return cls(fix_id, files, commands, passed.at, passed.live, passed.viewer, *place)

    def was_made_where(self, event: Event) -> bool:
        """Whether `event` happened where this fix surely was: an install stays on every branch."""
        return event.worktree == self.worktree and (event.branch == self.branch or not self.files)


@dataclass(slots=True, eq=False)
class Chain:
    id: str
    project: int
    command: str
    # None for a failure that becomes a chain only if it later passes after a change.
    status: str | None = None
    marks: list[Mark] = field(default_factory=list)
    errors: list[ChainError] = field(default_factory=list)
    fixes: list[Fix] = field(default_factory=list)
    # The sum of its errors' fixes, as a position in `fixes`.
    fix: int | None = None
    executions: list[str] = field(default_factory=list)
    # Hashes of what its failures printed, for those with no readable error; "" for no output.
    outputs: list[str] = field(default_factory=list)
    # By the key of each edit that did not fix an error, the mark that showed so.
    failed_edits: dict[str, int] = field(default_factory=dict)
    # The chain whose resolution this one took.
    heir_of: str = ""
    # The rest is about the latest round: from a failure to the pass that it waits for.
    waiting: bool = True
    round: int = 0
    worktree: int = 0
    branch: str = ""
    sessions: list[str] = field(default_factory=list)
    # The state-changing steps of the latest failing line, which a rerun of that line repeats.
    repeated: list[str] = field(default_factory=list)

    def begin_round(self, event: Event) -> None:
        """Start to wait for a pass, at the mark that comes next."""
        self.waiting, self.round = True, len(self.marks)
        self.worktree, self.branch, self.sessions = event.worktree, event.branch, [event.session]
        self.repeated = []
        for error in self.errors:
            error.shown = error.gone = None

    @property
    def last_at(self) -> int:
        return self.marks[-1].at

    @property
    def standing(self) -> list[ChainError]:
        """The errors that no run has yet shown to be gone."""
        return [error for error in self.errors if error.shown is not None and error.gone is None]

    def find(self, error: RunError) -> ChainError | None:
        """Return this chain's own record of `error`."""
        same = [own for own in self.errors if own.is_same(error)]
        return next((own for own in same if own.key == error.key), same[-1] if same else None)

    def reaches(self, event: Event) -> bool:
        """Whether `event` is near enough to be about the same problem."""
        if event.worktree != self.worktree:
            return False
        is_recent = event.branch == self.branch and abs(event.at - self.last_at) <= REACH_MS
        return is_recent or (bool(event.session) and event.session in self.sessions)

    def fix_of(self, error: ChainError) -> Fix | None:
        """Return the error's fix. One that never touched a diagnostic's file only hid it."""
        fix = None if error.fix is None else self.fixes[error.fix]
        if fix and error.kind == "diagnostic" and error.path and error.path not in fix.files:
            # A missing package is reported in a file, and mended by an install.
            return fix if fix.commands and not error.rule else None
        return fix


def output_key(event: Event) -> str:
    """Return what is equal for two runs that printed the same. Where the gate took anything out, none can tell."""
    if any(mark in event.body for mark in _GATED):
        return digest(event.id)
    words = "".join(char for char in event.body if char.isalpha())
    return words and digest(words)


def where(event: Event) -> str:
    return f"{event.worktree} {event.branch}"
