"""Sessions: each conversation with an agent, derived from its events."""
