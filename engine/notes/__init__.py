"""Notes: drafting, reach, review and upkeep."""
