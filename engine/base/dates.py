"""Reads the dates that people type."""

from datetime import UTC, datetime, time, timedelta

from hardwon.engine.base.clock import DAY, HOUR, MINUTE, now
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.text import one_line

_UNITS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY, "mo": 30 * DAY, "y": 365 * DAY}
_LENGTH_OF_TIME = pattern(r"([0-9]{1,6}) ?(mo|[mhdwy])")
_DAYS_BACK = {"today": 0, "yesterday": 1}


def parse_date(text: str, *, end_of_day: bool = False) -> int:
    """Return milliseconds since 1970. Only ISO 8601 is taken, since 01/02 means two things; UTC unless it says."""
    try:
        when = datetime.fromisoformat(text.strip())
    except ValueError:
        raise HardwonError(f"{one_line(text, 40)!r} is not a date. Write it as 2026-03-01.") from None
    if end_of_day and len(text.strip()) <= len("2026-03-01"):
        when = datetime.combine(when.date(), time.max)
    return int(when.replace(tzinfo=when.tzinfo or UTC).timestamp() * 1000)


def parse_moment(text: str, *, is_end: bool = False) -> datetime:
    """Read `today`, `yesterday`, an age such as `2w`, or a date, in local time. A day `is_end` at its midnight."""
    words, present = text.strip().lower(), datetime.fromtimestamp(now() / 1000)
    try:
        if age := _LENGTH_OF_TIME.fullmatch(words):
            return present.astimezone() - timedelta(milliseconds=int(age[1]) * _UNITS[age[2]])
        if words in _DAYS_BACK:
            moment = datetime.combine(present.date(), time.min) - timedelta(days=_DAYS_BACK[words])
        else:
            moment = datetime.fromisoformat(text.strip())
        is_day = len(words) <= len("2026-03-01")
        return (moment + timedelta(days=is_end and is_day)).astimezone()
    except (ValueError, OverflowError):
        forms = "today, yesterday, an age such as 3h, 2d or 2w, or a date such as 2026-03-01"
        raise HardwonError(f"{one_line(text, 40)!r} is not a time. Write {forms}.") from None


def format_day(at: int, today: int) -> str:
    """Return "3 March", with the year if that is not this one."""
    then = datetime.fromtimestamp(at // 1000)
    year = "" if then.year == datetime.fromtimestamp(today // 1000).year else f" {then.year}"
    return f"{then.day} {then:%B}{year}"
