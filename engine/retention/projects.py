"""Names, archives and merges projects."""

from collections import Counter

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError
from hardwon.engine.base.events import CAPTURED_KINDS
from hardwon.engine.chains.rebuild import rebuild_outdated_chains
from hardwon.engine.git.place import Place
from hardwon.engine.memories.projects import Project
from hardwon.engine.privacy.gate import Gate
from hardwon.engine.projects.duplicates import HistoryDuplicates
from hardwon.engine.store.audit import audit
from hardwon.engine.store.chains import mark_chains_outdated
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.events import load_events
from hardwon.engine.store.eviction import widen_evicted_span
from hardwon.engine.store.links import retarget_links
from hardwon.engine.store.projects import (
    add_worktree,
    adopt_salt,
    move_project_rows,
    rename_project,
    salt_of,
    update_archived,
)
from hardwon.engine.store.rejections import move_rejection
from hardwon.engine.store.store import Store
from hardwon.engine.store.vectors import IS_EMBEDDED, drop_vectors
from hardwon.engine.store.word_index import delete_events

MAX_NAME = 60


def set_alias(store: Store, caller: Caller, project: Project, name: str) -> str:
    """Give a project the name that it is shown and found by, and return that."""
    caller.require_person("name a project")
    name = " ".join(name.split())
    if not is_good_name(name):
        raise HardwonError(f"A name has 1 to {MAX_NAME} characters, no comma or slash, and starts with none of . ~ -")
    cleaned = Gate(store.home, project.place).clean(name)
    if cleaned != name:
        raise HardwonError("That name holds something that Hardwon does not store. Choose another.")
    with store.writing() as db:
        if not rename_project(db, project.seq, cleaned):
            raise HardwonError(f"Another project is called {name}. Choose another name, or merge the two.")
        audit(db, caller.actor, "alias", project.seq)
    return name


def is_good_name(name: str) -> bool:
    """A note's form lists projects with commas, and a slash would make a name a folder."""
    return 0 < len(name) <= MAX_NAME and name[0] not in ".~-" and set(name).isdisjoint(",/\\")


def set_archived(store: Store, caller: Caller, project: Project, archived: bool) -> None:
    action = "archive" if archived else "unarchive"
    caller.require_person(f"{action} a project")
    with store.writing() as db:
        if update_archived(db, project.seq, archived):
            audit(db, caller.actor, action, project.seq)


def join_folder(store: Store, caller: Caller, place: Place, target: Project) -> None:
    """Make a folder for which nothing is stored part of a project."""
    caller.require_person("merge projects")
    gate = Gate(store.home, place)
    if gate.is_place_denied:
        raise HardwonError(f"Nothing is kept for {place.root}. `hardwon status` there says why.")
    with store.writing() as db:
        _require_present(db, target)
        add_worktree(db, target.seq, gate.admit_place())
        audit(db, caller.actor, "merge", target.seq)


def count_duplicates(store: Store, source: Project, target: Project) -> Counter[str]:
    """Return how many of the source's commits, docs and threads the target has too, by kind."""
    _require_two(source, target)
    with store.reading() as db:
        return Counter(kind for _, kind, _, _ in _duplicates(db, source.seq, target.seq))


def merge_projects(store: Store, caller: Caller, source: Project, target: Project) -> None:
    """Move everything of `source` to `target`, in one transaction. Its folders belong to `target` from then on."""
    caller.require_person("merge projects")
    _require_two(source, target)
    with store.writing() as db:
        _require_present(db, source)
        _require_present(db, target)
        _merge_duplicates(db, source.seq, target.seq)
        adopt_salt(db, target.seq, salt_of(db, source.seq))
        for span in rows(db, "SELECT client, first_at, last_at FROM evicted_spans WHERE project = ?", source.seq):
            widen_evicted_span(db, target.seq, *span)
        embedded = [
            seq for (seq,) in rows(db, f"SELECT seq FROM events WHERE project = ? AND {IS_EMBEDDED}", source.seq)
        ]
        move_project_rows(db, source.seq, target.seq)
        # A vector cannot change its partition, so these are made again.
        drop_vectors(db, embedded)
        # An error that one project left open may have been fixed in the other.
        mark_chains_outdated(db, target.seq)
        audit(db, caller.actor, "merge", target.seq)
    rebuild_outdated_chains(store)


def _require_two(source: Project, target: Project) -> None:
    if source.seq == target.seq:
        raise HardwonError(f"Both are the project {target.name}. Name two different ones.")


def _require_present(db: Database, project: Project) -> None:
    if not db.execute("SELECT 1 FROM projects WHERE seq = ?", (project.seq,)).get:
        raise HardwonError(f"The project {project.name} has just been merged or forgotten. Look at the list again.")


def _duplicates(db: Database, source: int, target: int) -> list[tuple[int, str, str, str]]:
    """Return the number, kind and id of each of the source's events that the target has too, with its twin's id."""
    duplicates, found = HistoryDuplicates(db, target), []
    seqs = [
        seq for (seq,) in rows(db, f"SELECT seq FROM events WHERE project = ? AND kind NOT IN {CAPTURED_KINDS}", source)
    ]
    for start in range(0, len(seqs), 1000):
        for event in load_events(db, seqs[start : start + 1000]):
            if duplicate := duplicates.of(event):
                found.append((event.seq, event.kind, event.id, duplicate))
    return found


def _merge_duplicates(db: Database, source: int, target: int) -> None:
    """Keep one of each commit, doc and thread. Links and rejections pass to the one that stays."""
    duplicates = _duplicates(db, source, target)
    for _, _, event_id, duplicate_id in duplicates:
        retarget_links(db, event_id, duplicate_id)
        move_rejection(db, event_id, duplicate_id)
    delete_events(db, [seq for seq, *_ in duplicates])
