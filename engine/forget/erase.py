"""Runs a plan in one transaction, so that a forget that is killed has either happened or not."""

from collections import Counter
from dataclasses import dataclass

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError, StoreError
from hardwon.engine.base.events import CAPTURED
from hardwon.engine.base.json_text import to_json
from hardwon.engine.capture.entries import session_mark
from hardwon.engine.capture.recorder import collect_spool
from hardwon.engine.chains.rebuild import derive_again
from hardwon.engine.forget.changes import Plan
from hardwon.engine.forget.clones import Copy, find_published, holding_clones, mark_copies
from hardwon.engine.forget.matches import matched_texts, standing_values
from hardwon.engine.forget.pending import add_pending_rules, settle_rules
from hardwon.engine.forget.plan import make_plan
from hardwon.engine.forget.project_rows import drop_rows
from hardwon.engine.forget.purge import finish_purge, owe_discard, owe_purge
from hardwon.engine.forget.selectors import Value
from hardwon.engine.forget.verify import files_holding
from hardwon.engine.forget.working_trees import withhold_erased_lines, worktree_roots
from hardwon.engine.goals.planning import drop_work
from hardwon.engine.notes.table import fingerprint
from hardwon.engine.sharing.leftovers import drop_clones
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import AMONG, Database, rows
from hardwon.engine.store.events import rewrite_stored_event
from hardwon.engine.store.set_aside import set_aside
from hardwon.engine.store.store import Store
from hardwon.engine.store.tombstones import masked_mark
from hardwon.engine.store.vectors import drop_vectors
from hardwon.engine.store.word_index import index_event, index_note, indexed_to

_MAX_AUDITED = 200
# Fewer bytes turn up in a file by chance.
_MIN_NEEDLE = 8


class PlanChangedError(HardwonError):
    """The store changed after the preview. `plan` is what would now be done."""

    def __init__(self, plan: Plan) -> None:
        super().__init__("The store changed after the preview, so nothing was erased. Look at the new one.")
        self.plan = plan


@dataclass(frozen=True, slots=True)
class Receipt:
    """What was done. It repeats none of what was erased."""

    counts: Counter[str]
    # The standing rule that now keeps the value out.
    rule: str | None
    # False while another process's reading keeps old bytes on disk. The next command finishes the purge.
    purged: bool
    # How many files were searched for the erased text, and which still hold it.
    scanned: int
    leftovers: tuple[str, ...]
    # Shared stores whose clone was deleted, and files of published notes, which still hold it.
    copies: tuple[Copy, ...] = ()
    published: tuple[str, ...] = ()
    # Damaged stores that were deleted.
    aside: tuple[str, ...] = ()

    @property
    def sharing_lines(self) -> list[str]:
        lines = [f"Deleted the clone of {copy.name}." for copy in self.copies if copy.has_clone and not self.leftovers]
        lines += [f"{copy.name} is no longer declared." for copy in self.copies if copy.is_dropped]
        lines += [f"The history of {copy.remote_line}." for copy in self.copies if copy.history]
        lines += [f"Deleted the damaged store in {folder}." for folder in self.aside]
        return lines + [f"{path} still holds it." for path in self.published]


def erase(store: Store, caller: Caller, plan: Plan, *, as_it_stands: bool = False) -> Receipt:
    """Raises `PlanChangedError` if the plan no longer holds, unless the person agreed to it `as_it_stands`."""
    collect_spool(store)
    selector, published = plan.selector, find_published(store, plan)
    try:
        with holding_clones(store, plan) as copies, store.writing() as db:
            current = make_plan(store, caller, selector, earlier=plan)
            if not (as_it_stands or current.is_same(plan)):
                raise PlanChangedError(current)
            rules = add_pending_rules(store, standing_values(current))
            rule = rules[0] if isinstance(selector, Value) else None
            roots = worktree_roots(db)
            _apply(db, current, store.home.key)
            withhold_erased_lines(store.home, db, current, roots)
            mark_copies(db, current, copies)
            ids = [old.id for old, _ in current.events.values()] + [*current.notes, *current.recalls, *current.work]
            audit(db, caller.actor, selector.action, None, [*rules, *ids[:_MAX_AUDITED]])
            owe_purge(db)
            aside = set_aside(store.home) if current.discards_damaged_stores else ()
            if aside:
                owe_discard(db)
    finally:
        settle_rules(store)
    # A hook that met our lock has spooled, and must pass the new rule before the files are searched.
    collect_spool(store)
    try:
        purged = finish_purge(store, wait_seconds=store.patience)
    except StoreError as error:
        unfinished = "It is gone from every read, but old bytes are still on disk until a later command can purge them."
        raise StoreError(f"{unfinished} {error}") from error
    needles = _telling(store, _needles(current)) if purged else []
    scanned, leftovers = files_holding(store.home, needles, encoded=isinstance(selector, Value))
    leftovers += drop_clones(store)
    kept = tuple(folder for folder in aside if folder in set_aside(store.home))
    deleted = tuple(folder for folder in aside if folder not in kept)
    leftovers += kept if purged else ()
    return Receipt(current.counts, rule, purged, scanned, leftovers, copies, published, deleted)


def _telling(store: Store, needles: list[str]) -> list[str]:
    """Leave out words of the store's own format, which every store holds."""
    with store.reading() as db:
        schema = db.execute("SELECT lower(group_concat(sql)) FROM sqlite_schema").get
    return [needle for needle in needles if needle.lower() not in schema]


def _needles(plan: Plan) -> list[str]:
    """Return text that must now be in no file. What was chosen whole may rightly live on in other memories."""
    selector = plan.selector
    if isinstance(selector, Value):
        return [selector.value]
    # A match that depends on what is around it may rightly stand elsewhere.
    return [text for text in matched_texts(plan) if len(text) >= _MIN_NEEDLE and selector.find(f"x{text}x")]


def _apply(db: Database, plan: Plan, key: bytes) -> None:
    # Erasing words one by one is slow, and the purge builds the index anew anyway.
    db.execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 0)")
    _apply_to_events(db, plan)
    _apply_to_notes(db, plan, key)
    db.execute("INSERT INTO words (words, rank) VALUES ('secure-delete', 1)")
    for recall, (_, _, new) in plan.recalls.items():
        if new is None:
            db.execute("DELETE FROM recalls WHERE id = ?", (recall,))
        else:
            db.execute("UPDATE recalls SET summary = ?, text = ? WHERE id = ?", (*new, recall))
    for work, (_, title) in plan.work.items():
        if title is None:
            drop_work(db, work)
            if plan.selector.buries:
                db.execute("INSERT OR IGNORE INTO tombstones VALUES (?)", (work,))
        else:
            db.execute("UPDATE work SET title = ? WHERE id = ?", (title, work))
    for (table, seq, column), (_, name) in plan.names.items():
        db.execute(f"UPDATE {table} SET {column} = ? WHERE seq = ?", (name, seq))
    db.execute(f"DELETE FROM trees WHERE worktree {AMONG}", (to_json(list(plan.trees)),))
    gone = to_json(list(plan.erased_ids))
    db.execute(f"DELETE FROM links WHERE source {AMONG} OR target {AMONG}", (gone, gone))
    _apply_to_chains(db, plan)
    _apply_to_labels(db, plan)
    if plan.selector.project is not None:
        db.execute(f"INSERT OR IGNORE INTO local_tombstones SELECT id FROM tombstones WHERE id {AMONG}", (gone,))
        drop_rows(db, plan.selector.project)


def _apply_to_events(db: Database, plan: Plan) -> None:
    erased = to_json(list(plan.erased_events))
    if plan.selector.buries:
        db.execute(f"INSERT OR IGNORE INTO tombstones SELECT id FROM events WHERE seq {AMONG}", (erased,))
    db.execute(f"DELETE FROM events WHERE seq {AMONG}", (erased,))
    db.execute(f"DELETE FROM words WHERE rowid {AMONG}", (erased,))
    for _, new in plan.events.values():
        if new is not None:
            rewrite_stored_event(db, new)
            if plan.selector.buries and new.kind not in CAPTURED:
                db.execute("INSERT OR IGNORE INTO tombstones VALUES (?)", (masked_mark(new.id),))
            if new.seq <= indexed_to(db):
                index_event(db, new)
    drop_vectors(db, [old.seq for old, _ in plan.events.values()])


def _apply_to_notes(db: Database, plan: Plan, key: bytes) -> None:
    versions = dict(plan.versions)
    for note, (_, new) in plan.notes.items():
        [(seq, revision)] = rows(db, "SELECT seq, revision FROM notes WHERE id = ?", note)
        drop_vectors(db, [-seq])
        if new is None:
            for table, column in (("notes", "seq"), ("note_versions", "note"), ("note_scopes", "note")):
                db.execute(f"DELETE FROM {table} WHERE {column} = ?", (seq,))
            db.execute("DELETE FROM words WHERE rowid = ?", (-seq,))
            if plan.selector.buries:
                db.execute("INSERT OR IGNORE INTO tombstones VALUES (?)", (note,))
        else:
            db.execute("UPDATE notes SET content = ? WHERE seq = ?", (to_json(new), seq))
            index_note(db, seq, new)
            versions[note, revision] = new
    which = "note = (SELECT seq FROM notes WHERE id = ?) AND revision = ?"
    for version, new in versions.items():
        if new is None:
            db.execute(f"DELETE FROM note_versions WHERE {which}", version)
        else:
            words = fingerprint(new["headline"], new["body"], key)
            db.execute(
                f"UPDATE note_versions SET content = ?, print = ? WHERE {which}", (to_json(new), words, *version)
            )


def _apply_to_chains(db: Database, plan: Plan) -> None:
    """A chain whose first failure is erased gets a new id, which inherits its links and its rejection."""
    erased, chains = plan.erased_events, list(plan.chains.values())
    derive_again(db, chains)
    for chain in chains:
        first = next((mark.seq for mark in chain.marks if mark.role == "fail" and mark.seq not in erased), None)
        heir = db.execute(
            "SELECT chain FROM chain_events WHERE event = ? ORDER BY chain != ? LIMIT 1", (first, chain.id)
        ).get
        if heir not in (None, chain.id):
            db.execute("UPDATE OR REPLACE links SET target = ? WHERE target = ?", (heir, chain.id))
            db.execute(
                "UPDATE OR REPLACE rejections SET memory = ?, event = ? WHERE memory = ?", (heir, first, chain.id)
            )
    db.execute(f"DELETE FROM rejections WHERE event {AMONG}", (to_json(list(erased)),))


def _apply_to_labels(db: Database, plan: Plan) -> None:
    """Sessions and platforms are named outside any memory too."""
    selector = plan.selector
    if selector.session:
        db.execute("INSERT OR IGNORE INTO tombstones VALUES (?)", (session_mark(selector.session),))
    for table in ("sessions", "compactions"):
        names = [name for (name,) in rows(db, f"SELECT DISTINCT session FROM {table}")]
        gone = [name for name in names if name == selector.session or selector.rename(name) != name]
        db.execute(f"DELETE FROM {table} WHERE session {AMONG}", (to_json(gone),))
    for (platform,) in rows(db, "SELECT DISTINCT scope FROM note_scopes WHERE typeof(scope) = 'text'"):
        if (new := selector.rename(platform)) != platform:
            db.execute("UPDATE OR REPLACE note_scopes SET scope = ? WHERE scope = ?", (new, platform))
