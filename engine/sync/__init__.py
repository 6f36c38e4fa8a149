"""Reads history into the store: git, docs, transcripts, shells and GitHub."""
