"""The settings in effect."""

import errno
import os
import stat
from typing import Any

from hardwon.engine.base.config_parser import DEFAULTS, MAX_CONFIG, parse_config
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.home import Home

REPOSITORY_FILE = os.path.join(".hardwon", "config.toml")


def load_settings(home: Home, root: str = "") -> dict[str, Any]:
    """Return every setting by its dotted key, for the worktree at `root`. Raises `ConfigError`."""
    settings = {**DEFAULTS, **_read(home.config_file, in_repository=False)}
    path = os.path.join(root, REPOSITORY_FILE)
    # With HARDWON_HOME=~/.hardwon, the home folder's file is the person's own.
    if root and path != home.config_file:
        for key, value in _read(path, in_repository=True).items():
            # A repository can only narrow: it lengthens lists and lowers budgets.
            settings[key] = settings[key] + value if isinstance(value, list) else min(settings[key], value)
    return settings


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
