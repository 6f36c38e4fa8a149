"""Makes salvaged rows agree with each other again. Without a second copy, one table may tell what another lost."""

import json
import os

from hardwon.engine.base.clock import now
from hardwon.engine.base.events import SHELLS
from hardwon.engine.base.text import to_json
from hardwon.engine.git.place import main_root, placeholder_place
from hardwon.engine.store.admitted import AdmittedPlace
from hardwon.engine.store.audit import audit
from hardwon.engine.store.database import IN_JSON_LIST, Database, rows
from hardwon.engine.store.notes import note_fingerprint
from hardwon.engine.store.projects import add_worktree
from hardwon.engine.store.word_index import index_note

_IS_NOTE = " AND ".join(
    f"json_type(content, '$.{field}') IS '{kind}'"
    for fields, kind in (("kind headline body reach claimed_reach", "text"), ("tags paths triggers", "array"))
    for field in fields.split()
)
_UNREADABLE = f"""
DELETE FROM notes WHERE NOT ({_IS_NOTE});
DELETE FROM note_versions WHERE NOT ({_IS_NOTE});
DELETE FROM progress WHERE job IN ('words', 'vectors', 'purge', 'discard');
"""
# A note's latest version has all of its words, though neither its id nor its status.
_FROM_VERSIONS = """
INSERT OR IGNORE INTO notes (seq, id, project, author, status, revision, created_at, pinned, done, reach, content)
SELECT note, lower(hex(randomblob(8))),
    (SELECT min(scope) FROM note_scopes WHERE note = v.note AND typeof(scope) = 'integer'),
    (SELECT author FROM note_versions WHERE note = v.note ORDER BY revision),
    'pending', max(revision), at, 0, 0, content ->> 'reach', content
FROM note_versions AS v WHERE note NOT IN (SELECT seq FROM notes) GROUP BY note
RETURNING seq
"""
_LACKS_SCOPE = "reach != 'general' AND seq NOT IN (SELECT note FROM note_scopes)"
_DANGLING = """
DELETE FROM note_versions WHERE note NOT IN (SELECT seq FROM notes);
DELETE FROM note_scopes WHERE note NOT IN (SELECT seq FROM notes);
DELETE FROM note_uses WHERE note NOT IN (SELECT seq FROM notes);
DELETE FROM work WHERE goal NOT IN (SELECT seq FROM notes);
UPDATE work SET milestone = NULL WHERE milestone NOT IN (SELECT id FROM work);
DELETE FROM held_recalls WHERE recall NOT IN (SELECT seq FROM recalls);
DELETE FROM recall_quotes WHERE recall NOT IN (SELECT seq FROM recalls);
"""
# The next sync and the next share read everything again. A note that is only lost is not one that was deleted.
_READ_AGAIN = """
DELETE FROM bookmarks;
DELETE FROM commits WHERE event NOT IN (SELECT id FROM events) AND event NOT IN (SELECT id FROM tombstones);
DELETE FROM shared_notes WHERE store NOT IN (SELECT seq FROM stores)
    OR note NOT IN (SELECT id FROM notes UNION SELECT id FROM tombstones);
DELETE FROM shared_edits WHERE store NOT IN (SELECT seq FROM stores) OR note NOT IN (SELECT id FROM notes);
UPDATE stores SET tip = '';
"""
_HIGHEST_NUMBERS = """
SELECT name, max(seq) FROM (
    SELECT name, seq FROM found_sqlite_sequence UNION ALL SELECT name, seq FROM sqlite_sequence
    UNION ALL SELECT 'events', event FROM rejections UNION ALL SELECT 'events', event FROM recalls
) WHERE typeof(seq) = 'integer' GROUP BY name
"""
_SESSIONS = f"""
INSERT OR IGNORE INTO sessions SELECT project, session, min(at) FROM events
WHERE session != '' AND client NOT {IN_JSON_LIST} GROUP BY 1, 2
"""
_OWNERS = (
    "UPDATE session_spans SET owner = fork.owner FROM session_forks AS fork WHERE fork.session = session_spans.session"
)
_LOST_PROJECTS = """
SELECT project FROM worktrees UNION SELECT project FROM events UNION SELECT project FROM notes
UNION SELECT scope FROM note_scopes WHERE typeof(scope) = 'integer' EXCEPT SELECT seq FROM projects EXCEPT SELECT NULL
"""


def repair_rows(db: Database, incomplete: set[str], key: bytes) -> int:
    """Return how many notes now wait for review, since the person's decision on them was lost."""
    db.execute(_UNREADABLE)
    doubtful = _repair_notes(db, key)
    _repair_projects(db)
    db.execute(_DANGLING)
    db.execute(_SESSIONS, (to_json(list(SHELLS)),))
    db.execute(_OWNERS)
    if incomplete:
        db.execute(_READ_AGAIN)
    # No number is given twice, since a row that survives may still refer to one that did not.
    for name, seq in rows(db, _HIGHEST_NUMBERS):
        db.execute("DELETE FROM sqlite_sequence WHERE name = ?", (name,))
        db.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (name, seq))
    db.execute("UPDATE projects SET disordered = 1")
    audit(db, "person", "recover", None)
    return len(doubtful)


def _repair_notes(db: Database, key: bytes) -> set[int]:
    doubtful = {seq for (seq,) in rows(db, _FROM_VERSIONS)}
    db.execute("DELETE FROM notes WHERE id IN (SELECT id FROM tombstones)")
    # Without its scopes a note reaches nobody, so it gets the narrowest: the project that it was written in.
    narrowed = rows(
        db,
        "UPDATE notes SET reach = iif(project IS NULL, 'general', 'project'), "
        "status = iif(project IS NULL AND status = 'active', 'pending', status), "
        f"content = json_set(content, '$.reach', iif(project IS NULL, 'general', 'project')) WHERE {_LACKS_SCOPE} "
        "RETURNING seq, project IS NULL AND status = 'pending'",
    )
    doubtful |= {seq for seq, is_doubtful in narrowed if is_doubtful}
    db.execute(f"INSERT INTO note_scopes SELECT seq, project FROM notes WHERE {_LACKS_SCOPE}")
    for seq, revision, author, text in rows(db, "SELECT seq, revision, author, content FROM notes"):
        content = json.loads(text)
        version = (seq, revision, now(), author, note_fingerprint(content["headline"], content["body"], key), text)
        db.execute("INSERT OR IGNORE INTO note_versions VALUES (?, ?, ?, ?, ?, ?)", version)
        index_note(db, seq, content)
    return doubtful


def _repair_projects(db: Database) -> None:
    for (project,) in rows(db, _LOST_PROJECTS):
        root = db.execute("SELECT root FROM worktrees WHERE project = ? ORDER BY seq LIMIT 1", (project,)).get
        for name in (os.path.basename(main_root(root)) if root else "", f"recovered-{project}", os.urandom(8).hex()):
            if name:
                db.execute(
                    "INSERT OR IGNORE INTO projects (seq, name, salt) VALUES (?, ?, ?)", (project, name, project)
                )
    without_worktree = rows(db, "SELECT seq, name FROM projects WHERE seq NOT IN (SELECT project FROM worktrees)")
    lost = "SELECT DISTINCT worktree, project, name FROM events JOIN projects ON projects.seq = project WHERE worktree"
    for worktree, project, name in rows(db, f"{lost} AND worktree NOT IN (SELECT seq FROM worktrees)"):
        db.execute(
            "INSERT OR IGNORE INTO worktrees VALUES (?, ?, ?, NULL, '', '')",
            (worktree, project, placeholder_place(name).root),
        )
    # The first folder of its name that is worked in takes it over.
    for project, name in without_worktree:
        add_worktree(db, project, AdmittedPlace(placeholder_place(name)))
