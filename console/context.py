"""What every part of the console works with: the engine, the keys, the theme and the clock."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.console.backend import Backend
from hardwon.console.key_queue import KeyQueue
from hardwon.console.keymap import Keymap
from hardwon.console.theme import ThemeStyles
from hardwon.engine.api.handle import Handle
from hardwon.engine.api.watching import StoreWatcher
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.home import Home

if TYPE_CHECKING:
    from hardwon.engine.api.health import Check
    from hardwon.engine.api.past_sessions import Findings

# What the app exits with when the person wants the sample data instead.
EXPLORE_SAMPLE = "sample"


@dataclass(frozen=True, slots=True)
class CaptureStatus:
    """How capture is doing."""

    last_live_at: datetime | None = None
    # None until the agent's settings have been looked at.
    connected: bool | None = None
    # No agent is connected, but a shell is.
    shell_only: bool = False
    stopped: str = ""
    # `machine` or `project`, while that is paused.
    paused: str | None = None
    drops: int = 0
    # Candidates that wait for review.
    pending: int = 0
    # In percent, while a process is embedding.
    embedded: int | None = None
    # In percent, while past sessions are being imported.
    imported: int | None = None
    # The title of each client that waits for the person's approval, with the step to take.
    waiting: tuple[tuple[str, str], ...] = ()
    # The titles of the checks that fail.
    failing: tuple[str, ...] = ()
    # Why the store cannot be used; empty while it can.
    store_error: str = ""
    busy: bool = False


@dataclass(slots=True)
class AppContext:
    backend: Backend
    # Whose configuration and themes are in use. With sample data it is not the store's home.
    home: Home
    keymap: Keymap
    keys: KeyQueue
    theme: ThemeStyles
    sample: bool
    now: Callable[[], datetime]
    capture: CaptureStatus = field(default_factory=CaptureStatus)
    # What an import found, until the person has put that away.
    findings: "Findings | None" = None
    # The transcripts of this project, while none of them has been imported.
    unimported: int = 0
    # When the store last answered.
    read_at: datetime | None = None
    # Tells the header how some checks came out. The monitor sets it.
    report_checks: Callable[[Iterable["Check"]], None] = lambda checks: None
    # The editor's text that the engine refused, by what was being edited.
    unsaved: dict[str, str] = field(default_factory=dict)
    # Hashes of what each open or unsaved edit started from, by the same key.
    edit_sources: dict[str, frozenset[str]] = field(default_factory=dict)

    @property
    def handle(self) -> Handle:
        return self.backend.handle

    @property
    def all_projects(self) -> bool:
        return self.handle.all_projects

    def is_edit_forgotten(self, subject: str, text: str) -> bool:
        try:
            return StoreWatcher(self.handle).is_draft_erased(subject, self.edit_sources[subject], text)
        except HardwonError:
            return False  # Saving it passes the gate, which refuses a forgotten value.


def themes_folder(home: Home) -> Path:
    return Path(home.config, "themes")


def colour_is_off() -> bool:
    return bool(os.environ.get("NO_COLOR"))
