"""Projects' housekeeping, and eviction."""

SQL = """
ALTER TABLE projects ADD COLUMN archived INTEGER NOT NULL DEFAULT 0;
-- Part of the ids of its commits, docs and threads. Unlike its number, it holds on another machine.
ALTER TABLE projects ADD COLUMN salt TEXT;
UPDATE projects SET salt = seq;

CREATE TABLE evicted_spans (    -- the times that eviction has passed over, which no import fills again
    project INTEGER NOT NULL,   -- 0 for events of no project
    client TEXT NOT NULL,
    first_at INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    PRIMARY KEY (project, client)
) WITHOUT ROWID;

CREATE TABLE evicted_ids (      -- the latest evicted events that have no time to be known by
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE
);
"""
