"""Unpacks what a release stored, and reads it back through the command line."""

import functools
import io
import json
import lzma
import shlex
import tarfile
from pathlib import Path

from tests.support.agent import Agent
from tests.support.cli import ask
from tests.support.repos import Repo

FOLDER = Path(__file__).with_name("released")
RELEASES = sorted(path.name for path in FOLDER.iterdir() if path.is_dir())
# Where every release's home was made. Its projects have moved since, as they do on a new machine.
MADE_IN = Path("/tmp/hardwon-sample")

DENIED, FORGOTTEN, MASKED = "codename-zebra", "harbour-seven-cluster", "quiet-otter-account"
QUERIES = (
    "Decimal money",
    "pennies",
    "test_tax",
    "rounded once",
    "ledger accounting",
    "coupons expire",
    "carriers",
    "캐시",
)
# It shares no word with the note that answers it.
PARAPHRASE = "which type holds currency amounts"


def failure(module):
    test, error = f"test_{module}", f"AssertionError: the {module} is wrong"
    return (
        f"=== FAILURES ===\n___ {test} ___\n\nE       {error}\n\ntests/{test}.py:9: AssertionError\n"
        f"=== short test summary info ===\nFAILED tests/{test}.py::{test} - {error}\n1 failed in 0.03s\n"
    )


@functools.cache
def _unpacked(release):
    return lzma.decompress((FOLDER / release / "home.tar.xz").read_bytes())


class World:
    """A person's home folder and repositories, as `release` left them."""

    def __init__(self, folder, release):
        self.folder, self.files = folder.resolve(), FOLDER / release
        self.recorded = json.loads((self.files / "recorded.json").read_text("utf-8"))
        self.ids = self.recorded["ids"]
        self.user, self.home = self.folder / "user", self.folder / "user" / "hardwon"
        self.shop, self.billing = Repo(self.folder / "shop"), Repo(self.folder / "billing")
        # A test may agree to the model's download, and must not get one.
        self.environment = {"HOME": str(self.user), "HARDWON_HOME": str(self.home), "HF_HUB_OFFLINE": "1"}
        with tarfile.open(fileobj=io.BytesIO(_unpacked(release))) as archive:
            archive.extraction_filter = lambda member, _: member
            archive.extractall(self.folder)
        (self.user / ".gitconfig").write_text(f'[url "{self.folder}/"]\n\tinsteadOf = {MADE_IN}/\n')

    def undo_the_fix(self):
        """Stage a change that `precheck` warns of."""
        self.shop.write("tax.py", self.shop.read("tax.py").replace("new_tax", "old_tax"))
        self.shop.git("add", "tax.py")

    def words(self, line):
        """Split a command line, in which `{active}` and the like stand for ids."""
        return shlex.split(line.format(folder=self.folder, files=self.files, **self.ids))


def memories(repo):
    """Return every memory in full, and all else that a person can list."""
    every = ("--all-projects", "--limit", "0")
    lists = {
        "events": ask(repo, "log", *every)["events"],
        "chains": ask(repo, "chains", *every)["chains"],
        "notes": ask(repo, "note", "list", "--status", "all", *every)["notes"],
        "candidates": ask(repo, "review", "list", *every)["candidates"],
    }
    found = {name: [ask(repo, "show", memory["id"], "--history") for memory in lists[name]] for name in lists}
    return found | {
        "goals": ask(repo, "goal", "list", "--all", *every)["goals"],
        "audit": ask(repo, "audit", *every)["entries"],
        "rules": ask(repo, "forget", "--list")["rules"],
        "sessions": ask(repo, "sessions", *every)["sessions"],
        "recipes": ask(repo, "how", "--all")["recipes"],
        "stores": ask(repo, "share", "status")["stores"],
    }


def hits(repo):
    return {query: [hit["id"] for hit in ask(repo, "search", query, "--keyword")["hits"]] for query in QUERIES}


def recall(repo):
    """Return what the installed hook tells a new session that meets the solved error."""
    return Agent(repo, session="later").report("python -m pytest -x", 1, failure("tax"))
