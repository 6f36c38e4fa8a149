"""What changed in the working tree without an edit tool, and which of its text may be kept."""
