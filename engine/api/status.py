"""What is remembered of a project, and which agents and shells have reported on it."""

from dataclasses import dataclass
from datetime import datetime

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.clients.daemons import clients_with_daemon_off, daemon_warning
from hardwon.engine.memories.proposals import CuratorRecord, curator_record
from hardwon.engine.memories.records import DroppedCall, Status
from hardwon.engine.memories.status import last_live_by_client, read_status, recent_drops
from hardwon.engine.recall.outcomes import RecallOutcomes, count_outcomes

__all__ = ["ProjectStatus", "RecallOutcomes", "Status", "StatusReport"]


@dataclass(frozen=True, slots=True)
class StatusReport:
    status: Status
    last_live_by_client: dict[str, datetime]
    curator: CuratorRecord
    drops: list[DroppedCall]
    # For each client whose daemon has capture switched off: what is wrong, and its remedy.
    daemon_warnings: dict[str, tuple[str, str]]
    told: RecallOutcomes


class ProjectStatus(Subject):
    summary = bound(read_status)
    recall_outcomes = bound(count_outcomes)

    def report(self) -> StatusReport:
        store, caller = self._store, self._caller
        return StatusReport(
            self.summary(),
            last_live_by_client(store, caller),
            curator_record(store, caller),
            recent_drops(store.home),
            {client: daemon_warning(client) for client in clients_with_daemon_off(store.home)},
            self.recall_outcomes(),
        )
