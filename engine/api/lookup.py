"""An agent's reads other than search: by id, by failure and by time."""

from collections.abc import Iterable
from dataclasses import dataclass

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.memories.lookup import Memory, find_memory
from hardwon.engine.memories.usage import record_fetch, record_search
from hardwon.engine.search.failures import Failure, find_failures
from hardwon.engine.search.full_text import MAX_QUOTED, failure_text, full_text, timed_text
from hardwon.engine.search.session_text import session_outline
from hardwon.engine.search.timeline import timeline
from hardwon.engine.sessions.reading import find_named_session
from hardwon.engine.sessions.records import SessionRecord

__all__ = ["MAX_QUOTED", "Failure", "FullTexts", "Lookup", "failure_text", "timed_text"]


@dataclass(frozen=True, slots=True)
class FullTexts:
    found: list[tuple[Memory, str]]
    # Why each of the other ids gave nothing.
    errors: dict[str, str]
    # With the outline of each.
    sessions: list[tuple[SessionRecord, str]]


class Lookup(Subject):
    timeline = bound(timeline)

    def failures(self, *, error: str = "", command: str = "", path: str = "") -> list[Failure]:
        found = find_failures(self._store, self._caller, error=error, command=command, path=path)
        record_search(self._store, self._caller)
        return found

    def full_texts(self, prefixes: Iterable[str]) -> FullTexts:
        """Read memories in full, each once, and count them as fetched."""
        store, caller = self._store, self._caller
        memories: dict[str, Memory] = {}
        sessions: dict[str, SessionRecord] = {}
        errors = {}
        with store.reading():
            for prefix in prefixes:
                try:
                    if session := find_named_session(store, caller, prefix):
                        sessions[session.id] = session
                    else:
                        memory = find_memory(store, caller, prefix)
                        memories[memory.id] = memory
                except HardwonError as error:
                    errors[prefix] = str(error)
            found = [(memory, full_text(store, caller, memory)) for memory in memories.values()]
            outlines = [(session, session_outline(store, caller, session)) for session in sessions.values()]
        if memories:
            record_fetch(store, caller, memories)
        return FullTexts(found, errors, outlines)
