"""Imports transcripts: streaming, in short batches, and from where the last import stopped."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from hardwon.engine.base.calls import BackgroundResult, Call, Compaction, EditCall, SessionSignal, ShellCall, Turn
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.events import Event
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.settings import CONVERSATIONS, load_settings
from hardwon.engine.base.tally import Progress, Tally
from hardwon.engine.capture.background_commands import complete_background_command
from hardwon.engine.capture.entries import EntryBuilder
from hardwon.engine.clients.databases import DatabaseError
from hardwon.engine.clients.documents import UnreadableSessionError
from hardwon.engine.git.place import Place, main_root
from hardwon.engine.privacy.gate import is_still_admitted
from hardwon.engine.projects.identity import find_worktree, former_worktree, get_or_create_project
from hardwon.engine.recall.ledger import Listener
from hardwon.engine.store.chains import mark_chains_outdated
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.entry import Entry
from hardwon.engine.store.events import insert_event, was_evicted
from hardwon.engine.store.projects import get_or_create_imported_worktree
from hardwon.engine.store.sources import read_bookmark, save_bookmark
from hardwon.engine.store.store import Store
from hardwon.engine.sync.off_record import OffRecordSessions
from hardwon.engine.sync.reconcile import STORED, WAITING, CallMatcher, complete_from_transcript
from hardwon.engine.sync.removed_worktrees import RemovedWorktrees
from hardwon.engine.sync.transcript_files import Transcript
from hardwon.engine.sync.transcript_lines import TranscriptLines

_BATCH = 300


class HistoryEntryBuilder(EntryBuilder):
    """Also places calls whose folders have since been deleted or moved."""

    def __init__(self, store: Store) -> None:
        super().__init__(store.home)
        self.store = store
        self.removed = RemovedWorktrees(store)

    def renew_gates(self, launch: str) -> None:
        """Let go of them all if the settings for that folder have changed."""
        place = self.place(launch, "")
        gate = self._gates.get(place.root)
        if gate and gate.settings != load_settings(self.home, place.settings_root):
            self._gates.clear()

    def _locate(self, directory: str, launch: str) -> Place:
        place = super()._locate(directory, launch)
        if os.path.exists(directory) or main_root(place.root) != place.root:
            return place
        folder = os.path.realpath(directory)
        with self.store.reading() as db:
            former = self.removed.holding(folder) or former_worktree(db, folder)
        if former and (len(former.root) > len(place.root) or not os.path.exists(place.root)):
            return former
        return place


class TranscriptImporter:
    """`here` files everything under that place's project; `only` keeps just the calls that it accepts."""

    def __init__(
        self, store: Store, tally: Tally, *, here: Place | None = None, dry_run: bool = False, again: bool = False
    ) -> None:
        self.store = store
        self.tally = tally
        # The sessions that could not be read, by reason.
        self.unreadable: Counter[str] = Counter()
        self._here = here
        self._dry_run = dry_run
        self._again = again
        self._builder = HistoryEntryBuilder(store)
        self.removed, self.place = self._builder.removed, self._builder.place
        self._batch: list[Entry | Compaction] = []
        self._counted: set[str] = set()
        # The projects that this import has written to, by `project_key`.
        self._filled: dict[str, int] = {}
        self._off_record = OffRecordSessions(store.home, dry_run=dry_run)
        self._matcher = CallMatcher(store, self._off_record)
        self._with_turns: bool = load_settings(store.home)[CONVERSATIONS]

    def run(self, transcripts: list[Transcript], progress: Progress | None, only: Place | None = None) -> None:
        """Import `transcripts`. With `only`, take just the calls made within that place."""
        self.removed.look_among(transcripts)
        total, done = sum(transcript.size for transcript in transcripts), 0
        self._off_record.scan((transcript, self._unread_from(transcript, only)) for transcript in transcripts)

        # A folder that is gone is known by the sessions that started in it, so parents come first.
        # A fork is known by the events that it shares with a session that was read before, so the oldest come first.
        # A file's age may be that of its last change, so a fork that says it is one comes last whatever its age.
        def order(one: Transcript) -> tuple[int, bool, float]:
            return len(one.opening.launch), bool(one.opening.forked_from), one.created_at

        for transcript in sorted(transcripts, key=order):
            try:
                with transcript.open() as file:
                    for position in self._import(file, transcript, only):
                        if progress:
                            progress(min(done + position, total), total)
            except FileNotFoundError:
                self.tally.skipped["file gone"] += 1
            except UnreadableSessionError as error:
                self.tally.skipped[error.reason] += 1
                self.unreadable[error.reason] += 1
            except DatabaseError:
                self.tally.skipped["damaged file"] += 1
            except OSError as error:
                raise HardwonError(f"Cannot read {transcript.path} ({error.strerror}).") from error
            done += transcript.size
            if progress:
                progress(done, total)

    def follow_settings(self, launch: str) -> None:
        """A long import must obey what the person has set since it began. Raises `ConfigError`."""
        self._with_turns = load_settings(self.store.home)[CONVERSATIONS]
        self._builder.renew_gates(launch)

    def has_unread(self, transcript: Transcript) -> bool:
        return self._unread_from(transcript, None) is not None

    def _unread_from(self, transcript: Transcript, only: Place | None) -> int | None:
        try:
            with transcript.open() as file:
                return self._bookmark(self._source(transcript, only), file)
        except OSError:
            return None  # Importing it reports the error.

    def _source(self, transcript: Transcript, only: Place | None) -> str:
        # Reading with turns has its own bookmark, so turning them on reads earlier sessions again.
        how = [only.root if only else "", *["words"] * self._with_turns]
        return digest(*transcript.identity, *how, key=self.store.home.key)

    def _import(self, file: TranscriptLines, transcript: Transcript, only: Place | None) -> Iterator[int]:
        source = self._source(transcript, only)
        unread_from = self._bookmark(source, file)
        if unread_from is None or transcript.opening.is_blank:
            return
        if not transcript.opening.launch:
            if self._here is None:
                self.tally.skipped["transcript names no folder; use --here"] += 1
                return
            transcript = replace(transcript, opening=replace(transcript.opening, launch=self._here.root))
        self._matcher.note_fork(transcript.opening)
        reader = transcript.reader(self.tally.skipped, with_turns=self._with_turns)
        end = unread_from
        for line, start, end in file.lines(unread_from, self.tally.skipped):
            if end > transcript.size:
                # It was written too late to be scanned for the phrase, so the next import takes it.
                end = start
                break
            for call in reader.read(line, start):
                self._take(call, transcript, only)
            if len(self._batch) >= _BATCH:
                self._flush()
                yield end
        offset = end if reader.resume_at is None else reader.resume_at
        self._flush((source, file.bookmark(offset, end, self.store.home.key)))

    def _bookmark(self, source: str, file: TranscriptLines) -> int | None:
        """Return where to start reading, or None if the file has nothing new."""
        with self.store.reading() as db:
            position = read_bookmark(db, source)
        return 0 if position is None or self._again else file.unread_from(position, self.store.home.key)

    def _take(self, call: Call, transcript: Transcript, only: Place | None) -> None:
        if isinstance(call, Compaction | BackgroundResult) and self._matcher.skip_reason(call.origin.session):
            return
        if isinstance(call, Compaction):
            self._batch.append(call)
        elif isinstance(call, BackgroundResult):
            self._flush()
            self._batch += filter(None, [complete_background_command(self.store, self._builder, call)])
        elif isinstance(call, SessionSignal):
            pass  # A session's events stand for it.
        elif not isinstance(call, Turn) or call.text:
            self._take_event(call, transcript, only)

    def _take_event(self, call: ShellCall | EditCall | Turn, transcript: Transcript, only: Place | None) -> None:
        if isinstance(call, Turn) and not call.role:
            wanted, known = self._matcher.match_turn(call)
        else:
            wanted, known = self._matcher.match(call.origin)
        if known in (STORED, WAITING):
            self._matcher.note_copy(wanted, call.origin, transcript.opening)
        if known == WAITING and not (isinstance(call, ShellCall) and call.status is not None):
            known = STORED
        if known and known != WAITING:
            self.tally.skipped[known] += 1
        elif (
            (entry := self._builder.entry(call)) is None
            or not self._admitted_here(entry)
            or (call.origin.latest_at and self._may_have_been_paused(entry, call.origin.latest_at))
        ):
            self.tally.skipped["policy"] += 1
        elif only is not None and entry.place.root != only.root:
            self.tally.skipped["another project"] += 1
        elif entry.event.kind != "turn" or entry.event.body.strip():
            event = entry.event
            if not known and call.origin.key and event.call_id:
                original = self._matcher.original(event, has_session=not transcript.opening.is_nameless)
                wanted, known = (original, STORED) if original else (wanted, None)
            if known:
                self.tally.skipped[STORED] += 1
                event.id, entry.completes = wanted, True
            self._batch.append(entry)

    def _may_have_been_paused(self, entry: Entry, latest_at: int) -> bool:
        places = filter(None, (entry.place, self._here))
        return any(self._builder.gate(place).was_paused(entry.event.at, latest_at) for place in places)

    def _admitted_here(self, entry: Entry) -> bool:
        """What is filed under this project must pass this project's policy too."""
        if self._here is None:
            return True
        gate = self._builder.gate(self._here)
        is_same = gate.settings == self._builder.gate(entry.place).settings
        return not gate.was_paused(entry.event.at, entry.event.at) and (is_same or bool(gate.readmit(entry.event)))

    def _flush(self, bookmark: tuple[str, object] | None = None) -> None:
        batch, self._batch = self._batch, []
        if self._dry_run:
            for entry in batch:
                if isinstance(entry, Entry) and not entry.completes and entry.event.id not in self._counted:
                    self._counted.add(entry.event.id)
                    self.tally.added[entry.event.kind] += 1
            return
        with self.store.writing() as db:
            self._matcher.save_findings(db, self._builder.gate(Place("")))
            homes: dict[str, tuple[int, int]] = {}
            changed = [event for item in batch if (event := self._store(db, item, homes))]
            # In the same transaction, so that chains catch up even if this process is killed.
            for project in {event.project for event in changed}:
                mark_chains_outdated(db, project, min(event.at or 0 for event in changed if event.project == project))
            if bookmark:
                save_bookmark(db, *bookmark)

    def _store(self, db: Database, item: Entry | Compaction, homes: dict[str, tuple[int, int]]) -> Event | None:
        """Return the event, if it may change chains."""
        if isinstance(item, Compaction):
            Listener(db, self._builder.gate(Place("")), item.origin).record_compaction()
            return None
        event, root = item.event, item.place.root
        if not is_still_admitted(self.store.home, item):
            self.tally.skipped["policy"] += 1
            return None
        if item.completes:
            return event if complete_from_transcript(db, event) else None
        if root not in homes:
            if self._was_forgotten_meanwhile(db, self._here or item.place):
                self.tally.skipped["policy"] += 1
                return None
            project, worktree = get_or_create_project(
                db, self._builder.gate(self._here).admit_place() if self._here else item.place
            )
            self._filled[project_key(self._here or item.place)] = project
            homes[root] = project, get_or_create_imported_worktree(db, project, item.place) if self._here else worktree
        event.project, event.worktree = homes[root]
        if not insert_event(db, event):
            self.tally.skipped["evicted" if was_evicted(db, event) else STORED] += 1
            # This very batch, or a hook, may have stored its start.
            return event if complete_from_transcript(db, event) else None
        self.tally.added[event.kind] += 1
        return None if event.kind == "turn" else event

    def _was_forgotten_meanwhile(self, db: Database, place: Place) -> bool:
        project = self._filled.get(project_key(place))
        if project is None or rows(db, "SELECT 1 FROM projects WHERE seq = ?", project):
            return False
        # It may only have been merged into another.
        return not find_worktree(db, place)[0]


def project_key(place: Place) -> str:
    """Return what the places of one project share, before the store knows it."""
    return place.remote or place.repository or main_root(place.root)
