"""Builds a new store beside a damaged one, so that the preview is exact, and then swaps the two."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import apsw

from hardwon.engine.access.caller import Caller
from hardwon.engine.base.errors import HardwonError, StoreDamagedError
from hardwon.engine.base.home import Home, make_private_folder, remove_folder
from hardwon.engine.base.locks import job_lock
from hardwon.engine.base.text import Span, one_line
from hardwon.engine.chains.rebuild import rebuild_outdated_chains
from hardwon.engine.forget.erase import erase
from hardwon.engine.forget.planning import make_plan
from hardwon.engine.forget.selectors import ByCondition, Selector
from hardwon.engine.health.readonly import OlderStoreError, ReadOnlyStore
from hardwon.engine.health.second_copy import compare_copy
from hardwon.engine.privacy.rules import Rules, read_rules
from hardwon.engine.recovery.files import DamagedFiles, holding_files
from hardwon.engine.store.copy_upkeep import refresh_copy
from hardwon.engine.store.damaged_stores import DAMAGED_FOLDER, RECOVERY_FOLDER, damaged_store_folders
from hardwon.engine.store.database import Database, rows
from hardwon.engine.store.salvage.from_copy import continue_copy_log
from hardwon.engine.store.salvage.pages import ScratchDatabase
from hardwon.engine.store.salvage.rows import OnProgress, Salvage, salvage
from hardwon.engine.store.salvage.tables import JSON_COLUMNS
from hardwon.engine.store.store import Store


@dataclass(frozen=True, slots=True)
class Recovery:
    found: Salvage
    files: DamagedFiles
    draft: str

    def apply(self) -> None:
        self.files.replace_with(self.draft, keeps_copy=self.found.copy.position is not None)


class _DraftHome(Home):
    def __init__(self, home: Home) -> None:
        super().__init__(home.path(RECOVERY_FOLDER), home.config)
        self._key = home.key


class _DraftStore(Store):
    keeps_copy = False


class _Forgotten(Selector):
    mask, leaves_tombstones, action, condition = True, False, "scrub", "1"

    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    def find(self, text: str) -> list[Span]:
        return self._rules.find(text)


def find_damage(home: Home) -> str | None:
    """Return what is wrong with the store, if anything. One that is refused for another reason raises that."""
    with closing(ReadOnlyStore(home)) as store:
        try:
            with store.reading() as db:
                [(verdict,)] = rows(db, "PRAGMA integrity_check(1)")
                _read_every_value(db)
            if verdict == "ok" and store.exists:
                compare_copy(store)
        except OlderStoreError:
            return _find_damage_by_upgrading(home)
        except StoreDamagedError as error:
            verdict = str(error.__cause__ or f"it{str(error).removeprefix(home.store_file).partition('. ')[0]}")
        except apsw.SQLError as error:
            verdict = str(error)
    return None if verdict == "ok" else one_line(verdict.removeprefix("*** in database main ***"), 120)


def _find_damage_by_upgrading(home: Home) -> str | None:
    """Damage may be what has kept a store at its older format."""
    with closing(Store(home)) as store:
        try:
            store.connection()
        except StoreDamagedError as error:
            return one_line(str(error.__cause__), 120)
    return find_damage(home)


def _read_every_value(db: Database) -> None:
    """Raises for text that is no longer UTF-8, or no longer JSON."""
    tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage AND name NOT GLOB 'vectors*'"
    for (table,) in rows(db, tables):
        checks = f", json_type(nullif({JSON_COLUMNS[table]}, ''))" if table in JSON_COLUMNS else ""
        deque(db.execute(f'SELECT *{checks} FROM "{table}"'), maxlen=0)


@contextmanager
def preparing_recovery(home: Home, caller: Caller, advance: OnProgress) -> Iterator[Recovery]:
    """Hooks spool for as long as this lasts. Nothing changes unless the recovery is applied."""
    caller.require_person("recover the store")
    with _recovery_lock(home), holding_files(home) as files:
        draft = _DraftStore(_DraftHome(home))
        try:
            remove_folder(draft.home.data)
            with closing(draft):
                found = _salvage_files(files, home, draft, advance)
                _forget_again(draft, caller, home)
                with draft.writing() as db:
                    continue_copy_log(db, found.copy.position)
                # Closing would do this too, but would not say if it failed.
                rows(draft.connection(), "PRAGMA wal_checkpoint(TRUNCATE)")
            yield Recovery(found, files, draft.home.store_file)
        except (apsw.Error, OSError) as error:
            raise draft.explain(error) from error
        finally:
            remove_folder(draft.home.data)


def _salvage_files(files: DamagedFiles, home: Home, draft: Store, advance: OnProgress) -> Salvage:
    make_private_folder(draft.home.data)
    path = draft.home.path("scratch.db")
    files.copy_to(path)
    with closing(ScratchDatabase(path)) as scratch:
        found = salvage(scratch, home, draft, advance)
    rebuild_outdated_chains(draft)
    os.unlink(path)
    return found


def repair_copy(home: Home) -> bool:
    """Make the second copy of a sound store again if it cannot be used. Return whether it could not."""
    with closing(ReadOnlyStore(home)) as untouched:
        is_unusable = untouched.exists and compare_copy(untouched).state != "ok"
    if is_unusable:
        with closing(Store(home)) as store:
            refresh_copy(store, remakes=True)
    return is_unusable


def discard_damaged_stores(home: Home, caller: Caller) -> None:
    caller.require_person("delete a damaged store")
    with _recovery_lock(home):
        remove_folder(home.path(DAMAGED_FOLDER))
    if damaged_store_folders(home):
        raise HardwonError(f"Cannot delete {home.path(DAMAGED_FOLDER)}. Check its permissions.")


@contextmanager
def _recovery_lock(home: Home) -> Iterator[None]:
    with job_lock(home, "recover", wait_seconds=1) as is_ours:
        if not is_ours:
            raise HardwonError("Another `hardwon recover` is running. Try again when it has finished.")
        yield


def _forget_again(draft: Store, caller: Caller, home: Home) -> None:
    """With its WAL destroyed, a store is as it was some time ago, perhaps before a forget."""
    with draft.reading() as db:
        logged = "SELECT 1 FROM audit WHERE instr(ids, ?)"
        unknown = [rule for rule in read_rules(home) if "pending" not in rule and not rows(db, logged, rule["id"])]
    if unknown and not (plan := make_plan(draft, caller, _Forgotten(Rules(unknown)))).is_empty:
        erase(draft, caller, plan, accept_changes=True)
    if not (plan := make_plan(draft, caller, ByCondition(condition="id IN (SELECT id FROM tombstones)"))).is_empty:
        erase(draft, caller, plan, accept_changes=True)
