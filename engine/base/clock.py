"""The time now, and lengths of time. Every stored time is in milliseconds since 1970."""

import time

MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR
END_OF_TIME = 1 << 62


def now() -> int:
    return time.time_ns() // 1_000_000
