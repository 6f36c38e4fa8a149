"""A store's clone. It is bare, so no file of a remote's is ever written out, and it is only a cache."""

import glob
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence

from hardwon.engine.base.home import CLONES_FOLDER, Home, make_private_folder, remove_folder
from hardwon.engine.git.remotes import RemoteError, run
from hardwon.engine.sharing.folder import MAX_FILE, is_note_path

NOTES = "notes/"
# A plain file in git's listing. Most are named for an id, which spares them a closer look.
_FILE = re.compile(rf"(?<![^\0])100\d+ blob (\w+)\t(({NOTES}[0-9a-f]{{16}}\.md)|[^\0]+)\0")
_BATCH_BYTES = 8 << 20
_MOST_LOOSE = 500
_MOST_PACKS = 30


class Clone:
    """Whoever changes one holds the lock `share`."""

    def __init__(self, home: Home, number: int, url: str, deadline: float) -> None:
        self.path = home.path(CLONES_FOLDER, str(number))
        self.url = url
        self.deadline = deadline
        self.branch = ""
        # Empty while the remote has no commit.
        self.tip = ""
        # The tips of all branches.
        self.tips: list[str] = []
        self._listing: tuple[str, dict[str, str]] = ("", {})

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.path)

    def git(self, *arguments: str, given: bytes = b"") -> bytes:
        return run(f"--git-dir={self.path}", *arguments, deadline=self.deadline, given=given)

    def remove(self) -> None:
        remove_folder(self.path)

    def fetch(self) -> None:
        """Become the same as the remote, whatever a killed process left here."""
        if self.exists:
            try:
                refspec = "+refs/heads/*:refs/heads/*"
                self.git("fetch", "-q", "--prune", "--no-tags", "--no-write-fetch-head", "--", self.url, refspec)
                return self._choose_branch()
            except RemoteError as error:
                if error.fault not in ("busy", "git failed") and self.path not in str(error):
                    raise
        draft = f"{self.path}.new"
        remove_folder(draft)
        make_private_folder(os.path.dirname(draft))
        try:
            options = ("-q", "--bare", "--no-local", "--no-tags", "--template=")
            run("clone", *options, "--", self.url, draft, deadline=self.deadline)
            self.remove()
            os.rename(draft, self.path)
        finally:
            remove_folder(draft)
        return self._choose_branch()

    def _choose_branch(self) -> None:
        """A remote's HEAD may name a branch that nobody pushed. Every machine must then choose alike."""
        listed = os.fsdecode(self.git("for-each-ref", "--format=%(HEAD)%(objectname) %(refname)", "refs/heads/"))
        lines = list(filter(None, listed.split("\n")))
        tips = {line[1:].partition(" ")[2]: line[1:].partition(" ")[0] for line in lines}
        heads = [line.partition(" ")[2] for line in lines if line[0] == "*"]
        known = [name for name in (*heads, "refs/heads/main", "refs/heads/master", *tips) if name in tips]
        self.branch = known[0] if known else os.fsdecode(self.git("symbolic-ref", "HEAD")).strip()
        self.tip, self.tips = tips.get(self.branch, ""), list(tips.values())

    def follows(self, commit: str) -> bool:
        """Whether `commit` is in the history of the tip."""
        if commit == self.tip or not self.tip:
            return commit == self.tip
        is_here = b"missing" not in self.git("cat-file", "--batch-check", given=f"{commit}\n".encode())
        return is_here and not self.git("rev-list", "-1", commit, f"^{self.tip}")

    def listing(self) -> dict[str, str]:
        """Return the blob of each note's file, by path. Links and submodules are no notes."""
        if self._listing[0] != self.tip:
            printed = self.git("ls-tree", "-r", "-z", self.tip, NOTES) if self.tip else b""
            entries = _FILE.findall(printed.decode("utf-8", "surrogateescape"))
            self._listing = (self.tip, {path: blob for blob, path, usual in entries if usual or is_note_path(path)})
        return self._listing[1]

    def read(self, blobs: Sequence[str], most: int = MAX_FILE) -> Iterator[tuple[str, bytes | None]]:
        """Yield each object's content, or None for one that is over `most` bytes, which is never unpacked."""
        batch, total = [], 0
        for line in self.git("cat-file", "--batch-check", given=_lines(blobs)).decode().splitlines() if blobs else ():
            blob, *_, size = line.split()
            if not size.isdigit():
                raise RemoteError("git failed", "the clone is damaged", "Run `hardwon share` again")
            if int(size) > most:
                yield blob, None
                continue
            batch.append(blob)
            total += int(size)
            if total > _BATCH_BYTES:
                yield from self._contents(batch)
                batch, total = [], 0
        yield from self._contents(batch)

    def _contents(self, blobs: list[str]) -> Iterator[tuple[str, bytes]]:
        printed, at = self.git("cat-file", "--batch", given=_lines(blobs)) if blobs else b"", 0
        for blob in blobs:
            start = printed.index(b"\n", at) + 1
            end = start + int(printed[at:start].split()[2])
            yield blob, printed[start:end]
            at = end + 1

    def commit(self, files: Mapping[str, str | None], subject: str) -> tuple[str, dict[str, str]]:
        """Write files, or with None remove them, on top of the tip. Return the commit, and the blobs by path."""
        written = {path: text for path, text in files.items() if text is not None}
        last = len(written) + 1
        script = [b"blob\nmark :%d\n%b" % (mark, _data(text)) for mark, text in enumerate(written.values(), 1)]
        # The person's own name and address are among what the screen keeps back.
        script.append(b"commit %b\nmark :%d\n" % (os.fsencode(self.branch), last))
        script.append(b"committer Hardwon <hardwon@localhost> %d +0000\n%b" % (time.time(), _data(subject + "\n")))
        script += [b"from %b\n" % self.tip.encode()] if self.tip else []
        script += [b"D %b\n" % _quoted(path) for path in files if path not in written]
        script += [b"M 100644 :%d %b\n" % (mark, _quoted(path)) for mark, path in enumerate(written, 1)]
        script += [b"\n", *(b"get-mark :%d\n" % mark for mark in range(1, last + 1)), b"done\n"]
        try:
            printed = self.git("fast-import", "--quiet", "--force", "--done", given=b"".join(script))
        except RemoteError:
            self.remove()
            raise
        *blobs, commit = printed.decode().split()
        return commit, dict(zip(written, blobs, strict=True))

    def push(self, commit: str) -> None:
        self.git("push", "-q", "--no-verify", "--", self.url, f"{commit}:{self.branch}")

    def tidy(self) -> None:
        """git's own upkeep would outlive this process, and the lock."""
        objects = os.path.join(glob.escape(self.path), "objects")
        loose, packs = glob.glob(os.path.join(objects, "1?", "*")), glob.glob(os.path.join(objects, "pack", "*.pack"))
        if 16 * len(loose) > _MOST_LOOSE or len(packs) > _MOST_PACKS:
            try:
                self.git("gc", "--quiet", "--prune=now")
            except RemoteError:
                self.remove()


def _lines(items: Sequence[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()


def _data(text: str) -> bytes:
    data = text.encode()
    return b"data %d\n%b\n" % (len(data), data)


def _quoted(path: str) -> bytes:
    raw = path.encode("utf-8", "surrogateescape")
    return b'"%b"' % raw.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
