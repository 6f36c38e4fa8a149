"""The store's format, as steps that run in order. Add a step; never edit one."""

from hardwon.engine.store.migrations import (
    authorship,
    bounds,
    briefs,
    burials,
    chains,
    checkpoints,
    clients,
    curator,
    events,
    goals,
    health,
    notes,
    recipes,
    scripts,
    second_copy,
    sessions,
    shared_pins,
    sharing,
    snapshots,
    tombstones,
    vectors,
)

_RELEASED = (events, notes, tombstones, vectors, clients, health, briefs, curator, goals, sharing, bounds)
_LATER = (snapshots, burials, second_copy, chains, sessions, authorship, recipes, shared_pins, checkpoints, scripts)
MIGRATIONS: tuple[str, ...] = tuple(step.SQL for step in (*_RELEASED, *_LATER))
