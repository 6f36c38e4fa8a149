"""Lists the console's actions with their ids and default keys."""

from itertools import groupby

from hardwon.console.actions import ACTIONS
from hardwon.console.keymap import Keymap


def lines():
    keymap = Keymap({}, "")
    yield "```text"
    for number, (group, actions) in enumerate(groupby(ACTIONS, lambda action: action.group)):
        yield f"\n{group}" if number else group
        yield from (f"  {' '.join(keymap.keys(action.id)):13}{action.id:27}{action.title}" for action in actions)
    yield "```"
