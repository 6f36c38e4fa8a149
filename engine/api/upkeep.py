"""Finishing what no process was running to do."""

from hardwon.engine.api.handle import Subject, bound_to_store
from hardwon.engine.jobs.upkeep import catch_up

__all__ = ["Upkeep"]


class Upkeep(Subject):
    # Every front end calls it before it reads.
    catch_up = bound_to_store(catch_up)
