"""When a repository's git hooks last ran. They store no event of their own that would show it."""

from __future__ import annotations

import os

from hardwon.engine.home import Home, write_private
from hardwon.engine.quick import digest


def note_git_hook(home: Home, repository: str) -> None:
    try:
        write_private(_file(home, repository), b"")
    except OSError:
        pass  # `doctor` reports a folder that cannot be written.


def last_git_hook(home: Home, repository: str) -> int | None:
    try:
        return os.stat(_file(home, repository)).st_mtime_ns // 1_000_000
    except OSError:
        return None


def _file(home: Home, repository: str) -> str:
    return home.path("git-hooks", digest(repository, key=home.key))
