"""Finds the sessions that the agents on this machine have kept, of every project, and imports them newest first."""

import os
from collections import Counter
from dataclasses import dataclass

from hardwon.engine.base.errors import ConfigError, HardwonError, StoreError
from hardwon.engine.base.tally import Progress, Tally
from hardwon.engine.clients.registry import ALL_CLIENTS, client_facts, transcript_files
from hardwon.engine.git.place import Place, locate
from hardwon.engine.jobs.deriving import derive
from hardwon.engine.jobs.session_sync import why_not_own
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.projects.identity import find_project
from hardwon.engine.store.first_run import allow_import
from hardwon.engine.store.store import Store
from hardwon.engine.store.word_index import index_new_events
from hardwon.engine.sync.reading_order import newest_first
from hardwon.engine.sync.transcript_files import Transcript, recognise_all
from hardwon.engine.sync.transcripts import TranscriptImporter, project_key


@dataclass(frozen=True, slots=True)
class SessionCounts:
    """The sessions that an import would read."""

    here: int
    elsewhere: int
    projects: int

    @property
    def total(self) -> int:
        return self.here + self.elsewhere


def count_past_sessions(store: Store, place: Place) -> SessionCounts:
    importer = TranscriptImporter(store, Tally(), dry_run=True)
    own, others = _unread_transcripts(importer, place)
    places = [importer.place(launch, "") for launch in {one.opening.launch for one in others}]
    projects = set(map(project_key, places))
    return SessionCounts(len(_sessions(own)), len(_sessions(others)), bool(own) + len(projects))


def import_past_sessions(store: Store, place: Place, tally: Tally, progress: Progress | None) -> None:
    """Read those of the project at `place`, and then the rest. A folder that fails is tallied, and stops no other."""
    with store.writing() as db:
        allow_import(db)
    importer = TranscriptImporter(store, tally)
    own, others = _unread_transcripts(importer, place)
    done, total = 0, sum(one.size for one in own + others)
    for transcripts in (own, others):
        for group in newest_first(transcripts):
            try:
                importer.follow_settings(group[0].opening.launch)
                importer.run(group, None)
            except StoreError:
                raise
            except HardwonError as error:
                tally.failed[group[0].opening.launch] = str(error)
            done += sum(one.size for one in group)
            if progress:
                progress(done, total)
        index_new_events(store)
    derive(store, None)


def _sessions(transcripts: list[Transcript]) -> set[tuple[str, str]]:
    """A fork is listed as a part of the session that it came from."""
    parents = {one.opening.session: one.opening.forked_from for one in transcripts if one.opening.forked_from}
    firsts = {(one.client, parents.get(one.opening.session) or one.opening.session or one.path) for one in transcripts}
    return {(client, session) for client, session in firsts if session not in parents}


def _unread_transcripts(importer: TranscriptImporter, place: Place) -> tuple[list[Transcript], list[Transcript]]:
    """Return those of the project at `place`, and those of the others. None is of a folder that is kept out."""
    store = importer.store
    found = [one for one in _all_transcripts(place, importer.tally.skipped) if importer.has_unread(one)]
    importer.removed.look_among(found, place)
    project = find_project(store, place)
    places = {launch: importer.place(launch, "") for launch in {one.opening.launch for one in found}}
    allowed = {launch for launch, there in places.items() if not _is_kept_out(store, there)}
    own = {launch for launch in allowed if not why_not_own(store, places[launch], place, project)}
    others = allowed - own
    return [one for one in found if one.opening.launch in own], [one for one in found if one.opening.launch in others]


def _is_kept_out(store: Store, place: Place) -> bool:
    try:
        return Gate(store.home, place).is_place_denied
    except ConfigError:
        return False  # Importing it reports the error.


def _all_transcripts(place: Place, skipped: Counter[str]) -> list[Transcript]:
    """Some clients keep their files in the project, or only hint at its folder. The others' sessions show the way."""
    files = [file for client in ALL_CLIENTS for file in transcript_files(client, [place.root])]
    found = [one for one in recognise_all(files, skipped, [place.root]) if not one.opening.is_blank]
    launches = {one.opening.launch for one in found}
    roots = sorted({locate(launch).root for launch in launches if os.path.isdir(launch)} - {place.root})
    keepers = (client for client in ALL_CLIENTS if client_facts(client).keeps_sessions_in_project)
    more = {file for client in keepers for file in transcript_files(client, roots)}
    more |= {one.path for one in found if not one.opening.launch}
    by_identity = {one.identity: one for one in found}
    for one in recognise_all(sorted(more), Counter(), roots):
        if one.opening.launch and not one.opening.is_blank:
            by_identity[one.identity] = one
    placed = [one for one in by_identity.values() if one.opening.launch]
    skipped["transcript names no folder; use --here"] += len(by_identity) - len(placed)
    return placed
