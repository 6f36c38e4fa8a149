"""The settings in effect."""

import errno
import os
import stat
from typing import Any

from hardwon.engine.base.config_parser import DEFAULTS, MAX_CONFIG, parse_config
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.home import Home, touch_private

REPOSITORY_FILE = os.path.join(".hardwon", "config.toml")
CONVERSATIONS = "sources.conversations"
# Version 0.1.0 kept no conversations unasked. This file lies beside every store that a later one has made.
_KEEPS_CONVERSATIONS = "keeps-conversations"


def load_settings(home: Home, root: str = "") -> dict[str, Any]:
    """Return every setting by its dotted key, for the worktree at `root`. Raises `ConfigError`."""
    settings = {**DEFAULTS, CONVERSATIONS: _keeps_conversations_unasked(home), **own_settings(home)}
    for key, value in repository_settings(home, root).items():
        # A repository can only narrow: it lengthens lists and lowers budgets.
        settings[key] = settings[key] + value if isinstance(value, list) else min(settings[key], value)
    return settings


def own_settings(home: Home) -> dict[str, Any]:
    """Return what the person's own file sets."""
    return _read(home.config_file, in_repository=False)


def repository_settings(home: Home, root: str) -> dict[str, Any]:
    """Return what the file of the worktree at `root` asks for."""
    path = os.path.join(root, REPOSITORY_FILE)
    # With HARDWON_HOME=~/.hardwon, the home folder's file is the person's own.
    return _read(path, in_repository=True) if root and path != home.config_file else {}


def has_chosen(home: Home, key: str) -> bool:
    """Whether the person's own file sets `key`."""
    return key in own_settings(home)


def mark_new_store(home: Home) -> None:
    """Call it before a store's file is made. One that only replaces a lost store keeps that one's default."""
    if _keeps_conversations_unasked(home):
        touch_private(home.path(_KEEPS_CONVERSATIONS))


def _keeps_conversations_unasked(home: Home) -> bool:
    # In this order, since another process may be making the store.
    has_store = os.path.exists(home.store_file) or os.path.exists(home.copy_file)
    return not has_store or os.path.exists(home.path(_KEEPS_CONVERSATIONS))


def _read(path: str, *, in_repository: bool) -> dict[str, Any]:
    try:
        # A repository could link it to a terminal or a pipe, which would never end.
        if in_repository and not stat.S_ISREG(os.stat(path).st_mode):
            raise ConfigError(f"{path} is not a file. Remove it.")
        with open(path, "rb") as file:
            data = file.read(MAX_CONFIG + 1)
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG) and not os.path.islink(path):
            return {}
        raise ConfigError(f"Cannot read {path} ({error.strerror}). Mend or remove it.") from error
    return parse_config(data, path, in_repository=in_repository)
