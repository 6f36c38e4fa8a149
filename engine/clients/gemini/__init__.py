"""Gemini CLI's files and formats."""
