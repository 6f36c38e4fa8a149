"""Goals' work lists."""

SQL = """
CREATE INDEX goals ON notes (project) WHERE content ->> 'kind' = 'goal';

CREATE TABLE work (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    goal INTEGER NOT NULL,      -- a note's number
    kind TEXT NOT NULL,         -- `milestone` or `item`
    milestone TEXT,             -- the id of an item's milestone
    title TEXT NOT NULL,
    author TEXT NOT NULL,
    done_at INTEGER,
    lease TEXT,
    holder TEXT,                -- `person`, or a keyed hash of an agent's session where that is known
    leased_until INTEGER
);
CREATE INDEX work_by_goal ON work (goal);

CREATE TRIGGER work_of_erased_goals AFTER DELETE ON notes
BEGIN
    DELETE FROM work WHERE goal = old.seq;
END;
"""
