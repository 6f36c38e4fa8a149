"""Reads one command's output with the table of readers."""

from __future__ import annotations

from hardwon.engine.toolchains.model import Reading
from hardwon.engine.toolchains.reader import Reader
from hardwon.engine.toolchains.table import READERS
from hardwon.engine.toolchains.verdicts import run_readers

_TEST_READERS = tuple(reader for reader in READERS if reader.step == "test")


def read_passed(output: str, *, root: str = "", directory: str = "") -> list[str]:
    """Return only what a run that is known to have passed names as passed."""
    return _read(_TEST_READERS, output, root, directory, False).passed


def read_output(output: str, *, root: str = "", directory: str = "", failed: bool = False) -> Reading:
    """Read the output of a command that ran in `directory`, relative to the worktree at `root`.

    `failed` says that a real exit status has already failed the run. Only then does the general
    fallback look for an error, since printing error-like text is not failing.
    """
    return _read(READERS, output, root, directory, failed)


def _read(table: tuple[Reader, ...], output: str, root: str, directory: str, failed: bool) -> Reading:
    readers = []
    for reader in table:
        for needle in reader.needles:
            if needle in output:
                readers.append(reader)
                break
    if not readers and not (failed and output):
        return Reading()
    # Most outputs hold no needle, and never pay for this import.
    return run_readers(output, readers, root, directory, failed)
