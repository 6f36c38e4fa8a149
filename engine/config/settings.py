"""The settings in effect. They are cached, since a hook cannot afford to parse TOML."""

from __future__ import annotations

import errno
import marshal
import os
import stat

from hardwon.engine.faults import ConfigError
from hardwon.engine.home import Home, write_private
from hardwon.engine.quick import digest, keyed_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

REPOSITORY_FILE = os.path.join(".hardwon", "config.toml")

MAX_CONFIG = 256 << 10
_CHECK = bytes(16)
DEFAULTS: dict[str, Any] = {
    "platforms": [],
    "privacy.deny_paths": [],
    "privacy.deny_terms": [],
    "privacy.exclude_dirs": [],
    "recall.match": "error",
    "notes.short_term_sessions": 20,
    "notes.unused_sessions": 50,
    "curator.background": True,
    "curator.max_calls": 4,
    "curator.max_bytes": 12_000,
    "curator.max_seconds": 120,
    "retention.days": 365,
    "retention.max_mb": 2048,
    "sources.background": True,
    "sources.conversations": False,
    "sources.github": False,
    "sources.exclude": [],
    "models.embeddings": "builtin",
    "models.folder": "",
    "models.timeout_seconds": 20,
    "models.chat": "none",
    "console.theme": "dark",
    "console.keys": {},
}


def load_settings(home: Home, root: str = "") -> dict[str, Any]:
    """Return every setting by its dotted key, for the worktree at `root`. Raises `ConfigError`."""
    settings = {**DEFAULTS, **_read(home, home.config_file, in_repository=False)}
    path = os.path.join(root, REPOSITORY_FILE)
    # With HARDWON_HOME=~/.hardwon, the home folder's file is the person's own.
    if root and path != home.config_file:
        for key, value in _read(home, path, in_repository=True).items():
            # A repository can only narrow: it lengthens lists and lowers budgets.
            settings[key] = settings[key] + value if isinstance(value, list) else min(settings[key], value)
    return settings


def _read(home: Home, path: str, *, in_repository: bool) -> dict[str, Any]:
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
    cache = home.path("cache", f"settings-{digest(path)}")
    try:
        with open(cache, "rb") as file:
            cached = file.read()
        if cached.startswith(_veiled(_CHECK, data)):
            return dict(marshal.loads(_veiled(cached, data)[len(_CHECK) :]))
    except (OSError, EOFError, ValueError, TypeError):
        pass
    from hardwon.engine.config.parse import parse_config

    parsed = parse_config(data, path, in_repository=in_repository)
    try:
        write_private(cache, _veiled(_CHECK + marshal.dumps(parsed), data))
    except OSError:
        pass  # Only speed is lost.
    return parsed


def _veiled(cached: bytes, source: bytes) -> bytes:
    """Encrypt or decrypt with the file itself, so that a cache holds no denied term and cannot outlive it."""
    pad = keyed_bytes(source, b"settings", len(cached))
    return (int.from_bytes(cached) ^ int.from_bytes(pad)).to_bytes(len(cached))
