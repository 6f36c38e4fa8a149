"""Forgetting: the preview, the erasure, the purge of its bytes and the check."""
