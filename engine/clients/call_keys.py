"""Gives a call the key that a hook and a transcript both arrive at, so that it is stored once."""

from collections.abc import Iterator

from hardwon.engine.base.calls import Origin

# A shorter id, such as `functions.Bash:12`, may be a counter that every session starts again.
RANDOM_LENGTH = 24
_TICK_MS = 100
_MAX_TICKS = 18_000


def call_key(session: str, call_id: str, *content: str) -> str:
    """A random id holds in every fork of its session. A counter needs its session, and what the call did."""
    return "\0".join((session, call_id, *content)) if 0 < len(call_id) < RANDOM_LENGTH else call_id


def with_call_key(origin: Origin, *content: str) -> Origin:
    origin.key = call_key(origin.session, origin.call_id, *content)
    return origin


def timed_key(session: str, content: str, at: int) -> str:
    """The key of a call that has no id: what it did, and when it ended."""
    return f"{session}\0{content}\0{at // _TICK_MS}"


def timed_keys(session: str, content: str, first: int, last: int) -> Iterator[str]:
    """Yield every key that a hook could have given such a call between two times, the latest first."""
    for at in range(last, first - _TICK_MS, -_TICK_MS)[:_MAX_TICKS]:
        yield timed_key(session, content, at)
