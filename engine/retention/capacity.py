"""How fast the store grows, and which limits would suit that."""

import math
from dataclasses import dataclass

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import DAY, now
from hardwon.engine.base.events import CAPTURED_KINDS
from hardwon.engine.base.settings import load_settings
from hardwon.engine.memories.projects import Project, list_projects
from hardwon.engine.retention.sizes import CHAIN_BYTES, EVENT_BYTES, MB, file_bytes, free_bytes, read_sizes
from hardwon.engine.store.database import rows
from hardwon.engine.store.store import Store

WEEKS = 8
# The rate is taken over this many of the latest weeks.
_RATE_WEEKS = 4
_WEEK = 7 * DAY
_HEADROOM = 1.5
_LEAST_MB = 64


@dataclass(frozen=True, slots=True)
class ProjectShare:
    project: Project
    captured: int
    per_day: int


@dataclass(frozen=True, slots=True)
class Capacity:
    """Every size is in bytes."""

    file: int
    # What `gc` would give back without evicting anything.
    free: int
    captured: int
    other: int
    days: int
    max_mb: int
    # What was captured in each of the last weeks, oldest first.
    weekly: tuple[int, ...]
    shares: tuple[ProjectShare, ...]

    @property
    def per_day(self) -> int:
        return sum(share.per_day for share in self.shares)

    @property
    def days_that_fit(self) -> int | None:
        """How many days of work the cap holds at this rate."""
        return max(1, self.max_mb * MB // self.per_day) if self.per_day else None

    @property
    def proposed_mb(self) -> int | None:
        """A cap with room for the whole retention, so that age alone decides what goes."""
        needed = max(self.per_day * self.days, self.captured) * _HEADROOM / MB
        return 1 << math.ceil(math.log2(max(needed, _LEAST_MB))) if self.per_day else None


def read_capacity(store: Store, caller: Caller) -> Capacity:
    """An agent is given the figures of its own project."""
    settings, moment = load_settings(store.home), now()
    weekly, lately = [0] * WEEKS, dict[int, int]()
    with store.reading() as db:
        projects = {project.seq: project for project in list_projects(store, caller, with_none=True)}
        usage = {seq: own for seq, own in read_sizes(store).items() if seq in projects}
        # The limit keeps SQLite from merging the two queries, and then sorting every row's text.
        sql = (
            "SELECT coalesce(project, 0), (?1 - at) / ?2, sum(size), min(at) FROM ("
            f"SELECT project, at, {EVENT_BYTES} AS size FROM events "
            f"WHERE at > ?3 AND at <= ?1 AND kind IN {CAPTURED_KINDS} "
            f"UNION ALL SELECT project, last_at, {CHAIN_BYTES} FROM chains WHERE last_at > ?3 AND last_at <= ?1 "
            "LIMIT -1) GROUP BY 1, 2"
        )
        recent = [row for row in rows(db, sql, moment, _WEEK, moment - WEEKS * _WEEK) if row[0] in projects]
    for project, week, size, _ in recent:
        weekly[-1 - week] += size
        lately[project] = lately.get(project, 0) + (size if week < _RATE_WEEKS else 0)
    # A young store has not had the whole period to grow in.
    days = min(7 * _RATE_WEEKS, max(1, (moment - min((row[3] for row in recent), default=moment)) / DAY))
    shares = [ProjectShare(projects[seq], own.captured, int(lately.get(seq, 0) / days)) for seq, own in usage.items()]
    return Capacity(
        file=file_bytes(store),
        free=free_bytes(store),
        captured=sum(own.captured for own in usage.values()),
        other=sum(own.other for own in usage.values()),
        days=settings["retention.days"],
        max_mb=settings["retention.max_mb"],
        weekly=tuple(weekly),
        shares=tuple(sorted(shares, key=lambda share: -share.captured)),
    )
