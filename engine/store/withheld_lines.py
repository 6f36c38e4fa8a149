"""Lines of the working tree that must never be stored: those written while capture was off, and those forgotten.

Such a line stays in its file, where the next edit's context or the next traceback would quote it. So each is
listed by a keyed fingerprint. The list is a file of its own, since a hook must apply it even when it cannot open
the store.
"""

import os
from collections.abc import Iterable
from typing import Any

import apsw

from hardwon.engine.base.errors import ConfigError
from hardwon.engine.base.hashing import digest
from hardwon.engine.base.home import Home, make_private_folder
from hardwon.engine.base.text import to_json
from hardwon.engine.git.place import Place
from hardwon.engine.store.database import IN_JSON_LIST

FINGERPRINT_LENGTH = 12
# A stored diff cuts long lines, and must give the same fingerprint as the file.
_FINGERPRINTED = 120
_MIN_TELLING = 4
# A shorter line, or an import, is as likely to be written again in another file.
_MIN_DISTINCTIVE = 16
_IMPORTS = ("import ", "from ", "use ", "using ", "#include", "require", "package ")
# No file has this line, so one that is said to have had it is read when it is next touched.
UNREAD = "\0unread"
_BUSY_MS = 1000
_SCHEMA = """
CREATE TABLE IF NOT EXISTS lines (
    fingerprint TEXT NOT NULL,
    scope TEXT NOT NULL,        -- a keyed hash of a repository
    file TEXT NOT NULL,         -- a keyed hash of its path there
    distinctive INTEGER NOT NULL,   -- it is withheld from the repository's other files too
    since INTEGER NOT NULL,     -- an event from before this cannot be quoting it
    seen_in TEXT,               -- a keyed hash of the worktree whose file has it, as far as is known
    PRIMARY KEY (fingerprint, scope, file)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS lines_by_file ON lines (file, seen_in);
CREATE TABLE IF NOT EXISTS worktrees (
    root TEXT PRIMARY KEY,      -- a keyed hash
    listed_to INTEGER NOT NULL DEFAULT 0,   -- what was written unobserved before this is in `lines`
    off_until INTEGER NOT NULL DEFAULT 0    -- a session that is off the record may be at work there until then
) WITHOUT ROWID;
"""


def withheld_file(home: Home) -> str:
    return home.path("withheld.db")


def line_fingerprint(line: str, key: bytes) -> str:
    """It is the same however the line is indented or spaced."""
    return digest("".join(line.split())[:_FINGERPRINTED], key=key)[:FINGERPRINT_LENGTH]


def is_worth_withholding(line: str) -> bool:
    """A lone bracket gives nothing away, and is in every file."""
    return sum(map(str.isalnum, line[:400])) >= (_MIN_TELLING if line.isascii() else 2)


def _is_distinctive(line: str) -> bool:
    least = _MIN_DISTINCTIVE if line.isascii() else _MIN_DISTINCTIVE // 3
    return len("".join(line[:400].split())) >= least and not line.lstrip().startswith(_IMPORTS)


class WithheldLines:
    """The list, as it holds for one worktree. Raises `ConfigError` if it cannot be used."""

    def __init__(self, home: Home, place: Place) -> None:
        self._home = home
        self._place = place
        self._path = withheld_file(home)
        self._db: apsw.Connection | None = None

    def __bool__(self) -> bool:
        """False on most machines, where nothing was ever withheld."""
        return os.path.exists(self._path)

    def fingerprint(self, line: str) -> str:
        return line_fingerprint(line, self._home.key)

    def withheld_among(
        self, fingerprints: Iterable[str], path: str, *, as_of: int | None = None, only_there: bool = False
    ) -> set[str]:
        """Return those that are withheld from a file. `as_of` is the time of an imported event."""
        sql = (
            f"SELECT fingerprint FROM lines WHERE fingerprint {IN_JSON_LIST} AND scope {IN_JSON_LIST} "
            "AND since <= ifnull(?, since) AND (+file = ? OR (distinctive AND NOT ?))"
        )
        asked = (to_json(list(fingerprints)), to_json(self._scopes()), as_of, self._hash(path), only_there)
        return {found for (found,) in self._read(sql, *asked)}

    def in_file(self, path: str) -> set[str]:
        """Return the listed lines that this file was last seen to have."""
        sql = "SELECT fingerprint FROM lines WHERE file = ? AND seen_in = ?"
        return {found for (found,) in self._read(sql, self._hash(path), self._root())}

    def add(self, path: str, lines: Iterable[str], since: int) -> None:
        """List a file's lines until they are committed, or an observed call writes them."""
        self.add_files([(path, lines)], since)

    def add_files(self, files: Iterable[tuple[str, Iterable[str]]], since: int) -> None:
        listed: list[tuple[str, str, bool]] = []
        for path, lines in files:
            file = self._hash(path)
            listed += [
                (self.fingerprint(line), file, _is_distinctive(line))
                for line in set(lines)
                if is_worth_withholding(line)
            ]
        if listed:
            sql = (
                "INSERT INTO lines SELECT line.value ->> 0, scope.value, line.value ->> 1, line.value ->> 2, ?, ? "
                "FROM json_each(?) AS line, json_each(?) AS scope WHERE true "
                "ON CONFLICT DO UPDATE SET seen_in = excluded.seen_in"
            )
            self._run(sql, since, self._root(), to_json(listed), to_json(self._scopes()))

    def mark_gone_from_file(self, path: str, fingerprints: Iterable[str]) -> None:
        """Note that these lines are gone from a file. They stay listed."""
        sql = f"UPDATE lines SET seen_in = NULL WHERE file = ? AND seen_in = ? AND fingerprint {IN_JSON_LIST}"
        self._run(sql, self._hash(path), self._root(), to_json(list(fingerprints)))

    def release(self, fingerprints: set[str]) -> None:
        if fingerprints:
            sql = f"DELETE FROM lines WHERE fingerprint {IN_JSON_LIST} AND scope {IN_JSON_LIST}"
            self._run(sql, to_json(list(fingerprints)), to_json(self._scopes()))

    def times(self) -> tuple[int, int]:
        """Return this worktree's `listed_to` and `off_until`."""
        found = self._read("SELECT listed_to, off_until FROM worktrees WHERE root = ?", self._root())
        return (found[0][0], found[0][1]) if found else (0, 0)

    def set_listed_to(self, at: int) -> None:
        self._set("listed_to", at)

    def set_off_until(self, at: int) -> None:
        self._set("off_until", at)

    def _set(self, column: str, at: int) -> None:
        sql = f"INSERT INTO worktrees (root, {column}) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET {column} = ?2"
        self._run(sql, self._root(), at)

    def _scopes(self) -> list[str]:
        """Worktrees share a stash, and so a list. The first of a repository's marks survives its move."""
        place = self._place
        names = (place.repository or place.root, place.fingerprints.partition(" ")[0])
        return [self._hash(name)[:8] for name in names if name]

    def _root(self) -> str:
        return self._hash(self._place.root)

    def _hash(self, text: str) -> str:
        return digest(text, key=self._home.key)

    def _read(self, sql: str, *values: str | int | None) -> list[Any]:
        return self._run(sql, *values) if self else []

    def _run(self, sql: str, *values: str | int | None) -> list[Any]:
        try:
            if self._db is None:
                if not self:
                    make_private_folder(self._home.data)
                    os.close(os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600))
                db = apsw.Connection(self._path)
                db.set_busy_timeout(_BUSY_MS)
                db.execute(_SCHEMA).fetchall()
                self._db = db
            found: list[Any] = []
            with self._db:
                found += self._db.execute(sql, values)
            return found
        except (apsw.Error, OSError) as error:
            remedy = "If it is damaged, remove it once what you wrote off the record is gone from your files."
            raise ConfigError(f"Cannot use the list of withheld lines in {self._path} ({error}). {remedy}") from error
