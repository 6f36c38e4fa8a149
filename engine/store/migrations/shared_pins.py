"""Lets a pin travel with a shared note. One that was set before stays on its machine until it is set again."""

SQL = """
ALTER TABLE shared_notes ADD COLUMN their_pinned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE shared_notes ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
UPDATE shared_notes SET pinned = 1 WHERE note IN (SELECT id FROM notes WHERE pinned);
"""
