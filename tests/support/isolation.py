"""The only environment that tests and benchmarks may run the product in."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
DATA = Path(os.environ["HARDWON_DATA"]) if os.environ.get("HARDWON_DATA") else None

_SEARCH_PATH = os.pathsep.join([str(BIN), os.environ.get("PATH", os.defpath)])


def isolated_environment(home):
    """Return an allow-listed environment whose every home folder is inside `home`."""
    return {
        "HOME": str(home),
        "HARDWON_HOME": str(Path(home) / "hardwon"),
        "HARDWON_BACKGROUND_SYNC": "0",
        "PATH": _SEARCH_PATH,
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_AUTHOR_NAME": "Test",
        "GIT_AUTHOR_EMAIL": "test@example.com",
        "GIT_COMMITTER_NAME": "Test",
        "GIT_COMMITTER_EMAIL": "test@example.com",
    }
