"""When a repository's git hooks last ran. They store no event of their own that would show it."""

import os
from contextlib import suppress

from hardwon.engine.base.hashing import digest
from hardwon.engine.base.home import Home, write_private


def record_git_hook_run(home: Home, repository: str) -> None:
    # `doctor` reports a folder that cannot be written.
    with suppress(OSError):
        write_private(_file(home, repository), b"")


def last_git_hook_run(home: Home, repository: str) -> int | None:
    try:
        return os.stat(_file(home, repository)).st_mtime_ns // 1_000_000
    except OSError:
        return None


def _file(home: Home, repository: str) -> str:
    return home.path("git-hooks", digest(repository, key=home.key))
