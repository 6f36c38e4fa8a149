"""Narrowing a list by time, client and session."""

from hardwon.engine.base.dates import parse_end, parse_moment
from hardwon.engine.sessions.filters import SessionFilter
from hardwon.engine.sync.sources import EVERY_SOURCE

__all__ = ["EVERY_SOURCE", "SessionFilter", "parse_end", "parse_moment"]
