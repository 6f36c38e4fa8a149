"""Works out what would leave for which store, and what is held back. It changes nothing.

Tiers, rejections and links other than a supersession stay on each machine. A note that a rewritten history has dropped
is sent again, unless the file that marks its deletion is kept.
"""

from dataclasses import dataclass, field, replace

from hardwon.engine.base.drafts import GOAL, Draft, check_draft
from hardwon.engine.base.errors import ConfigError, HardwonError
from hardwon.engine.base.home import Home
from hardwon.engine.sharing import edits
from hardwon.engine.sharing.local_notes import THIRD_PARTY, LocalNote, as_file, require_local_note
from hardwon.engine.sharing.note_file import NoteFile
from hardwon.engine.sharing.remotes import ProjectsByRemote, hidden_remote
from hardwon.engine.sharing.screen import PublishingScreen
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.shared_notes import SharedNote, shared_notes_of
from hardwon.engine.store.shared_stores import SharedStore, list_stores
from hardwon.engine.store.store import Store

# Accepted notes that differ from what their store last had, or have no store yet.
_OUT_OF_SYNC = """
SELECT id FROM notes WHERE accepted_at AND status IN ('active', 'archived', 'superseded') AND NOT EXISTS (
    SELECT 1 FROM shared_notes AS e WHERE note = id AND is_home AND e.revision = notes.revision
    AND e.status = notes.status AND e.done = notes.done AND e.pinned = notes.pinned
    AND store IN (SELECT seq FROM stores WHERE name IS NOT NULL)
) AND (status = 'active' AND instr(?, reach) OR id IN (SELECT note FROM shared_notes))
AND id NOT IN (SELECT candidate FROM shared_edits) ORDER BY seq
"""


@dataclass(frozen=True, slots=True)
class OutgoingChange:
    # `add`, `edit`, `archive`, `supersede`, `restore`, `finish`, `reopen`, `pin`, `unpin`, `withdraw` or `delete`.
    action: str
    headline: str
    file: NoteFile
    # What the ledger will say once the store has it.
    entry: SharedNote

    @property
    def has_words(self) -> bool:
        """Otherwise the store's own words stay, and only their state changes."""
        return self.action in ("add", "edit")


@dataclass(frozen=True, slots=True)
class HeldNote:
    id: str
    headline: str
    store: str
    reasons: tuple[str, ...]
    # Held by the screen, and not merely waiting for something.
    is_quarantined: bool


@dataclass(slots=True)
class Outbox:
    # By store.
    changes: dict[int, list[OutgoingChange]] = field(default_factory=dict)
    held: list[HeldNote] = field(default_factory=list)
    # Entries of notes that changed here, and now say what the store says.
    in_sync: list[SharedNote] = field(default_factory=list)


class NoteScreener:
    """Screens notes under the policy of every project that they concern."""

    def __init__(self, db: Database, home: Home) -> None:
        self.projects = ProjectsByRemote(db)
        self._home = home
        self._screens: dict[tuple[int | None, ...], PublishingScreen] = {}
        self._names: dict[tuple[int, PublishingScreen], str] = {}

    def reasons(self, local: LocalNote, draft: Draft) -> tuple[str, ...]:
        """Return why a note may not leave. Whatever cannot be checked is held."""
        try:
            screen = self._screen(local)
            check_draft(draft)
        except ConfigError:
            return ("the privacy policy of its project cannot be read",)
        except HardwonError:
            return ("it is not a whole note, or is too long",)
        if screen.denies_everything:
            return ("the privacy policy excludes its project",)
        places = ["the headline", *(f"line {n} of the body" for n in range(1, draft.body.count("\n") + 2))]
        lines = [draft.headline, draft.body]
        for name in ("tags", "paths", "triggers", "commands", "platforms"):
            lines += getattr(draft, name)
            places += [f"its {name}"] * len(getattr(draft, name))
        found = screen.findings("\n".join(lines))
        return tuple(dict.fromkeys(f"{f.kind} in {places[min(f.line, len(places)) - 1]}" for f in found))

    def remotes(self, local: LocalNote) -> tuple[str, ...]:
        """A remote on an internal host or in a home folder goes by its hash."""
        screen = self._screen(local)
        for project in local.content.projects:
            if (project, screen) not in self._names:
                remote = self.projects.remote_of(project)
                forms = (remote, hidden_remote(remote, with_name=True))
                clean = next(
                    (form for form in forms if not screen.findings(form)), hidden_remote(remote, with_name=False)
                )
                self._names[project, screen] = remote and clean
        return tuple(sorted(filter(None, (self._names[project, screen] for project in local.content.projects))))

    def _screen(self, local: LocalNote) -> PublishingScreen:
        projects = (local.row.project, *local.content.projects)
        if projects not in self._screens:
            self._screens[projects] = PublishingScreen(self._home, self.projects.roots_of(*projects))
        return self._screens[projects]


def plan_outbox(store: Store, stores: list[SharedStore] | None = None) -> Outbox:
    """`stores` stands in for the declared ones, to see what declaring another would do."""
    with store.reading() as db:
        stores = list_stores(db) if stores is None else stores
        out_of_sync = rows(db, _OUT_OF_SYNC, " ".join(reach for shared in stores for reach in shared.accepts))
        planner = _Planner(db, store.home, stores)
        for (note_id,) in out_of_sync:
            if (local := require_local_note(db, note_id)).content.draft.kind != GOAL:
                planner.consider(local)
    return planner.outbox


class _Planner:
    def __init__(self, db: Database, home: Home, stores: list[SharedStore]) -> None:
        self.outbox = Outbox()
        self._db, self._key, self._stores = db, home.key, stores
        self._screener = NoteScreener(db, home)

    def consider(self, local: LocalNote) -> None:
        entries = shared_notes_of(self._db, local.row.id)
        accepting = [
            shared for shared in self._stores if self._screener.projects.store_takes(shared, local.content.reach)
        ]
        home = next((s for s in self._stores if s.seq in entries and entries[s.seq].is_home), None)
        if home in accepting:
            self._update(local, home, entries[home.seq])
        elif home and local.author == THIRD_PARTY:
            pass  # The reach that the person gave it here is no reason to take it from the others.
        elif home:
            entry = replace(entries[home.seq], is_home=False, blob="", revision=0, their_words="", their_status="")
            if entries[home.seq].blob and entries[home.seq].their_status != "deleted":
                self._send("withdraw", local, NoteFile(local.row.id), entry)
            else:
                self.outbox.in_sync.append(entry)
        # What others wrote is never passed on to another store.
        elif accepting and local.row.status == "active" and local.author != THIRD_PARTY:
            self._update(
                local, accepting[0], entries.get(accepting[0].seq) or SharedNote(accepting[0].seq, local.row.id)
            )

    def _update(self, local: LocalNote, shared: SharedStore, was: SharedNote) -> None:
        note, words = local.row, local.content.fingerprint(self._key, with_reach=True)
        entry = replace(was, is_home=True, revision=note.revision, status=note.status, done=local.done)
        entry.pinned = bool(note.pinned)
        if was.their_status == "deleted" or not was.blob:
            if note.status != "active":
                return self.outbox.in_sync.append(entry)
            if was.their_status == "deleted":
                return self._hold(local, shared, "it was deleted for everyone; write it as a new note to share it")
        elif edits.is_in_review(self._db, note.id):
            return self._hold(local, shared, "another edit of it waits for your review")
        if rows(self._db, "SELECT 1 FROM refused_files WHERE store = ? AND note = ?", shared.seq, note.id):
            return self._hold(local, shared, "its file in the store was refused, and would be overwritten")
        entry.their_status = note.status if note.status != was.status or not was.blob else was.their_status
        entry.their_done = local.done if local.done != was.done or not was.blob else was.their_done
        entry.their_pinned = entry.pinned if entry.pinned != was.pinned or not was.blob else was.their_pinned
        file = as_file(self._db, local, ())
        file = replace(file, status=entry.their_status, done=entry.their_done, pinned=bool(entry.their_pinned))
        if not was.blob or (note.revision != was.revision and words != was.their_words):
            if reasons := self._screener.reasons(local, file.draft):
                self._hold(local, shared, *reasons, is_quarantined=True)
            elif (remotes := self._screener.remotes(local)) or not local.content.projects:
                file = replace(file, draft=replace(file.draft, projects=remotes))
                return self._send("edit" if was.blob else "add", local, file, replace(entry, their_words=words))
            else:
                self._hold(local, shared, "its project has no remote, by which another machine could know it")
            if not was.blob:
                return None
            entry.revision = was.revision
        if entry.their_status != was.their_status:
            action = {"active": "restore", "archived": "archive", "superseded": "supersede"}[entry.their_status]
            self._send(action, local, file, entry)
        elif entry.their_done != was.their_done:
            self._send("finish" if local.done else "reopen", local, file, entry)
        elif entry.their_pinned != was.their_pinned:
            self._send("pin" if entry.pinned else "unpin", local, file, entry)
        elif entry != was:
            self.outbox.in_sync.append(entry)
        return None

    def _send(self, action: str, local: LocalNote, file: NoteFile, entry: SharedNote) -> None:
        self.outbox.changes.setdefault(entry.store, []).append(
            OutgoingChange(action, local.content.draft.headline, file, entry)
        )

    def _hold(self, local: LocalNote, shared: SharedStore, *reasons: str, is_quarantined: bool = False) -> None:
        self.outbox.held.append(
            HeldNote(local.row.id, local.content.draft.headline, shared.name, reasons, is_quarantined)
        )
