"""Going on with a session, in its own client or in another."""

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.clients.registry import CLIENTS, client_facts
from hardwon.engine.jobs.continuing import Continuation, plan_continuation

__all__ = ["CLIENTS", "Continuation", "Continuing", "client_facts"]


class Continuing(Subject):
    plan = bound(plan_continuation)
