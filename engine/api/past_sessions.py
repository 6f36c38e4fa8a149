"""The sessions that the agents on this machine have kept, of every project."""

from collections.abc import Callable

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.capture.job_starter import start_import_job
from hardwon.engine.jobs.findings import Discovery, Findings, read_findings
from hardwon.engine.jobs.first_import import run_import
from hardwon.engine.jobs.past_sessions import SessionCounts, count_past_sessions

__all__ = ["Discovery", "Findings", "PastSessions", "SessionCounts"]


class PastSessions(Subject):
    findings = bound(read_findings)

    def count(self) -> SessionCounts:
        return count_past_sessions(self._store, self._caller.place)

    def start_import(self) -> bool:
        """Hand the import that was begun to a process of its own. Return False where none may be started."""
        return start_import_job(self._store.home, self._caller.place)

    def run_import(self, check_stop: Callable[[], None]) -> None:
        run_import(self._store, self._caller.place, check_stop)
