"""Asks git and the file system what a working tree holds that its commit does not."""

from __future__ import annotations

import os
from collections.abc import Iterator

from hardwon.engine.git.place import read_file
from hardwon.engine.git.runner import run_git

_PATCH = ("-p", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules")
_STATUS = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "-uall", "--no-renames", "--ignore-submodules")
# What running tests leaves behind in a repository that does not ignore it.
_ARTIFACT_FOLDERS = frozenset(
    "__pycache__ node_modules .venv venv .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .cache "
    ".gradle .next .turbo .claude htmlcov coverage target test-results .nyc_output playwright-report CMakeFiles".split()
)
_ARTIFACT_ENDINGS = (
    *(".pyc", ".log", ".out", ".tmp", ".swp", ".o", ".class", ".tsbuildinfo", ".coverage", "~"),
    *(".eslintcache", "coverage.xml", "junit.xml", "lcov.info"),
)
_PROJECT_FOLDERS = frozenset(".github .gitlab .claude .codex .cursor .vscode .devcontainer .circleci".split())
_BUILD_FOLDERS = frozenset(("build", "dist", "out", "vendor"))


class TreeStatus:
    def __init__(self) -> None:
        # Empty before the first commit.
        self.head = ""
        # For each dirty file, whether git tracks it.
        self.dirty: dict[str, bool] = {}
        # Where they were asked for: ignored files and litter, and such folders with a closing slash.
        self.ignored: list[str] = []


class WorkingTree:
    """Each question returns None where git cannot answer by `deadline`. Paths are from the root."""

    def __init__(self, root: str, deadline: float) -> None:
        self.root = root
        self._deadline = deadline

    def status(self, *, with_ignored: bool = False) -> TreeStatus | None:
        printed = self._git("status", *_STATUS, *(["--ignored=matching"] if with_ignored else []))
        if printed is None:
            return None
        status = TreeStatus()
        for record in printed.split("\0"):
            if record.startswith("# branch.oid "):
                status.head = record[13:].replace("(initial)", "")
            elif record.startswith(("1 ", "u ")):
                status.dirty[record.split(" ", 8 if record[0] == "1" else 10)[-1]] = True
            elif record.startswith("? ") and not (record.endswith("/") or _is_build_artifact(record[2:])):
                status.dirty[record[2:]] = False
            elif record.startswith(("! ", "? ")) and with_ignored:
                status.ignored.append(record[2:])
        return status

    def uncommitted_diffs(self, head: str, paths: list[str]) -> dict[str, str] | None:
        return self._diffs("diff-index", *_PATCH, head, "--", *paths) if paths else {}

    def committed_diffs(self, old_head: str, new_head: str) -> dict[str, str] | None:
        # Before the first commit there is only the empty tree, whose name depends on the hash in use.
        base = old_head or (self._git("hash-object", "-t", "tree", "--stdin") or "").strip()
        return self._diffs("diff-tree", "-r", *_PATCH, base, new_head)

    def stashed_diffs(self, since: int) -> list[tuple[str, str]]:
        """Return the path and diff of each file that was stashed from then on."""
        stashes = self._git("log", "--walk-reflogs", f"--since=@{since // 1000}", "--format=%H %P", "refs/stash", "--")
        diffs: list[tuple[str, str]] = []
        for stash, base, _, *untracked in map(str.split, (stashes or "").splitlines()):
            for old, new in [(base, stash), *(("", commit) for commit in untracked)]:
                diffs += (self.committed_diffs(old, new) or {}).items()
        return diffs

    def committed_lines(self, path: str) -> list[str]:
        return (self._git("cat-file", "blob", f"HEAD:{path}") or "").split("\n")

    def tracked_paths(self) -> list[str]:
        return (self._git("ls-files", "-z") or "").split("\0")

    def walk(self, starts: list[str]) -> Iterator[str]:
        """Yield these files, and those in these folders, the nearest first. Tools' own folders are passed over."""
        yield from (path for path in starts if path and not path.endswith("/"))
        folders = [path for path in starts if not path or path.endswith("/")]
        for folder in folders:
            name = os.path.basename(folder.rstrip("/"))
            is_hidden = name.startswith(".") and name not in _PROJECT_FOLDERS
            if is_hidden or name in _BUILD_FOLDERS or name in _ARTIFACT_FOLDERS - _PROJECT_FOLDERS:
                continue
            try:
                entries = list(os.scandir(os.path.join(self.root, folder)))
            except OSError:
                continue
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{folder}{entry.name}/")
                elif not _is_build_artifact(entry.name):
                    yield folder + entry.name

    def text(self, path: str) -> str | None:
        return read_file(os.path.join(self.root, path))

    def stat(self, path: str) -> os.stat_result | None:
        try:
            return os.lstat(os.path.join(self.root, path))
        except (OSError, ValueError):
            return None

    def _diffs(self, *arguments: str) -> dict[str, str] | None:
        patch = self._git(*arguments)
        return None if patch is None else _split_patch(patch)

    def _git(self, *arguments: str) -> str | None:
        return run_git(self.root, *arguments, deadline=self._deadline)


def added_lines(diff: str) -> list[str]:
    return [line[1:] for line in diff.split("\n") if line.startswith("+") and not line.startswith("+++ b/")]


def _is_build_artifact(path: str) -> bool:
    return path.endswith(_ARTIFACT_ENDINGS) or not _ARTIFACT_FOLDERS.isdisjoint(path.split("/")[:-1])


def _split_patch(patch: str) -> dict[str, str]:
    """Return the hunks by file. Without renames, a header is "a/PATH b/PATH" with one path twice."""
    diffs = {}
    for section in ("\n" + patch).split("\ndiff --git ")[1:]:
        header, _, rest = section.partition("\n")
        start = rest.find("\n@@ -")
        path = header[2 : len(header) // 2]
        if header.startswith('"'):
            # git quotes a name that has a quote, a backslash or a tab in it.
            path = path[1:-1].encode().decode("unicode_escape").encode("latin-1").decode("utf-8", "replace")
        diffs[path] = rest[start + 1 :].removesuffix("\n") + "\n" if start >= 0 else ""
    return diffs
