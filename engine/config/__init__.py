"""The person's configuration, and what a repository may add to it."""
