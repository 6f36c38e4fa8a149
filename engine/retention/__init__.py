"""Keeps captured events within their retention and their size."""
