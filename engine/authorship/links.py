"""Links each stored commit to the edits that it came from, so that a session can list its commits at once."""

from hardwon.engine.authorship.matching import EditFinder
from hardwon.engine.base.clock import MINUTE
from hardwon.engine.base.hashing import digest
from hardwon.engine.git.changes import FileDiff
from hardwon.engine.store.commit_edits import replace_commit_edits
from hardwon.engine.store.database import rows
from hardwon.engine.store.events import newest_event_seq
from hardwon.engine.store.sources import read_bookmark, save_bookmark
from hardwon.engine.store.store import Store

# Git's clock has whole seconds, and an edit made by the committing call is found only after it.
CLOCK_SLACK_MS = 10 * MINUTE
_BOOKMARK = digest("commit links")
_BATCH = 100
_NEWS = (
    "SELECT project, min(at) FROM events WHERE seq > ? AND +kind IN ('edit', 'patch') AND +project GROUP BY +project"
)
_FIRST_EDIT = "SELECT min(at) FROM events INDEXED BY activity WHERE project = ? AND kind IN ('command', 'edit')"
_COMMITS = "SELECT id, commit_hash, at FROM events WHERE project = ? AND at >= ? AND kind = 'commit' ORDER BY at"
_PATCHES = (
    "SELECT path, body FROM events WHERE project = ? AND commit_hash = ? AND commit_hash != '' AND kind = 'patch'"
)


def link_new_commits(store: Store, *, again: bool = False) -> None:
    """Link every commit that what was stored since the last time can concern."""
    with store.reading() as db:
        done, newest = 0 if again else read_bookmark(db, _BOOKMARK) or 0, newest_event_seq(db)
        news = rows(db, _NEWS, done)
    for project, earliest in news:
        _link_since(store, project, earliest)
    if newest > done:
        with store.writing() as db:
            save_bookmark(db, _BOOKMARK, newest)


def _link_since(store: Store, project: int, earliest: int) -> None:
    with store.reading() as db:
        first_edit = db.execute(_FIRST_EDIT, (project,)).get
        commits = rows(db, _COMMITS, project, max(earliest, first_edit) - CLOCK_SLACK_MS) if first_edit else []
    for start in range(0, len(commits), _BATCH):
        with store.reading() as db:
            finder, links = EditFinder(db, project), {}
            for commit, name, at in commits[start : start + _BATCH]:
                changes = [FileDiff(path, path, diff) for path, diff in rows(db, _PATCHES, project, name)]
                authors = finder.authors_of_commit(changes, at, at + CLOCK_SLACK_MS)
                links[commit] = {edit.id: lines for edit, lines in authors.items()}
        with store.writing() as db:
            for commit, lines_by_edit in links.items():
                replace_commit_edits(db, commit, lines_by_edit)
