"""Reduces a command line to its executions."""
