"""A setting's value as a person types it, and as they are shown it with its source."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from hardwon.engine.base.config_parser import DEFAULTS, read_toml
from hardwon.engine.base.config_writer import Value
from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.home import Home
from hardwon.engine.base.settings import load_settings, own_settings, repository_settings

# The very words and paths that an agent must not get, and the other paths, which may hold those.
_HIDDEN_FROM_AGENTS = ("privacy.", "sources.exclude", "models.folder")
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0"), False),
}


@dataclass(frozen=True, slots=True)
class Setting:
    key: str
    # None where the reader may not know it.
    value: Any
    # `default`, `user` or `repository`; or `user and repository`, for a list to which both add.
    source: str


def settings_in_force(home: Home, root: str, *, is_agent: bool) -> list[Setting]:
    own, asked = own_settings(home), repository_settings(home, root)
    settings = []
    for key, value in load_settings(home, root).items():
        is_list = isinstance(value, list)
        is_users = key in own and (is_list or own[key] == value)
        is_repositorys = key in asked and (is_list or (asked[key] == value and not is_users))
        sources = [name for name, applies in (("user", is_users), ("repository", is_repositorys)) if applies]
        is_hidden = is_agent and key.startswith(_HIDDEN_FROM_AGENTS)
        settings.append(Setting(key, None if is_hidden else value, " and ".join(sources) or "default"))
    return settings


def typed_value(key: str, words: Sequence[str]) -> Value:
    """Read words as the kind of value that a known `key` takes. What is not of that kind stays text, to be refused."""
    default = DEFAULTS[key]
    if isinstance(default, list):
        is_one_list = len(words) == 1 or (words[0].startswith("[") and words[-1].endswith("]"))
        items = _items(",".join(words)) if is_one_list else [word.strip().rstrip(",") for word in words]
        return list(dict.fromkeys(filter(None, items)))
    text = _unquoted(" ".join(words))
    if isinstance(default, bool):
        return _BOOLEANS.get(text.lower(), text)
    if isinstance(default, int) and re.fullmatch(r"[0-9]{1,18}|[0-9]{1,3}([,_][0-9]{3}){1,5}", text):
        return int(text.replace(",", ""))
    return text


def format_value(value: object) -> str:
    """Return a value as `config set` takes it."""
    return json.dumps(value, ensure_ascii=False, default=str)


def _items(text: str) -> list[str]:
    """Read `a, b`, `["a", "b"]`, or the `[a, b]` that a shell leaves of that."""
    text = text.strip()
    with suppress(ConfigError):
        items = read_toml(f"items = {text}".encode(errors="replace"), "")["items"]
        if isinstance(items, list):
            return [str(item) for item in items]
    if re.fullmatch(r"\[[^\[\]]*\]", text):
        text = text[1:-1]
    return [_unquoted(item) for item in text.split(",")]


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
