"""Makes Textual's bindings from the table of actions, and checks the person's `[console.keys]` for its keymap."""

import difflib
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from textual.binding import Binding, BindingType
from textual.keys import REPLACED_KEYS, Keys, _character_to_key, key_to_character

from hardwon.console.actions import ACTIONS, ACTIONS_BY_ID, Action
from hardwon.engine.base.errors import ConfigError
from hardwon.themes.palette import flatten

# A binding must have a key, and no terminal sends this one.
_NO_KEY = "unbound"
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


def bindings(*prefixes: str, target: str = "") -> list[BindingType]:
    """Return a binding for each action whose id starts with one of `prefixes`."""
    chosen = (action for action in ACTIONS if action.id.startswith(prefixes))
    return [Binding(_joined(a.keys.split()), target + a.textual_action, a.title, id=a.id) for a in chosen]


class Keymap:
    """Raises `ConfigError`, naming `source`, for an unknown id, an unknown key or a clash."""

    def __init__(self, remapped: Mapping[str, Any], source: str) -> None:
        self._keys = {action.id: action.keys.split() for action in ACTIONS}
        # For `App.set_keymap`.
        self.overrides: dict[str, str] = {}
        for name, keys in flatten(dict(remapped)):
            where = f'{source}: console.keys "{name}"'
            if name not in ACTIONS_BY_ID:
                near = difflib.get_close_matches(name, ACTIONS_BY_ID, n=1)
                remedy = f'Did you mean "{near[0]}"?' if near else "The console's help lists the ids."
                raise ConfigError(f"{where} is not an action. {remedy}")
            self._keys[name] = list(dict.fromkeys(_parse_key(key, where) for key in _split(keys)))
            self.overrides[name] = _joined(self._keys[name])
        if remapped:
            self._settle_clashes(source)

    def _settle_clashes(self, source: str) -> None:
        chosen = set(self.overrides)
        for first, second in combinations(ACTIONS, 2):
            shared = [key for key in self._keys[first.id] if key in self._keys[second.id]]
            meet = first.view == second.view or not first.view or not second.view
            if not (shared and meet) or first.hides == second.id:
                continue
            loser = next((one.id for one in (first, second) if one.gives_way and one.id not in chosen), None)
            if loser is None:
                raise ConfigError(
                    f'{source}: console.keys gives "{shared[0]}" to both {first.id} and {second.id}. '
                    'Give one of them another key, or "" for none.'
                )
            self._keys[loser] = [key for key in self._keys[loser] if key not in shared]
            self.overrides[loser] = _joined(self._keys[loser])

    def event_keys(self, action: str) -> list[str]:
        """Return an action's keys as Textual's events name them."""
        return [_event_key(key) for key in self._keys[action]]

    def action_for(self, event_key: str, view: str) -> Action | None:
        """Return what a key does in a view, else what it does in another."""
        bound = [action for action in ACTIONS if event_key in self.event_keys(action.id)]
        return min(bound, key=lambda action: (action.view != view, bool(action.view)), default=None)

    def keys(self, action: str) -> list[str]:
        """Return an action's keys as they are shown."""
        return [_SHOWN.get(key, key) for key in self._keys[action]]

    def key(self, action: str) -> str:
        """Return the key to name in a sentence; for an action without one, the way to reach it."""
        return next(iter(self.keys(action)), f'"{ACTIONS_BY_ID[action].title}" in the palette')


def _event_key(key: str) -> str:
    return _character_to_key(key) if len(key) == 1 else key


def _joined(keys: list[str]) -> str:
    return ",".join(map(_event_key, keys)) or _NO_KEY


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
