"""Events as a log, and the audit trail of every other change."""

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.capture.recorder import collect_spool
from hardwon.engine.memories.audit import AuditEntry, list_audit
from hardwon.engine.memories.events import events_after, list_events, newest_seq
from hardwon.engine.memories.recalls import recalls_after_events
from hardwon.engine.memories.records import EventRecord
from hardwon.engine.sessions.filters import NO_FILTER, SessionFilter

__all__ = ["AuditEntry", "Events"]


class Events(Subject):
    recalls_after = bound(recalls_after_events)
    audit_trail = bound(list_audit)

    def newest(self, *, limit: int = 0, wanted: SessionFilter = NO_FILTER) -> tuple[list[EventRecord], int]:
        """Return the newest events, and the position from which `arrived_after` goes on."""
        with self._store.reading():
            events = list_events(self._store, self._caller, limit=limit, condition=wanted.events())
            return events, newest_seq(self._store)

    def arrived_after(self, position: int, wanted: SessionFilter = NO_FILTER) -> dict[int, EventRecord]:
        """Return the later events by their positions, with those that hooks had spooled."""
        collect_spool(self._store)
        return events_after(self._store, self._caller, position, wanted.events())
