"""Which key does which action, once the person's `[console.keys]` is applied."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any

from textual.keys import REPLACED_KEYS, Keys, key_to_character

from hardwon.console.actions import Action
from hardwon.engine.faults import ConfigError
from hardwon.themes.palette import flatten

_NAMED = {key.value for key in Keys} | {"space"}
_ALIASES = {"esc": "escape", "return": "enter", "pgup": "pageup", "pgdn": "pagedown"}
_SHOWN = {"escape": "esc", "pageup": "pgup", "pagedown": "pgdn"}
_REFUSED = {
    "ctrl+c": "always copies the selection or quits",
    "ctrl+h": "reaches the console as backspace",
    "ctrl+i": "reaches the console as tab",
    "ctrl+j": "reaches the console as enter",
    "ctrl+m": "reaches the console as enter",
}


class Keymap:
    """Raises `ConfigError`, naming `source`, for an unknown id, an unknown key or a clash."""

    def __init__(self, actions: Iterable[Action], remapped: Mapping[str, Any], source: str) -> None:
        self.actions = {action.id: action for action in actions}
        self._keys = {action.id: action.keys.split() for action in self.actions.values()}
        for name, keys in flatten(dict(remapped)):
            where = f'{source}: console.keys "{name}"'
            if name not in self.actions:
                near = difflib.get_close_matches(name, self.actions, n=1)
                remedy = f'Did you mean "{near[0]}"?' if near else "The console's help lists the ids."
                raise ConfigError(f"{where} is not an action. {remedy}")
            self._keys[name] = list(dict.fromkeys(_parse_key(key, where) for key in _split(keys)))
        self._by_key: dict[str, list[Action]] = {}
        for action in self.actions.values():
            for key in self._keys[action.id]:
                self._bind(key, action, source)

    def _bind(self, key: str, action: Action, source: str) -> None:
        for other in self._by_key.setdefault(key, []):
            if not action.view or not other.view or action.view == other.view:
                raise ConfigError(
                    f'{source}: console.keys gives "{key}" to both {other.id} and {action.id}. '
                    'Give one of them another key, or "" for none.'
                )
        self._by_key[key].append(action)

    def lookup(self, key: str, view: str) -> Action | None:
        """Return what a key does in a view, else what it does in another."""
        bound = self._by_key.get(key, [])
        return next((action for action in bound if action.view in ("", view)), bound[0] if bound else None)

    def keys(self, action: str) -> list[str]:
        """Return an action's keys as they are shown."""
        return [_SHOWN.get(key, key) for key in self._keys[action]]

    def key(self, action: str) -> str:
        """Return the key to name in a sentence; for an action without one, the way to reach it."""
        return next(iter(self.keys(action)), f'"{self.actions[action].title}" in the palette')


def _split(keys: str) -> list[str]:
    if keys == " ":
        return ["space"]
    return [key for word in keys.split() for key in ([word] if word == "," else word.split(",")) if key]


def _parse_key(key: str, where: str) -> str:
    """Return a printable key as its character, and any other by Textual's name for it."""
    if len(key) == 1 and key.isprintable():
        return key
    name = _ALIASES.get(key.lower(), key.lower())
    if name in _REFUSED:
        raise ConfigError(f"{where} cannot be {name}, which {_REFUSED[name]}. Choose another key.")
    modifier, _, rest = name.partition("+")
    if modifier == "shift" and len(rest) == 1 and rest.isalpha():
        return rest.upper()
    if name in _NAMED or (modifier == "alt" and (rest in _NAMED or (len(rest) == 1 and rest.isalnum()))):
        return name
    character = key_to_character(REPLACED_KEYS.get(name, name))
    if character is None or not character.isprintable():
        raise ConfigError(f'{where} has the unknown key "{key}". Write keys like "x", "ctrl+x" or "f2".')
    return character
