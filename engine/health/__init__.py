"""What `doctor` and the Health view look at. Nothing here creates or changes a file."""
