"""What the agent clients need."""

# A short id may be a counter, so it is no part of its event's id by itself. A fork's copy is found through this.
SQL = """
CREATE INDEX events_by_short_call ON events (call_id) WHERE length(call_id) BETWEEN 1 AND 23;
"""
