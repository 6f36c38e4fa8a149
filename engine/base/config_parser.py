"""Reads and checks a configuration file."""

import re
from collections.abc import Iterator
from typing import Any

from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.text import decode, format_size, one_line

MAX_CONFIG = 256 << 10
DEFAULTS: dict[str, Any] = {
    "platforms": [],
    "privacy.deny_paths": [],
    "privacy.deny_terms": [],
    "privacy.exclude_dirs": [],
    "hooks.through_server": True,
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
    "sources.conversations": True,
    "sources.github": False,
    "sources.exclude": [],
    "models.embeddings": "builtin",
    "models.folder": "",
    "models.timeout_seconds": 20,
    "models.chat": "none",
    "console.theme": "dark",
    "console.keys": {},
}
_REPOSITORY_KEYS = (
    "platforms",
    "privacy.deny_paths",
    "privacy.deny_terms",
    "privacy.exclude_dirs",
    "sources.exclude",
    "retention.days",
    "retention.max_mb",
)
_CHOICES = {
    "recall.match": ("error", "execution"),
    "models.embeddings": ("builtin", "multilingual", "none", "ollama:MODEL"),
    "models.chat": ("none", "claude", "codex", "ollama:MODEL"),
}
MAX_DEPTH = 32
# tomllib's time and memory grow with the square of a dotted key's length.
_LONG_KEY = re.compile(
    rf"""(?m)(?:^|[\[{{,])(?:[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.){{{MAX_DEPTH}}}"""
)
_SECTIONS = {key.partition(".")[0] for key in DEFAULTS if "." in key}


def parse_config(data: bytes, path: str, *, in_repository: bool) -> dict[str, Any]:
    """Return the values that the file sets, by dotted key."""
    values = read_values(data, path)
    for key, value in values.items():
        check_key(key, path, remedy="Remove it.")
        if in_repository and key not in _REPOSITORY_KEYS:
            raise ConfigError(f"{path}: a repository may not set {key}. Move it to your own config.toml.")
        check_value(key, value, path)
    return values


def read_values(data: bytes, path: str) -> dict[str, Any]:
    """Return what the file sets, by dotted key, whether or not that is allowed."""
    return dict(_flatten(read_toml(data, path)))


def check_key(key: str, path: str, *, remedy: str = "`hardwon config` lists the keys.") -> None:
    if key not in DEFAULTS:
        import difflib

        near = [known for known in DEFAULTS if key in known.split(".")] or difflib.get_close_matches(key, DEFAULTS, n=1)
        advice = f"Did you mean {' or '.join(near)}?" if near else remedy
        raise ConfigError(f"{path}: unknown key {one_line(key, 80)}. {advice}")


def check_value(key: str, value: object, path: str) -> None:
    if wanted := _expected_instead(key, value):
        raise ConfigError(f"{path}: {key} must be {wanted}.")


def read_toml(data: bytes, path: str) -> dict[str, Any]:
    import tomllib

    if len(data) > MAX_CONFIG:
        raise ConfigError(f"{path} is over {format_size(MAX_CONFIG)}. Shorten or remove it.")
    try:
        if _LONG_KEY.search(text := decode(data)) or _depth(document := tomllib.loads(text)) > MAX_DEPTH:
            raise RecursionError
    except RecursionError:
        raise ConfigError(f"{path} nests more than {MAX_DEPTH} deep. Mend or remove it.") from None
    except ValueError as error:
        raise ConfigError(f"{path} is not valid TOML: {one_line(str(error), 200)}. Mend or remove it.") from error
    return document


def _depth(value: object) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if inner is None else 1 + max(map(_depth, inner), default=0)


def _flatten(document: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in document.items():
        if name in _SECTIONS and isinstance(value, dict):
            yield from ((f"{name}.{key}", inner) for key, inner in value.items())
        else:
            yield name, value


def _expected_instead(key: str, value: object) -> str | None:
    """Return what the value should have been, or None if it is good."""
    default = DEFAULTS[key]
    if key in _CHOICES:
        choices = _CHOICES[key]
        names_model = isinstance(value, str) and value.startswith("ollama:") and value != "ollama:"
        good = value in choices or (names_model and "ollama:MODEL" in choices)
        return None if good else " or ".join(f'"{choice}"' for choice in choices)
    if isinstance(default, bool):
        return None if isinstance(value, bool) else "true or false"
    if isinstance(default, int):
        return None if type(value) is int and value > 0 else "a whole number above 0"
    if isinstance(default, list):
        good = isinstance(value, list) and all(isinstance(item, str) and item.strip() for item in value)
        return None if good else "a list of strings, none of them empty"
    if isinstance(default, dict):
        return None if _is_table_of_text(value) else "a table of strings"
    return None if isinstance(value, str) and (value or not default) else "a string"


def _is_table_of_text(value: object) -> bool:
    # An unquoted `chains.filter = "f"` is a table within the table.
    return isinstance(value, dict) and all(isinstance(v, str) or _is_table_of_text(v) for v in value.values())
