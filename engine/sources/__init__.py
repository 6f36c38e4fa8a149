"""Turns what was observed into stored events."""
