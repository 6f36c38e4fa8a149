"""What an agent is told at the start of a session, or before a task."""

from hardwon.engine.api.handle import Subject, bound
from hardwon.engine.recall.framing import MAX_BRIEF
from hardwon.engine.recall.preview import session_brief
from hardwon.engine.recall.task import DEFAULT_BYTES, Brief, task_brief

__all__ = ["DEFAULT_BYTES", "MAX_BRIEF", "Brief", "Briefs"]


class Briefs(Subject):
    for_session = bound(session_brief)
    for_task = bound(task_brief)
