"""Searches Hardwon's own files for text that should be gone.

It runs in a process of its own: closing the store's file in this one would drop SQLite's locks on it.
"""

import json
import os
import subprocess
import sys
import unicodedata

from hardwon.engine.faults import HardwonError
from hardwon.engine.home import Home
from hardwon.engine.sharing.paths import CLONES

_CHUNK = 8 << 20
# The person's own files, which a forget reports but never changes; and a model, whose vocabulary has most words.
# The clones of shared stores are searched through git instead.
_NOT_MEMORY = ("config.toml", "themes", "prompts", "models", CLONES)


def files_holding(home: Home, needles: list[str]) -> tuple[int, tuple[str, ...]]:
    """Return how many files were searched, and those that hold any of `needles`."""
    if not needles:
        return 0, ()
    request = json.dumps({"folder": home.data, "needles": needles}).encode()
    done = subprocess.run([sys.executable, "-P", "-m", __name__], input=request, capture_output=True, check=False)
    if done.returncode:
        raise HardwonError(
            f"It is erased, but the files in {home.data} could not be searched. Check that you can read them."
        )
    scanned, holding = json.loads(done.stdout)
    return scanned, tuple(holding)


def _spellings(needle: str) -> set[bytes]:
    cases = {needle, needle.lower(), needle.upper(), needle.title(), needle.casefold()}
    forms = {unicodedata.normalize(form, case) for case in cases for form in ("NFC", "NFD")}
    return {
        spelling.encode().lower() for form in forms for spelling in (form, json.dumps(form, ensure_ascii=False)[1:-1])
    }


def _holds(path: str, spellings: set[bytes]) -> bool:
    overlap, tail = max(map(len, spellings)), b""
    try:
        with open(path, "rb") as file:
            while chunk := file.read(_CHUNK):
                data = tail + chunk.lower()
                if any(spelling in data for spelling in spellings):
                    return True
                tail = data[-overlap:]
    except FileNotFoundError:
        pass
    return False


def _search() -> None:
    request = json.load(sys.stdin)
    folder, spellings = (
        request["folder"],
        {spelling for needle in request["needles"] for spelling in _spellings(needle)},
    )
    paths = [os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names]
    ours = [path for path in paths if os.path.relpath(path, folder).split(os.sep)[0] not in _NOT_MEMORY]
    print(json.dumps([len(ours), sorted(path for path in ours if _holds(path, spellings))]))


if __name__ == "__main__":
    _search()
