"""Finds a project's sessions among all the transcripts on this machine, and reads them."""

import os
from collections.abc import Sequence

from hardwon.engine.base.tally import Progress, Tally
from hardwon.engine.clients.registry import ALL_CLIENTS, HOOKLESS_CLIENTS, transcript_files
from hardwon.engine.git.place import Place, is_within
from hardwon.engine.jobs.deriving import derive
from hardwon.engine.projects.identity import find_project
from hardwon.engine.store.store import Store
from hardwon.engine.store.word_index import index_new_events
from hardwon.engine.sync.transcript_files import Transcript, recognise_all, session_transcripts
from hardwon.engine.sync.transcripts import TranscriptImporter


def read_sessions(
    store: Store, place: Place, clients: Sequence[str], tally: Tally, progress: Progress, *, dry_run: bool, again: bool
) -> dict[str, int]:
    """Return how many files were passed over, by reason, as they would be the next time too."""
    importer, before = TranscriptImporter(store, tally, dry_run=dry_run, again=again), tally.skipped.copy()
    own, above = _find_sessions(importer, place, clients)
    passed_over = tally.skipped - before
    importer.run(own, progress)
    importer.run(above, progress, only=place)
    return passed_over + importer.unreadable


def read_hookless_sessions_since(store: Store, place: Place, since: int) -> None:
    """Read the sessions that began after a time and that no hook reports."""
    importer = TranscriptImporter(store, Tally())
    own, _ = _find_sessions(importer, place, HOOKLESS_CLIENTS)
    importer.run([one for one in own if one.stored and one.stored.created_at > since], None)


def read_session(store: Store, client: str, session: str, transcript_path: str, place: Place | None = None) -> Tally:
    """Reconcile one session's events with its transcripts. `transcript_path` may be empty, or out of date.

    `place` is where it ran, if that is known.
    """
    importer = TranscriptImporter(store, Tally())
    importer.run(session_transcripts(client, session, transcript_path, [place.root] if place else []), None)
    derive(store, place)
    index_new_events(store)
    return importer.tally


def find_transcripts(store: Store, place: Place) -> list[str]:
    """Return the transcripts of the sessions that started in this project."""
    return [transcript.path for transcript in _find_sessions(TranscriptImporter(store, Tally()), place, ALL_CLIENTS)[0]]


def _find_sessions(
    importer: TranscriptImporter, place: Place, clients: Sequence[str]
) -> tuple[list[Transcript], list[Transcript]]:
    """Return the sessions that started in this project, and those that started in a folder above it."""
    store, skipped = importer.store, importer.tally.skipped
    project = find_project(store, place)
    own, above = [], []
    reasons: dict[str, str] = {}
    files = (file for client in clients for file in transcript_files(client, [place.root]))
    transcripts = [one for one in recognise_all(files, skipped, [place.root]) if not one.opening.is_blank]
    importer.removed.look_among(transcripts, place)
    for transcript in transcripts:
        launch = transcript.opening.launch
        if not launch:
            skipped["transcript names no folder; use --here"] += 1
            continue
        if launch not in reasons:
            reasons[launch] = why_not_own(store, importer.place(launch, ""), place, project)
        if not reasons[launch]:
            own.append(transcript)
        elif is_within(place.root, os.path.realpath(launch)):
            above.append(transcript)
        else:
            skipped[reasons[launch]] += 1
    return own, above


def why_not_own(store: Store, there: Place, place: Place, project: int | None) -> str:
    """Return "" if a session that started `there` is this project's."""
    its = find_project(store, there)
    if there.is_same_project_as(place) or (its and its == project):
        return ""
    is_placed = its or there.repository or os.path.exists(there.root)
    return "session of another project" if is_placed else "session whose folder is gone"
