"""Pi's files and formats."""
