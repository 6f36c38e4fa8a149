"""Writes a project's bundle. All of it passes today's write gate again, and its notes the publishing screen."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.clock import END_OF_TIME
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.forget.selectors import ByCurrentPolicy
from hardwon.engine.memories.projects import Project
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.retention.protected import ProtectedEvents
from hardwon.engine.sharing.screen import PublishingScreen
from hardwon.engine.store.admitted import AdmittedEvent
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.event_format import event_to_fields
from hardwon.engine.store.events import load_events
from hardwon.engine.store.projects import salt_of
from hardwon.engine.store.store import Store
from hardwon.engine.transfer import notes
from hardwon.engine.transfer.bundle import Record, write_bundle
from hardwon.engine.transfer.destination import first_commits
from hardwon.engine.transfer.forgotten import committed_rules, count_tombstones, tombstone_records
from hardwon.engine.transfer.keys import HashExplainer

_PAGE = 1000
_FORKS = "SELECT DISTINCT session, owner FROM session_spans WHERE project = ? AND session != owner"
# The screen's other findings, such as home paths, are the person's own and must survive the move.
_SECRETS = ("credential", "key")


@dataclass(slots=True)
class ExportReport:
    counts: Counter[str] = field(default_factory=Counter)
    # By kind: what the gate kept out, and what it changed.
    withheld: Counter[str] = field(default_factory=Counter)
    masked: Counter[str] = field(default_factory=Counter)
    # Errors that another machine will show in their chains, but not recognise when they come back.
    unexplained_errors: int = 0
    # What keeps forgotten values and memories out on the other machine.
    rules: int = 0
    tombstones: int = 0


def plan_export(store: Store, caller: Caller, project: Project, path: str, *, with_rules: bool = True) -> ExportReport:
    """Return how many memories of each kind would be screened and written. Raises where none could be."""
    caller.require_person("export a project")
    if os.path.lexists(path):
        raise HardwonError(f"{path} already exists, and an export never overwrites. Name a new file.")
    if Gate(store.home, project.place).is_place_denied:
        raise HardwonError(f"The privacy policy withholds all of {project.name}. `hardwon status` there says why.")
    with store.reading() as db:
        counts = Counter(dict(rows(db, "SELECT kind, count(*) FROM events WHERE project = ? GROUP BY 1", project.seq)))
        counts["note"] = len(_note_numbers(store, caller, project))
        tombstones = count_tombstones(db)
    return ExportReport(+counts, rules=len(committed_rules(store)) if with_rules else 0, tombstones=tombstones)


def export_project(
    store: Store, caller: Caller, project: Project, path: str, *, with_rules: bool = True
) -> ExportReport:
    plan_export(store, caller, project, path)
    rules = committed_rules(store) if with_rules else []
    # One reading, so that the bundle is of one moment.
    with store.reading() as db:
        exporter = _Exporter(store, db, project)
        write_bundle(path, exporter.records(_note_numbers(store, caller, project), rules))
    with store.writing() as db:
        audit(db, caller.actor, "export", project.seq)
    return exporter.exported


def _note_numbers(store: Store, caller: Caller, project: Project) -> list[int]:
    """The notes that were written in the project or reach it, so that a search finds the same."""
    nearby = replace(caller, place=project.place, all_projects=False).nearby_notes(store)
    with store.reading() as db:
        return [seq for (seq,) in rows(db, f"SELECT seq FROM notes WHERE {nearby} ORDER BY seq")]


class _Exporter:
    def __init__(self, store: Store, db: Database, project: Project) -> None:
        self.db = db
        self.project = project
        self.exported = ExportReport()
        self._key = store.home.key
        self._gate = Gate(store.home, project.place)
        self._scrub = ByCurrentPolicy(store)
        self._screen = PublishingScreen(store.home, [project.root])
        self._explainer = HashExplainer(store.home.key)
        self._lasting = ProtectedEvents(db, project.seq, END_OF_TIME).events
        self._left_out: set[str] = set()

    def records(self, note_numbers: list[int], rules: list[Record]) -> Iterator[Record]:
        db, project = self.db, self.project
        names = {
            name: self._gate.clean_name(getattr(project, name)) for name in ("name", "root", "repository", "remote")
        }
        salt = salt_of(db, project.seq)
        yield {
            "type": "project",
            **names,
            "salt": salt,
            "marks": project.fingerprints,
            "first_commits": first_commits(project),
        }
        self.exported.rules, self.exported.tombstones = len(rules), count_tombstones(db)
        yield from ({"type": "rule", **rule} for rule in rules)
        yield from tombstone_records(db, project, self._key)
        roots = dict(rows(db, "SELECT seq, root FROM worktrees WHERE project = ?", project.seq))
        yield from ({"type": "worktree", "number": n, "root": self._gate.clean_name(root)} for n, root in roots.items())
        for session, owner in rows(db, _FORKS, project.seq):
            yield {"type": "fork", "session": self._gate.clean_id(session), "owner": self._gate.clean_id(owner)}
        rejections: dict[int, list[str]] = {}
        for memory, seq in rows(db, "SELECT memory, event FROM rejections"):
            rejections.setdefault(seq, []).append(memory)
        seqs = [seq for (seq,) in rows(db, "SELECT seq FROM events WHERE project = ? ORDER BY seq", project.seq)]
        for start in range(0, len(seqs), _PAGE):
            for event in sorted(load_events(db, seqs[start : start + _PAGE]), key=lambda event: event.seq):
                yield from self._event(event, roots[event.worktree], rejections.get(event.seq, []))
        self.exported.unexplained_errors = self._explainer.unexplained_errors
        yield from filter(None, map(self._note, note_numbers))

    def _event(self, stored: AdmittedEvent, root: str, rejected: list[str]) -> Iterator[Record]:
        event = self._scrub.apply_to(stored)
        record = event and self._event_record(event, rejected)
        if not event or not record:
            self.exported.withheld[stored.kind] += 1
            self._left_out.add(stored.id)
            return
        self.exported.counts[event.kind] += 1
        if event is not stored:
            self.exported.masked[event.kind] += 1
        for hashed, parts in self._explainer.explain(event, root).items():
            yield {"type": "key", "hash": hashed, "parts": parts}
        yield record

    def _event_record(self, event: AdmittedEvent, rejected: list[str]) -> Record | None:
        from hardwon.engine.transfer.shapes import DETAIL_FIELDS, EVENT_FIELDS, problem_in

        fields = event_to_fields(event)
        record: Record = {"type": "event"} | {name: fields[name] for name in EVENT_FIELDS}
        detail = {name: value for name, value in fields["detail"].items() if name in DETAIL_FIELDS}
        record |= {"detail": detail, "live": event.live, "rejected": rejected, "lasting": event.seq in self._lasting}
        # One odd event must not make the whole bundle unreadable.
        return None if problem_in(record) else record

    def _note(self, seq: int) -> Record | None:
        stored = notes.read_note(self.db, seq, self.project.seq)
        admitted = notes.admit_record(self._gate, stored)
        if admitted is None:
            self.exported.withheld["note"] += 1
            return None
        note = admitted.record
        for version in note["versions"]:
            version["content"] = {name: self._without_secrets(value) for name, value in version["content"].items()}
        note["work"] = [work | {"title": self._without_secrets(work["title"])} for work in note["work"]]
        self.exported.counts["note"] += 1
        if (note["versions"], note["work"]) != (stored["versions"], stored["work"]):
            self.exported.masked["note"] += 1
        note["links"] = [link for link in note["links"] if link[1] not in self._left_out]
        for other in filter(None, note["projects"]):
            other["remote"] = self._gate.clean_name(other["remote"])
        return note

    def _without_secrets(self, value: str | list[str]) -> str | list[str]:
        if not isinstance(value, str):
            return [str(self._without_secrets(item)) for item in value]
        numbers = {finding.line for finding in self._screen.findings(value) if finding.kind in _SECRETS}
        if not numbers:
            return value
        lines = zip(value.split("\n"), self._screen.mask(value).split("\n"), strict=True)
        return "\n".join(masked if number in numbers else line for number, (line, masked) in enumerate(lines, 1))
