"""What the memory has to say about a commit that is about to be made."""
