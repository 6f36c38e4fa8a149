"""The people and the remote of a sharing test."""

import os
import subprocess
from pathlib import Path

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.drafts import Draft
from hardwon.engine.base.home import Home
from hardwon.engine.memories.notes import find_note, list_notes
from hardwon.engine.notes.write import add_note
from hardwon.engine.store.store import Store
from tests.support import cli
from tests.support.repos import Repo

SHOP = "git@example.com:acme/shop.git"


def checkout(path, remote=SHOP):
    """A repository without a commit, which is all that a project needs."""
    path.mkdir(parents=True)
    repo = Repo(path)
    repo.git("init", "-q", "-b", "main", "--template=")
    if remote:
        repo.git("remote", "add", "origin", remote)
    return repo


def all_objects(git_dir):
    command = ["git", f"--git-dir={git_dir}", "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(command, check=True, capture_output=True).stdout.decode(errors="replace")


class Hub(Repo):
    def __init__(self, path):
        subprocess.run(["git", "init", "-q", "--bare", "-b", "trunk", path], check=True)
        super().__init__(path)

    @property
    def objects(self):
        return all_objects(self.path)

    def file(self, note_id):
        return self.git("show", f"HEAD:notes/{note_id}.md")

    def by_hand(self):
        """Return a clone, as a person with only git would have."""
        path = self.path.with_name(f"hand-{os.urandom(3).hex()}")
        self.git("clone", "-q", ".", str(path))
        return Repo(path)

    def put(self, **files):
        """Commit files under notes/, by their stems; None removes one."""
        clone = self.by_hand()
        (clone.path / "notes").mkdir(exist_ok=True)
        for stem, content in files.items():
            file = clone.path / "notes" / f"{stem}.md"
            data = content.encode() if isinstance(content, str) else content
            file.unlink() if data is None else file.write_bytes(data)
        clone.commit("By hand")
        clone.git("push", "-q", "origin", "HEAD")

    def hook(self, name, script):
        path = self.path / "hooks" / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path


class Machine:
    def __init__(self, folder, remote=SHOP):
        self.folder = folder
        self.repo = checkout(folder / "shop", remote)
        self.home = folder / "home"
        self.store = Store(Home(str(self.home)))
        self.env = {"HARDWON_HOME": str(self.home)}

    @property
    def person(self):
        return Caller.at(str(self.repo.path))

    @property
    def clones(self):
        return sorted(Path(self.home, "shared").glob("*"))

    def run(self, *arguments, **options):
        return cli.run(self.repo, *arguments, env=self.env | options.pop("env", {}), **options)

    def ask(self, *arguments, repo=None):
        return cli.ask(repo or self.repo, *arguments, env=self.env)

    def refusal(self, *arguments, **env):
        result = self.run(*arguments, env=env)
        assert result.exit_code == 1, result.output
        return result.stderr.splitlines()[-1]

    def configure(self, text):
        self.home.mkdir(exist_ok=True)
        (self.home / "config.toml").write_text(text)

    def share(self):
        return self.ask("share", "--yes")

    def add(self, headline, *, replaces="", **fields):
        return add_note(self.store, self.person, Draft(headline, **fields), replaces=replaces).id

    def edit(self, note_id, text):
        self.ask("note", "edit", note_id, text)

    def note(self, note_id):
        return find_note(self.store, self.person, note_id)

    def notes(self, status="active"):
        """Return the headline of each note in any project, by id."""
        return {n.id: n.headline for n in list_notes(self.store, self.person.in_all_projects(), status=status)}

    def decide(self, verdict="accept"):
        if pending := self.notes("pending"):
            self.ask("review", verdict, *pending, "--yes")

    def found(self, query, repo=None):
        return [hit["id"] for hit in self.ask("search", query, "--keyword", repo=repo)["hits"]]
