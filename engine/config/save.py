"""Changes one setting in the person's config.toml, and leaves the rest as they wrote it."""

import codecs
import os
import stat
import tempfile

import tomlkit

from hardwon.engine.config.parse import parse_config
from hardwon.engine.faults import ConfigError
from hardwon.engine.home import Home, make_private_folder
from hardwon.engine.text import decode

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def save_setting(home: Home, key: str, value: str | bool) -> None:
    """Set a dotted key such as `console.theme`. Raises `ConfigError`, and then the file is untouched."""
    # Replacing a link would cut the file loose from the person's dotfiles.
    path = os.path.realpath(home.config_file)
    remedy = f"Set {key} = {tomlkit.item(value).as_string()} in it yourself."
    try:
        exists = os.path.exists(path)
        before = b""
        if exists:
            # Opened for writing too, so that a read-only file is refused rather than replaced.
            with open(path, "r+b") as file:
                before = file.read()
        expected = {**parse_config(before, path, in_repository=False), key: value}
        after = _with_setting(before, key, value)
        if parse_config(after, path, in_repository=False) != expected:
            raise ConfigError(f"Cannot edit {path} safely. {remedy}")
        if after != before:
            _replace(path, after, stat.S_IMODE(os.stat(path).st_mode) if exists else 0o600)
    except OSError as error:
        raise ConfigError(f"Cannot write {path} ({error.strerror}). {remedy}") from error


def _with_setting(data: bytes, key: str, value: str | bool) -> bytes:
    text = decode(data)
    uses_crlf = "\r\n" in text and text.count("\r\n") == text.count("\n")
    document = tomlkit.parse(text.replace("\r\n", "\n") if uses_crlf else text)
    section, _, name = key.partition(".")
    document.setdefault(section, tomlkit.table())[name] = value
    text = tomlkit.dumps(document)
    mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    return mark + (text.replace("\n", "\r\n") if uses_crlf else text).encode(_MARKS.get(mark, "utf-8"))


def _replace(path: str, data: bytes, mode: int) -> None:
    folder = os.path.dirname(path)
    make_private_folder(folder)
    descriptor, draft = tempfile.mkstemp(dir=folder, suffix=".tmp")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
        os.chmod(draft, mode)
        os.replace(draft, path)
    finally:
        if os.path.lexists(draft):
            os.unlink(draft)
