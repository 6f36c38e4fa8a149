"""Reads theme files: the built-in ones beside this module, and the person's own."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.color import Color, ColorParseError
from rich.errors import StyleSyntaxError
from rich.style import Style

from hardwon.engine.base.config_parser import read_toml
from hardwon.engine.base.errors import ConfigError

BUILT_IN = ("dark", "light", "high-contrast", "terminal")
_TABLES = ("colors", "styles", "syntax")


@dataclass(frozen=True, slots=True)
class Palette:
    name: str
    dark: bool
    # The frame: background, text, bar, border and accent.
    colors: dict[str, Color]
    # What is drawn inside it, by meaning.
    styles: dict[str, Style]
    # By Pygments token type, such as `Name.Function`.
    syntax: dict[str, Style]


def theme_names(folder: Path) -> list[str]:
    """Return the built-in themes, then the person's own in `folder`."""
    own = sorted(path.stem for path in folder.glob("*.toml") if not path.name.startswith("."))
    return list(dict.fromkeys([*BUILT_IN, *own]))


def load_palette(name: str, folder: Path) -> Palette:
    """Return a theme. One in `folder` takes what it leaves out from the built-in one that it extends."""
    names = theme_names(folder)
    if name not in names:
        raise ConfigError(f'There is no theme "{name}". Choose {", ".join(names)}, or add one to {folder}.')
    path = folder / f"{name}.toml"
    if name in BUILT_IN and not path.exists():
        return built_in(name)
    document = _read(path)
    _check_keys(path, "", document, ("extends", "dark", *_TABLES))
    parent = document.get("extends", name if name in BUILT_IN else "dark")
    if parent not in BUILT_IN:
        raise ConfigError(f"{path}: extends must be one of {', '.join(BUILT_IN)}.")
    base = built_in(parent)
    own = _parse(name, path, {"dark": base.dark, **document})
    _check_keys(path, "colors.", own.colors, base.colors)
    _check_keys(path, "styles.", own.styles, base.styles)
    _check_keys(path, "syntax.", own.syntax, _token_names())
    return Palette(name, own.dark, base.colors | own.colors, base.styles | own.styles, base.syntax | own.syntax)


def built_in(name: str) -> Palette:
    path = Path(__file__).with_name(f"{name}.toml")
    return _parse(name, path, _read(path))


def _read(path: Path) -> dict[str, Any]:
    try:
        return read_toml(path.read_bytes(), str(path))
    except OSError as error:
        raise ConfigError(f"Cannot read {path} ({error.strerror}). Mend or remove it.") from error


def _parse(name: str, path: Path, document: dict[str, Any]) -> Palette:
    if not isinstance(document["dark"], bool):
        raise ConfigError(f"{path}: dark must be true or false.")
    tables: dict[str, dict[str, Any]] = {table: {} for table in _TABLES}
    for table, parsed in tables.items():
        if not isinstance(document.get(table, {}), dict):
            raise ConfigError(f"{path}: {table} must be a table.")
        wanted = 'a colour, such as "#f0b45a"' if table == "colors" else 'a style, such as "bold red on #101010"'
        for key, value in flatten(document.get(table, {})):
            try:
                parsed[key] = (Color if table == "colors" else Style).parse(value)
            except (ColorParseError, StyleSyntaxError, AttributeError, TypeError):
                raise ConfigError(f"{path}: {table}.{key} must be {wanted}, not {value!r}.") from None
    return Palette(name, document["dark"], **tables)


def flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    # An unquoted `Name.Function = "blue"` is a table within the table.
    for key, value in table.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _check_keys(path: Path, prefix: str, given: Iterable[str], known: Iterable[str]) -> None:
    names = list(known)
    for key in given:
        if key not in names:
            near = difflib.get_close_matches(key, names, n=1)
            remedy = f"Did you mean {prefix}{near[0]}?" if near else "Remove it."
            raise ConfigError(f"{path}: unknown key {prefix}{key}. {remedy}")


def _token_names() -> list[str]:
    from pygments.token import STANDARD_TYPES

    return [".".join(token) for token in STANDARD_TYPES if token]
