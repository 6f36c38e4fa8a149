"""A chain as the rules see it. All of it derives from events, and can be rebuilt from them."""

from __future__ import annotations

from hardwon.engine.durations import HOUR
from hardwon.engine.quick import digest, dumps, loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

    from hardwon.engine.store.events import Event

REACH_MS = 12 * HOUR
_GATED = ("<redacted>", "withheld]", "[private]")


class _Stored:
    @classmethod
    def load(cls, fields: dict[str, Any]) -> Self:
        loaded = cls.__new__(cls)
        loaded.__dict__.update(fields)
        return loaded


class Mark(_Stored):
    """A point on the timeline: `fail`, `pass`, `undone` or `restored`."""

    def __init__(self, role: str, event: Event, attempts: list[int], remark: str = "") -> None:
        self.role = role
        self.at = event.at
        self.seq = event.seq
        self.viewer = event.viewer
        self.tree: str = event.detail.get("tree", "")
        self.remark = remark
        # The edits and state-changing commands since the mark before.
        self.attempts = attempts


class Tracked(_Stored):
    """One of a chain's errors. Its numbers are positions in the chain's marks."""

    key: str
    # The key that a test's error has in a runner's summary, which may cut or drop the assertion.
    outline: str
    rule: str
    kind: str
    text: str
    path: str
    routine: bool
    subjects: list[str]
    # The last run that showed it, until a pass ends it; and the first run after that which did not.
    shown: int | None = None
    gone: int | None = None
    # Its latest fix, as a position in the chain's fixes.
    fix: int | None = None
    # The first and last mark of each stretch of attempts that it outlived.
    tried: list[list[int]]
    first_at: int
    executions: list[str]

    def is_same(self, other: Tracked) -> bool:
        return self.key in (other.key, other.outline) or self.outline == other.key

    @property
    def is_vague(self) -> bool:
        """Whether only a test's name is known, so that another run's error may differ."""
        return self.key == self.outline and self.text.endswith(" failed")


class Fix(_Stored):
    """The net change that a pass confirmed."""

    # Set when all of it is undone: when, in which file, by which agent, and in which worktree and branch.
    undone_at: int | None = None
    undone_in = undone_by = undone_where = ""
    # When its error first came back although it was in place.
    stale_at: int | None = None

    def __init__(self, fix_id: str, files: dict[str, str], commands: list[str], passed: Event) -> None:
        self.id = fix_id
        self.files = files
        self.commands = commands
        self.at = passed.at
        self.live = bool(passed.live)
        self.viewer = passed.viewer
        self.worktree = passed.worktree
        self.branch = passed.branch
        self.head: str = passed.detail.get("head", "")
        # Its parts that are undone so far, as "number:path".
        self.undone: list[str] = []

    def was_made_where(self, event: Event) -> bool:
        """Whether `event` happened where this fix surely was: an install stays on every branch."""
        return event.worktree == self.worktree and (event.branch == self.branch or not self.files)


class Chain(_Stored):
    # The sum of its errors' fixes, as a position in `fixes`.
    fix: int | None = None
    # The chain whose resolution this one took.
    heir_of = ""

    def __init__(self, chain_id: str, first: Event) -> None:
        self.id = chain_id
        self.project = first.project
        self.command: str = first.detail["failed"][2]
        # None for a failure that becomes a chain only if it later passes after a change.
        self.status: str | None = None
        self.marks: list[Mark] = []
        self.errors: list[Tracked] = []
        self.fixes: list[Fix] = []
        self.executions: list[str] = []
        # Hashes of what its failures printed, for those with no readable error; "" for no output.
        self.outputs: list[str] = []
        # What each edit changed that an error outlived, with the mark that showed so.
        self.failed_edits: dict[str, int] = {}
        self.begin_round(first)

    def begin_round(self, event: Event) -> None:
        """Start to wait for a pass, at the mark that comes next."""
        self.waiting = True
        self.round = len(self.marks)
        self.worktree = event.worktree
        self.branch = event.branch
        self.sessions = [event.session]
        # The state-changing steps of the latest failing line, which a rerun of that line repeats.
        self.repeated: list[str] = []
        for error in self.errors:
            error.shown = error.gone = None

    @property
    def last_at(self) -> int:
        return self.marks[-1].at

    @property
    def standing(self) -> list[Tracked]:
        """The errors that no run has yet shown to be gone."""
        return [error for error in self.errors if error.shown is not None and error.gone is None]

    def find(self, error: Tracked) -> Tracked | None:
        """Return this chain's own record of `error`."""
        same = [own for own in self.errors if own.is_same(error)]
        return next((own for own in same if own.key == error.key), same[-1] if same else None)

    def reaches(self, event: Event) -> bool:
        """Whether `event` is near enough to be about the same problem."""
        if event.worktree != self.worktree:
            return False
        is_recent = event.branch == self.branch and abs(event.at - self.last_at) <= REACH_MS
        return is_recent or (bool(event.session) and event.session in self.sessions)

    def fix_of(self, error: Tracked) -> Fix | None:
        """Return the error's fix. One that never touched a diagnostic's file only hid it."""
        fix = None if error.fix is None else self.fixes[error.fix]
        if fix and error.kind == "diagnostic" and error.path and error.path not in fix.files:
            # A missing package is reported in a file, and mended by an install.
            return fix if fix.commands and not error.rule else None
        return fix

    def dump(self) -> str:
        nested = {
            "marks": [vars(mark) for mark in self.marks],
            "errors": [vars(error) for error in self.errors],
            "fixes": [vars(fix) for fix in self.fixes],
        }
        return dumps(vars(self) | nested)

    @classmethod
    def parse(cls, state: str) -> Chain:
        fields = loads(state)
        chain = cls.load(fields)
        chain.marks = [Mark.load(mark) for mark in fields["marks"]]
        chain.errors = [Tracked.load(error) for error in fields["errors"]]
        chain.fixes = [Fix.load(fix) for fix in fields["fixes"]]
        return chain


def errors_of(event: Event) -> list[Tracked]:
    return [Tracked.load(fields) for fields in event.detail.get("errors", ())]


def output_key(event: Event) -> str:
    """Return what is equal for two runs that printed the same. Where the gate took anything out, none can tell."""
    if any(mark in event.body for mark in _GATED):
        return digest(event.id)
    words = "".join(char for char in event.body if char.isalpha())
    return words and digest(words)


def where(event: Event) -> str:
    return f"{event.worktree} {event.branch}"
