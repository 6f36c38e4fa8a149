"""The queue of what to embed. The table `vectors` is made once there is a model, which gives its dimension."""

SQL = """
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
