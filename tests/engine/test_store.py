import os
import stat
from pathlib import Path

import apsw
import pytest

from hardwon.engine.base.errors import StoreBusyError, StoreError
from hardwon.engine.store import migrations
from hardwon.engine.store import store as store_module
from hardwon.engine.store.database import FORMAT
from hardwon.engine.store.store import Store


def test_the_stated_format_is_the_number_of_migrations():
    assert len(migrations.MIGRATIONS) == FORMAT


def test_a_new_store_is_private_and_deletes_securely(store):
    with store.writing() as db:
        assert (db.pragma("journal_mode"), db.pragma("secure_delete")) == ("wal", 1)
        assert db.execute("SELECT v FROM words_config WHERE k = 'secure-delete'").get == 1
    assert {stat.S_IMODE(file.stat().st_mode) for file in Path(store.home.data).iterdir()} == {0o600}


def with_migration(monkeypatch, step):
    monkeypatch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, step))
    monkeypatch.setattr(store_module, "FORMAT", FORMAT + 1)


def test_an_older_store_is_upgraded_with_its_data(agent, store, monkeypatch):
    agent.report("ls")
    with_migration(monkeypatch, "CREATE TABLE later AS SELECT command FROM events")
    with Store(store.home).reading() as db:
        assert db.execute("SELECT command FROM later").get == "ls"


def test_a_failed_upgrade_changes_nothing(agent, store, monkeypatch):
    agent.report("ls")
    with_migration(monkeypatch, "DELETE FROM events; SELECT nonsense")
    with pytest.raises(StoreError):
        Store(store.home).connection()
    with store.reading() as db:
        assert (db.pragma("user_version"), db.execute("SELECT count(*) FROM events").get) == (FORMAT, 1)


def test_a_newer_store_is_refused(store):
    store.connection().pragma("user_version", FORMAT + 1)
    with pytest.raises(StoreError, match="Upgrade Hardwon"):
        Store(store.home).connection()


def test_another_programs_database_is_left_alone(store):
    os.makedirs(store.home.data)
    apsw.Connection(store.home.store_file).execute("CREATE TABLE theirs (x)")
    before = Path(store.home.store_file).read_bytes()
    with pytest.raises(StoreError, match="another program's database"):
        store.connection()
    assert Path(store.home.store_file).read_bytes() == before


def test_a_held_lock_is_reported_as_busy(store):
    with store.writing(), pytest.raises(StoreBusyError), Store(store.home, busy_timeout=0.01).writing():
        pass


def test_an_exception_rolls_the_transaction_back(store):
    with pytest.raises(KeyError), store.writing() as db:
        db.execute("INSERT INTO projects (name) VALUES ('lost')")
        raise KeyError
    assert db.execute("SELECT count(*) FROM projects").get == 0
