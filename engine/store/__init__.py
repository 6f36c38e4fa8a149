"""The SQLite file, its formats and migrations, and the spool."""
