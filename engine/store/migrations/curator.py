"""The curator's proposals. Neither table holds any text, so there is nothing in them to forget."""

SQL = """
CREATE TABLE proposals (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,        -- derives from its action and its sources, so a dismissal outlives their edits
    action TEXT NOT NULL,
    status TEXT NOT NULL,           -- pending, accepted or rejected
    created_at INTEGER NOT NULL,
    subject TEXT NOT NULL,          -- the note or doc that accepting changes
    subject_version INTEGER NOT NULL,  -- a note's revision, or an event's number
    other TEXT,                     -- the memory that gives the reason
    other_version INTEGER,
    detail TEXT NOT NULL            -- JSON: only numbers and ids
);
CREATE INDEX waiting_proposals ON proposals (subject) WHERE status = 'pending';

CREATE TABLE curated (
    mark TEXT PRIMARY KEY,          -- a keyed hash of a session, a topic or a pair of memories
    position INTEGER NOT NULL,      -- how far it has been dealt with
    note TEXT                       -- the candidate that came of it
) WITHOUT ROWID;
"""
