"""What other programs run."""
