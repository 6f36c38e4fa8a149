"""What was forgotten."""

SQL = """
CREATE TABLE tombstones (
    id TEXT PRIMARY KEY  -- of a forgotten event, which no source may bring back
) WITHOUT ROWID;
"""
