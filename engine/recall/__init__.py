"""Decides what an agent is told unprompted, and words it."""
