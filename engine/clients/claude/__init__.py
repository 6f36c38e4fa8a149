"""Claude Code's files and formats."""
