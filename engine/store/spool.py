"""Holds gated entries while the store cannot take them, and counts what a hook had to drop."""

from __future__ import annotations

import os
import time

from hardwon.engine.home import Home, for_owner, make_private_folder, write_private

# A store that stays broken must not fill the disk.
MAX_SPOOLED = 10_000
_MAX_DROP_LOG = 256_000


def spool(home: Home, entry: str) -> None:
    """Raises `OSError` if the entry cannot be kept."""
    if len(spooled(home)) >= MAX_SPOOLED:
        raise OSError("the spool is full")
    write_private(home.path("spool", f"{time.time_ns():020}-{os.getpid()}.json"), entry.encode())


def spooled(home: Home) -> list[str]:
    """Return the paths of the waiting entries, oldest first."""
    folder = home.path("spool")
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(".json")]
    except OSError:
        return []


def count_drop(home: Home, client: str, reason: str) -> None:
    """Note that a call was not kept. `reason` must hold nothing of the call. Never raises."""
    path = home.path("drops")
    try:
        make_private_folder(home.data)
        with open(path, "ab", opener=for_owner) as file:
            file.write(f"{time.time_ns() // 1_000_000}\t{client}\t{reason}\n".encode())
            full = file.tell() > _MAX_DROP_LOG
        if full:
            os.replace(path, path + ".old")
    except OSError:
        pass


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
    return drops
