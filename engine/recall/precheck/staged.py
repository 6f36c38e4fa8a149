"""What a commit would change, as git's index has it."""

import os
from dataclasses import dataclass
from typing import Literal

from hardwon.engine.base.text import decode
from hardwon.engine.git.plumbing import head_of, output, stream

_MAX_BLOB = 1 << 20
# The modes of a plain file, an executable one, and none.
_FILES = ("100644", "100755", "000000")


@dataclass(frozen=True, slots=True)
class StagedFile:
    path: str
    # Differs from `path` for a file that was renamed.
    old_path: str
    # The hashes of its content in the parent and in the index; all zeros where there is none.
    before: str
    after: str


class Staged:
    """Raises `GitError`."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.head = head_of(root)
        private, self.merging = _state(root)
        # `git commit -a` and `git commit PATH` stage into an index of their own, and name it to their hooks.
        named = os.environ.get("GIT_INDEX_FILE", "")
        index = os.path.realpath(os.path.join(root, named))
        self._index = index if named and os.path.dirname(index) == private else ""
        self.files = self.against(self.head or output(root, "hash-object", "-t", "tree", "--stdin").strip())
        # In a merge, what differs from the other side.
        self.merged = self.against(self.merging) if self.merging else []

    @property
    def own(self) -> list[StagedFile]:
        """The files that this commit itself changes. What a merge only brings in was committed before."""
        differing = {file.path for file in self.merged}
        return [file for file in self.files if not self.merging or file.path in differing]

    def against(self, parent: str) -> list[StagedFile]:
        form = ("--cached", "--raw", "-z", "-M", "-l200", "--ita-invisible-in-index", "--ignore-submodules")
        with stream(self.root, "diff-index", *form, parent, "--", index=self._index) as printed:
            fields = iter(printed.read().decode("utf-8", "replace").split("\0")[:-1])
        files = []
        for field in fields:
            old_mode, mode, before, after, status = field[1:].split(" ")
            old_path = next(fields)
            path = next(fields) if status[0] in "RC" else old_path
            # A file with a conflict is not staged yet.
            if status != "U" and old_mode in _FILES and mode in _FILES:
                files.append(StagedFile(path, old_path, before, after))
        return files

    def at_fork(self, path: str) -> str:
        """Name a file as it was where the two sides of the merge parted."""
        return f"{output(self.root, 'merge-base', self.head, self.merging, may_miss=True).strip() or 'HEAD'}:{path}"

    def texts(self, names: list[str]) -> list[str | None]:
        """Return each file's text: "" if there is none, and None for a binary or a large one."""
        given = [name.replace("\n", " ") for name in names]
        heads = output(self.root, "cat-file", "--batch-check=%(objectsize)", given=given).split("\n")
        sizes = [int(head) if head.isdecimal() else 0 for head in heads[: len(given)]]
        wanted = [name for name, size in zip(given, sizes, strict=True) if 0 < size <= _MAX_BLOB]
        found = {}
        with stream(self.root, "cat-file", "--batch=%(objectsize)", given=wanted) as printed:
            for name in wanted:
                found[name] = _text(printed.read(int(printed.readline()) + 1)[:-1])
        return [found.get(name) if size else "" for name, size in zip(given, sizes, strict=True)]


def _state(root: str) -> tuple[str, str]:
    """Return the worktree's own git folder, and the commit that is being merged, if any."""
    asked = ("rev-parse", "--absolute-git-dir", "-q", "--verify", "MERGE_HEAD")
    private, _, merging = output(root, *asked, may_miss=True).partition("\n")
    return os.path.realpath(private), merging.strip()


def _text(data: bytes) -> str | None:
    text = decode(data, "replace")
    return None if "\0" in text[:8000] else text


@dataclass(frozen=True, slots=True)
class Concern:
    kind: Literal["undoes_fix", "open_chain", "churn"]
    path: str
    # A sentence that follows the path.
    message: str
    chain: str | None = None
    # The chain's error, or else its command.
    error: str = ""

    @property
    def level(self) -> str:
        """A note never stops a commit."""
        return "note" if self.kind == "churn" else "warning"
