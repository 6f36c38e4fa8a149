"""Turns records into styled text. Styles are names that a theme resolves, and nothing here is a widget."""
