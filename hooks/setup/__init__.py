"""Registers the hooks with other programs."""
