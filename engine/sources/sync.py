"""Brings the store up to date: with a project's own sources, or with files that the person names."""

import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from hardwon.engine.chains.checking import check_fixes
from hardwon.engine.chains.rebuild import rebuild_chains, rebuild_disordered
from hardwon.engine.clients.claude.transcripts import transcript_files
from hardwon.engine.clients.registry import CLIENTS
from hardwon.engine.faults import HardwonError, StoreError
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.projects.identity import find_project
from hardwon.engine.projects.place import Place, is_within
from hardwon.engine.search.index import index_new_events, mend_index
from hardwon.engine.sharing.repository import read_repository
from hardwon.engine.sources.git.commits import read_history
from hardwon.engine.sources.git.docs import read_docs
from hardwon.engine.sources.importing import Import
from hardwon.engine.sources.names import SOURCES
from hardwon.engine.sources.tally import Progress, Tally
from hardwon.engine.sources.transcripts import HistoryScribe, Importer, Transcript, recognise
from hardwon.engine.sources.trigger import is_off
from hardwon.engine.sources.writer import Writer
from hardwon.engine.store.audit import audit
from hardwon.engine.store.store import Store


def sync(
    store: Store,
    place: Place,
    progress: Progress | None = None,
    *,
    source: str | None = None,
    sessions: bool = True,
    begin: Callable[[str], None] | None = None,
    dry_run: bool = False,
    rebuild: bool = False,
    actor: str = "person",
) -> Tally:
    """Read what is new in this project's sources. `rebuild` reads all of it, and derives its chains anew.

    `begin` hears the name of each step, and `progress` how far that step is. The fault of a `source`
    that was asked for is raised; otherwise it is tallied, and the other sources are still read.
    """
    tally, report, begin = Tally(), progress or (lambda done, total: None), begin or (lambda step: None)
    if rebuild and not dry_run:
        mend_index(store)
    wants_github = Gate(store.home, place).settings["sources.github"]
    if source == "github" and not wants_github:
        raise HardwonError(f"GitHub is off. Set sources.github = true in {store.home.config_file}.")
    wanted = {"github": wants_github} | dict.fromkeys(CLIENTS, False) | {"claude": sessions}
    for name in [source] if source else [name for name in SOURCES if wanted.get(name, True)]:
        begin(name)
        try:
            if name == "claude":
                _read_sessions(Importer(store, tally, dry_run=dry_run, again=rebuild), place, report)
            else:
                _read_history(Writer(store, place, name, tally, dry_run=dry_run, again=rebuild), report)
        except HardwonError as error:
            if source or isinstance(error, StoreError):
                raise
            tally.failed[name] = str(error)
    if source in (None, "docs"):
        read_repository(store, place, tally, dry_run=dry_run)
    if not dry_run:
        if rebuild and (project := find_project(store, place)) is not None:
            rebuild_chains(store, project)
            with store.writing() as db:
                audit(db, actor, "rebuild", project)
        rebuild_disordered(store)
        check_fixes(store, place)
        begin("index")
        index_new_events(store)
    return tally


def _read_sessions(importer: Importer, place: Place, progress: Progress) -> None:
    own, above = _survey(importer.store, place, importer.tally.skipped)
    importer.run(own, progress)
    importer.run(above, progress, only=place)


def _read_history(writer: Writer, progress: Progress) -> None:
    if not writer.place.repository:
        return
    if is_off(writer.gate):
        writer.tally.skipped["capture is off"] += 1
    elif writer.source == "git":
        read_history(writer, progress)
    elif writer.source == "docs":
        read_docs(writer, progress)
    else:
        from hardwon.engine.sources.github import read_threads

        read_threads(writer, progress)


def find_transcripts(store: Store, place: Place) -> list[str]:
    """Return the transcripts of the sessions that started in this project."""
    return [transcript.path for transcript in _survey(store, place, Counter())[0]]


def find(path: str, skipped: Counter[str]) -> list[Transcript]:
    if os.path.isdir(path):
        return _recognise_all(sorted(str(file) for file in Path(path).rglob("*.jsonl")), skipped)
    return list(filter(None, [recognise(path)]))


def read(job: Import, found: list[Transcript]) -> None:
    Importer(job.store, job.tally, here=job.here).run(found, job.progress)


def _recognise_all(paths: list[str], skipped: Counter[str]) -> list[Transcript]:
    found = []
    for path in filter(os.path.isfile, paths):
        try:
            transcript = recognise(path)
        except OSError:
            skipped["unreadable file"] += 1
            continue
        if transcript is None:
            skipped["unknown format"] += 1
        else:
            found.append(transcript)
    return found


def _survey(store: Store, place: Place, skipped: Counter[str]) -> tuple[list[Transcript], list[Transcript]]:
    """Return the sessions that started in this project, and those that started in a folder above it."""
    scribe, project = HistoryScribe(store), find_project(store, place)
    own, above = [], []
    verdicts: dict[str, bool] = {}
    for transcript in _recognise_all(transcript_files(), skipped):
        launch = transcript.launch
        if not launch:
            continue
        if launch not in verdicts:
            there = scribe.place(launch, "")
            verdicts[launch] = there.is_kin_of(place) or (project or -1) == find_project(store, there)
        if verdicts[launch]:
            own.append(transcript)
        elif is_within(place.root, os.path.realpath(launch)):
            above.append(transcript)
    return own, above
