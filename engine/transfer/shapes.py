"""What each record of a bundle must look like. Whoever wrote the file is not trusted.

Only a plain `str` may hold words, and all of those pass the write gate. A field that is not listed here does not
travel. This module loads pydantic, so it is imported only where a bundle is read or written.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, Strict, ValidationError

from hardwon.engine.base.drafts import CONFIDENCES, GOAL, NOTE_KINDS, REACHES
from hardwon.engine.base.events import CAPTURED_KINDS
from hardwon.engine.base.text import MASK
from hardwon.engine.forget.rule_shape import RuleShape
from hardwon.engine.notes.manage import LINK_TYPES


def _one_of(*choices: str) -> Any:
    return Field(pattern=f"^({'|'.join(choices)})$")


Id = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
Hash = Annotated[str, Field(pattern="^[0-9a-f]{0,64}$")]
Salt = Annotated[str, Field(pattern="^[0-9a-f]{1,16}$")]
Word = Annotated[str, Field(pattern="^[a-z][a-z -]{0,23}$")]
Tool = Annotated[str, Field(pattern="^[a-z][a-z0-9+_-]{0,23}$")]
ShortHashes = Annotated[str, Field(pattern="^[0-9a-f]{7}( [0-9a-f]{7})*$")]
JoinedIds = Annotated[str, Field(pattern=r"^[0-9a-f]{16}(\+[0-9a-f]{16})*$")]
Count = Annotated[int, Field(ge=0, le=1 << 53)]
Integer = Annotated[int, Field(ge=-(1 << 53), le=1 << 53)]
Bit = Annotated[int, Field(ge=0, le=1)]
# Up to the year 9999.
Time = Annotated[int, Field(ge=0, le=253_402_000_000_000)]
Outcome = Literal["passed", "failed", "unknown"] | None
# JSON has no tuples, so a list may stand for one.
_FROM_LIST = Strict(False)


class _Shape(BaseModel, strict=True, extra="forbid", defer_build=True):
    pass


class _Error(_Shape):
    key: Id
    outline: Hash
    rule: Hash
    kind: Word
    text: str
    path: str
    routine: bool
    subjects: list[Hash]
    tool: Tool = ""
    test: str = ""
    group: str = ""
    files: list[str] = []


class _Detail(_Shape):
    """Any field may be missing. The defaults only say so, and are never read."""

    steps: list[Annotated[tuple[Id, Word, Outcome, str], _FROM_LIST]] = []
    failed: Annotated[tuple[JoinedIds, Word, str], _FROM_LIST] = ("", "", "")
    errors: list[_Error] = []
    passed: ShortHashes = ""
    skipped: ShortHashes = ""
    tools: list[Tool] = []
    counts: Annotated[tuple[Count, Count, Count], _FROM_LIST] = (0, 0, 0)
    whole: bool = False
    made: list[Hash] = []
    role: Literal["title", "plan"] = "title"
    remark: str = ""
    tree: Hash = ""
    head: Hash = ""
    fixes: dict[Id, bool] = {}
    commits: dict[Id, Annotated[tuple[Hash, Hash], _FROM_LIST]] = {}
    fix: Annotated[str, Field(pattern="^[0-9a-f]{16}:[0-9]{1,2}$")] = ""
    size: Annotated[tuple[Count, Count], _FROM_LIST] = (0, 0)
    by: Literal["person", "third party"] = "person"
    file: Id = ""
    outside: bool = False
    since: Time = 0
    # Only version 0.1.0 wrote these.
    moved: list[Id] = []
    stashed: bool = False


class _StoredEvent(_Shape):
    id: Id
    kind: Annotated[str, _one_of(*CAPTURED_KINDS, "commit", "patch", "doc", "thread")]
    worktree: Count
    at: Time | None
    recorded_at: Time
    live: bool
    client: Word
    key: Hash
    changes: Annotated[int, Field(ge=0, le=2)]
    outcome: Outcome
    basis: Literal["exit", "output"] | None
    exit_code: Integer | None
    duration_ms: Integer | None
    session: str
    agent: str
    call_id: str
    branch: str
    path: str
    headline: str
    command: str
    commit_hash: Annotated[str, Field(pattern=f"^([0-9a-f]|{MASK}){{0,64}}$")]
    body: str
    detail: _Detail


class _Event(_StoredEvent):
    rejected: list[Id]
    lasting: bool


class _Content(_Shape):
    kind: Annotated[str, _one_of(*NOTE_KINDS, GOAL)]
    reach: Annotated[str, _one_of(*REACHES)]
    claimed_reach: Annotated[str, _one_of(*REACHES)]
    confidence: Annotated[str, _one_of(*CONFIDENCES)]
    headline: str
    body: str
    tags: list[str]
    paths: list[str]
    triggers: list[str]
    commands: list[str] = []


class _Version(_Shape):
    revision: Annotated[int, Field(ge=1, le=1 << 31)]
    at: Time
    author: Word
    content: _Content


class _Work(_Shape):
    id: Id
    kind: Literal["milestone", "item"]
    milestone: Id | None
    title: str
    author: Word
    done_at: Time | None


class _Use(_Shape):
    how: Word
    times: Count
    last_at: Time


class _OtherProject(_Shape):
    salt: Hash
    remote: str


class _Note(_Shape):
    id: Id
    author: Word
    status: Literal["active", "pending", "rejected", "archived", "superseded"]
    created_at: Time
    shown_at: Time | None
    accepted_at: Time | None
    short_since: Time | None
    pinned: Bit
    done: Bit
    replaces: Id | None
    replaces_revision: Count | None
    written_here: bool
    # None stands for the bundle's own project.
    projects: list[_OtherProject | None]
    platforms: list[str]
    versions: list[_Version]
    links: list[Annotated[tuple[Annotated[str, _one_of(*LINK_TYPES)], Id], _FROM_LIST]]
    work: list[_Work]
    uses: list[_Use]


class _Project(_Shape):
    name: str
    salt: Salt
    root: str
    repository: str
    remote: str
    marks: Annotated[str, Field(pattern="^[0-9a-f -]{0,80}$")]
    first_commits: list[Hash]


class _Worktree(_Shape):
    number: Count
    root: str


class _Fork(_Shape):
    session: str
    owner: str


class _Rule(RuleShape, extra="forbid"):
    pass


class _Salt(_Shape):
    salt: Salt


class _Tombstones(_Shape):
    ids: list[Id]


class _Key(_Shape):
    hash: Id
    parts: list[str]


_SHAPES: dict[str, type[BaseModel]] = {
    "project": _Project,
    "worktree": _Worktree,
    "fork": _Fork,
    "rule": _Rule,
    "salt": _Salt,
    "tombstones": _Tombstones,
    "key": _Key,
    "event": _Event,
    "note": _Note,
}
EVENT_FIELDS = tuple(_StoredEvent.model_fields)
DETAIL_FIELDS = frozenset(_Detail.model_fields)


def problem_in(record: dict[str, Any]) -> str | None:
    """Return what is wrong with a record, in words that quote none of it."""
    fields = dict(record)
    kind = fields.pop("type", None)
    if not isinstance(kind, str) or kind not in _SHAPES:
        return "is of no known type"
    bad_part = _bad_field(_SHAPES[kind], fields) or _contradiction(record)
    return bad_part and f"has a bad {bad_part}"


def _bad_field(shape: type[BaseModel], fields: dict[str, Any]) -> str | None:
    try:
        shape.model_validate(fields)
    except ValidationError as error:
        # pydantic's messages quote the record, and so would the name of a field that we do not know.
        place = error.errors()[0]["loc"]
        return str(place[0]) if place and place[0] in shape.model_fields else "set of fields"
    return None


def _contradiction(record: dict[str, Any]) -> str | None:
    if record["type"] == "note":
        revisions = [version["revision"] for version in record["versions"]]
        return None if revisions and revisions == sorted(set(revisions)) else "list of versions"
    if record["type"] != "event":
        return None
    detail, kind = record["detail"], record["kind"]
    # The gate looks for a command's words only in a command.
    if kind != "command" and (record["command"] or "steps" in detail or "errors" in detail):
        return "kind"
    lacks_steps = not detail.get("steps") and ("failed" in detail or "passed" in detail)
    return "detail" if lacks_steps or (kind in ("edit", "patch")) != ("size" in detail) else None
