"""Shared stores. Only a store's name and URL are text that someone typed, and `forget` covers those."""

SQL = """
CREATE TABLE stores (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT UNIQUE,               -- NULL for the notes in a project's own repository
    url TEXT NOT NULL,
    project INTEGER,                -- whose repository it is
    accepts TEXT NOT NULL,          -- reaches; this and the next are separated by spaces
    only_projects TEXT NOT NULL,    -- hashes of remotes; empty for any
    personal INTEGER NOT NULL,
    trusted INTEGER NOT NULL,
    tip TEXT NOT NULL DEFAULT '',   -- the commit, or the state of the folder, that was last read
    sending TEXT,                   -- JSON: a commit whose push may have landed, and the rows that it would settle
    tried_at INTEGER,
    shared_at INTEGER,
    failures INTEGER NOT NULL DEFAULT 0,
    fault TEXT NOT NULL DEFAULT '',
    stained INTEGER NOT NULL DEFAULT 0  -- its history holds something forgotten, so no clone is kept
);

CREATE TABLE shared_notes (         -- each note as it was when it and its file were last compared
    store INTEGER NOT NULL,
    note TEXT NOT NULL,
    is_home INTEGER NOT NULL,       -- its changes go to this store
    blob TEXT NOT NULL,             -- '' while the store has no file for it
    earlier_blobs TEXT NOT NULL,
    their_words TEXT NOT NULL,      -- a keyed hash
    their_status TEXT NOT NULL,
    their_done INTEGER NOT NULL,
    revision INTEGER NOT NULL,      -- 0 if the two never agreed
    status TEXT NOT NULL,
    done INTEGER NOT NULL,
    PRIMARY KEY (note, store)
) WITHOUT ROWID;

CREATE TABLE shared_edits (         -- candidates that are another wording of a shared note
    candidate TEXT PRIMARY KEY,
    note TEXT NOT NULL,
    store INTEGER NOT NULL,
    role TEXT NOT NULL              -- theirs, rival (theirs, against an edit here), ours, or settled
) WITHOUT ROWID;
CREATE INDEX shared_edits_by_note ON shared_edits (note);

CREATE TABLE refused_files (
    store INTEGER NOT NULL,
    blob TEXT NOT NULL,
    note TEXT NOT NULL,             -- '' if the file names none
    reason TEXT NOT NULL,           -- never quotes the file
    PRIMARY KEY (store, blob)
) WITHOUT ROWID;
"""
