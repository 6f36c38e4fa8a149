"""Reads repositories, through the file system and the `git` program."""
