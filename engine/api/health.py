"""The checks that `doctor` makes, and how the memory has been used."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace

from hardwon.engine.api.handle import Handle, Subject, bound
from hardwon.engine.clients.daemons import daemon_warning
from hardwon.engine.health.capture import CaptureHealth, HookActivity, judge_backlog, judge_drops, judge_hook_activity
from hardwon.engine.health.check import Check, Fact, Finding, ok, warn
from hardwon.engine.health.engine_checks import Depth, EngineChecks, run_check
from hardwon.engine.health.readonly import ReadOnlyStore
from hardwon.engine.health.usage import RecurringError, Usage, read_usage

__all__ = [
    "CaptureHealth",
    "Check",
    "Depth",
    "Fact",
    "Finding",
    "Health",
    "HookActivity",
    "RecurringError",
    "Usage",
    "daemon_warning",
    "judge_backlog",
    "judge_drops",
    "judge_hook_activity",
    "ok",
    "read_only",
    "run_check",
    "warn",
]


class Health(Subject):
    usage = bound(read_usage)

    def run_checks(
        self,
        depth: Depth,
        check_hooks: Callable[[CaptureHealth], Iterable[Check]],
        must_stop: Callable[[], bool] = lambda: False,
    ) -> Iterator[Check]:
        """Yield each check as it is done, first those of `check_hooks`. Nothing is created or changed."""
        with closing(ReadOnlyStore(self._store.home, must_stop)) as store:
            checks = EngineChecks(store, self._caller)
            yield from check_hooks(checks.capture)
            yield from checks.opening
            yield from checks.rest(depth)


def read_only(handle: Handle) -> Handle:
    """Return a handle that neither creates the store nor upgrades it."""
    return replace(handle, _store=ReadOnlyStore(handle.home))
