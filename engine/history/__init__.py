"""What the person typed at a shell: reported by its prompt, or read from its history file."""
