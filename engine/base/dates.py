"""Reads the times that people type, and words the ones that they are shown. Both are local, unless they say so."""

from datetime import UTC, date, datetime, time, timedelta

from hardwon.engine.base.clock import DAY, HOUR, MINUTE, now
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.patterns import pattern
from hardwon.engine.base.text import one_line

_UNITS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY, "mo": 30 * DAY, "y": 365 * DAY}
_LENGTH_OF_TIME = pattern(r"([0-9]{1,6}) ?(mo|[mhdwy])")
_DAYS_BACK = {"today": 0, "yesterday": 1}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def parse_moment(text: str, *, time_of_day: time = time.min) -> datetime:
    """Read `today`, `yesterday`, an age such as `2w`, or ISO 8601. A bare day gets `time_of_day`.

    No other form of date is taken, since 01/02 means two things.
    """
    words = text.strip().lower()
    try:
        if age := _LENGTH_OF_TIME.fullmatch(words):
            return _EPOCH + timedelta(milliseconds=now() - int(age[1]) * _UNITS[age[2]])
        if words in _DAYS_BACK:
            day = date.fromtimestamp(now() // 1000) - timedelta(days=_DAYS_BACK[words])
            return _from_local(datetime.combine(day, time_of_day))
        moment = datetime.fromisoformat(words.upper())
        if len(words) <= len("2026-03-01"):
            moment = datetime.combine(moment.date(), time_of_day)
        return moment if moment.tzinfo else _from_local(moment)
    except (ValueError, OverflowError):
        forms = "today, yesterday, an age such as 3h, 2d or 2w, or a date such as 2026-03-01"
        raise HardwonError(f"{one_line(text, 40)!r} is not a time. Write {forms}.") from None


def parse_end(text: str) -> datetime:
    """Read the end of a period. A bare day is included whole."""
    return parse_moment(text, time_of_day=time.max.replace(fold=1))


def _from_local(moment: datetime) -> datetime:
    """`astimezone` would put a midnight that the clocks skip on the day before."""
    try:
        return _EPOCH + timedelta(seconds=moment.timestamp())
    except (ValueError, OverflowError, OSError):
        # The system knows no zone so far off, and nothing stored is within a day of it.
        return moment.replace(tzinfo=UTC)


def to_milliseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(milliseconds=1)


def format_moment(moment: datetime) -> str:
    """Return "2026-03-01T14:00+01:00", which has the person's own day and can be given back as it is."""
    return moment.astimezone().isoformat(timespec="minutes")


def format_day(at: int, today: int) -> str:
    """Return "3 March", with the year if that is not this one."""
    then = datetime.fromtimestamp(at // 1000)
    year = "" if then.year == datetime.fromtimestamp(today // 1000).year else f" {then.year}"
    return f"{then.day} {then:%B}{year}"
