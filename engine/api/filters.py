"""Narrowing a list by time, client and session."""

from hardwon.engine.base.dates import parse_end, parse_moment
from hardwon.engine.sessions.filters import SessionFilter

__all__ = ["SessionFilter", "parse_end", "parse_moment"]
