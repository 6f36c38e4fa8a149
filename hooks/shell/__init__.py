"""The person's shells: the code that each runs at its prompt, and the hook that it reports to."""
