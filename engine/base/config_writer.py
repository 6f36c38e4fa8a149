"""Changes one setting in the person's config.toml, and leaves the rest as they wrote it."""

import codecs
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from hardwon.engine.base.config_parser import check_key, check_value, read_toml, read_values
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.home import Home, make_private_folder
from hardwon.engine.base.locks import job_lock
from hardwon.engine.base.text import decode
from hardwon.engine.base.user_files import write_file

Value = str | bool | int | list[str]
_WAIT_SECONDS = 30
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
# What Python makes of an argument's bytes that it cannot decode.
_NOT_TEXT = re.compile(r"[\ud800-\udfff]")
# The value of `name = value  # comment`, unless it goes on in the next line.
_ASSIGNMENT = re.compile(r"(?m)^([ \t]*+[\w.-]++[ \t]*+=[ \t]*+)([^\r\n]*?)(?<![\[,])(?=(?:[ \t]+#.*)?\r?$)")


@contextmanager
def editing_settings(home: Home) -> Iterator[None]:
    """Make other editors wait, since the last to write would undo what the others had added."""
    with job_lock(home, "settings", wait_seconds=_WAIT_SECONDS) as is_ours:
        if not is_ours:
            raise ConfigError(f"Another command is changing {home.config_file}. Try again.")
        yield


def save_setting(home: Home, key: str, value: Value) -> None:
    """Set a dotted key such as `console.theme`. Raises `ConfigError`, and then the file is untouched.

    A mistake in another setting is left as it is, so that a file can be mended one setting at a time.
    """
    check_key(key, home.config_file)
    check_value(key, value, home.config_file)
    if not isinstance(value, int) and _NOT_TEXT.search("".join(value)):
        raise ConfigError(f"The value for {key} is not UTF-8 text. Check your terminal's encoding.")
    _change(home, key, value)


def remove_setting(home: Home, key: str) -> None:
    """Take a key out of the file, even one that is not allowed there."""
    _change(home, key, None)


def saved_value(home: Home, key: str) -> Any:
    """Return what the file gives for `key`, good or bad, or None."""
    path = os.path.realpath(home.config_file)
    text, _ = _without_bad_values(_read(path), path)
    return read_values(text.encode(), path).get(key)


def _change(home: Home, key: str, value: Value | None) -> None:
    path = os.path.realpath(home.config_file)
    before = _read(path)
    text, bad_values = _without_bad_values(before, path)
    values = read_values(text.encode(), path)
    if value is None and key not in values:
        check_key(key, home.config_file)
        return
    expected = {name: held for name, held in {**values, key: value}.items() if held is not None}
    text = _with_setting(text, key, value)
    # Compared as text, since a bad value may be NaN.
    if repr(sorted(read_values(text.encode(), path).items())) != repr(sorted(expected.items())):
        raise ConfigError(f"Cannot edit {path} safely. Change {key} in it yourself.")
    for placeholder, bad_value in bad_values.items():
        text = text.replace(placeholder, bad_value)
    mark = next((mark for mark in _MARKS if before.startswith(mark)), b"")
    after = mark + text.encode(_MARKS.get(mark, "utf-8"))
    try:
        if after != before:
            make_private_folder(os.path.dirname(path))
            write_file(path, after, is_private=True)
    except OSError as error:
        raise _cannot_write(path, error) from error


def _read(path: str) -> bytes:
    try:
        # Opened for writing too, so that a read-only file is refused rather than replaced.
        with open(path, "r+b") as file:
            return file.read()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise _cannot_write(path, error) from error


def _cannot_write(path: str, error: OSError) -> ConfigError:
    return ConfigError(f"Cannot write {path} ({error.strerror}). Change the setting in it yourself.")


def _without_bad_values(data: bytes, path: str) -> tuple[str, dict[str, str]]:
    """Return valid TOML, with a placeholder for each value such as an unquoted word, and what each stands for."""
    bad_values: dict[str, str] = {}

    def replaced(assignment: re.Match[str]) -> str:
        if _is_toml(assignment[0]):
            return assignment[0]
        placeholder = f'"{os.urandom(8).hex()}"'
        bad_values[placeholder] = assignment[2]
        return assignment[1] + placeholder

    try:
        read_toml(data, path)
    except ConfigError:
        text = _ASSIGNMENT.sub(replaced, decode(data, "replace"))
        # Bytes that are no text would be lost in writing it back.
        if "\ufffd" in decode(data, "replace") or not _is_toml(text):
            raise
        return text, bad_values
    return decode(data), {}


def _is_toml(text: str) -> bool:
    try:
        read_toml(text.encode(), "")
    except ConfigError:
        return False
    return True


def _with_setting(text: str, key: str, value: Value | None) -> str:
    # It is slow to load, and most commands only read the settings.
    import tomlkit

    uses_crlf = "\r\n" in text and text.count("\r\n") == text.count("\n")
    document = tomlkit.parse(text.replace("\r\n", "\n") if uses_crlf else text)
    section, _, name = key.partition(".")
    table: Any = document
    if name and key not in document and isinstance(document.setdefault(section, tomlkit.table()), Mapping):
        table = document[section]
    else:
        name = key
    if value is None:
        del table[name]
    elif isinstance(value, list) and isinstance(table.get(name), list):
        _change_list(table[name], value)
    else:
        table[name] = value
    text = tomlkit.dumps(document)
    return text.replace("\n", "\r\n") if uses_crlf else text


def _change_list(written: list[Any], wanted: list[str]) -> None:
    """Change it in place, so that the items which stay keep their lines and comments."""
    for place in reversed(range(len(written))):
        if written[place] not in wanted:
            del written[place]
    for place, item in enumerate(wanted):
        if place == len(written) or written[place] != item:
            written.insert(place, item)
    while len(written) > len(wanted):
        del written[-1]
