"""The time now, and lengths of time. Every stored time is in milliseconds since 1970."""

import time

from hardwon.engine.base.text import counted

MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR
END_OF_TIME = 1 << 62
# Each with the least number of it that is worth saying: 30 hours is not "1 day".
_UNITS = (
    (365 * DAY, "year", 2),
    (30 * DAY, "month", 2),
    (7 * DAY, "week", 2),
    (DAY, "day", 2),
    (HOUR, "hour", 1),
    (MINUTE, "minute", 1),
)


def now() -> int:
    return time.time_ns() // 1_000_000


def format_elapsed(elapsed: int) -> str:
    """Return "just now", "5 minutes ago" or "3 weeks ago"."""
    for unit, noun, least in _UNITS:
        if elapsed >= least * unit:
            return f"{counted(elapsed // unit, noun)} ago"
    return "just now"
