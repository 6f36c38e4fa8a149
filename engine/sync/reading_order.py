"""Orders transcripts so that the latest session is read first, with the same result as in any other order."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from hardwon.engine.base.calls import Turn
from hardwon.engine.clients.documents import UnreadableSessionError
from hardwon.engine.git.place import is_within
from hardwon.engine.sync.transcript_files import Transcript

# Most transcripts end in a short line with its time, and thousands are looked at before the first is imported.
_TAIL_SIZES = (1 << 12, 1 << 15, 1 << 20)


class _Session(NamedTuple):
    """Its transcripts, with its subagents', and the times of its first and last events."""

    transcripts: list[Transcript]
    started_at: int
    ended_at: int

    @property
    def launch(self) -> str:
        return self.transcripts[0].opening.launch


def newest_first(transcripts: list[Transcript]) -> Iterator[list[Transcript]]:
    """Yield them in groups: a session, with those that the importer must see beside it."""
    files: dict[str, list[Transcript]] = defaultdict(list)
    for transcript in sorted(transcripts, key=lambda one: bool(one.opening.agent)):
        files[transcript.opening.session or transcript.path].append(transcript)
    sessions = {name: _Session(own, *_time_span(own[0])) for name, own in files.items()}
    latest_first = sorted(sessions, key=lambda name: -sessions[name].ended_at)
    by_launch: dict[str, list[str]] = defaultdict(list)
    for name in latest_first:
        by_launch[sessions[name].launch].append(name)

    def needed_by(session: _Session) -> Iterator[str]:
        yield session.transcripts[0].opening.forked_from
        # A fork that does not name its parent begins with a copy of an event from the parent's time.
        for name in by_launch[session.launch]:
            if sessions[name].ended_at < session.started_at:
                break
            if sessions[name].started_at <= session.started_at:
                yield name
        # A folder that is gone is known by the sessions that started above it.
        if not os.path.exists(session.launch):
            above = (launch for launch in by_launch if launch != session.launch and is_within(session.launch, launch))
            yield from (by_launch[launch][0] for launch in above)

    unread = set(sessions)
    for latest in latest_first:
        group, wanted = [], [latest]
        while wanted:
            if (name := wanted.pop()) in unread:
                unread.remove(name)
                group += sessions[name].transcripts
                wanted += needed_by(sessions[name])
        if group:
            yield group


def _time_span(transcript: Transcript) -> tuple[int, int]:
    """Go by what it holds, since a file that was copied or restored has the date of that."""
    written_at = int(transcript.created_at * 1000)
    # Importing it reports the error.
    with suppress(OSError, UnreadableSessionError):
        first = next(_times(transcript, 0), written_at)
        if not transcript.stored:
            for size in _TAIL_SIZES:
                if last := max(_times(transcript, max(0, transcript.size - size)), default=0):
                    return first, max(first, last)
        return first, max(first, written_at)
    return written_at, written_at


def _times(transcript: Transcript, offset: int) -> Iterator[int]:
    reader = transcript.reader(Counter(), with_turns=True)
    with transcript.open() as file:
        for line, start, _ in file.lines(offset, Counter()):
            for call in reader.read(line, start):
                # A title is dated by the file, and not by the session.
                if call.origin.at and not (isinstance(call, Turn) and call.role):
                    yield call.origin.at
