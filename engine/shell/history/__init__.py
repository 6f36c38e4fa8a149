"""Reads shells' history files."""
