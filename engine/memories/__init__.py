"""What a caller may see of the store, as frozen records."""
