"""Bringing memories in from files, and writing a project out to one."""

from collections.abc import Sequence

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.base.tally import Progress, Tally
from hardwon.engine.jobs.importing import import_paths
from hardwon.engine.jobs.past_sessions import import_past_sessions
from hardwon.engine.shell.history.files import own_histories
from hardwon.engine.transfer.export import ExportReport, export_project, plan_export

__all__ = ["ExportReport", "Transfer", "own_histories"]


class Transfer(Subject):
    plan_export = bound(plan_export)
    export = bound(export_project)

    def import_paths(
        self, paths: Sequence[str], progress: Progress | None, *, here: bool = False, agents: bool = False
    ) -> Tally:
        """With `here`, file all of it under the caller's project. `agents` adds every session on this machine."""
        caller = self._caller
        if agents:
            caller.require_person("import the sessions of every project")
        tally = import_paths(
            self._store,
            list(paths),
            progress,
            here=caller.place if here else None,
            place=caller.place if caller.has_project else None,
            by_agent=caller.is_agent,
        )
        if agents:
            import_past_sessions(self._store, caller.place, tally, progress)
        return tally
