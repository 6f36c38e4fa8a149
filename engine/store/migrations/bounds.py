"""Projects' housekeeping, and eviction."""

SQL = """"""
