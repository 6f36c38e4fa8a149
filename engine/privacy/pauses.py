"""When capture was paused. The periods are kept, so that no later import fills them in."""

from __future__ import annotations

from hardwon.engine.faults import ConfigError
from hardwon.engine.home import for_owner
from hardwon.engine.projects.place import main_root
from hardwon.engine.quick import digest, loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.engine.home import Home
    from hardwon.engine.projects.place import Place


def pauses_file(home: Home) -> str:
    return home.path("pauses.json")


def read_pauses(home: Home) -> list[dict[str, Any]]:
    """Each has `from`, `to` (None while it lasts), and `traits` (None for the whole machine)."""
    try:
        with open(pauses_file(home), "rb") as file:
            return list(loads(file.read().decode())["pauses"])
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ConfigError(f"Cannot read {pauses_file(home)}. Remove it, and pause again if you had.") from error


def traits_of(home: Home, place: Place) -> list[str]:
    """Return hashes of what a project's worktrees and clones share, since a hook may have no store to ask."""
    named = (main_root(place.root), place.repository, place.remote, place.marks.partition(" ")[0])
    return [digest(trait, key=home.key) for trait in named if trait]


def pauses_of(home: Home, place: Place) -> list[dict[str, Any]]:
    pauses = read_pauses(home)
    traits = set(traits_of(home, place)) if pauses else set()
    return [pause for pause in pauses if pause["traits"] is None or traits.intersection(pause["traits"])]


def note_unheard(home: Home, event_ids: list[str]) -> None:
    """Remember calls made under `HARDWON_OFF`, which their transcript will not show."""
    with open(home.path("unheard"), "ab", opener=for_owner) as file:
        file.write("".join(f"{event_id}\n" for event_id in event_ids).encode())


def read_unheard(home: Home) -> set[str]:
    try:
        with open(home.path("unheard"), encoding="ascii", errors="replace") as file:
            return set(file.read().split())
    except (FileNotFoundError, NotADirectoryError):
        return set()
