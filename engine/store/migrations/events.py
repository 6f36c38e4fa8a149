"""Projects, events, chains and the ledger of recalls."""

SQL = """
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
