"""Colour themes, for the console and for Pygments."""
