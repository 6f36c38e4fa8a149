"""What a person runs: the console and the command line."""
