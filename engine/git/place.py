"""What the file system says about a directory. It runs no git, since a hook asks on every call."""

from __future__ import annotations

import os
import stat

from hardwon.engine.base.hashing import digest
from hardwon.engine.base.text import plain
from hardwon.engine.git.runner import run_git

# Where tools put a repository's worktrees, which tells their project after they are deleted.
_WORKTREE_FOLDERS = ("/.claude/worktrees/".replace("/", os.sep), "/.worktrees/".replace("/", os.sep))
_MAX_FILE = 1 << 20
_PLACEHOLDER = "(no folder)/"


class Place:
    """A worktree, or a folder outside git."""

    __slots__ = ("alias", "branch", "fingerprints", "remote", "repository", "root")

    def __init__(
        self, root: str, repository: str = "", remote: str = "", fingerprints: str = "", branch: str = ""
    ) -> None:
        self.root = root
        # git's common directory, which all worktrees of a repository share.
        self.repository = repository
        self.remote = remote
        # What a repository keeps when it moves, separated by spaces.
        self.fingerprints = fingerprints
        self.branch = branch
        # What the store calls its project, where that has been looked up.
        self.alias = ""

    @property
    def name(self) -> str:
        """A label for the project; never its identity."""
        if self.alias:
            return self.alias
        if self.remote and not os.path.isabs(self.remote):
            name = self.remote.rpartition("/")[2]
        else:
            folder, last = os.path.split(self.repository or main_root(self.root))
            name = os.path.basename(folder) if last in (".git", ".bare") else last.removesuffix(".git")
        return plain(name).replace("\n", " ") or "/"

    def is_same_project_as(self, other: Place) -> bool:
        """Whether both are one folder, worktrees of one repository, or clones of one remote."""
        ours = (main_root(self.root), self.repository, self.remote)
        theirs = (main_root(other.root), other.repository, other.remote)
        return any(name and name == same for name, same in zip(ours, theirs, strict=True))

    def relative(self, path: str) -> str:
        """Return `path` from the root, or unchanged if it lies outside."""
        if path == self.root:
            return ""
        if not is_within(path, self.root):
            return path
        return path[len(self.root) :].lstrip(os.sep).replace(os.sep, "/")


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def main_root(root: str) -> str:
    """Return the repository's own root for a worktree in one of the usual folders, else `root`."""
    for folder in _WORKTREE_FOLDERS:
        if folder in root:
            return root.partition(folder)[0]
    return root


def locate(directory: str, *, launch: str = "") -> Place:
    """Return the place that holds `directory`, which need not exist any more.

    Outside git, a directory belongs with the one that its session was launched in.
    """
    directory = os.path.realpath(directory)
    place = _enclosing_worktree(directory)
    gone = _deleted_worktree(directory)
    if gone and not (place and is_within(place.root, gone)):
        return Place(gone, place.repository, place.remote, place.fingerprints) if place else Place(gone)
    if place is not None:
        return place
    return locate(launch) if launch and launch != directory else Place(directory)


def _deleted_worktree(directory: str) -> str:
    for folder in _WORKTREE_FOLDERS:
        before, found, after = directory.partition(folder)
        if found:
            root = before + folder + after.partition(os.sep)[0]
            return "" if os.path.exists(root) else root
    return ""


def _enclosing_worktree(directory: str) -> Place | None:
    while True:
        place = _worktree_at(directory)
        parent = os.path.dirname(directory)
        if place is not None or parent == directory:
            return place
        directory = parent


def _worktree_at(root: str) -> Place | None:
    private = os.path.join(root, ".git")
    if os.path.isfile(private):
        pointer = _read(private).strip()
        if not pointer.startswith("gitdir:"):
            return None
        private = os.path.realpath(os.path.join(root, pointer[7:].strip()))
    head = _read(os.path.join(private, "HEAD")).strip()
    if not head:
        return None
    shared = _read(os.path.join(private, "commondir")).strip()
    repository = os.path.realpath(os.path.join(private, shared)) if shared else private
    branch = head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""
    if branch == ".invalid":  # The reftable format keeps HEAD where only git can read it.
        branch = (run_git(root, "symbolic-ref", "--short", "-q", "HEAD") or "").strip()
    return Place(root, repository, _remote(repository, root), _fingerprints(repository), branch)


def _read(path: str, limit: int = 1 << 18) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(limit).decode("utf-8", "replace")
    except (OSError, ValueError):
        return ""


def read_file(path: str) -> str | None:
    """Return a source file's text, "" if it is gone, and None for a binary, a link or a large file."""
    try:
        found = os.lstat(path)
    except (OSError, ValueError):
        return ""
    if not stat.S_ISREG(found.st_mode) or found.st_size > _MAX_FILE:
        return None
    text = _read(path, _MAX_FILE)
    return None if "\0" in text[:8000] else text


def _fingerprints(repository: str) -> str:
    fingerprints = []
    # git writes these once, when it makes the repository, and `mv` keeps their times.
    for name in ("description", "objects/info"):
        try:
            fingerprints.append(str(os.stat(os.path.join(repository, name)).st_mtime_ns))
            break
        except OSError:
            continue
    # The oldest reflog entry also survives a copy, until git expires it.
    oldest = _read(os.path.join(repository, "logs", "HEAD"), 400).partition("\n")[0]
    if oldest:
        fingerprints.append(digest(oldest))
    return " ".join(fingerprints)


def _remote(repository: str, root: str) -> str:
    urls: dict[str, str] = {}
    section = ""
    for line in _read(os.path.join(repository, "config")).splitlines():
        line = line.strip()
        if line.startswith("["):
            section = line
        elif section.lower().startswith("[remote "):
            name, _, value = line.partition("=")
            if name.strip().lower() == "url":
                urls.setdefault(section, value.strip().strip('"'))
    url = urls.get('[remote "origin"]') or next(iter(urls.values()), "")
    return normalise_remote(url, root)


def normalise_remote(url: str, root: str = "") -> str:
    """Return one spelling for every way to reach a remote, with no credentials in it."""
    if not url:
        return ""
    scheme, has_scheme, rest = url.partition("://")
    if has_scheme and scheme != "file":
        host, _, path = rest.partition("?")[0].rpartition("@")[2].partition("/")
        host = host.rpartition(":")[0] if host.rpartition(":")[2].isdigit() else host
    elif not has_scheme and url.find(":") > 1 and "/" not in url.partition(":")[0]:
        host, _, path = url.partition(":")
        host = host.rpartition("@")[2]
    else:
        local = os.path.realpath(os.path.join(root, rest if has_scheme else url))
        return local.removesuffix(os.sep + ".git").removesuffix(".git")
    return f"{host}/{path.strip('/').removesuffix('.git')}".lower()


def placeholder_place(folder: str) -> Place:
    """Stands for a project of which only its folder's name is known. The first new one with that name takes over."""
    return Place(_PLACEHOLDER + folder)


def is_placeholder(place: Place) -> bool:
    return place.root.startswith(_PLACEHOLDER)
