"""The store's format, as steps that run in order. Add a step; never edit one."""

_EVENTS_AND_CHAINS = """
CREATE TABLE projects (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    disordered INTEGER NOT NULL DEFAULT 0  -- counts arrivals out of order since its chains were derived
);

CREATE TABLE worktrees (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL,
    root TEXT NOT NULL,
    repository TEXT,        -- git's common directory; '' outside git; NULL where the root is only borrowed
    remote TEXT NOT NULL,
    marks TEXT NOT NULL
);
CREATE INDEX worktrees_by_root ON worktrees (root);

CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    project INTEGER,
    worktree INTEGER,
    kind TEXT NOT NULL,
    at INTEGER,             -- every time is in milliseconds since 1970, UTC
    recorded_at INTEGER NOT NULL,
    live INTEGER NOT NULL,
    client TEXT NOT NULL,
    session TEXT NOT NULL,
    agent TEXT NOT NULL,    -- a subagent's id; '' for the session's own agent
    call_id TEXT NOT NULL,
    branch TEXT NOT NULL,
    key TEXT NOT NULL,      -- a keyed hash of what an edit changed
    changes INTEGER NOT NULL,  -- 1 if it changes files or the environment, 2 if it might
    outcome TEXT,
    basis TEXT,
    exit_code INTEGER,
    duration_ms INTEGER,
    path TEXT NOT NULL,     -- an edit's file, or where a command ran
    commit_hash TEXT NOT NULL,
    headline TEXT NOT NULL, -- of a commit, doc, turn or thread
    command TEXT NOT NULL,
    detail TEXT NOT NULL,   -- JSON
    body TEXT NOT NULL      -- a failure's excerpt, or an edit's diff
);
CREATE INDEX events_by_time ON events (at);
CREATE INDEX events_by_project ON events (project, at);
CREATE INDEX activity ON events (project, at) WHERE kind IN ('command', 'edit');
CREATE INDEX live_events ON events (project, at) WHERE live;
CREATE INDEX events_by_commit ON events (project, commit_hash) WHERE commit_hash != '';
CREATE INDEX changes_by_worktree ON events (worktree, at) WHERE changes;

CREATE TABLE trees (
    worktree INTEGER PRIMARY KEY,
    snapshot TEXT NOT NULL  -- JSON
);

CREATE TABLE chains (
    id TEXT PRIMARY KEY,
    project INTEGER NOT NULL,
    worktree INTEGER NOT NULL,
    status TEXT,            -- NULL while it is only a failure that may yet become a chain
    waiting INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    state TEXT NOT NULL     -- JSON
);
CREATE INDEX chains_by_project ON chains (project, last_at);
CREATE INDEX waiting_chains ON chains (worktree, last_at) WHERE waiting;

CREATE TABLE chain_keys (
    project INTEGER NOT NULL,
    key TEXT NOT NULL,
    at INTEGER NOT NULL,
    chain TEXT NOT NULL,
    PRIMARY KEY (project, key, at, chain)
) WITHOUT ROWID;
CREATE INDEX chain_keys_by_chain ON chain_keys (chain);

CREATE TABLE chain_events (
    chain TEXT NOT NULL,
    event INTEGER NOT NULL,
    PRIMARY KEY (chain, event)
) WITHOUT ROWID;
CREATE INDEX chain_events_by_event ON chain_events (event);

CREATE TABLE recalls (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    project INTEGER NOT NULL,
    at INTEGER NOT NULL,
    session TEXT NOT NULL,
    agent TEXT NOT NULL,
    event INTEGER,
    chain TEXT,
    reason TEXT NOT NULL,
    summary TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX recalls_by_session ON recalls (session, agent, at);
CREATE INDEX recalls_by_project ON recalls (project, at);
CREATE INDEX recalls_by_event ON recalls (event);
CREATE INDEX recalls_by_chain ON recalls (chain);

CREATE TABLE compactions (
    session TEXT NOT NULL,
    agent TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (session, agent)
) WITHOUT ROWID;

CREATE TABLE commits (      -- every commit that was read, even if the gate kept it out
    project INTEGER NOT NULL,
    hash TEXT NOT NULL,     -- a keyed hash of it, as `subject` is
    event TEXT NOT NULL,
    at INTEGER NOT NULL,
    subject TEXT NOT NULL,
    patched INTEGER NOT NULL,
    PRIMARY KEY (project, hash)
) WITHOUT ROWID;

CREATE TABLE bookmarks (
    source TEXT PRIMARY KEY,  -- a keyed hash of the file's path
    position TEXT NOT NULL    -- JSON
) WITHOUT ROWID;

CREATE VIRTUAL TABLE words USING fts5 (headline, body, tokenize = 'porter unicode61');
INSERT INTO words (words, rank) VALUES ('secure-delete', 1);
"""

_NOTES = """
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

_TOMBSTONES = """
CREATE TABLE tombstones (
    id TEXT PRIMARY KEY  -- of a forgotten event, which no source may bring back
) WITHOUT ROWID;
"""

# The table `vectors` is made once there is a model, which gives its dimension.
_VECTORS = """
CREATE TABLE space (
    name TEXT NOT NULL          -- of the model that made every vector; at most one row
);

CREATE TABLE embedded (
    memory INTEGER PRIMARY KEY  -- an event's number or a note's negated, even if the model could not take its text
);

CREATE TABLE unembedded (
    event INTEGER PRIMARY KEY,
    project INTEGER,
    at INTEGER
);
CREATE INDEX unembedded_by_time ON unembedded (at);
CREATE INDEX unembedded_by_project ON unembedded (project);

-- A background command fails after the queue has passed it by.
CREATE TRIGGER late_failures AFTER UPDATE OF outcome ON events
WHEN new.outcome = 'failed' AND old.outcome IS NOT 'failed' AND EXISTS (SELECT 1 FROM space)
BEGIN
    INSERT OR IGNORE INTO unembedded VALUES (new.seq, new.project, new.at);
END;
"""

MIGRATIONS = (_EVENTS_AND_CHAINS, _NOTES, _TOMBSTONES, _VECTORS)
