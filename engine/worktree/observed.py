"""What a worktree's recent events show: which files calls wrote, and which lines the store holds already."""

from __future__ import annotations

import os

from hardwon.engine.base.events import Event
from hardwon.engine.diffs.placeholders import NOT_KEPT
from hardwon.engine.privacy.mentions import words_of
from hardwon.engine.privacy.quotations import quoted_texts
from hardwon.engine.store.database import Database
from hardwon.engine.store.event_format import EVENT_COLUMNS, event_from_row

_RECENT_EVENTS = 2_000
_MAX_PER_FILE = 100
_RECENT = (
    f"SELECT seq FROM events WHERE project = ?1 AND kind IN ('command', 'edit') ORDER BY at DESC LIMIT {_RECENT_EVENTS}"
)
_OF_FILE = (
    f"SELECT {EVENT_COLUMNS} FROM events WHERE seq IN ({_RECENT}) AND +worktree = ?2 "
    "AND iif(kind = 'edit', path = ?3, instr(command, ?4) OR instr(body, ?4) OR instr(body, ?5)) "
    f"ORDER BY +at DESC LIMIT {_MAX_PER_FILE}"
)
_IN_PLACE_EDITORS = ("sed ", "gsed ", "perl ", "yq ", "patch ")


class ObservedFiles:
    """`unstored` are the worktree's events that the store has yet to take."""

    def __init__(self, db: Database, project: int, worktree: int, unstored: list[Event]) -> None:
        self._db = db
        self._where = (project, worktree)
        self._unstored = unstored
        self._events: dict[str, list[Event]] = {}

    def edited_paths(self) -> set[str]:
        sql = f"SELECT DISTINCT path FROM events WHERE seq IN ({_RECENT}) AND +worktree = ?2 AND kind = 'edit'"
        return {path for (path,) in self._db.execute(sql, self._where)}

    def was_written(self, path: str) -> bool:
        """Whether an edit tool, an editor in place, a formatter or a heredoc wrote this file.

        A copy or a redirected output is not enough, since no call showed what went into the file.
        """
        for event in self._events_of(path):
            if event.kind == "edit" and not event.change.is_outside:
                return True
            for step in event.run.steps:
                role, text = step.role, step.text
                is_writer = role == "format" or (
                    role == "change" and (text.startswith(_IN_PLACE_EDITORS) or "<<" in text)
                )
                if is_writer and any(_is_same_file(event.path, word, path) for word in words_of(text)):
                    return True
        return False

    def is_named(self, path: str) -> bool:
        """Whether a command or a failure has named this file."""
        return any(event.kind == "command" for event in self._events_of(path))

    def lines(self, path: str) -> set[str]:
        """Return the stored lines that may be from this file: of its edits, and of the runs that name it."""
        found: set[str] = set()
        for event in self._events_of(path):
            if event.kind == "edit":
                found.update(line[1:] for line in event.body.split("\n") if line[:1] in (" ", "+", "-"))
                continue
            found.update(text for line in event.body.split("\n") for text in quoted_texts(line))
            for line in event.command.replace("\\n", "\n").split("\n"):
                # `echo` and `printf` give a line between quotes, or bare.
                found.update((line, *line.split("'"), *line.split('"'), line.partition(" >")[0].partition("echo ")[2]))
        return {line for line in found if not line.lstrip().startswith(NOT_KEPT)}

    def _events_of(self, path: str) -> list[Event]:
        if path not in self._events:
            name = os.path.basename(path)
            # An error may name a module without its suffix.
            stem = f"'{os.path.splitext(name)[0]}'"
            events = [event_from_row(row) for row in self._db.execute(_OF_FILE, (*self._where, path, name, stem))]
            self._events[path] = events + [event for event in self._unstored if name in event.command + event.body]
        return self._events[path]


def _is_same_file(directory: str, word: str, path: str) -> bool:
    return os.path.normpath(os.path.join(directory, word)) == path or (
        os.path.isabs(word) and word.endswith("/" + path)
    )
