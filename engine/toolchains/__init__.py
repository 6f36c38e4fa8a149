"""Reads verdicts and errors from a command's output."""
