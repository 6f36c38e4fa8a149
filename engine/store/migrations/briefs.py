"""Briefs, and the use of notes."""

SQL = """"""
