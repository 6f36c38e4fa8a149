"""What the person agreed to at the first run, and how far that has come. Any later console carries it on."""

from typing import NamedTuple

from hardwon.engine.base.clock import now
from hardwon.engine.store.database import Database
from hardwon.engine.store.progress import clear_position, position_of, set_position

# The percent from when every session is stored until the rest has been derived from them.
ALL_READ = 99
_ANSWERED, _WANTS_MODEL = "first run answered", "model agreed to"
_PERCENT, _FAILED, _DECLINED = "imported percent", "import failed", "import declined"


class ImportState(NamedTuple):
    percent: int
    has_failed: bool

    @property
    def is_running(self) -> bool:
        return self.percent < 100


def was_answered(db: Database) -> bool:
    return bool(position_of(db, _ANSWERED))


def save_answer(db: Database, *, wants_model: bool, declines_import: bool) -> None:
    set_position(db, _ANSWERED, 1)
    set_position(db, _DECLINED, now() if declines_import else 0)
    set_position(db, _WANTS_MODEL, wants_model)


def is_model_wanted(db: Database) -> bool:
    return bool(position_of(db, _WANTS_MODEL))


def has_declined_model(db: Database) -> bool:
    return position_of(db, _WANTS_MODEL) == 0


def forget_model_wish(db: Database) -> None:
    clear_position(db, _WANTS_MODEL)


def import_declined_at(db: Database) -> int:
    """Return 0 if it is not declined. Sessions from before that time are read only when the person asks."""
    return position_of(db, _DECLINED) or 0


def allow_import(db: Database) -> None:
    clear_position(db, _DECLINED)


def read_import(db: Database) -> ImportState | None:
    """Return None before an import begins, and once its end has been shown."""
    percent = position_of(db, _PERCENT)
    if percent is None:
        return None
    return ImportState(percent, bool(position_of(db, _FAILED)))


def save_import_percent(db: Database, percent: int) -> None:
    set_position(db, _PERCENT, percent)


def finish_import(db: Database, *, has_failed: bool) -> None:
    set_position(db, _FAILED, has_failed)
    set_position(db, _PERCENT, 100)


def clear_import(db: Database) -> None:
    clear_position(db, _PERCENT)
