"""Searches Hardwon's files for bytes."""

import subprocess


def on_disk(home, values):
    """Return the values that any file under `home` holds, in any case.

    Another process reads them: closing the store's file here would drop this process's locks on it.
    """
    patterns = "\n".join(values).encode()
    command = ["grep", "--recursive", "--text", "--only-matching", "--no-filename", "-iFf", "-", str(home)]
    done = subprocess.run(command, input=patterns, capture_output=True)
    assert done.returncode in (0, 1), done.stderr
    found = set(done.stdout.decode().lower().split("\n"))
    return [value for value in values if value.lower() in found]
