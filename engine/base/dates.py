"""Reads the dates that people type."""

from datetime import UTC, datetime, time

from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.text import one_line


def parse_date(text: str, *, end_of_day: bool = False) -> int:
    """Return milliseconds since 1970. Only ISO 8601 is taken, since 01/02 means two things; UTC unless it says."""
    try:
        when = datetime.fromisoformat(text.strip())
    except ValueError:
        raise HardwonError(f"{one_line(text, 40)!r} is not a date. Write it as 2026-03-01.") from None
    if end_of_day and len(text.strip()) <= len("2026-03-01"):
        when = datetime.combine(when.date(), time.max)
    return int(when.replace(tzinfo=when.tzinfo or UTC).timestamp() * 1000)


def format_day(at: int, today: int) -> str:
    """Return "3 March", with the year if that is not this one."""
    then = datetime.fromtimestamp(at // 1000)
    year = "" if then.year == datetime.fromtimestamp(today // 1000).year else f" {then.year}"
    return f"{then.day} {then:%B}{year}"
