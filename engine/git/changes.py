"""Reads what a commit changed, and which commit a line is from."""

import codecs
from dataclasses import dataclass

from hardwon.engine.git.plumbing import GitError, output, records, stream

# No line of a hunk starts this way.
FILE_SEPARATOR = b"\ndiff --git "
_FORM = ("-p", "-U0", "-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules")
_MAX_NAMES = 10


@dataclass(frozen=True, slots=True)
class FileDiff:
    # Its new name, or the old one of a deleted file.
    path: str
    old_path: str
    diff: str


@dataclass(frozen=True, slots=True)
class CommitTimes:
    hash: str
    # An amend or a rebase keeps the first, and moves the second.
    authored_at: int
    committed_at: int


def read_file_diff(record: bytes) -> FileDiff | None:
    """Return None for a commit's own header, a binary, or a file that only moved."""
    header, found, hunks = record.partition(b"\n@@ -")
    if not found:
        return None
    old, new = (_path(line) for line in header.rsplit(b"\n", 2)[-2:])
    text = hunks.decode("utf-8", "replace").rstrip("\n")
    return FileDiff(new or old, old or new, f"@@ -{text}\n")


def _path(line: bytes) -> str:
    name = line[4:].removesuffix(b"\t")
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return "" if name == b"/dev/null" else name[2:].decode("utf-8", "replace")


def find_commit(root: str, revision: str) -> CommitTimes | None:
    name = output(root, "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}", may_miss=True)
    if not name.strip():
        return None
    authored, committed = output(root, "rev-list", "-n1", "--format=%at %ct", name.strip(), "--").split()[-2:]
    return CommitTimes(name.strip(), int(authored) * 1000, int(committed) * 1000)


def commit_diffs(root: str, commit: str) -> list[FileDiff]:
    """A merge has none of its own."""
    with stream(root, "diff-tree", "-r", "--root", *_FORM, commit, "--") as printed:
        return list(filter(None, map(read_file_diff, records(printed, FILE_SEPARATOR))))


def blame(root: str, path: str, line: int) -> tuple[str, str]:
    """Return the commit that a line is from, with the file's name there. Both are "" if it is not committed."""
    try:
        lines = output(root, "blame", "--porcelain", "--no-textconv", "-w", "-M", f"-L{line},{line}", "--", path)
    except GitError:
        return "", ""  # The file is not tracked.
    commit = lines.partition(" ")[0]
    name = next((row.removeprefix("filename ") for row in lines.split("\n") if row.startswith("filename ")), path)
    return (commit, name) if commit.strip("0") else ("", "")


def former_names(root: str, path: str) -> list[str]:
    """Return the names that a file has had in the history of what is checked out."""
    form = ("--follow", "--diff-filter=R", "--name-status", "-z", "--format=", f"-n{_MAX_NAMES}")
    try:
        return output(root, "log", *form, "--", f":(literal){path}").split("\0")[1::3]
    except GitError:
        return []  # There is no commit yet.


def tracked_files_ending(root: str, ending: str) -> list[str]:
    """Return those whose last folders and name are `ending`."""
    return [path for path in output(root, "ls-files", "-z").split("\0") if path.endswith(f"/{ending}")]
