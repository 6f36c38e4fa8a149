"""Kimi Code's files and formats."""
