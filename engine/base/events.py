"""An event: something observed, written once. `store/event_format.py` says how one is stored."""

from __future__ import annotations

import time
from dataclasses import dataclass, field

# The values of `Event.changes`.
CHANGES, MAY_CHANGE = 1, 2
# The kinds that retention applies to. The others mirror a repository, and go when it drops them.
CAPTURED = ("command", "edit", "turn")


def now() -> int:
    return time.time_ns() // 1_000_000


@dataclass(slots=True)
class Step:
    """One execution of a command line that does more than look."""

    # A keyed hash of what it ran, and where. Where a failure's step is not known, those of all are joined by "+".
    key: str
    # What it is for, as `shell/roles.py` has it.
    role: str
    outcome: str
    text: str


@dataclass(slots=True)
class RunError:
    """One error of a failed run. `toolchains/model.py` explains the fields; all but `text` and `path` are hashed."""

    key: str
    outline: str
    rule: str
    kind: str
    text: str
    path: str
    routine: bool
    subjects: list[str]

    def is_same(self, other: RunError) -> bool:
        return self.key in (other.key, other.outline) or self.outline == other.key

    @property
    def is_vague(self) -> bool:
        """Whether only a test's name is known, so that another run's error may differ."""
        return self.key == self.outline and self.text.endswith(" failed")


@dataclass(slots=True)
class RunDetail:
    """The detail of a `command`."""

    steps: list[Step] = field(default_factory=list)
    failed_step: Step | None = None
    errors: list[RunError] = field(default_factory=list)
    # Short keyed hashes of the tests, files and packages that the output names as passed.
    passed_names: list[str] = field(default_factory=list)
    # Why the outcome is what it is.
    remark: str = ""
    # For a command that is still in the background: the file that takes its output, or "".
    output_file: str | None = None
    # The commit that was checked out, if the working tree was looked at.
    head: str | None = None
    # Equal for two runs if every change to the working tree between them is an event.
    tree: str = ""
    # By id, whether each earlier fix of its errors was in the working tree.
    fixes_present: dict[str, bool] = field(default_factory=dict)
    # The ids of the fixes that were missing because they had been committed on another branch.
    fixes_moved: list[str] = field(default_factory=list)

    @property
    def all_steps(self) -> list[Step]:
        return [*self.steps, self.failed_step] if self.failed_step else self.steps


@dataclass(slots=True)
class ChangeDetail:
    """The detail of an `edit` or a `patch`."""

    added: int = 0
    removed: int = 0
    # It was found in the working tree, and no edit tool reported it.
    is_outside: bool = False
    # It sums every change to its file after this time, the edit tools' too.
    since: int | None = None
    # It is the work of `git stash`.
    is_stashed: bool = False


@dataclass(slots=True)
class ProseDetail:
    """The detail of a `commit`, `doc`, `turn` or `thread`."""

    # A keyed hash of a doc's path, which the gate may have masked.
    path_hash: str = ""


def empty_detail(kind: str) -> RunDetail | ChangeDetail | ProseDetail:
    return RunDetail() if kind == "command" else ChangeDetail() if kind in ("edit", "patch") else ProseDetail()


@dataclass(slots=True)
class Event:
    id: str
    kind: str
    # Every time is in milliseconds since 1970.
    at: int
    seq: int = 0
    project: int = 0
    worktree: int = 0
    recorded_at: int = 0
    # A hook saw it, on this machine or on the one that it came from.
    live: bool = False
    # It came in a bundle.
    is_carried: bool = False
    client: str = ""
    session: str = ""
    # A subagent's id; empty for the session's own agent.
    agent: str = ""
    call_id: str = ""
    # `agent`, `person` or `third party`.
    author: str = "agent"
    branch: str = ""
    # A keyed hash of what an edit changed, or of a text.
    key: str = ""
    changes: int = 0
    outcome: str | None = None
    basis: str | None = None
    exit_code: int | None = None
    duration_ms: int | None = None
    # An edit's file, or where a command ran.
    path: str = ""
    commit_hash: str = ""
    headline: str = ""
    command: str = ""
    # A failure's excerpt, an edit's diff, or prose.
    body: str = ""
    detail: RunDetail | ChangeDetail | ProseDetail = field(init=False)

    def __post_init__(self) -> None:
        self.detail = empty_detail(self.kind)

    @property
    def run(self) -> RunDetail:
        """Its detail if it is a command. Any other kind has run nothing."""
        return self.detail if isinstance(self.detail, RunDetail) else RunDetail()

    @property
    def change(self) -> ChangeDetail:
        """Its detail if it is an edit or a patch. Any other kind has changed nothing."""
        return self.detail if isinstance(self.detail, ChangeDetail) else ChangeDetail()

    @property
    def viewer(self) -> str:
        """The agent that saw this happen. A subagent shares its parent's session, but not its context."""
        return f"{self.session}/{self.agent}"

    def sibling(self, event_id: str, kind: str) -> Event:
        """Return a new event of the same moment and session."""
        other = Event(event_id, kind, self.at, live=self.live, client=self.client, branch=self.branch)
        other.session, other.agent = self.session, self.agent
        return other
