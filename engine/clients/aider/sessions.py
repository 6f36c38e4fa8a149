"""Aider's history: one Markdown file for all the sessions of a project. A heading with the time starts each.

Two Aiders that run in one worktree at once mix their lines, which are then read as the later session's.
"""

import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache, partial

from hardwon.engine.base.hashing import digest
from hardwon.engine.clients.aider import FACTS
from hardwon.engine.clients.aider.chat import Input, steps_of_chat
from hardwon.engine.clients.aider.folders import HISTORY, input_history
from hardwon.engine.clients.documents import read_text, written_at
from hardwon.engine.clients.reading import Opening, StoredSession, UnknownVersionError
from hardwon.engine.clients.steps import Step, SteppedSession, date_steps, key_by_content
from hardwon.engine.git.place import locate

_HEADING = re.compile(r"(?m)^\ufeff?# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)[ \t]*$")
_VERSION = re.compile(r"(?m)^> Aider v(\d+)\.")
_FIRST_PROMPT = re.compile(r"(?m)^####")
_INPUT = re.compile(r"(?m)^# (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?)[ \t]*\n\+(.*)")


def is_own(file: str, head: str) -> bool:
    return os.path.basename(file).lower() == HISTORY or bool(_HEADING.match(head.lstrip()))


def stored_sessions(file: str, head: str, skipped: Counter[str], near: Sequence[str]) -> list[StoredSession]:
    before, *parts = _HEADING.split(read_text(file))
    if before.strip() and not parts:
        raise UnknownVersionError(FACTS.title)
    stamps, chats = parts[::2], parts[1::2]
    starts = [_local_time(stamp) for stamp in stamps]
    folder = os.path.dirname(os.path.abspath(file))
    place = locate(folder)
    inputs = cache(partial(_inputs, input_history(file, place.root)))

    def read_steps(chat: str, session: str, started: int, ended: int) -> list[Step]:
        typed = [one for one in inputs() if started <= one.at <= ended]
        left_at = typed[-1].at if typed and typed[-1].line in ("/exit", "/quit") else ended
        return date_steps(key_by_content(steps_of_chat(chat, typed), session), started, left_at)

    found: list[StoredSession] = []
    seen: Counter[str] = Counter()
    for stamp, chat, started, following in zip(stamps, chats, starts, [*starts[1:], 0], strict=False):
        banner, *said = _FIRST_PROMPT.split(chat, maxsplit=1)
        if not (said and started):
            continue
        if (version := _VERSION.search(banner)) and version[1] != "0":
            skipped[UnknownVersionError(FACTS.title).reason] += 1
            continue
        # It has no id. Its banner has its command line, and tells it from another that began in the same second.
        name = digest(stamp, *banner.split())
        seen[name] += 1
        session = digest(name, str(seen[name]))
        # A copy of the file may lie outside the repository that it was written in.
        was_in_git = "> Git repo: " in banner and "> Git repo: none" not in banner
        launch = (place.root if place.repository else "") if was_in_git else folder
        # A heading has only whole seconds.
        ended = following + 999 if following >= started else max(started, written_at(file))
        steps = partial(read_steps, chat, session, started, ended)
        found.append(SteppedSession(Opening(launch, session), started, partial(digest, chat.rstrip("\n")), steps))
    return found


def _inputs(file: str) -> list[Input]:
    with suppress(OSError):
        return [Input(_local_time(stamp), line.strip()) for stamp, line in _INPUT.findall(read_text(file))]
    return []


def _local_time(stamp: str) -> int:
    """Return milliseconds since 1970, or 0."""
    with suppress(ValueError, OverflowError, OSError):
        return max(0, round(datetime.fromisoformat(stamp).timestamp() * 1000))
    return 0
