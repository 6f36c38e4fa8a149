"""Codex's files and formats."""
