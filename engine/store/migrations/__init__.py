"""The store's format, as steps that run in order. Add a step; never edit one."""

from importlib import import_module

_STEPS = (
    "events notes tombstones vectors clients health briefs curator goals sharing bounds snapshots burials second_copy"
)

MIGRATIONS: tuple[str, ...] = tuple(import_module(f"{__name__}.{step}").SQL for step in _STEPS.split())
