"""What reads return. Times are aware and in UTC, and paths are relative to the worktree's root."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

EVENT_KINDS = ("command", "edit", "commit", "patch", "doc", "turn", "thread")
CHAIN_STATUSES = ("open", "resolved", "stale", "reverted", "flaky", "abandoned")
NOTE_STATUSES = ("pending", "active", "rejected", "superseded", "archived")


def to_datetime(milliseconds: int) -> datetime:
    """Turn a stored time into a `datetime`."""
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=milliseconds)


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    # Unified hunks with no file header; empty where the content is not kept. A line that starts
    # with a backslash says that the rest was cut.
    diff: str
    added: int
    removed: int


@dataclass(frozen=True, slots=True)
class EventRecord:
    id: str
    kind: str
    at: datetime | None
    recorded_at: datetime
    live: bool
    project: str
    root: str
    branch: str
    client: str
    session: str
    agent: str
    call_id: str
    # The rest of a command; empty or None for an edit.
    command: str
    directory: str
    outcome: str | None
    basis: str | None
    exit_code: int | None
    duration_ms: int | None
    # Why the outcome is what it is, where that is not plain: "status hidden", "timed out".
    remark: str
    errors: tuple[str, ...]
    excerpt: str
    # The rest of an edit. `outside` marks one that was found in the working tree.
    change: FileChange | None
    outside: bool
    # The rest of a `commit`, `patch`, `doc`, `turn` or `thread`. A patch's diff is its `change`.
    headline: str
    text: str
    commit: str
    # The file of a doc.
    path: str
    # `person`, `agent` or `third party`.
    said_by: str
    chain: str | None
    chain_status: str | None
    # The person has withheld it from agents.
    rejected: bool
    # `title` or `plan`, for a turn that nobody said.
    role: str = ""


@dataclass(frozen=True, slots=True)
class RecallRecord:
    id: str
    at: datetime
    session: str
    agent: str
    event: str | None
    chain: str | None
    reason: str
    # One line for the person; `text` is exactly what the agent was given.
    summary: str
    text: str


@dataclass(frozen=True, slots=True)
class FixRecord:
    files: tuple[FileChange, ...]
    # What was run. The last is the command that passed, if that was launched otherwise than the one that failed.
    commands: tuple[str, ...]
    passed_at: datetime

    @property
    def diff(self) -> str:
        """The whole fix as one unified diff."""
        return "".join(f"--- a/{f.path}\n+++ b/{f.path}\n{f.diff}" for f in self.files if f.diff)


@dataclass(frozen=True, slots=True)
class ChainRecord:
    id: str
    project: str
    root: str
    status: str
    command: str
    errors: tuple[str, ...]
    # The files that the errors name.
    paths: tuple[str, ...]
    failures: int
    first_at: datetime
    last_at: datetime
    fix: FixRecord | None
    # What became of it, naming the file and time responsible: "undone in cart.py on 3 March at 14:02".
    standing: str
    # The person has withheld it, or one of its events, from agents.
    rejected: bool
    # A slip whose message said what to do, mended at once. Lists fold these away.
    routine: bool
    # Where no reader found an error: the line of its output that reads most like one, if any does.
    output_line: str


@dataclass(frozen=True, slots=True)
class TimelineStep:
    """One line of a chain's timeline, with the attempts that led up to it."""

    # `fail`, `pass`, `undone`, `restored`, or `untried` for the edits since the last run.
    role: str
    at: datetime
    event: EventRecord | None
    # "first failure", "same error", "another error", "came back" and the like; may be empty.
    remark: str
    files: tuple[FileChange, ...]
    commands: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ChainHistory:
    chain: ChainRecord
    steps: tuple[TimelineStep, ...]
    # The net change of every attempt, the failed ones too.
    net: tuple[FileChange, ...]
    recalls: tuple[RecallRecord, ...]


@dataclass(frozen=True, slots=True)
class Proposal:
    """A change to a stored memory that waits in review."""

    # `merge`, `close`, `retire` or `archive`.
    action: str
    # Ids: of the note or doc that accepting changes, and of the memory that gives the reason.
    subject: str
    other: str | None
    # A sentence each: why it is proposed, and what accepting does.
    reason: str
    effect: str


@dataclass(frozen=True, slots=True)
class NoteRecord:
    id: str
    kind: str
    headline: str
    body: str
    # One of `NOTE_STATUSES`.
    status: str
    confidence: str
    # `person`, `agent` or `curator`, and the project where they wrote it.
    author: str
    project: str
    reach: str
    claimed_reach: str
    projects: tuple[str, ...]
    platforms: tuple[str, ...]
    tags: tuple[str, ...]
    paths: tuple[str, ...]
    triggers: tuple[str, ...]
    commands: tuple[str, ...]
    # Ids: of its evidence, and of the note that it corrects.
    evidence: tuple[str, ...]
    replaces: str | None
    # `short` or `long`.
    tier: str
    pinned: bool
    done: bool
    revision: int
    created_at: datetime
    updated_at: datetime
    # A goal's milestones and items, as Markdown.
    checklist: tuple[str, ...]
    # How often agents were served its headline and fetched it whole, and when last.
    served: int = 0
    served_at: datetime | None = None
    fetched: int = 0
    fetched_at: datetime | None = None
    # Set where this is no stored note, but a proposal in the shape of the note that it is about.
    proposal: Proposal | None = None


@dataclass(frozen=True, slots=True)
class NoteVersion:
    revision: int
    at: datetime
    author: str
    kind: str
    headline: str
    body: str
    reach: str


@dataclass(frozen=True, slots=True)
class DroppedCall:
    """A call that a hook could not keep: a gap in capture."""

    at: datetime
    client: str
    reason: str


@dataclass(frozen=True, slots=True)
class Status:
    project: str
    root: str
    store_file: str
    # By kind: `command`, `edit`, `chain`, `recall`, and `note` for the active ones.
    counts: dict[str, int]
    chains: dict[str, int]
    # Candidates that wait for review.
    pending: int
    last_live_at: datetime | None
    spooled: int
    drops: int
    # A forget has not yet been able to remove its bytes from the files.
    is_purge_pending: bool
    # Why nothing is being captured here; empty while capture is on.
    stopped: str
