"""Derives chains from events."""
