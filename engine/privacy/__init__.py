"""The write gate and what it applies."""
