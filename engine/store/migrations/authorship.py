"""Finds a file's edits, and links commits to the edits that they came from."""

SQL = """
CREATE INDEX edits_by_path ON events (project, path, at) WHERE kind = 'edit';

CREATE TABLE commit_edits (
    commit_event TEXT NOT NULL,
    edit TEXT NOT NULL,
    lines INTEGER NOT NULL,     -- how many of the commit's lines the edit wrote
    PRIMARY KEY (commit_event, edit)
) WITHOUT ROWID;
CREATE INDEX commits_by_edit ON commit_edits (edit);

CREATE TRIGGER links_of_erased_events AFTER DELETE ON events WHEN old.kind IN ('edit', 'commit')
BEGIN
    DELETE FROM commit_edits WHERE commit_event = old.id;
    DELETE FROM commit_edits WHERE edit = old.id;
END;
"""
