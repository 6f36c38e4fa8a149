"""Fills a new store from what can be read of a damaged one, and from its second copy."""
