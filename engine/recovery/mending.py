"""Makes salvaged rows agree with each other again. Much that one table lost can be told from another."""

import os

from hardwon.engine.notes.table import fingerprint
from hardwon.engine.projects.identity import add_worktree, unplaced
from hardwon.engine.projects.place import main_root
from hardwon.engine.quick import loads
from hardwon.engine.search.index import index_note
from hardwon.engine.store.audit import audit
from hardwon.engine.store.events import now
from hardwon.engine.store.store import Database, rows

# What is read only to fill gaps, into `found_NAME`, with its columns.
EVIDENCE = {
    "sqlite_sequence": "name, seq",
    "sqlite_autoindex_notes_1": "id, seq PRIMARY KEY",
    "notes_by_status": "status, created_at, seq PRIMARY KEY",
    "links_by_target": "target, source, type",
}
_IS_NOTE = " AND ".join(
    f"json_type(content, '$.{field}') IS '{kind}'"
    for fields, kind in (("kind headline body reach claimed_reach", "text"), ("tags paths triggers", "array"))
    for field in fields.split()
)
_UNREADABLE = f"""
DELETE FROM notes WHERE NOT ({_IS_NOTE});
DELETE FROM note_versions WHERE NOT ({_IS_NOTE});
DELETE FROM progress WHERE job IN ('words', 'vectors', 'purge');
INSERT OR IGNORE INTO links SELECT source, type, target FROM found_links_by_target;
"""
# A note's latest version has all of its words, and two indexes have its id and its status.
_FROM_VERSIONS = """
INSERT OR IGNORE INTO notes
    (seq, id, project, author, status, revision, created_at, accepted_at, pinned, done, reach, content)
SELECT note, coalesce(ids.id, lower(hex(randomblob(8)))),
    (SELECT min(scope) FROM note_scopes WHERE note = v.note AND typeof(scope) = 'integer'),
    (SELECT author FROM note_versions WHERE note = v.note ORDER BY revision),
    coalesce(status, 'pending'), max(revision), coalesce(created_at, at),
    iif(status IN ('active', 'superseded'), at, NULL), 0, 0, content ->> 'reach', content
FROM note_versions AS v LEFT JOIN found_sqlite_autoindex_notes_1 AS ids ON ids.seq = note
    LEFT JOIN found_notes_by_status AS statuses ON statuses.seq = note
WHERE note NOT IN (SELECT seq FROM notes) GROUP BY note
RETURNING seq, seq NOT IN (SELECT seq FROM found_notes_by_status)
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
-- A rejected event that is lost must not come back unrejected with the next sync.
INSERT OR IGNORE INTO tombstones SELECT memory FROM rejections WHERE event NOT IN (SELECT seq FROM events);
DELETE FROM rejections WHERE event NOT IN (SELECT seq FROM events);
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
_LOST_PROJECTS = """
SELECT project FROM worktrees UNION SELECT project FROM events UNION SELECT project FROM notes
UNION SELECT scope FROM note_scopes WHERE typeof(scope) = 'integer' EXCEPT SELECT seq FROM projects EXCEPT SELECT NULL
"""


def mend(db: Database, incomplete: set[str], key: bytes) -> int:
    """Return how many notes now wait for review, since the person's decision on them was lost."""
    db.execute(_UNREADABLE)
    doubtful = _mend_notes(db, key)
    _mend_projects(db)
    if "tombstones" in incomplete:
        _bury_again(db)
    db.execute(_DANGLING)
    if incomplete:
        db.execute(_READ_AGAIN)
    # No number is given twice, since a row that survives may still refer to one that did not.
    for name, seq in rows(db, "SELECT name, seq FROM found_sqlite_sequence WHERE typeof(seq) = 'integer'"):
        db.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", (seq, name))
    db.execute("UPDATE projects SET disordered = 1")
    audit(db, "person", "recover", None)
    return len(doubtful)


def reject_again(db: Database) -> None:
    """Repeat the rejections that the audit log has. Chains must have been derived."""
    latest = "SELECT ids, action, max(seq) FROM audit WHERE action IN ('reject', 'restore') GROUP BY ids"
    rejected = f"IN (SELECT ids FROM ({latest}) WHERE action = 'reject')"
    commits = f"SELECT project, commit_hash FROM events WHERE id {rejected} AND kind = 'commit'"
    db.execute(
        f"INSERT OR IGNORE INTO rejections SELECT id, seq FROM events WHERE id {rejected} "
        f"UNION SELECT id, seq FROM events WHERE commit_hash != '' AND (project, commit_hash) IN ({commits}) "
        "AND kind = 'patch' "
        f"UNION SELECT id, state ->> '$.marks[0].seq' FROM chains WHERE id {rejected}"
    )


def _bury_again(db: Database) -> None:
    """The audit log names the first memories that each forget took. Those that it only masked are still here."""
    for (ids,) in rows(db, "SELECT ids FROM audit WHERE action = 'forget'"):
        db.executemany(
            "INSERT OR IGNORE INTO tombstones SELECT ?1 "
            "WHERE NOT EXISTS (SELECT 1 FROM events WHERE id = ?1 UNION SELECT 1 FROM notes WHERE id = ?1)",
            [(each,) for each in ids.split()],
        )


def _mend_notes(db: Database, key: bytes) -> set[int]:
    doubtful = {seq for seq, is_doubtful in rows(db, _FROM_VERSIONS) if is_doubtful}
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
        content = loads(text)
        version = (seq, revision, now(), author, fingerprint(content["headline"], content["body"], key), text)
        db.execute("INSERT OR IGNORE INTO note_versions VALUES (?, ?, ?, ?, ?, ?)", version)
        index_note(db, seq, content)
    return doubtful


def _mend_projects(db: Database) -> None:
    for (project,) in rows(db, _LOST_PROJECTS):
        root = db.execute("SELECT root FROM worktrees WHERE project = ? ORDER BY seq LIMIT 1", (project,)).get
        for name in (os.path.basename(main_root(root)) if root else "", f"recovered-{project}", os.urandom(8).hex()):
            if name:
                db.execute(
                    "INSERT OR IGNORE INTO projects (seq, name, salt) VALUES (?, ?, ?)", (project, name, project)
                )
    homeless = rows(db, "SELECT seq, name FROM projects WHERE seq NOT IN (SELECT project FROM worktrees)")
    lost = "SELECT DISTINCT worktree, project, name FROM events JOIN projects ON projects.seq = project WHERE worktree"
    for worktree, project, name in rows(db, f"{lost} AND worktree NOT IN (SELECT seq FROM worktrees)"):
        db.execute(
            "INSERT OR IGNORE INTO worktrees VALUES (?, ?, ?, NULL, '', '')", (worktree, project, unplaced(name).root)
        )
    # The first folder of its name that is worked in takes it over.
    for project, name in homeless:
        add_worktree(db, project, unplaced(name))
