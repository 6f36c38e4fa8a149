"""Records what this version promises, in released/VERSION: `python -m tests.contract.release`.

Run it once for each release. A released version's folder is never changed.
"""

import getpass
import gzip
import hashlib
import io
import json
import os
import shutil
import socket
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from hardwon import __version__
from hardwon.engine.store.migrations import MIGRATIONS
from tests.contract import story
from tests.contract.surface import demands, shapes, surface
from tests.contract.world import FOLDER, MADE_IN, World, hits, memories, recall
from tests.support.cli import ask
from tests.support.isolation import BIN, ROOT, isolated_environment
from tests.support.model import shared_model
from tests.support.repos import Repo

_KEPT = ("user", "shop", "billing", "team.git")
_INSTALL = b"/opt/hardwon/bin"


def step_prints():
    return [hashlib.sha256(step.encode()).hexdigest() for step in MIGRATIONS]


def record(out):
    (MADE_IN / "user").mkdir()
    ids, shop = story.play(MADE_IN), Repo(MADE_IN / "shop")
    # Reading collects the spool, so the home is packed first.
    _pack(out / "home.tar.xz")
    found = {"at": time.time_ns(), "ids": ids, "steps": step_prints()}
    with patch("time.time_ns", lambda: found["at"]):
        found |= {"memories": memories(shop), "hits": hits(shop)}
    ask(shop, "project", "export", str(out / "shop.hardwon"), "--yes")
    ask(shop, "forget", "--export", str(out / "rules.json"))
    shutil.copy(next(shop.path.glob(".hardwon/notes/*.md")), out / "note.md")
    found |= {"recall": recall(shop), "demands": sorted(demands())}
    (out / "recorded.json").write_text(json.dumps(found, indent=1, ensure_ascii=False) + "\n", "utf-8")
    for file in out.iterdir():
        file.chmod(0o644)
        _refuse_traces(
            file.name, gzip.decompress(file.read_bytes()) if file.suffix == ".hardwon" else file.read_bytes()
        )


def _pack(file):
    with tarfile.open(file, "w:xz") as archive:
        for path in sorted(path for name in _KEPT for path in (MADE_IN / name, *(MADE_IN / name).rglob("*"))):
            name = path.relative_to(MADE_IN).as_posix()
            if path.suffix == ".sample" or name.startswith("user/hardwon/models"):
                continue
            entry = archive.gettarinfo(path, name)
            entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
            data = path.read_bytes() if path.is_file() else b""
            if not name.startswith("user/hardwon/"):
                data = data.replace(os.fsencode(BIN), _INSTALL)
            _refuse_traces(name, data)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))


def _refuse_traces(name, data):
    for trace in _TRACES:
        if os.fsencode(trace) in data:
            sys.exit(f"{name} holds {trace}, which belongs to this machine.")


_TRACES = (ROOT, sys.prefix, sys.base_prefix, f"{Path.home()}/", f"{getpass.getuser()}@{socket.gethostname()}")


def main():
    shared_model()
    environment = isolated_environment(MADE_IN / "user")
    os.environ.clear()
    os.environ.update(environment)
    MADE_IN.mkdir()
    try:
        with tempfile.TemporaryDirectory() as draft:
            record(Path(draft))
            shutil.copytree(draft, FOLDER / __version__, dirs_exist_ok=True)
            (FOLDER / __version__).chmod(0o755)
    finally:
        shutil.rmtree(MADE_IN)
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder), __version__)
        os.environ.update(world.environment)
        os.chdir(world.shop.path)
        (world.files / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(surface() | shapes(world))))


if __name__ == "__main__":
    main()
