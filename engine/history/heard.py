"""Remembers what the prompts reported, so that importing a history file does not bring it in again.

That includes what the gate kept out and what was later forgotten, so it holds only keyed hashes and times.
"""

from __future__ import annotations

from hardwon.engine.home import for_owner
from hardwon.engine.quick import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.engine.history.typed import TypedCall
    from hardwon.engine.home import Home


def line_print(home: Home, shell: str, command: str) -> str:
    """A shell may tidy the blanks of a line before it saves it."""
    return digest(shell, *command.split(), key=home.key)


def note_heard(home: Home, call: TypedCall) -> None:
    started = (call.origin.at - (call.duration_ms or 0)) // 1000
    row = f"{line_print(home, call.origin.client, call.command)} {started}\n"
    with open(home.path("typed"), "ab", opener=for_owner) as file:
        file.write(row.encode())


def read_heard(home: Home) -> dict[str, list[int]]:
    """Return, for each line's print, the seconds in which it began, in order."""
    heard: dict[str, list[int]] = {}
    try:
        with open(home.path("typed"), encoding="ascii", errors="replace") as file:
            for row in map(str.split, file):
                if len(row) == 2 and row[1].isdecimal():
                    heard.setdefault(row[0], []).append(int(row[1]))
    except FileNotFoundError:
        pass
    return {mark: sorted(starts) for mark, starts in heard.items()}
