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
"""
