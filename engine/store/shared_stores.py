"""The stores that the person has declared, and the one that each project's repository is."""

from dataclasses import dataclass, fields, replace

from hardwon.engine.base.clock import HOUR
from hardwon.engine.store.admitted import AdmittedText
from hardwon.engine.store.database import Database, rows

_MOST_HOURS = 24
_NONE = AdmittedText("")


@dataclass(frozen=True, slots=True)
class SharedStore:
    seq: int
    # Empty for a project's own repository, which has `project` instead.
    name: AdmittedText
    url: AdmittedText
    project: int | None
    accepts: tuple[str, ...]
    only_projects: tuple[str, ...]
    personal: bool
    trusted: bool
    tip: str = ""
    sending: str | None = None
    tried_at: int | None = None
    shared_at: int | None = None
    failures: int = 0
    fault: str = ""
    stained: bool = False

    @property
    def due_at(self) -> int:
        """An hour after the last try, and twice as long for each failure in a row, up to a day."""
        return self.tried_at + min(1 << min(self.failures, 8), _MOST_HOURS) * HOUR if self.tried_at else 0

    def is_due(self, now: int) -> bool:
        # A clock that was set back must not put sharing off for good.
        return not (self.tried_at or 0) <= now < self.due_at

    def without_url(self) -> "SharedStore":
        return replace(self, url=_NONE)


def list_stores(db: Database) -> list[SharedStore]:
    """Return the declared stores, in the order in which a note tries them."""
    return _select(db, "name IS NOT NULL")


def store_by_seq(db: Database, seq: int) -> SharedStore | None:
    return next(iter(_select(db, "seq = ?", seq)), None)


def repository_store_of(db: Database, project: int | None) -> SharedStore | None:
    return next(iter(_select(db, "project = ?", project)), None)


def new_repository_store(project: int) -> SharedStore:
    return SharedStore(0, _NONE, _NONE, project, ("project",), (), personal=False, trusted=False)


def get_or_create_repository_store(db: Database, project: int) -> SharedStore:
    return repository_store_of(db, project) or insert_store(db, new_repository_store(project))


def insert_store(db: Database, new: SharedStore) -> SharedStore:
    lists = (" ".join(new.accepts), " ".join(new.only_projects))
    db.execute(
        "INSERT INTO stores (name, url, project, accepts, only_projects, personal, trusted) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        (new.name or None, new.url, new.project, *lists, new.personal, new.trusted),
    )
    return _select(db, "seq = ?", db.last_insert_rowid())[0]


def update_store(db: Database, seq: int, **values: str | int | None) -> None:
    db.execute(
        f"UPDATE stores SET {', '.join(f'{name} = ?' for name in values)} WHERE seq = ?", (*values.values(), seq)
    )


def delete_store(db: Database, seq: int) -> None:
    db.execute("DELETE FROM stores WHERE seq = ?", (seq,))
    db.execute("DELETE FROM refused_files WHERE store = ?", (seq,))
    db.execute("DELETE FROM shared_notes WHERE store = ?", (seq,))


def _select(db: Database, condition: str, *values: str | int | None) -> list[SharedStore]:
    names = ", ".join(field.name for field in fields(SharedStore))
    return [
        SharedStore(seq, name or _NONE, url, project, tuple(accepts.split()), tuple(only.split()), *rest)
        for seq, name, url, project, accepts, only, *rest in rows(
            db, f"SELECT {names} FROM stores WHERE {condition} ORDER BY seq", *values
        )
    ]
