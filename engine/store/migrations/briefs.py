"""Briefs, and the use of notes. These tables hold only ids, numbers and hashes."""

SQL = """
CREATE TABLE listeners (
    id TEXT PRIMARY KEY,            -- a hash of a session's id
    briefed_at INTEGER NOT NULL,    -- also where the brief was empty; 0 while the first is owed
    compacted INTEGER NOT NULL      -- whether that brief was the reply to a compaction
) WITHOUT ROWID;
CREATE INDEX sessions_by_time ON sessions (project, started_at);

CREATE TABLE held_recalls (
    recall INTEGER PRIMARY KEY      -- it waits for its session's next prompt
);

CREATE TABLE recall_quotes (
    recall INTEGER NOT NULL,
    memory TEXT NOT NULL,           -- the id of a note, chain, event or goal
    PRIMARY KEY (recall, memory)
) WITHOUT ROWID;
CREATE INDEX recall_quotes_by_memory ON recall_quotes (memory);

CREATE TRIGGER erased_recalls AFTER DELETE ON recalls
BEGIN
    DELETE FROM held_recalls WHERE recall = old.seq;
    DELETE FROM recall_quotes WHERE recall = old.seq;
END;

CREATE TABLE note_uses (
    note INTEGER NOT NULL,
    how TEXT NOT NULL,              -- served by a `brief`, a `prompt` or a `search`; or `fetch`
    times INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    PRIMARY KEY (note, how)
) WITHOUT ROWID;

CREATE TRIGGER erased_note_uses AFTER DELETE ON notes
BEGIN
    DELETE FROM note_uses WHERE note = old.seq;
END;

CREATE TABLE searches (
    project INTEGER PRIMARY KEY,
    last_at INTEGER NOT NULL        -- when an agent last asked this project's memory anything
);

CREATE TRIGGER erased_project_searches AFTER DELETE ON projects
BEGIN
    DELETE FROM searches WHERE project = old.seq;
END;
"""
