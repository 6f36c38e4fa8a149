"""Reads one command's output with the table of readers."""

from __future__ import annotations

from hardwon.engine.errors.model import Reading


def read_output(output: str, *, root: str = "", directory: str = "", failed: bool = False) -> Reading:
    """Read the output of a command that ran in `directory`, relative to the worktree at `root`.

    `failed` says that a real exit status has already failed the run. Only then does the general
    fallback look for an error, since printing error-like text is not failing.
    """
    return Reading()
