"""The SQLite file, its migrations and the spool."""
