"""Whether an agent is asking, and whether its session is off the record. Nothing here needs the store."""

from hardwon.engine.clients.markers import agent_marker, agent_session
from hardwon.engine.privacy.open_sessions import why_off_record

__all__ = ["agent_marker", "agent_session", "why_off_record"]
