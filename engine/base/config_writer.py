"""Changes one setting in the person's config.toml, and leaves the rest as they wrote it."""

import codecs
import os

from hardwon.engine.base.config_parser import parse_config
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.home import Home, make_private_folder
from hardwon.engine.base.text import decode
from hardwon.engine.base.user_files import write_file

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def save_setting(home: Home, key: str, value: str | bool) -> None:
    """Set a dotted key such as `console.theme`. Raises `ConfigError`, and then the file is untouched."""
    # It is slow to load, and most commands only read the settings.
    import tomlkit

    path = os.path.realpath(home.config_file)
    remedy = f"Set {key} = {tomlkit.item(value).as_string()} in it yourself."
    try:
        before = b""
        if os.path.exists(path):
            # Opened for writing too, so that a read-only file is refused rather than replaced.
            with open(path, "r+b") as file:
                before = file.read()
        expected = {**parse_config(before, path, in_repository=False), key: value}
        after = _with_setting(before, key, value)
        if parse_config(after, path, in_repository=False) != expected:
            raise ConfigError(f"Cannot edit {path} safely. {remedy}")
        if after != before:
            make_private_folder(os.path.dirname(path))
            write_file(path, after, is_private=True)
    except OSError as error:
        raise ConfigError(f"Cannot write {path} ({error.strerror}). {remedy}") from error


def _with_setting(data: bytes, key: str, value: str | bool) -> bytes:
    import tomlkit

    text = decode(data)
    uses_crlf = "\r\n" in text and text.count("\r\n") == text.count("\n")
    document = tomlkit.parse(text.replace("\r\n", "\n") if uses_crlf else text)
    section, _, name = key.partition(".")
    document.setdefault(section, tomlkit.table())[name] = value
    text = tomlkit.dumps(document)
    mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    return mark + (text.replace("\n", "\r\n") if uses_crlf else text).encode(_MARKS.get(mark, "utf-8"))
