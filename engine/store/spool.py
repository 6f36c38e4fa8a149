"""Lists the entries that wait while the store cannot take them, and counts what a hook had to drop."""

import os

from hardwon.engine.base.clock import now
from hardwon.engine.base.home import Home, make_private_folder, private_opener

# A store that stays broken must not fill the disk.
MAX_SPOOLED = 10_000
_MAX_DROP_LOG = 256_000
_MARKER_PREFIX, _MAX_MARKERS = "drop-", 1000
_NO_ROOM = "the disk was full"


def spooled_files(home: Home) -> list[str]:
    """Return the paths of the waiting entries, oldest first."""
    folder = home.path("spool")
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(".json")]
    except OSError:
        return []


def count_drop(home: Home, client: str, reason: str) -> None:
    """Note that a call was not kept. `reason` must hold nothing of the call. Never raises."""
    _log_drop(home, now(), client, reason)


def collect_drop_markers(home: Home) -> None:
    """Move into the log the drops that found no room in it."""
    for name, at, client in _drop_markers(home):
        try:
            os.unlink(home.path(name))
        except OSError:
            continue  # Another process has it.
        _log_drop(home, at, client, _NO_ROOM)


def _log_drop(home: Home, at: int, client: str, reason: str) -> None:
    path, line = home.path("drops"), f"{at}\t{client}\t{reason}\n".encode()
    try:
        make_private_folder(home.data)
        with open(path, "ab", 0, opener=private_opener) as file:
            if (written := file.write(line)) < len(line):
                # Half a line would spoil the next one too.
                file.truncate(file.tell() - written)
                raise OSError(_NO_ROOM)
            full = file.tell() > _MAX_DROP_LOG
        if full:
            os.replace(path, path + ".old")
    except OSError:
        # A disk without a free byte can usually still take an empty file, and so a name.
        try:
            if len(_drop_markers(home)) < _MAX_MARKERS:
                os.close(os.open(home.path(f"{_MARKER_PREFIX}{at}-{os.urandom(4).hex()}-{client}"), os.O_CREAT, 0o600))
        except OSError:
            pass


def _drop_markers(home: Home) -> list[tuple[str, int, str]]:
    try:
        names = [(name, name.split("-", 3)) for name in os.listdir(home.data) if name.startswith(_MARKER_PREFIX)]
    except OSError:
        return []
    return [(name, int(parts[1]), parts[3]) for name, parts in names if len(parts) == 4 and parts[1].isdecimal()]


def read_drops(home: Home) -> list[tuple[int, str, str]]:
    """Return the time, client and reason of each drop, oldest first."""
    drops = []
    for name in ("drops.old", "drops"):
        try:
            with open(home.path(name), encoding="utf-8", errors="replace") as file:
                rows = [line.rstrip("\n").split("\t") for line in file]
        except OSError:
            continue
        drops += [(int(row[0]), row[1], row[2]) for row in rows if len(row) == 3 and row[0].isdecimal()]
    return sorted(
        [*drops, *((at, client, _NO_ROOM) for _, at, client in _drop_markers(home))], key=lambda drop: drop[0]
    )
