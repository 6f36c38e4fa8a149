"""Notes, their review and the audit log."""

SQL = """
CREATE TABLE notes (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    project INTEGER,            -- where it was written
    author TEXT NOT NULL,
    status TEXT NOT NULL,
    revision INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    shown_at INTEGER,           -- when the review walk first showed it
    accepted_at INTEGER,
    short_since INTEGER,        -- when it became short-term; NULL for a long-term note
    pinned INTEGER NOT NULL,
    done INTEGER NOT NULL,
    replaces TEXT,
    replaces_revision INTEGER,  -- what a correction was written against
    reach TEXT NOT NULL,
    content TEXT NOT NULL       -- JSON: the fields of its draft
);
CREATE INDEX notes_by_status ON notes (status, created_at);

CREATE TABLE note_scopes (
    note INTEGER NOT NULL,
    scope ANY NOT NULL,         -- a project's number, or a platform's name
    PRIMARY KEY (note, scope)
) STRICT, WITHOUT ROWID;

CREATE TABLE note_versions (
    note INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    at INTEGER NOT NULL,
    author TEXT NOT NULL,
    print TEXT NOT NULL,        -- a keyed hash of its words, whatever their spacing and case
    content TEXT NOT NULL,
    PRIMARY KEY (note, revision)
);
CREATE INDEX note_versions_by_print ON note_versions (print);

CREATE TABLE links (
    source TEXT NOT NULL,
    type TEXT NOT NULL,
    target TEXT NOT NULL,
    PRIMARY KEY (source, type, target)
) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target);

CREATE TABLE rejections (
    memory TEXT PRIMARY KEY,
    event INTEGER NOT NULL      -- the event itself, or a chain's first failure, which outlives a rebuild
) WITHOUT ROWID;

CREATE TABLE sessions (
    project INTEGER NOT NULL,
    session TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    PRIMARY KEY (project, session)
) WITHOUT ROWID;
INSERT INTO sessions SELECT project, session, min(at) FROM events WHERE session != '' GROUP BY 1, 2;

CREATE TABLE audit (
    seq INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    project INTEGER,
    ids TEXT NOT NULL           -- separated by spaces
);

CREATE TABLE progress (
    job TEXT PRIMARY KEY,
    position INTEGER NOT NULL
) WITHOUT ROWID;
"""
