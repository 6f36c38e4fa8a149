"""Going on with a session, in its own client or in another."""

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.clients.registry import CLIENTS
from hardwon.engine.jobs.continuing import Continuation, plan_continuation

__all__ = ["CLIENTS", "Continuation", "Continuing"]


class Continuing(Subject):
    plan = bound(plan_continuation)
