"""Work that spans many subjects: sync, import, sharing and upkeep."""
