"""The time by which events age. It follows the system's clock, but a jump of years moves it only days."""

from hardwon.engine.base.clock import DAY, now
from hardwon.engine.store.database import Database
from hardwon.engine.store.progress import position_of, set_position

_LONGEST_STEP = 3 * DAY
# A store that lay idle is behind, and catches up at this many times the clock's pace.
_PACE = 3


def retention_now(db: Database) -> int:
    wall = now()
    return min(_moved_on(db, wall), wall)


def advance_retention_clock(db: Database, *, trusting: bool = False) -> None:
    """Remember the time. With `trusting`, the system's clock is taken as it is."""
    wall = now()
    set_position(db, "steady time", wall if trusting else _moved_on(db, wall))
    set_position(db, "clock time", wall)


def _moved_on(db: Database, wall: int) -> int:
    """A clock that goes back does not take this with it, or its return would count as a jump."""
    steady, seen = position_of(db, "steady time"), position_of(db, "clock time")
    if steady is None or seen is None:
        steady = seen = db.execute("SELECT recorded_at FROM events ORDER BY seq LIMIT 1").get or wall
    step = min(_PACE * max(0, wall - seen), _LONGEST_STEP)
    return int(max(steady, min(steady + step, wall)))
