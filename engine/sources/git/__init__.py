"""A repository as a source: its commits, their patches, and its docs."""
