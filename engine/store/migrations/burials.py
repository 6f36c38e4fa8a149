"""What a bundle needs so that forgotten memories stay out on the machine that imports it."""

SQL = """
CREATE TABLE local_tombstones (
    id TEXT PRIMARY KEY         -- of a whole project that was forgotten here, and may live on elsewhere
) WITHOUT ROWID;

CREATE TABLE bundle_salts (     -- what a project's history was named by on the machines that it came from
    project INTEGER NOT NULL,
    salt TEXT NOT NULL,
    PRIMARY KEY (project, salt)
) WITHOUT ROWID;

CREATE TABLE former_salts (
    salt TEXT PRIMARY KEY       -- of a project that was merged or forgotten
) WITHOUT ROWID;

-- Its folders will be read under another salt, and a commit or doc that was forgotten in it must still stay out.
CREATE TRIGGER salts_of_former_projects AFTER DELETE ON projects WHEN old.salt IS NOT NULL
BEGIN
    INSERT OR IGNORE INTO former_salts VALUES (old.salt);
END;
"""
