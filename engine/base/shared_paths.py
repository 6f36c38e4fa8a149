"""Where shared notes lie."""

# From a repository's root.
FOLDER = ".hardwon/notes"
# In Hardwon's home: a folder for each store's clone.
CLONES = "shared"


def is_published_note(path: str) -> bool:
    """Such a file is read as a note, and so never as an edit, a patch or a doc."""
    return f"{FOLDER}/" in path
