"""Erases the text that snapshots of the working tree held. They are taken again, as fingerprints."""

SQL = """
DROP TABLE trees;
CREATE TABLE trees (
    worktree INTEGER NOT NULL,
    branch TEXT NOT NULL,  -- a fingerprint
    snapshot TEXT NOT NULL,  -- JSON
    PRIMARY KEY (worktree, branch)
);

-- Earlier snapshots may have left scraps in the file, so a store that has been used owes a purge.
INSERT OR REPLACE INTO progress SELECT 'purge', 2 WHERE EXISTS (SELECT 1 FROM worktrees);
INSERT OR IGNORE INTO progress SELECT 'erasures', 0 WHERE EXISTS (SELECT 1 FROM worktrees);
"""
